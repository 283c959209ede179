//! Passes each request, notification and response of a session to the file that reads it, and handles the start and the
//! end of the connection.

use super::dialect::facts::first_present;
use super::requests::{Context, Method, Request};
use super::rpc::{Body, Incoming, Response, id_key};
use super::wire::{Params, RpcResult, StatusInfo};
use super::{Normalizer, Side, dialect};
use crate::decode::Lazy;
use crate::event::{AgentInfo, AgentState, ProcessInfo, SessionInfo};
use crate::ids::AgentId;
use crate::model::{DiagnosticKind, Status};
use crate::time::Timestamp;

/// What the response to `initialize` says about all sessions of a connection.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handshake {
    version: u64,
    pub harness: Option<&'static str>,
    /// The major and minor version of the agent program.
    pub release: Option<(u64, u64)>,
}

impl Handshake {
    /// Reads a response, if it answers `initialize`.
    pub fn of(response: &Response<'_>, context: &Context) -> Option<Self> {
        let result = &response.result;
        if context.request.as_ref().is_some_and(|request| request.method != Method::Initialize) {
            return None;
        }
        let version = result.protocol_version.u64()?;
        let info: StatusInfo<'_> = first_present(result.agent_info, result.info).object();
        let release = info.version.str().and_then(|release| {
            let (major, rest) = release.split_once('.')?;
            Some((major.parse().ok()?, rest.split_once('.')?.0.parse().ok()?))
        });
        Some(Self { version, harness: info.name.str().and_then(|name| dialect::harness_of(&name)), release })
    }
}

impl Normalizer {
    /// Reads one message of this session, which arrived at the time `arrived_at`.
    pub(super) fn dispatch(&mut self, message: &Incoming<'_>, context: &Context, arrived_at: Option<Timestamp>) {
        self.set_arrival(arrived_at);
        self.set_own_time(message.own_time);
        self.sees_client = context.sees_client;
        match &message.body {
            Body::Call { method, id, params } => match (&**method, &context.request) {
                ("$/cancel_request" | "elicitation/complete", Some(request)) if request.method.asks_user() => {
                    self.withdraw_wait(&request.id);
                }
                _ => self.on_method(method, *id, params),
            },
            Body::Response(response) => self.on_response(response, context),
            Body::BareUpdate(update) => self.on_update(&AgentId::root(), update),
            Body::Envelope { kind, data } => dialect::on_envelope(self, kind, *data),
            Body::Unreadable(diagnostic) => self.emit(&AgentId::root(), diagnostic.clone()),
        }
    }

    pub(super) fn set_arrival(&mut self, at: Option<Timestamp>) {
        self.at = at;
        self.has_own_time = false;
    }

    pub(super) fn set_own_time(&mut self, at: Option<Timestamp>) {
        self.at = at.or(self.at);
        self.has_own_time |= at.is_some();
    }

    /// Handles a JSON-RPC request or notification. Methods that say nothing about agents are ignored.
    pub(super) fn on_method(&mut self, method: &str, id: Lazy<'_>, params: &Params<'_>) {
        let identifies_session =
            matches!(method, "session/update" | "session/prompt" | "session/load" | "session/resume");
        let agent = match params.session_id.filled() {
            Some(session) if identifies_session || self.root_session.is_some() => self.agent_of(&session),
            _ => AgentId::root(),
        };
        match method {
            "session/update" => match &params.update {
                Some(update) => self.on_update(&agent, update),
                None => self.emit_diagnostic(DiagnosticKind::Damaged, "a session/update has no update"),
            },
            "session/new" if self.root_session.is_none() => {
                self.emit(&agent, AgentInfo::new().cwd(params.cwd.filled()))
            }
            "session/load" | "session/resume" if agent == AgentId::root() => {
                self.on_load(id, method == "session/load" || params.replay_from.is_some());
                self.emit(&agent, AgentInfo::new().cwd(params.cwd.filled()));
            }
            // A stream with `_meta.offshoot` comes from Offshoot's read-only replay agent, which refuses these methods.
            "session/prompt" | "session/cancel" if !self.ext_states.is_empty() => {}
            "session/prompt" => self.on_prompt(&agent, id, params.prompt),
            "session/cancel" => self.on_cancel(&agent),
            "session/request_permission" => self.on_permission_request(&agent, id, params),
            "elicitation/create" => self.on_question(&agent, id, params),
            _ => dialect::on_method(self, &agent, method, params),
        }
    }

    fn on_response(&mut self, response: &Response<'_>, context: &Context) {
        if let Some(handshake) = Handshake::of(response, context) {
            let is_restart = self.handshake.is_some();
            if is_restart {
                self.requests.restart();
                self.on_disconnect();
            }
            self.replay.expect_unseen_load(context.request.is_none(), is_restart && self.root_session.is_some());
            return self.on_handshake(handshake);
        }
        match &context.request {
            Some(request) if request.method.asks_user() => {
                let was_open = self.on_wait_response(&request.id, &response.result);
                // In a log of the agent's side alone, an old request's id says nothing about a later error.
                if !was_open && context.from.is_none() && !context.sees_client && response.error.is_some() {
                    self.on_unmatched_response(response);
                }
            }
            Some(request) => self.on_matched_response(response, request),
            // The request may have come in an envelope.
            None if response.result.outcome.is_some() => {
                self.on_wait_response(&id_key(response.id), &response.result);
            }
            None if context.from == Some(Side::Client) => {}
            None => self.on_unmatched_response(response),
        }
    }

