//! Converts Agent Client Protocol (ACP) messages, from the agent or from the client, into Offshoot's events.
//!
//! This file defines [`Normalizer`], which finds out what kind of message it was given and passes it to the right
//! submodule. An agent can report a child (a subagent) in two ways: a *native* child has an ACP session of its own, and
//! a *flat* child's updates arrive on the session of an ancestor. All that is particular to one vendor is in
//! `dialect`.

mod dialect;
mod extension;
mod fields;
mod flat;
mod launches;
mod native;
mod permissions;
mod tools;
mod turns;
mod updates;
mod wire;

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::Value;

use self::extension::ExtState;
use self::flat::LaunchIndex;
use self::permissions::PendingPermission;
use self::tools::OpenCallIndex;
use self::turns::TurnState;
use self::wire::{Message, MethodOnly, Params, RpcResult, StatusInfo};
use crate::decode::{Lazy, explain, parse, repair};
use crate::event::{AgentInfo, Event, EventKind, Rank, SessionInfo};
use crate::ids::AgentId;
use crate::model::{Diagnostic, DiagnosticKind, Source};
use crate::scope::Scope;
use crate::time::Timestamp;

/// A value that holds one ACP message, either as JSON text or as a parsed [`Value`].
pub trait AcpMessage {
    /// Returns the message as JSON text.
    fn to_json(&self) -> Cow<'_, [u8]>;
}

impl AcpMessage for [u8] {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.into()
    }
}

impl AcpMessage for str {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.as_bytes().into()
    }
}

impl AcpMessage for String {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.as_bytes().into()
    }
}

impl AcpMessage for Value {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.to_string().into_bytes().into()
    }
}

impl<T: AcpMessage + ?Sized> AcpMessage for &T {
    fn to_json(&self) -> Cow<'_, [u8]> {
        T::to_json(self)
    }
}

