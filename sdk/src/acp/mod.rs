//! Converts Agent Client Protocol (ACP) messages, from the agent or from the client, into Offshoot's events.
//!
//! A message passes through three steps. `rpc` parses it. `requests` finds the request that it refers to. Then the
//! [`Normalizer`] of its session, which this file defines, turns it into events; `dispatch` passes it to the right
//! submodule. A [`Connection`] has one normalizer for each session, and chooses among them.
//!
//! An agent can report a child (a subagent) in two ways: a *native* child has an ACP session of its own, and a *flat*
//! child's updates arrive on the session of an ancestor. All that is particular to one vendor is in `dialect`.

mod calls;
mod connection;
mod content;
mod dialect;
mod dispatch;
mod edits;
mod extension;
mod fields;
mod flat;
mod forms;
mod launches;
mod message;
mod native;
mod plans;
mod prompts;
mod recent;
mod replay;
mod requests;
mod rpc;
mod state;
mod terminals;
mod tool_fields;
mod tools;
mod turns;
mod updates;
mod usage;
mod waits;
mod wire;

use foldhash::HashMap;

use self::calls::CallIndex;
pub use self::connection::{Connection, SessionEvents};
use self::dispatch::Handshake;
use self::extension::ExtState;
use self::flat::LaunchIndex;
pub use self::message::{AcpMessage, Serialized, Side};
use self::replay::ReplayState;
use self::requests::PendingRequests;
use self::terminals::TerminalIndex;
use self::turns::TurnState;
use self::waits::Wait;
use crate::event::{Event, EventKind, Rank, SessionInfo};
use crate::ids::AgentId;
use crate::model::{Diagnostic, DiagnosticKind, Source};
use crate::scope::Scope;
use crate::time::Timestamp;

/// Converts the Agent Client Protocol (ACP) messages of one session into [`Event`]s.
///
/// If you run the agent yourself, or if the messages may be about several sessions, use a [`Connection`] instead. It
/// also takes the sender and the time of each message, which a normalizer has to infer or do without.
///
/// The normalizer reads protocol versions 1 and 2, and subagents that have sessions of their own. It also reads the
/// vendor-specific forms (dialects) in which Qwen Code, Claude Code, Codex, OpenCode, Gemini CLI, Copilot CLI and
/// JetBrains report subagents, and Offshoot's own extension, `_meta.offshoot`.
///
/// A message can be a whole JSON-RPC message, a batch of them, the `params` of one, a bare session update, or an event
/// of the Qwen Code daemon. The messages that the agent sends are enough. If you also push the client's messages, the
/// events include prompts, cancellations and the user's answers.
///
/// The first session id that the normalizer sees is taken as the id of the root agent's session. A message that cannot
/// be read produces a diagnostic event.
///
/// ```
/// use offshoot_sdk::{Normalizer, Reducer};
/// use serde_json::json;
///
/// let update = json!({"sessionUpdate": "subagent_update", "sessionId": "child", "title": "Survey"});
/// let mut reducer = Reducer::new();
/// reducer.extend(Normalizer::new().push(json!({"sessionId": "main", "update": update})));
/// assert_eq!(reducer.session().open("child").unwrap().title, "Survey");
/// ```
#[derive(Debug, Default)]
#[doc(alias = "AcpParser", alias = "AcpDecoder")]
pub struct Normalizer {
    scope: Scope,
    /// The requests that `push` has seen. It stays empty inside a `Connection`, which has one table for all sessions.
    requests: PendingRequests,
    /// What the agent has answered to `initialize`.
    handshake: Option<Handshake>,
    /// The harness that the handshake or a vendor's own mark has named.
    harness: Option<&'static str>,
    /// Whether the session was created on this connection, with no history.
    is_seen_from_start: bool,
    /// Whether a null clears a field, as in protocol version 2. In version 1 a null leaves the field unchanged.
    null_clears: bool,
    /// Whether the client's messages are seen, so that the answers to the agent's requests will be.
    sees_client: bool,
    /// The ACP session id of the root agent, once a message has named it.
    root_session: Option<String>,
    /// The id in the `ProcessInfo` events of a live connection.
    process_id: Option<u64>,
    turns: HashMap<AgentId, TurnState>,
    launches: LaunchIndex,
    calls: CallIndex,
    terminals: TerminalIndex,
    /// What `_meta.offshoot` has said about each agent. Empty unless the stream comes from Offshoot's encoder.
    ext_states: HashMap<AgentId, ExtState>,
    /// The permission requests and questions that have no answer yet, oldest first.
    waits: Vec<Wait>,
    replay: ReplayState,
    copilot: dialect::copilot::State,
    /// Tells the ids of this normalizer's usage events from those of other connections to the same session.
    request_prefix: String,
    /// A counter that gives each usage event a unique request id, because ACP does not supply one.
    request_count: u64,
    /// The time of the current message: the one that it states, or else the time of its arrival, if that is known.
    at: Option<Timestamp>,
    /// Whether the current message states its time.
    has_own_time: bool,
    /// The events of the current message, which `push` returns.
    events: Vec<Event>,
}

impl Normalizer {
    /// Creates a normalizer for a new connection.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a normalizer that leaves out the raw input and output of tool calls where `scope` does not ask for them.
    pub fn with_scope(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    /// Reads one message and returns the events that it produces. A message that cannot be read produces a diagnostic
    /// event.
    pub fn push(&mut self, message: impl AcpMessage) -> Vec<Event> {
        rpc::read(&message.to_json(), &mut |message| {
            let context = self.requests.track(None, message);
            self.dispatch(message, &context, None);
        });
        std::mem::take(&mut self.events)
    }

    /// Returns the agent that owns an ACP session. The first session id that is not a child's becomes the root's.
    fn agent_of(&mut self, session: &str) -> AgentId {
        match &self.root_session {
            Some(root) if root == session => AgentId::root(),
            Some(_) => dialect::child_of_session(session).into(),
            None if self.launches.parents.contains_key(session) => session.into(),
            None => {
                self.root_session = Some(session.to_owned());
                self.emit(&AgentId::root(), SessionInfo::new().id(session));
                AgentId::root()
            }
        }
    }

    /// Emits an event with the time of the current message. `ReplayState::adjust` says what happens to it in a replay.
    fn emit(&mut self, agent: &AgentId, kind: impl Into<EventKind>) {
        self.emit_ranked(agent, kind.into(), Rank::Normal);
    }

    fn emit_ranked(&mut self, agent: &AgentId, kind: EventKind, rank: Rank) {
        let mut event = self.event(agent, kind).rank(rank);
        if self.replay.adjust(&mut event, self.has_own_time) {
            self.events.push(event);
        }
    }

    /// Emits an event with the given time. Unlike `emit`, this does not treat replayed history differently.
    fn emit_at(&mut self, agent: &AgentId, kind: impl Into<EventKind>, at: Option<Timestamp>) {
        self.events.push(Event { at, ..self.event(agent, kind) });
    }

    /// Creates an event with the time of the current message.
    fn event(&self, agent: &AgentId, kind: impl Into<EventKind>) -> Event {
        Event::new(agent, kind).source(Source::Acp).at(self.at)
    }

    fn emit_diagnostic(&mut self, kind: DiagnosticKind, message: impl Into<String>) {
        self.emit(&AgentId::root(), Diagnostic::new(kind, message));
    }
}