    fn on_matched_response(&mut self, response: &Response<'_>, request: &Request) {
        let result = &response.result;
        let agent = match &request.session {
            Some(session) if self.root_session.is_some() => self.agent_of(session),
            _ => AgentId::root(),
        };
        match (request.method, request.subject.as_deref()) {
            (Method::Prompt, _) => self.on_prompt_response(&agent, &request.id, response),
            (Method::Load, _) if agent == AgentId::root() => {
                self.on_load_response(Some(&request.id), response.error.is_none());
                self.read_settings(&agent, result);
            }
            _ if response.error.is_some() => {}
            (Method::New | Method::Fork, cwd) => self.on_session_created(result, cwd, request.method == Method::Fork),
            (Method::Close, _) if agent == AgentId::root() => self.on_session_closed(),
            (Method::SetMode, Some(mode)) => self.emit(&agent, AgentState::new().mode(mode)),
            (Method::SetModel, Some(model)) => self.select_model(&agent, model),
            (Method::TerminalOutput | Method::TerminalExit, Some(terminal)) => {
                self.on_client_terminal(&agent, terminal, result, request.method == Method::TerminalExit);
            }
            _ if request.session.is_some() => self.read_settings(&agent, result),
            _ => {}
        }
    }

    /// Handles the agent's response to a request that was not seen. The fields of the result decide what it answers.
    fn on_unmatched_response(&mut self, response: &Response<'_>) {
        let root = AgentId::root();
        let result = &response.result;
        match Method::of_result(result) {
            Some(Method::New) => {
                // Claude Code's adapter also gives the session's id in its response to a load.
                if self.turn(&root).status.is_some() {
                    self.on_load_response(None, true);
                }
                self.on_session_created(result, None, false);
            }
            Some(Method::Prompt) => {
                self.on_load_response(None, false);
                self.end_turn_with(&root, response);
            }
            Some(_) => {}
            None if response.error.is_some() => {
                let answers_load = self.on_load_response(None, false);
                // Assume that an error during a turn answers the prompt, unless the prompt is known and has another id.
                let turn = self.turn(&root);
                if !answers_load && !turn.prompts.has_unanswered() && turn.status.is_some_and(Status::is_active) {
                    self.end_turn_with(&root, response);
                }
            }
            None => {
                self.on_load_response(None, true);
                self.read_settings(&root, result);
            }
        }
    }

    pub(super) fn on_handshake(&mut self, handshake: Handshake) {
        self.handshake = Some(handshake);
        self.harness = handshake.harness;
        self.null_clears = handshake.version >= 2;
        self.emit(&AgentId::root(), SessionInfo::new().harness(handshake.harness));
    }

    pub(super) fn is_harness(&self, name: &str) -> bool {
        self.harness == Some(name)
    }

    /// Takes a vendor's own mark as a sign of the session's harness, unless the harness is known.
    pub(super) fn assume_harness(&mut self, name: &'static str) {
        if self.harness.is_none() {
            self.harness = Some(name);
            self.emit(&AgentId::root(), SessionInfo::new().harness(name));
        }
    }

    /// Handles the response to `session/new` or `session/fork`. Updates of the session may have come before it.
    fn on_session_created(&mut self, result: &RpcResult<'_>, cwd: Option<&str>, is_fork: bool) {
        let Some(session) = result.session_id.filled() else { return };
        let root = AgentId::root();
        if self.agent_of(&session) != root {
            return;
        }
        self.on_created(is_fork);
        self.is_seen_from_start = !is_fork;
        self.turn(&root).is_new_session = true;
        if cwd.is_some() {
            self.emit(&root, AgentInfo::new().cwd(cwd));
        }
        self.read_settings(&root, result);
    }

    /// Handles the agent's confirmation that it has closed the session. The protocol has it cancel all work first.
    fn on_session_closed(&mut self) {
        for agent in self.agents_where(Status::is_active) {
            self.finish_turn(&agent, Status::Cancelled, None);
        }
    }

    /// Ends all that cannot outlast the connection: a replay, the requests to the user, and the status `Waiting`. The
    /// agents that were working get no outcome, because none is known.
    pub(super) fn on_disconnect(&mut self) {
        self.end_replay(false);
        self.resolve_waits(|_| true);
        for agent in self.agents_where(|status| status == Status::Waiting) {
            self.set_status(&agent, Status::Running, None);
        }
        for turn in self.turns.values_mut() {
            turn.disconnect();
        }
    }

    /// Handles the end of the agent's process.
    pub(super) fn on_process_exit(&mut self) {
        self.on_disconnect();
        self.emit(&AgentId::root(), ProcessInfo::new(false).id(self.process_id));
    }

    /// Returns the agents whose status is `wanted`, in a fixed order.
    fn agents_where(&self, wanted: impl Fn(Status) -> bool) -> Vec<AgentId> {
        let turns = self.turns.iter().filter(|(_, turn)| turn.status.is_some_and(&wanted));
        let mut agents: Vec<_> = turns.map(|(agent, _)| agent.clone()).collect();
        agents.sort();
        agents
    }
}