/// Converts the Agent Client Protocol (ACP) messages of one session into [`Event`]s.
///
/// The normalizer reads protocol versions 1 and 2, and subagents that have sessions of their own. It also reads the
/// vendor-specific forms (dialects) in which Qwen Code, Claude Code, Codex and JetBrains report subagents, and
/// Offshoot's own extension, `_meta.offshoot`.
///
/// A message can be a whole JSON-RPC message, the `params` of one, a bare session update, or an event of the Qwen Code
/// daemon. The messages that the agent sends are enough. If you also push the client's messages, the events include
/// prompts, cancellations and the answers to permission requests.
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
    /// Whether a null clears a field, as in protocol version 2. In version 1 a null leaves the field unchanged.
    null_clears: bool,
    /// The ACP session id of the root agent, once a message has named it.
    root_session: Option<String>,
    turns: HashMap<AgentId, TurnState>,
    launches: LaunchIndex,
    open_calls: OpenCallIndex,
    /// What `_meta.offshoot` has said about each agent. Empty unless the stream comes from Offshoot's encoder.
    ext_states: HashMap<AgentId, ExtState>,
    /// The permission requests that have no answer yet, oldest first.
    permissions: Vec<PendingPermission>,
    /// The JSON-RPC ids of prompts that have no response yet.
    pending_prompts: Vec<String>,
    /// Whether the agent is replaying a session's history. Replayed updates do not mean that the agent is working, and
    /// they are less reliable than the session's files.
    loading: bool,
    /// Whether `initialize` has been answered, but no request that opens a session has been answered yet.
    awaits_session: bool,
    /// A counter that gives each usage event a unique request id, because ACP does not supply one.
    request_count: u64,
    /// The time of the current message, if the message has one.
    at: Option<Timestamp>,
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
        let json = message.to_json();
        if let Err(error) = self.read(&json)
            && repair(&json).is_none_or(|repaired| self.read(repaired.as_bytes()).is_err())
            && !is_unrelated_method(&json)
        {
            self.emit(&AgentId::root(), explain(&error));
        }
        std::mem::take(&mut self.events)
    }

    /// Parses a message, decides from its fields what kind of message it is, and passes it on.
    fn read(&mut self, json: &[u8]) -> serde_json::Result<()> {
        if !json.trim_ascii_start().starts_with(b"{") {
            // Only an object can be a message. Let `serde_json` produce the error that describes this input.
            return serde_json::from_slice::<HashMap<String, Value>>(json).map(drop);
        }
        let message: Message<'_> = parse(json)?;
        self.at = dialect::message_time(message.meta);
        if let Some(method) = message.method.str() {
            self.on_method(&method, message.id, message.params.unwrap_or_default());
        } else if message.session_update.is_some() {
            self.on_update(&AgentId::root(), parse(json)?);
        } else if message.update.is_some() {
            self.on_method("session/update", message.id, parse(json)?);
        } else if let Some(kind) = message.r#type.str()
            && message.data.is_some()
        {
            dialect::on_envelope(self, &kind, message.data);
        } else if message.error.is_some() && !message.id.json().is_empty() {
            self.end_load();
            self.on_error_response(message.id, message.error.object());
        } else if !message.result.json().is_empty() {
            let result: RpcResult<'_> = message.result.object();
            if !result.stop_reason.is_some() && !result.outcome.is_some() {
                self.complete_replayed_turn();
            }
            self.end_load();
            self.on_result(message.id, result);
        } else {
            self.emit_diagnostic(DiagnosticKind::Newer, "a record is no ACP message");
        }
        Ok(())
    }

    /// Handles a JSON-RPC request or notification. Methods that say nothing about agents are ignored.
    fn on_method(&mut self, method: &str, id: Lazy<'_>, params: Params<'_>) {
        let identifies_session =
            matches!(method, "session/update" | "session/prompt" | "session/load" | "session/resume");
        let session = params.session_id.filled();
        let agent = match session {
            Some(session) if identifies_session || self.root_session.is_some() => self.agent_of(&session),
            _ => AgentId::root(),
        };
        match method {
            "session/update" => match params.update {
                Some(update) => self.on_update(&agent, update),
                None => self.emit_diagnostic(DiagnosticKind::Damaged, "a session/update has no update"),
            },
            "session/new" | "session/load" | "session/resume"
                if self.root_session.is_none() || (identifies_session && agent == AgentId::root()) =>
            {
                self.loading = identifies_session;
                self.emit(&agent, AgentInfo::new().cwd(params.cwd.filled()));
            }
            // A stream with `_meta.offshoot` comes from Offshoot's read-only replay agent, which refuses these methods.
            "session/prompt" | "session/cancel" if !self.ext_states.is_empty() => {}
            "session/prompt" => self.on_prompt(&agent, id, params.prompt),
            "session/cancel" => self.on_cancel(&agent),
            "session/request_permission" => self.on_permission_request(&agent, id, &params),
            _ => dialect::on_method(self, &agent, method),
        }
    }

    /// Handles a successful JSON-RPC response.
    ///
    /// The request may not have been seen, so the fields of the result decide what it answers: `protocolVersion` means
    /// `initialize`, `stopReason` a prompt, `outcome` a permission request, and `sessionId` a new session.
    fn on_result(&mut self, id: Lazy<'_>, result: RpcResult<'_>) {
        let root = AgentId::root();
        if let Some(version) = result.protocol_version.u64() {
            self.null_clears = version >= 2;
            self.awaits_session = true;
            let name = [result.agent_info, result.info]
                .into_iter()
                .find_map(|info| info.object::<StatusInfo<'_>>().name.str());
            let harness = name.and_then(|name| dialect::harness_of(&name));
            self.emit(&root, SessionInfo::new().harness(harness));
        } else if let Some(reason) = result.stop_reason.str() {
            self.pending_prompts.retain(|prompt| prompt != id.json());
            self.read_turn_usage(&root, result.usage);
            self.on_stop_reason(&root, Some(&reason), None);
        } else if result.outcome.is_some() {
            self.on_permission_response(id, result.outcome);
        } else if let Some(session) = result.session_id.filled() {
            self.awaits_session = false;
            self.agent_of(&session);
        }
    }

    /// Returns the agent that owns an ACP session. The first session id ever seen becomes the root's.
    fn agent_of(&mut self, session: &str) -> AgentId {
        match &self.root_session {
            Some(root) if root == session => AgentId::root(),
            Some(_) => dialect::child_of_session(session).into(),
            None => {
                self.root_session = Some(session.to_owned());
                self.emit(&AgentId::root(), SessionInfo::new().id(session));
                AgentId::root()
            }
        }
    }

    /// Emits an event with the time of the current message.
    ///
    /// While history is replayed, events that say that an agent is working are dropped, and other statuses and tool
    /// updates get `Rank::Weak`. For example, if the replay shows a call as completed and the transcript shows it as
    /// failed, the transcript wins.
    fn emit(&mut self, agent: &AgentId, kind: impl Into<EventKind>) {
        let kind = kind.into();
        let rank = match &kind {
            EventKind::TurnStarted if self.loading => return,
            EventKind::Status(report) if self.loading && report.status.is_active() => return,
            EventKind::Status(_) | EventKind::Tool(_) if self.loading => Rank::Weak,
            _ => Rank::Normal,
        };
        self.events.push(Event::new(agent, kind).source(Source::Acp).rank(rank).at(self.at));
    }

    /// Emits an event with the given time. Unlike `emit`, this does not treat replayed history differently.
    fn emit_at(&mut self, agent: &AgentId, kind: impl Into<EventKind>, at: Option<Timestamp>) {
        self.events.push(Event::new(agent, kind).source(Source::Acp).at(at));
    }

    fn emit_diagnostic(&mut self, kind: DiagnosticKind, message: impl Into<String>) {
        self.emit(&AgentId::root(), Diagnostic::new(kind, message));
    }
}

/// Whether `json` is a well-formed call of a method outside `session/`. The parameters of such a method can have any
/// shape, so a failure to parse them is not reported.
fn is_unrelated_method(json: &[u8]) -> bool {
    let method = serde_json::from_slice::<MethodOnly<'_>>(json).ok().and_then(|call| call.method.str());
    method.is_some_and(|method| !method.starts_with("session/"))
}
