//! Decodes the payloads that Claude Code sends to hooks into events for one session. A hook that fires inside a child
//! has the main agent's `session_id`, and names the child in `agent_id`.

mod children;
mod payload;

use std::collections::HashMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, ProcessInfo, Rank, Role, SessionInfo, StatusReport};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status, ToolCallId};

use self::children::{ChildTracker, emit};
use self::payload::HookPayload;
use super::agent_decoder::{AgentDecoder, CallResult, TurnPhase, is_launch, is_question, title_of};
use super::records::agent_id;
use super::session_state::{SharedSessionState, TeammateName};
use super::user_text::{UserText, classify, is_api_error};
use crate::harness::kit::HookCalls;
use crate::harness::{Decoder, Output};

#[derive(Default)]
pub(super) struct HookDecoder {
    session: Option<AgentId>,
    shared: SharedSessionState,
    decoders: HashMap<AgentId, AgentDecoder>,
    children: ChildTracker,
    calls: HookCalls,
    /// Whether this release puts `agent_id` in a child's tool events. Up to release 2.1.50, those events look like the
    /// main agent's.
    identifies_children: bool,
}

impl Decoder for HookDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let payload: HookPayload<'_> = serde_json::from_slice(record)?;
        let Some(name) = payload.hook_event_name.filled() else {
            out.report(DiagnosticKind::Damaged, "a hook's payload names no event");
            return Ok(());
        };
        let agent = self.resolve_agent(&payload, out);
        let is_root = agent == AgentId::root();
        let is_child = payload.agent_id.is_some();
        self.identifies_children |= payload.prompt_id.is_some() || (is_child && payload.tool_name.is_some());
        match &*name {
            // The payload is a child's, but its `agent_id` is unusable. Do not apply it to the main agent.
            _ if is_child && is_root => {}
            "SessionStart" if is_root && !payload.source.is("compact") => self.session_started(out),
            "SessionEnd" if is_root => self.session_ended(out),
            "UserPromptSubmit" => self.on_prompt(&agent, &payload, out),
            "SubagentStart" if is_child => {
                let agent = self.children.start(agent.clone(), &payload, out);
                self.decoder(&agent).start_turn(out);
            }
            "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "PermissionRequest" => {
                self.tool(agent.clone(), &name, &payload, out)
            }
            "SubagentStop" | "TeammateIdle" if is_child => {
                let error = payload.last_assistant_message.filled().filter(|text| is_api_error(text));
                let status = if error.is_some() { Status::Failed } else { Status::Completed };
                self.on_stop(&agent, StatusReport::new(status).message(error), &payload, out)
            }
            "Stop" => self.on_stop(&agent, Status::Completed.into(), &payload, out),
            "StopFailure" => {
                let error = payload.last_assistant_message.filled().or_else(|| payload.error.filled());
                self.on_stop(&agent, StatusReport::new(Status::Failed).message(error), &payload, out);
            }
            _ => {}
        }
        if !is_root
            && let Some(name) = payload.teammate_name.filled()
            && let Some(team) = payload.team_name.filled()
        {
            self.register_teammate(&agent, is_child, TeammateName { team: team.into(), name: name.into() }, out);
        }
        Ok(())
    }
}

impl HookDecoder {
    fn decoder(&mut self, agent: &AgentId) -> &mut AgentDecoder {
        self.decoders
            .entry(agent.clone())
            .or_insert_with(|| AgentDecoder::new(agent.clone(), Source::Hook, &self.shared))
    }

