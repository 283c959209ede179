//! Small pieces of the JSON that is sent.

use serde_json::{Value, json};

/// Drops an object's null fields, since in an update a null can mean "clear".
pub(super) fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// A flag that is left out when false.
pub(super) fn true_or_none(set: bool) -> Option<bool> {
    set.then_some(true)
}

pub(super) fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub(super) fn notification(session: &str, update: Value) -> Value {
    let mut message = json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": session}});
    message["params"]["update"] = update;
    message
}
