//! Decides what listeners get to see of an ACP connection. A [`Connection`] says which session each message belongs to.
//!
//! Listeners get only what they show. They never get the credentials in the requests that open a session, the files
//! that the agent reads through the client, or the environment of a terminal.

use std::collections::{BTreeSet, VecDeque};

use offshoot_sdk::decode::{Lazy, parse, repair};
use offshoot_sdk::limits::MAX_OPEN_REQUESTS;
use offshoot_sdk::{Connection, Event, EventKind, Scope, SessionEvents, Side};
use serde_json::{Map, Value, json};

use crate::hooks::delivery::is_valid_id;

/// What to send to listeners about one root session.
pub enum Outgoing {
    Message {
        session: String,
        from: Side,
        bytes: Vec<u8>,
        /// The message opens a session or announces a child, so later messages cannot be interpreted without it.
        is_essential: bool,
    },
    Closed {
        session: String,
    },
}

pub struct MessageFilter {
    connection: Connection,
    /// The agent's response to `initialize`. A listener needs it for each session, to learn the protocol version.
    initialize_response: Option<Vec<u8>>,
    /// The sessions that listeners have been told about.
    sessions: BTreeSet<String>,
    /// The unanswered requests whose responses are passed on, newest first.
    requests: VecDeque<PassedRequest>,
}

struct PassedRequest {
    from: Side,
    id: Value,
    treatment: Treatment,
    /// A request that creates a session is held here, because the session has no id yet.
    held: Option<Vec<u8>>,
}

/// How the messages of a method are passed on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    Unchanged,
    /// The request creates a session. It is reduced to the working directory.
    Creates,
    /// The request loads or resumes a session. It is reduced to the session's id and working directory.
    Loads,
    /// The response is reduced to the answers that are shown in the question's fields.
    Question,
}

impl Treatment {
    /// Returns `None` for a method that is not passed on, such as `fs/read_text_file` or `terminal/create`.
    fn of(method: &str) -> Option<Self> {
        match method {
            "session/new" | "session/fork" => Some(Self::Creates),
            "session/load" | "session/resume" => Some(Self::Loads),
            "elicitation/create" => Some(Self::Question),
            "elicitation/complete" | "$/cancel_request" | "terminal/output" | "terminal/wait_for_exit" => {
                Some(Self::Unchanged)
            }
            // Copilot CLI tells of its children only in these, and does not mark them as an extension.
            "github.com/copilot/sessionEvent" => Some(Self::Unchanged),
            _ => (method.starts_with("session/") || method.starts_with('_')).then_some(Self::Unchanged),
        }
    }
}

records! {
    RpcFields { id, method, params, result, error }
    /// The fields of interest in a message's `params`, `result` or `error`.
    RpcBodyFields { session_id, cwd, replay_from, protocol_version, code }
}

impl Default for MessageFilter {
    fn default() -> Self {
        Self {
            connection: Connection::for_log(Scope::usage()),
            initialize_response: None,
            sessions: BTreeSet::new(),
            requests: VecDeque::new(),
        }
    }
}

