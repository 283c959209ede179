//! Decodes Qwen Code's hook payloads into events. In every payload, `session_id` is the root's id. A payload from
//! inside a child also has `agent_id`, which is the child's id on disk.

use std::collections::BTreeSet;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, AgentState, ProcessInfo, Rank, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, ContextWindow, DiagnosticKind, EventKind, Source, Status, ToolCallId, ToolStatus};

use super::agents::LiveAgents;
use super::hook_payload::{HookPayload, ListedTask, ToolResponse};
use super::records::{CallResult, Part, Response, parse_status, tool_kind};
use super::results::FinishedCall;
use crate::harness::kit::{HookCalls, call_update};
use crate::harness::{Decoder, Output};

/// The events that say nothing about the work of agents.
const IGNORED_EVENTS: &str = "UserPromptExpansion SessionDelete InstructionsLoaded PermissionDenied \
    TodoCreated TodoCompleted PreCompact PostCompact MessageDisplay";

pub(super) struct QwenHookDecoder {
    agents: LiveAgents,
    permissions: HookCalls,
    /// The agents that are in the middle of a turn.
    working: BTreeSet<AgentId>,
    /// The calls that have ended since their agent's last `PostToolBatch`.
    ended: BTreeSet<(AgentId, ToolCallId)>,
}

impl QwenHookDecoder {
    pub fn new() -> Self {
        let agents = LiveAgents::new(Source::Hook);
        Self { agents, permissions: HookCalls::default(), working: BTreeSet::new(), ended: BTreeSet::new() }
    }

    /// Describes an agent at its first payload, so that a child appears even if its `SubagentStart` was missed.
    fn introduce(&mut self, agent: &AgentId, hook: &HookPayload<'_>, out: &mut Output<'_>) {
        if self.agents.knows(agent) || self.agents.decoder(agent).is_none() {
            return;
        }
        if *agent == AgentId::root() {
            return self.agents.emit(agent, Rank::Weak, AgentInfo::new().cwd(hook.cwd.filled()), out);
        }
        self.agents.emit(agent, Rank::Normal, AgentInfo::new().agent_type(hook.agent_type.filled()), out);
        // A child's id is its type, a hyphen, and the id of its launch.
        let ends_with_call = |call: &str| agent.strip_suffix(call).is_some_and(|rest| rest.ends_with('-'));
        if let Some(launch) = self.agents.take_launch(|launch| ends_with_call(&launch.call)) {
            self.agents.link(agent, &launch, out);
        }
        self.agents.emit(agent, Rank::Normal, EventKind::Ready, out);
    }

    fn start_turn(&mut self, agent: &AgentId, out: &mut Output<'_>) {
        self.agents.emit(agent, Rank::Normal, EventKind::TurnStarted, out);
        if self.agents.knows(agent) {
            self.working.insert(agent.clone());
        }
    }

    /// A turn that a child's notification starts has no `UserPromptSubmit`, so any work of an idle agent starts one.
    fn mark_running(&mut self, agent: &AgentId, out: &mut Output<'_>) {
        if !self.working.contains(agent) {
            self.start_turn(agent, out);
        }
        self.agents.emit(agent, Rank::Normal, Status::Running, out);
    }

    fn end_turn(&mut self, agent: &AgentId, rank: Rank, report: impl Into<StatusReport>, out: &mut Output<'_>) {
        self.working.remove(agent);
        self.ended.retain(|(owner, _)| owner != agent);
        self.agents.emit(agent, rank, report.into(), out);
    }

    fn end_all(&mut self, status: Status, out: &mut Output<'_>) {
        self.ended.clear();
        for agent in std::mem::take(&mut self.working) {
            self.agents.emit(&agent, Rank::Weak, status, out);
        }
    }

    fn on_prompt(&mut self, agent: &AgentId, hook: &HookPayload<'_>, out: &mut Output<'_>) {
        let Some(text) = hook.typed_prompt() else { return self.mark_running(agent, out) };
        self.start_turn(agent, out);
        self.agents.emit(agent, Rank::Normal, TextUpdate::user(text), out);
    }

    fn on_permission_request(&mut self, agent: &AgentId, hook: &HookPayload<'_>, out: &mut Output<'_>) {
        self.mark_running(agent, out);
        let name = hook.tool_name.str().unwrap_or_default();
        let call = call_update(&"".into(), &name, tool_kind(&name), hook.tool_input, agent, out.scope());
        let title = call.title.value().cloned();
        self.agents.emit(agent, Rank::Normal, StatusReport::new(Status::Waiting).message(title.clone()), out);
        let request = self.permissions.request(agent, &name, hook.tool_input, title);
        self.agents.emit(agent, Rank::Normal, request, out);
    }

    /// Qwen Code asks for permission before `PreToolUse`, so the start of a call answers the request for it.
    fn begin_call(&mut self, agent: &AgentId, hook: &HookPayload<'_>, out: &mut Output<'_>) {
        let Some(id) = hook.call().id.filled().map(ToolCallId::from) else { return };
        let name = hook.tool_name.str().unwrap_or_default();
        if let Some(answered) = self.permissions.end(agent, &id, &name, hook.tool_input) {
            self.agents.emit(agent, Rank::Normal, answered, out);
        }
        self.mark_running(agent, out);
        self.agents.begin_call(agent, hook.call(), out);
    }

