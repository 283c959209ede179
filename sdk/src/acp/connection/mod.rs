//! Defines [`Connection`], which reads all traffic of one ACP connection. This file has its public methods. `routing`
//! finds the session of each message, and `sessions` holds the open sessions.

mod routing;
mod sessions;

use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

use self::sessions::Sessions;
use super::dispatch::Handshake;
use super::message::{AcpMessage, Serialized, Side};
use super::requests::PendingRequests;
use super::rpc;
use crate::builder::Optional;
use crate::decode::trim_record;
use crate::event::Event;
use crate::limits::MAX_LINE_BYTES;
use crate::model::{Diagnostic, DiagnosticKind};
use crate::scope::Scope;
use crate::time::Timestamp;

/// Converts all traffic of one Agent Client Protocol (ACP) connection into the [`Event`]s of its sessions.
///
/// A connection does no I/O and reads no clock. Drive it like this:
///
/// 1. Give it every message of both sides, in the order in which they were sent or received. [`push`](Self::push) takes
///    a whole message. If your ACP library hands you typed parameters and results instead, use
///    [`push_request`](Self::push_request), [`push_notification`](Self::push_notification) and
///    [`push_response`](Self::push_response).
/// 2. Apply each returned [`SessionEvents`] to the [`Reducer`](crate::Reducer) of that session.
/// 3. Call [`close`](Self::close) when the agent exits.
///
/// While a session is open, its events say that its agent is alive, so a wait for the user never times out. To continue
/// a session after a restart, create a new connection and keep the reducer: the history that the agent replays is shown
/// once.
///
/// ```
/// use offshoot_sdk::{Connection, Reducer, Side, Status};
/// use serde_json::json;
///
/// let mut connection = Connection::new();
/// let mut reducer = Reducer::new();
/// let prompt = json!({"sessionId": "s1", "prompt": [{"type": "text", "text": "Hi"}]});
/// let response = r#"{"jsonrpc": "2.0", "id": 1, "result": {"stopReason": "end_turn"}}"#;
///
/// let mut sessions = connection.push_request(Side::Client, 1, "session/prompt", &prompt, None);
/// sessions.extend(connection.push(Side::Agent, response, None));
/// for session in sessions {
///     assert_eq!(session.session_id, "s1");
///     reducer.extend(session.events);
/// }
/// assert_eq!(reducer.session().root().status, Status::Completed);
/// ```
#[derive(Debug, Default)]
#[doc(alias("AcpConnection", "demultiplex"))]
pub struct Connection {
    scope: Scope,
    /// Whether the messages come from a log, and not from a running agent.
    is_log: bool,
    /// Tells this connection from others to the same session. It is chosen when the first session opens.
    id: Option<u64>,
    handshake: Option<Handshake>,
    requests: PendingRequests,
    sessions: Sessions,
    /// The diagnostics that arose before there was a session to give them to.
    early_diagnostics: Vec<Event>,
    /// The events of the current call, which it returns.
    output: Vec<SessionEvents>,
}

/// The events that a message produced in one session.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SessionEvents {
    /// The id of the root's session, also if the message was about a child.
    ///
    /// It is empty for updates that name no session, as long as no other message has named one.
    pub session_id: String,
    /// The events, in order. There are none if the message belongs to the session but changes nothing in it.
    pub events: Vec<Event>,
    /// Whether the connection has now let go of the session. No more events follow, unless it is opened again.
    pub closed: bool,
    /// The id of another session, if this one was taken for a root and has turned out to be a child in that one. It is
    /// then closed, and its events are returned again for the other session. Discard what you have built from them.
    pub moved_to: Option<String>,
}

impl Connection {
    /// Creates a connection to a running agent.
    pub fn new() -> Self {
        Self::default()
    }