    /// Decides which agent a payload belongs to. The first payload also sets the session's id and working directory.
    ///
    /// A payload with an `agent_id` is that child's. A payload with an `agent_type` and a different `session_id` is
    /// from a teammate in a tmux pane, and that session id serves as its id. Any other payload is the main agent's.
    fn resolve_agent(&mut self, payload: &HookPayload<'_>, out: &mut Output<'_>) -> AgentId {
        let session = agent_id(payload.session_id);
        if self.session.is_none()
            && let Some(session) = &session
        {
            self.session = Some(session.clone());
            emit(&AgentId::root(), SessionInfo::new().id(session.as_str()), Rank::Normal, out);
            // Take the directory only from the main agent's first payload. A child may run in a worktree, and any
            // agent's directory changes when its shell runs `cd`.
            if !payload.agent_id.is_some()
                && let Some(cwd) = payload.cwd.filled()
            {
                emit(&AgentId::root(), AgentInfo::new().cwd(cwd), Rank::Weak, out);
            }
        }
        // A teammate in a tmux pane has a session of its own.
        let pane = session.filter(|session| Some(session) != self.session.as_ref() && payload.agent_type.is_some());
        agent_id(payload.agent_id).or(pane).map_or_else(AgentId::root, |id| self.children.resolve(id))
    }

    /// Handles `SessionStart`. Children that still count as running belonged to a process that died, so they are lost.
    /// The new process is idle until it gets a prompt.
    fn session_started(&mut self, out: &mut Output<'_>) {
        self.children.end_all(Status::Lost, out);
        self.children.before_first_prompt = true;
        let root = self.decoder(&AgentId::root());
        if root.turn == TurnPhase::NotStarted {
            root.set_status(Status::Completed, Rank::Weak, out);
        }
    }

    /// Handles `SessionEnd`. All running children are cancelled, and so is the main agent's turn if it was working.
    fn session_ended(&mut self, out: &mut Output<'_>) {
        self.close_foreground(&AgentId::root(), out);
        self.children.end_all(Status::Cancelled, out);
        let root = self.decoder(&AgentId::root());
        match root.turn {
            TurnPhase::Working => root.set_status(Status::Cancelled, Rank::Weak, out),
            // A command that needs no reply from the model fires no `Stop`, so its turn is completed here.
            TurnPhase::Prompted | TurnPhase::NotStarted => root.set_status(Status::Completed, Rank::Weak, out),
            TurnPhase::Ended => {}
        }
        emit(&AgentId::root(), ProcessInfo::new(false), Rank::Normal, out);
    }

    /// Handles `UserPromptSubmit`. A real prompt means that the previous turn is over, so its open launches are closed.
    /// A notification can arrive in the middle of a turn, and starts a new one only if the agent is not working.
    fn on_prompt(&mut self, agent: &AgentId, payload: &HookPayload<'_>, out: &mut Output<'_>) {
        let prompt = payload.prompt.str().unwrap_or_default();
        self.children.before_first_prompt = false;
        let is_notification = matches!(classify(&prompt), UserText::Notification(_));
        if !is_notification {
            self.close_foreground(agent, out);
        }
        let decoder = self.decoder(agent);
        let may_start_turn = !is_notification || decoder.turn != TurnPhase::Working;
        decoder.on_user_texts(Lazy::default(), &[prompt], &[], may_start_turn, out);
        self.apply_discoveries(agent);
    }

    /// Handles the hooks before and after a tool call, and `PermissionRequest`.
    ///
    /// In a release that does not identify children, a call that is made while a child runs could be any agent's. For
    /// example, a `Read` during a `Task` then counts only as activity, and does not become the main agent's call.
    fn tool(&mut self, mut agent: AgentId, event: &str, payload: &HookPayload<'_>, out: &mut Output<'_>) {
        let tool = payload.tool_name.str().unwrap_or_default();
        let id = payload.tool_use_id.filled().map(ToolCallId::from);
        if payload.agent_id.is_some() && (event == "PreToolUse" || !self.children.knows(&agent)) {
            agent = self.children.upsert(agent, payload, out);
        }
        let caller_is_unknown =
            agent == AgentId::root() && !self.identifies_children && !is_launch(&tool) && self.children.has_running();
        match &id {
            Some(id) if event == "PreToolUse" => self.calls.start(&agent, id, &tool, payload.tool_input),
            Some(id) if event != "PermissionRequest" => {
                if let Some(answered) = self.calls.end(&agent, id, &tool, payload.tool_input) {
                    emit(&agent, answered, Rank::Normal, out);
                }
            }
            _ => {}
        }
        let decoder = self.decoder(&agent);
        if caller_is_unknown && !id.as_ref().is_some_and(|id| decoder.is_open(id)) {
            return out.emit(decoder.context.event(EventKind::Activity));
        } else if event == "PermissionRequest" {
            return self.on_permission_request(&agent, &tool, payload.tool_input, out);
        } else if event == "PreToolUse" || decoder.turn != TurnPhase::Ended {
            decoder.set_status(Status::Running, Rank::Normal, out);
        }
        // In release 1.0 a hook has no call id, so its call would duplicate the same call from the transcript.
        let Some(id) = id else { return };
        if !decoder.is_open(&id) {
            decoder.call(id.clone(), &tool, payload.tool_input, out);
        }
        if event == "PreToolUse" {
            return self.children.on_call(&agent, id, &tool, payload.tool_input);
        }
        let is_error = event == "PostToolUseFailure";
        let interrupted = payload.is_interrupt.bool() == Some(true);
        let content = if is_error { payload.error } else { payload.tool_response };
        decoder.result(
            &CallResult { id: id.clone(), is_error, content, structured: payload.tool_response, interrupted },
            out,
        );
        self.apply_discoveries(&agent);
        self.children.on_result(&id);
    }

