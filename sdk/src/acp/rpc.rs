//! Parses the text of an ACP message, or of a batch of them, and says what kind of message each one is. It keeps no
//! state.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::dialect;
use super::wire::{Message, MethodOnly, Params, RpcResult, StatusInfo, Update};
use crate::decode::{Lazy, explain, parse_text, repair};
use crate::model::{Diagnostic, DiagnosticKind};
use crate::time::Timestamp;

/// One parsed message.
pub(super) struct Incoming<'a> {
    pub json: &'a [u8],
    /// The time that the message itself states.
    pub own_time: Option<Timestamp>,
    pub body: Body<'a>,
}

pub(super) enum Body<'a> {
    /// A request, or a notification if `id` is absent.
    Call {
        method: Cow<'a, str>,
        id: Lazy<'a>,
        params: &'a Params<'a>,
    },
    Response(&'a Response<'a>),
    /// A session update without the parameters that name its session.
    BareUpdate(&'a Update<'a>),
    /// A message of the form `{"type": kind, "data": data}`, which a dialect may know.
    Envelope {
        kind: Cow<'a, str>,
        data: Lazy<'a>,
    },
    Unreadable(Diagnostic),
}

pub(super) struct Response<'a> {
    pub id: Lazy<'a>,
    /// All fields are absent if the request failed.
    pub result: RpcResult<'a>,
    pub error: Option<StatusInfo<'a>>,
}

/// Calls `each` for the message in `json`, or for every message of a batch. A message that cannot be read is passed as
/// [`Body::Unreadable`], and does not affect the rest of its batch.
pub(super) fn read(bytes: &[u8], each: &mut dyn FnMut(&Incoming<'_>)) {
    // The first check is much faster than the lossy conversion, which few messages need.
    let json = simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if json.trim_ascii_start().starts_with('[') {
        let repaired = repair(json.as_bytes());
        if let Ok(batch) = parse_text::<Vec<Lazy<'_>>>(repaired.as_deref().unwrap_or(&json)) {
            return batch.into_iter().for_each(|message| read_one(message.json(), each));
        }
    }
    read_one(&json, each);
}

fn read_one(json: &str, each: &mut dyn FnMut(&Incoming<'_>)) {
    let Err(error) = try_read(json, each) else { return };
    if repair(json.as_bytes()).is_some_and(|repaired| try_read(&repaired, each).is_ok()) {
        return;
    }
    // The parameters of a method outside `session/` can have any shape, so a failure to parse them is not reported.
    let MethodOnly { id, method } = serde_json::from_str(json).unwrap_or_default();
    let params = &Params::default();
    let body = match method.str() {
        Some(method) if !method.starts_with("session/") => Body::Call { method, id, params },
        _ => Body::Unreadable(explain(&error)),
    };
    each(&Incoming { json: json.as_bytes(), own_time: None, body });
}

/// Calls `each` once, unless it returns an error.
fn try_read(json: &str, each: &mut dyn FnMut(&Incoming<'_>)) -> serde_json::Result<()> {
    if !json.trim_ascii_start().starts_with('{') {
        // Only an object can be a message. Let `serde_json` produce the error that describes this input.
        return serde_json::from_str::<Map<String, Value>>(json).map(drop);
    }
    let message: Message<'_> = parse_text(json)?;
    let own_time = dialect::message_time(message.meta);
    let id = message.id;
    let mut pass = |body: Body<'_>| each(&Incoming { json: json.as_bytes(), own_time, body });
    if let Some(method) = message.method.str() {
        match &message.params {
            Some(params) => pass(Body::Call { method, id, params }),
            None => pass(Body::Call { method, id, params: &Params::default() }),
        }
    } else if message.session_update.is_some() {
        pass(Body::BareUpdate(&parse_text(json)?));
    } else if message.update.is_some() {
        pass(Body::Call { method: "session/update".into(), id: Lazy::default(), params: &parse_text(json)? });
    } else if let Some(kind) = message.r#type.str()
        && message.data.is_some()
    {
        pass(Body::Envelope { kind, data: message.data });
    } else if message.error.is_some() && !id.json().is_empty() {
        pass(Body::Response(&Response { id, result: RpcResult::default(), error: Some(message.error.object()) }));
    } else if !message.result.json().is_empty() {
        pass(Body::Response(&Response { id, result: message.result.object(), error: None }));
    } else {
        pass(Body::Unreadable(Diagnostic::new(DiagnosticKind::Newer, "a record is no ACP message")));
    }
    Ok(())
}

/// Returns a request id in a form that can be compared. The two sides may escape the same string differently.
pub(super) fn id_key(id: Lazy<'_>) -> String {
    id.str().map_or_else(|| id.json().to_owned(), |text| format!("\"{text}\""))
}