impl MessageFilter {
    /// Returns what to send for a message or a batch.
    ///
    /// A message that belongs to no session gives nothing. For example, a `session/new` request gives nothing, because
    /// the session has no id yet. Its response then gives the `initialize` response, the reduced request, and itself.
    pub fn filter(&mut self, from: Side, bytes: &[u8]) -> Vec<Outgoing> {
        let repaired = repair(bytes);
        let bytes = repaired.as_ref().map_or(bytes, String::as_bytes);
        let mut outgoing = Vec::new();
        if bytes.trim_ascii_start().starts_with(b"[") {
            for message in parse::<Vec<Lazy<'_>>>(bytes).unwrap_or_default() {
                self.filter_one(from, message.json().as_bytes(), &mut outgoing);
            }
        } else {
            self.filter_one(from, bytes, &mut outgoing);
        }
        outgoing
    }

    /// The sessions that listeners have been told about.
    pub fn sessions(&self) -> Vec<String> {
        self.sessions.iter().cloned().collect()
    }

    /// Returns the end of every session.
    pub fn close(&mut self) -> Vec<Outgoing> {
        std::mem::take(&mut self.sessions).into_iter().map(|session| Outgoing::Closed { session }).collect()
    }

    fn filter_one(&mut self, from: Side, bytes: &[u8], outgoing: &mut Vec<Outgoing>) {
        let message = match parse::<RpcFields<'_>>(bytes) {
            Ok(message) if bytes.trim_ascii_start().starts_with(b"{") => message,
            _ => return,
        };
        let sessions = self.connection.push(from, bytes, None);
        // A message can also close other sessions than its own. Only a response closes its own.
        let own =
            sessions.iter().find(|session| !session.closed).or(sessions.first().filter(|_| !message.method.is_some()));
        let own = own.filter(|session| is_valid_id(&session.session_id));
        match message.method.str() {
            Some(method) => self.on_call(from, &method, &message, bytes, own, outgoing),
            None => self.on_response(from, &message, bytes, own, outgoing),
        }
        for session in sessions {
            if session.closed && self.sessions.remove(&session.session_id) {
                outgoing.push(Outgoing::Closed { session: session.session_id });
            }
        }
    }

    fn on_call(
        &mut self,
        from: Side,
        method: &str,
        message: &RpcFields<'_>,
        bytes: &[u8],
        session: Option<&SessionEvents>,
        outgoing: &mut Vec<Outgoing>,
    ) {
        let id = value_of(message.id);
        if !id.is_null() {
            self.requests.retain(|request| request.from != from || request.id != id);
        }
        let Some(treatment) = Treatment::of(method) else { return };
        let mut held = None;
        match (treatment, session) {
            (Treatment::Creates, _) => held = Some(reduced_request(method, message, treatment)),
            (_, None) => return,
            (Treatment::Loads, Some(session)) => {
                self.pass(session, from, reduced_request(method, message, treatment), true, outgoing);
            }
            (_, Some(session)) => {
                let announces_child = session.events.iter().any(|event| matches!(event.kind, EventKind::Ready));
                self.pass(session, from, bytes.to_vec(), announces_child, outgoing);
            }
        }
        if !id.is_null() {
            self.requests.truncate(MAX_OPEN_REQUESTS - 1);
            self.requests.push_front(PassedRequest { from, id, treatment, held });
        }
    }

    fn on_response(
        &mut self,
        from: Side,
        message: &RpcFields<'_>,
        bytes: &[u8],
        session: Option<&SessionEvents>,
        outgoing: &mut Vec<Outgoing>,
    ) {
        let id = value_of(message.id);
        let index = self.requests.iter().position(|request| request.from != from && request.id == id);
        if from == Side::Agent && message.result.object::<RpcBodyFields<'_>>().protocol_version.is_some() {
            self.initialize_response = Some(bytes.to_vec());
        }
        let Some((request, session)) = index.and_then(|index| self.requests.remove(index)).zip(session) else { return };
        if let Some(held) = request.held {
            self.pass(session, request.from, held, true, outgoing);
        }
        let bytes = match request.treatment {
            Treatment::Unchanged => bytes.to_vec(),
            // An error can quote the request, or the answer that it refuses.
            _ if message.error.is_some() => {
                let code = value_of(message.error.object::<RpcBodyFields<'_>>().code);
                json!({"id": id, "error": {"code": code}}).to_string().into_bytes()
            }
            Treatment::Question => json!({"id": id, "result": shown_answer(&session.events)}).to_string().into_bytes(),
            Treatment::Creates | Treatment::Loads => bytes.to_vec(),
        };
        self.pass(session, from, bytes, matches!(request.treatment, Treatment::Creates | Treatment::Loads), outgoing);
    }

    /// Passes on a message. The first message of a session is preceded by the response to `initialize`, and by the
    /// pending requests to create a session, of which one may be about to be answered with this session's id.
    fn pass(
        &mut self,
        to: &SessionEvents,
        from: Side,
        bytes: Vec<u8>,
        is_essential: bool,
        outgoing: &mut Vec<Outgoing>,
    ) {
        let session = &to.session_id;
        let message =
            |from, bytes, is_essential| Outgoing::Message { session: session.clone(), from, bytes, is_essential };
        if !self.sessions.contains(session) {
            self.sessions.insert(session.clone());
            outgoing.extend(self.initialize_response.clone().map(|response| message(Side::Agent, response, true)));
            if from == Side::Agent {
                let held = self.requests.iter().rev().filter_map(|request| request.held.clone());
                outgoing.extend(held.map(|request| message(Side::Client, request, true)));
            }
        }
        outgoing.push(message(from, bytes, is_essential));
    }
}

/// Returns a request that opens a session, without its MCP servers and all else that may hold credentials.
fn reduced_request(method: &str, message: &RpcFields<'_>, treatment: Treatment) -> Vec<u8> {
    let sent: RpcBodyFields<'_> = message.params.object();
    let mut params = json!({"cwd": sent.cwd.filled()});
    if treatment == Treatment::Loads {
        params["sessionId"] = json!(sent.session_id.filled());
    }
    if sent.replay_from.is_some() {
        params["replayFrom"] = json!({"type": "start"});
    }
    json!({"id": value_of(message.id), "method": method, "params": params}).to_string().into_bytes()
}

/// Returns the result of `elicitation/create` that gives the question in `events` the same action and answers.
fn shown_answer(events: &[Event]) -> Value {
    let question = events.iter().find_map(|event| match &event.kind {
        EventKind::Question(question) => Some(question),
        _ => None,
    });
    let fields = question.into_iter().flat_map(|question| &question.fields);
    let content: Map<_, _> = fields.filter_map(|field| Some((field.id.clone(), field.answer.clone()?))).collect();
    json!({"action": question.and_then(|question| question.action.as_deref()), "content": content})
}

fn value_of(field: Lazy<'_>) -> Value {
    field.parse().unwrap_or_default()
}