    fn on_permission_request(&mut self, agent: &AgentId, tool: &str, input: Lazy<'_>, out: &mut Output<'_>) {
        let request = self.calls.request(agent, tool, input, title_of(tool, input));
        let decoder = self.decoder(agent);
        decoder.set_status(StatusReport::new(Status::Waiting).message(tool), Rank::Normal, out);
        // Claude Code shows its questions in the permission dialog. Their call already says that the agent waits.
        if !is_question(tool) {
            out.emit(decoder.context.event(request));
        }
    }

    /// Ends an agent's turn with `report`, and emits its last message. A `TeammateIdle` for a turn that has already
    /// ended does not emit them again.
    fn on_stop(&mut self, agent: &AgentId, report: StatusReport, payload: &HookPayload<'_>, out: &mut Output<'_>) {
        // Claude Code's internal helper requests fire a stop with an empty type, and no start. They are not children.
        if payload.agent_type.is("") && payload.agent_id.is_some() && !self.children.knows(agent) {
            return;
        }
        self.close_foreground(agent, out);
        let decoder = self.decoder(agent);
        let role = if report.status == Status::Failed { Role::Error } else { Role::Assistant };
        if decoder.turn != TurnPhase::Ended || !payload.hook_event_name.is("TeammateIdle") {
            if let Some(text) = payload.last_assistant_message.filled() {
                decoder.emit_text(role, Lazy::default(), &text, out);
            }
            decoder.set_status(report, Rank::Normal, out);
        }
        self.children.ended(agent);
        if *agent == AgentId::root() && payload.background_tasks.is_some() {
            self.children.reconcile(payload.background_tasks, out);
        }
    }

    /// Closes an agent's open launches and cancels its foreground children. This is needed because a launch that was
    /// refused or interrupted fires no further hook, and neither does its child.
    fn close_foreground(&mut self, agent: &AgentId, out: &mut Output<'_>) {
        if let Some(decoder) = self.decoders.get_mut(agent) {
            decoder.close_launches(|call| self.children.unanswered_launch_status(call), out);
        }
        self.children.cancel_foreground_children(agent, out);
    }

    fn apply_discoveries(&mut self, agent: &AgentId) {
        for discovery in std::mem::take(&mut self.decoder(agent).discoveries) {
            self.children.apply_discovery(agent, discovery);
        }
    }

    /// Records that `agent` is this teammate. For a teammate in a tmux pane, `agent` is the pane's session id, and
    /// becomes an alias. Only the teammate's own hooks connect that id to its name.
    fn register_teammate(&mut self, agent: &AgentId, in_process: bool, member: TeammateName, out: &mut Output<'_>) {
        if !in_process {
            emit(&member.id(), EventKind::Alias { alias: agent.clone() }, Rank::Normal, out);
        }
        self.shared.lock().members.insert(agent.clone(), member);
    }
}