    /// Like [`new`](Self::new), but leaves out the raw input and output of tool calls where `scope` does not ask for
    /// them.
    pub fn with_scope(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    /// Creates a connection that reads a log.
    ///
    /// Its events never say that the agent is alive, and the same log always gives the same events. What concerns no
    /// single session, such as the diagnostic for a damaged line, is returned with an empty session id.
    pub fn for_log(scope: Scope) -> Self {
        Self { scope, is_log: true, ..Self::default() }
    }

    /// Reads a message or a batch, and returns one entry for each session that it belongs to.
    ///
    /// `from` is the sender. If you pass `None`, it is inferred from the method, or from the fields of a result. `at`
    /// is the time of arrival, or `None`. A message that cannot be read, or that is longer than [`MAX_LINE_BYTES`],
    /// gives a diagnostic in the session that was used last. A blank one is ignored. A second `initialize` closes all
    /// sessions and starts a new connection.
    pub fn push(
        &mut self,
        from: impl Optional<Side>,
        message: impl AcpMessage,
        at: impl Optional<Timestamp>,
    ) -> Vec<SessionEvents> {
        let from = from.into_option();
        let at = at.into_option();
        let json = message.to_json();
        if json.len() > MAX_LINE_BYTES {
            let text = format!("a message of more than {} MiB was skipped", MAX_LINE_BYTES >> 20);
            self.report(Diagnostic::new(DiagnosticKind::Limit, text), at);
        } else if let Some(json) = trim_record(&json) {
            rpc::read(json, &mut |message| self.route(from, message, at));
        }
        self.take_output()
    }

    /// Reads a request from its parts. `id` is its JSON-RPC id. If your library hides the ids of your own requests,
    /// make up one that you also pass with the response.
    pub fn push_request(
        &mut self,
        from: Side,
        id: impl Serialize,
        method: &str,
        params: impl Serialize,
        at: impl Optional<Timestamp>,
    ) -> Vec<SessionEvents> {
        self.push(from, Serialized(Call { id: Some(id), method, params }), at)
    }

    /// Reads a notification, such as `session/update` or `session/cancel`, from its parts.
    pub fn push_notification(
        &mut self,
        from: Side,
        method: &str,
        params: impl Serialize,
        at: impl Optional<Timestamp>,
    ) -> Vec<SessionEvents> {
        self.push(from, Serialized(Call { id: None::<()>, method, params }), at)
    }

    /// Reads the response to the request `id` from its result or its JSON-RPC error. `from` is the side that answers.
    pub fn push_response(
        &mut self,
        from: Side,
        id: impl Serialize,
        outcome: Result<impl Serialize, impl Serialize>,
        at: impl Optional<Timestamp>,
    ) -> Vec<SessionEvents> {
        match outcome {
            Ok(result) => self.push_result(from, id, result, at),
            Err(error) => self.push(from, Serialized(Failure { id, error }), at),
        }
    }

    /// Like [`push_response`](Self::push_response), for a request that succeeded.
    pub fn push_result(
        &mut self,
        from: Side,
        id: impl Serialize,
        result: impl Serialize,
        at: impl Optional<Timestamp>,
    ) -> Vec<SessionEvents> {
        self.push(from, Serialized(Success { id, result }), at)
    }

    /// Handles the end of the agent's process, and closes every session. Open requests to the user end without an
    /// answer, and agents that were working become `lost`.
    pub fn close(&mut self, at: impl Optional<Timestamp>) -> Vec<SessionEvents> {
        self.close_all(true, at.into_option());
        self.requests = PendingRequests::default();
        self.take_output()
    }

    /// The ids of the open sessions, in the order in which they were opened. Children's sessions are not included.
    pub fn session_ids(&self) -> impl Iterator<Item = &str> {
        self.sessions.ids()
    }

    /// States that the next messages are about this session, and opens it if necessary.
    ///
    /// Sessions open by themselves. This is for a caller that misses the start of a connection, where a child's update
    /// would otherwise be taken for a root's.
    pub fn open_session(&mut self, session_id: &str, at: impl Optional<Timestamp>) -> Vec<SessionEvents> {
        let root = self.sessions.root_of(session_id).unwrap_or_else(|| self.open(session_id, at.into_option()));
        self.with_session(&root, |_| {});
        self.take_output()
    }

    /// Frees a session that is no longer shown, and ignores the agent's further messages about it. This happens by
    /// itself when the agent confirms `session/close` or `session/delete`.
    pub fn close_session(&mut self, session_id: &str, at: impl Optional<Timestamp>) -> Vec<SessionEvents> {
        self.close_one(session_id, !self.is_log, at.into_option());
        self.sessions.ignore(session_id);
        self.take_output()
    }

    fn take_output(&mut self) -> Vec<SessionEvents> {
        std::mem::take(&mut self.output)
    }

    /// Returns the connection's id. The counter separates the connections of one process, and the time those of
    /// different processes. The result fits in a JavaScript number.
    fn id(&mut self, at: Option<Timestamp>) -> u64 {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        *self.id.get_or_insert_with(|| {
            let count = if self.is_log { 0 } else { COUNT.fetch_add(1, Ordering::Relaxed) };
            let millis = at.map_or(0, |at| at.millis().unsigned_abs());
            (millis << 12).wrapping_add(count) % (1 << 53)
        })
    }
}

#[derive(Serialize)]
struct Call<'a, I, P> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<I>,
    method: &'a str,
    params: P,
}

#[derive(Serialize)]
struct Success<I, R> {
    id: I,
    result: R,
}

#[derive(Serialize)]
struct Failure<I, E> {
    id: I,
    error: E,
}