    fn end_call(&mut self, agent: &AgentId, hook: &HookPayload<'_>, out: &mut Output<'_>) {
        let Some(id) = hook.call().id.filled().map(ToolCallId::from) else { return };
        if self.agents.decoder(agent).is_some_and(|decoder| decoder.calls.open(&id).is_none()) {
            self.begin_call(agent, hook, out);
        }
        let response: ToolResponse<'_> = hook.tool_response.object();
        let first_part = response.llm_content.items().first().map(|part| part.object::<Part<'_>>().text);
        let error = if hook.error.is_some() { hook.error } else { response.error };
        let output = Response { output: first_part.unwrap_or(response.llm_content), error };
        let result =
            CallResult { status: hook.status, result_display: response.return_display, ..CallResult::default() };
        let mut finished = FinishedCall::new(hook.call(), output, &result);
        if hook.is_interrupt.bool() == Some(true) {
            finished.status = ToolStatus::Cancelled;
        }
        let is_cancelled = finished.status == ToolStatus::Cancelled;
        let Some(decoder) = self.agents.decoder(agent) else { return };
        // A child that fails fires no `SubagentStop`, so only its launch's result shows that it has ended.
        if let Some(child) = decoder.on_result(finished, out) {
            self.working.remove(&child);
        }
        self.agents.take_launch(|launch| launch.parent == *agent && launch.call == id && error.is_some());
        self.ended.insert((agent.clone(), id));
        if is_cancelled {
            self.agents.emit(agent, Rank::Weak, Status::Cancelled, out);
            self.working.remove(agent);
        }
    }

    /// A call that was refused or had bad arguments never runs, so only its batch shows it.
    fn on_batch(&mut self, agent: &AgentId, hook: &HookPayload<'_>, out: &mut Output<'_>) {
        for call in hook.tool_calls.items().into_iter().map(Lazy::object::<HookPayload<'_>>) {
            let Some(id) = call.call().id.filled() else { continue };
            let key = (agent.clone(), ToolCallId::from(id));
            if !self.ended.contains(&key) && !call.status.is("success") {
                self.end_call(agent, &call, out);
            }
            self.ended.remove(&key);
        }
    }

    fn on_stop(&mut self, agent: &AgentId, hook: &HookPayload<'_>, out: &mut Output<'_>) {
        if let Some(answer) = hook.last_assistant_message.filled() {
            self.mark_running(agent, out);
            self.agents.emit(agent, Rank::Normal, TextUpdate::assistant(answer), out);
        }
        if let Some((used, size)) = hook.input_tokens.u64().zip(hook.context_limit.u64()) {
            self.agents.emit(
                agent,
                Rank::Normal,
                AgentState::new().context_window(ContextWindow::new(used, size)),
                out,
            );
        }
        self.end_turn(agent, Rank::Normal, Status::Completed, out);
        // The list is the only sign that a background child has failed or was stopped.
        for task in hook.background_tasks.items().into_iter().map(Lazy::object::<ListedTask<'_>>) {
            if let Some(child) = task.id.filled().map(AgentId::from).filter(|child| self.working.contains(child))
                && let Some(status) = task.status.str().and_then(|status| parse_status(&status))
                && status.is_outcome()
            {
                self.end_turn(&child, Rank::Normal, status, out);
            }
        }
    }
}

impl Decoder for QwenHookDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let hook: HookPayload<'_> = serde_json::from_slice(record)?;
        if !self.agents.is_own_session(hook.session_id.filled().as_deref(), out) {
            return Ok(());
        }
        let agent = &hook.agent_id.filled().map_or(AgentId::root(), AgentId::from);
        let is_root = *agent == AgentId::root();
        let is_first = !self.agents.knows(agent);
        self.introduce(agent, &hook, out);
        match &*hook.hook_event_name.str().unwrap_or_default() {
            "SessionStart" if is_root && !hook.source.is("compact") => {
                // Whatever still counts as working belonged to a process that died.
                self.end_all(Status::Lost, out);
                self.agents.emit(agent, Rank::Normal, AgentInfo::new().model(hook.model.filled()), out);
                if is_first {
                    self.agents.emit(agent, Rank::Weak, Status::Completed, out);
                }
            }
            "SessionEnd" if is_root => {
                self.end_all(Status::Cancelled, out);
                self.agents.emit(agent, Rank::Normal, ProcessInfo::new(false), out);
            }
            "UserPromptSubmit" => self.on_prompt(agent, &hook, out),
            "SubagentStart" if !is_root => self.mark_running(agent, out),
            "PermissionRequest" => self.on_permission_request(agent, &hook, out),
            "PreToolUse" => self.begin_call(agent, &hook, out),
            "PostToolUse" | "PostToolUseFailure" => self.end_call(agent, &hook, out),
            "PostToolBatch" => self.on_batch(agent, &hook, out),
            "SubagentStop" if !is_root => self.on_stop(agent, &hook, out),
            "Stop" => self.on_stop(agent, &hook, out),
            "StopFailure" => {
                let message = hook.error_details.filled().or_else(|| hook.error.filled());
                self.end_turn(agent, Rank::Normal, StatusReport::new(Status::Failed).message(message), out);
            }
            // When the user interrupts a model's reply, this is the only sign of it in any source.
            "Notification" if hook.notification_type.is("idle_prompt") && self.working.contains(agent) => {
                self.end_turn(agent, Rank::Weak, Status::Cancelled, out);
            }
            "Notification" | "SessionStart" | "SessionEnd" | "SubagentStart" | "SubagentStop" => {}
            other if IGNORED_EVENTS.split(' ').any(|ignored| ignored == other) => {}
            other => out.report(DiagnosticKind::Newer, format!("unknown hook event `{other}`")),
        }
        Ok(())
    }
}
