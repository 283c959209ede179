//! Turns ACP messages of either direction into events.

mod dialects;
mod extension;
mod flat;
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
use self::wire::{Message, Meta, MethodOnly, Params, RpcResult, StatusInfo};
use crate::decode::{Lazy, explain, parse, repair};
use crate::event::{AgentInfo, Event, EventKind, ProcessInfo, Rank, SessionInfo};
use crate::ids::AgentId;
use crate::model::{Diagnostic, DiagnosticKind, Source};
use crate::scope::Scope;
use crate::time::Timestamp;

/// One ACP message: JSON text or a parsed value.
pub trait AcpMessage {
    /// The message as JSON text.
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

/// Turns the ACP messages of one session into [`Event`]s.
///
/// It reads protocol versions 1 and 2, native subagent sessions, the flat dialects of Qwen Code, Claude Code, Codex
/// and JetBrains, and `_meta.offshoot`. Give it whole JSON-RPC messages, their `params`, bare updates or the Qwen daemon's
/// envelopes. The agent's side is enough; the client's adds prompts, cancels and the answers to permission requests.
///
/// The first session id that it sees is the root's. Whatever it cannot read becomes a diagnostic event.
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
pub struct Normalizer {
    scope: Scope,
    /// In version 2 a null clears a field; in version 1 it says nothing.
    null_clears: bool,
    root_session: Option<String>,
    turns: HashMap<AgentId, TurnState>,
    launches: LaunchIndex,
    open_calls: OpenCallIndex,
    ext_states: HashMap<AgentId, ExtState>,
    permissions: Vec<PendingPermission>,
    /// The JSON-RPC ids of prompts that have no response yet.
    pending_prompts: Vec<String>,
    /// The agent is replaying a session's history, which is no sign of work and knows less than the session's files.
    loading: bool,
    /// `initialize` has been answered, and nothing that opens a session has.
    awaits_session: bool,
    request_count: u64,
    at: Option<Timestamp>,
    events: Vec<Event>,
}

impl Normalizer {
    /// A normalizer at the start of a connection.
    pub fn new() -> Self {
        Self::default()
    }

    /// A normalizer that skips raw input and output where `scope` does not ask for them.
    pub fn with_scope(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    /// The events of one message.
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

    fn read(&mut self, json: &[u8]) -> serde_json::Result<()> {
        if !json.trim_ascii_start().starts_with(b"{") {
            return serde_json::from_slice::<HashMap<String, Value>>(json).map(drop);
        }
        let message: Message<'_> = parse(json)?;
        self.at = message.meta.object::<Meta<'_>>().server_timestamp.time();
        if let Some(method) = message.method.str() {
            self.on_method(&method, message.id, message.params.unwrap_or_default());
        } else if message.session_update.is_some() {
            self.on_update(&AgentId::root(), parse(json)?);
        } else if message.update.is_some() {
            self.on_method("session/update", message.id, parse(json)?);
        } else if let (Some(kind), true) = (message.r#type.str(), message.data.is_some()) {
            self.on_daemon_event(&kind, message.data);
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
            // A replay is read-only, and refuses these.
            "session/prompt" | "session/cancel" if !self.ext_states.is_empty() => {}
            "session/prompt" => self.on_prompt(&agent, id, params.prompt),
            "session/cancel" => self.on_cancel(&agent),
            "session/request_permission" => self.on_permission_request(&agent, id, &params),
            "_qwencode/end_turn" => self.on_stop_reason(&agent, None, None),
            _ => {}
        }
    }

    fn on_result(&mut self, id: Lazy<'_>, result: RpcResult<'_>) {
        let root = AgentId::root();
        if let Some(version) = result.protocol_version.u64() {
            (self.null_clears, self.awaits_session) = (version >= 2, true);
            let name = [result.agent_info, result.info]
                .into_iter()
                .find_map(|info| info.object::<StatusInfo<'_>>().name.str());
            let harness = ["claude", "codex", "qwen"]
                .into_iter()
                .find(|known| name.as_ref().is_some_and(|name| name.contains(known)));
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

    fn on_daemon_event(&mut self, kind: &str, data: Lazy<'_>) {
        let (root, params): (_, Params<'_>) = (AgentId::root(), data.object());
        match kind {
            "session_update" if params.update.is_none() => self.on_update(&root, data.object()),
            "session_update" => self.on_method("session/update", params.request_id, params),
            "permission_request" => self.on_method("session/request_permission", params.request_id, params),
            "permission_resolved" => self.on_permission_response(params.request_id, params.outcome),
            "turn_complete" => self.on_stop_reason(&root, params.stop_reason.str().as_deref(), None),
            "turn_error" => self.on_stop_reason(&root, Some("error"), params.message.str()),
            "prompt_cancelled" => self.on_cancel(&root),
            "session_died" => self.emit(&root, ProcessInfo::new(false)),
            // The daemon has dozens of events about workspaces, models and logins.
            _ => {}
        }
    }

    /// The agent that a session id stands for.
    fn agent_of(&mut self, session: &str) -> AgentId {
        match &self.root_session {
            Some(root) if root == session => AgentId::root(),
            // Codex puts the root's id before the thread's, which is the id on disk.
            Some(_) => session.rsplit_once(":subagent:").map_or(session, |(_, thread)| thread).into(),
            None => {
                self.root_session = Some(session.to_owned());
                self.emit(&AgentId::root(), SessionInfo::new().id(session));
                AgentId::root()
            }
        }
    }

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

    fn emit_at(&mut self, agent: &AgentId, kind: impl Into<EventKind>, at: Option<Timestamp>) {
        self.events.push(Event::new(agent, kind).source(Source::Acp).at(at));
    }

    fn emit_diagnostic(&mut self, kind: DiagnosticKind, message: impl Into<String>) {
        self.emit(&AgentId::root(), Diagnostic::new(kind, message));
    }
}

/// Whether this is a well-formed call of some method that is not read, whatever its parameters.
fn is_unrelated_method(json: &[u8]) -> bool {
    let method = serde_json::from_slice::<MethodOnly<'_>>(json).ok().and_then(|call| call.method.str());
    method.is_some_and(|method| !method.starts_with("session/"))
}
