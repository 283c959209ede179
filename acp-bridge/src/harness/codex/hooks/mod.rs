//! Decodes Codex's hook payloads into events. In every payload, `session_id` is the root's id. A payload from inside a
//! child also has the child's id in `agent_id`.

mod agent_tracker;

use offshoot_sdk::event::{AgentInfo, Link, Role, SessionInfo, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status, ToolCallId, ToolStatus};

use self::agent_tracker::AgentTracker;
use super::child_state::ChildState;
use super::emitter::RecordEmitter;
use super::file_names::thread_id_in;
use super::items::mcp_output;
use super::prompt::typed_text;
use super::records::{AgentToolResult, HookPayload, ToolArguments, object_entries, parse_embedded};
use super::tools::{self, PATCH, SPAWN};
use crate::harness::kit::HookCalls;
use crate::harness::kit::paths_in_patch;
use crate::harness::{Decoder, Output};

#[derive(Default)]
pub(super) struct CodexHookDecoder {
    session: Option<String>,
    agents: AgentTracker,
    calls: HookCalls,
}

/// The tool's name without its namespace. Hooks join the two with no separator, as in `collaborationspawn_agent`.
fn tool_name(hook: &HookPayload<'_>) -> String {
    let name = hook.tool_name.str().unwrap_or_default();
    ["collaboration", "multi_agent_v1"]
        .iter()
        .find_map(|namespace| name.strip_prefix(namespace))
        .unwrap_or(&name)
        .to_owned()
}

impl CodexHookDecoder {
    /// Whether the payload belongs to the first session seen. A log may also hold payloads of other sessions.
    ///
    /// Those give a diagnostic, unless they have no transcript, as is normal for an editor's own background threads.
    fn is_own_session(&mut self, hook: &HookPayload<'_>, emitter: &mut RecordEmitter<'_, '_>) -> bool {
        let Some(id) = hook.session_id.filled() else { return true };
        if self.session.is_none() {
            emitter.emit(SessionInfo::new().id(&*id));
        }
        let is_own_session = *self.session.get_or_insert_with(|| id.to_string()) == id;
        if !is_own_session && hook.transcript_path.is_some() {
            emitter.out.report(DiagnosticKind::Orphaned, "payloads of another session were left out");
        }
        is_own_session
    }

    /// Describes the agent and marks it as running. Returns false for a late payload of a turn that has ended.
    ///
    /// Every payload that shows work comes here, so the agent appears even if its `SubagentStart` was missed.
    fn mark_running(&mut self, hook: &HookPayload<'_>, emitter: &mut RecordEmitter<'_, '_>) -> bool {
        let role = hook.agent_type.filled().filter(|role| role != "default");
        let info = AgentInfo::new().agent_type(role.as_deref()).background(emitter.context.agent != AgentId::root());
        emitter.emit(info.model(hook.model.filled()).cwd(hook.cwd.filled()));
        self.agents.mark_running(role.as_deref(), hook.turn_id.filled().as_deref(), emitter)
    }

    fn before_tool(&mut self, hook: &HookPayload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let Some(id) = hook.tool_use_id.filled().map(ToolCallId::from) else { return };
        let name = tool_name(hook);
        let update = tools::begin_call(&id, &name, hook.tool_input, emitter);
        self.calls.start(&emitter.context.agent, &id, &name, hook.tool_input);
        self.agents.on_call(&id, &name, update.launch.as_ref(), emitter);
        emitter.emit(update);
    }

    fn on_permission_request(&mut self, hook: &HookPayload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let name = tool_name(hook);
        let title = tools::begin_call(&"".into(), &name, hook.tool_input, emitter).title.value().cloned();
        emitter.emit(StatusReport::new(Status::Waiting).message(title.clone()));
        emitter.emit(self.calls.request(&emitter.context.agent, &name, hook.tool_input, title));
    }

    /// Emits a call's result. For an agent tool, also updates the agents that the call affected.
    fn after_tool(&mut self, hook: &HookPayload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let Some(id) = hook.tool_use_id.filled().map(ToolCallId::from) else { return };
        let name = tool_name(hook);
        let response = hook.tool_response.str().unwrap_or(hook.tool_response.json().into());
        let (output, status) = match mcp_output(hook.tool_response) {
            Some((text, true)) => (text, ToolStatus::Failed),
            Some((text, false)) => (text, ToolStatus::Completed),
            None => tools::parse_output(&name, &response),
        };
        if name == PATCH && status == ToolStatus::Completed {
            let patch = tools::patch_text(hook.tool_input);
            for path in paths_in_patch(&patch) {
                emitter.emit(EventKind::FileModified { path: path.to_owned() });
            }
        }
        let update = tools::begin_call(&id, &name, hook.tool_input, emitter).status(status);
        let questions = update.questions.value().map(|questions| tools::answered(questions.clone(), &output));
        let update = update.questions(questions);
        let launch = update.launch.clone();
        let shows_output = emitter.wants_blocks() && !output.is_empty();
        emitter.emit(update.output(shows_output.then_some(output)));
        if let Some(answered) = self.calls.end(&emitter.context.agent, &id, &name, hook.tool_input) {
            emitter.emit(answered);
        }
        self.agents.on_result(&id, &emitter.context.agent);

        let arguments: ToolArguments<'_> = hook.tool_input.object();
        let result: AgentToolResult<'_> = parse_embedded(&response).object();
        let target = arguments.target.filled().or_else(|| arguments.id.filled());
        let target = target.and_then(|target| self.agents.resolve_target(&target, &emitter.context.agent));
        match (&*name, target) {
            (SPAWN, _) => self.agents.on_launch_result(id, launch.unwrap_or_default(), &result, emitter),
            ("wait" | "wait_agent", _) if result.status.is_some() => {
                for (child, state) in object_entries(result.status) {
                    if let Some(state) = ChildState::parse(state) {
                        self.agents.apply_child_state(&child.as_str().into(), &state, emitter);
                    }
                }
            }
            ("wait_agent", _) if result.message.is("Wait completed.") => self.agents.on_wait_completed(emitter),
            ("send_input" | "followup_task", Some(child)) => self.agents.on_task_sent(&child, emitter),
            ("send_message", Some(agent)) => self.agents.on_message_sent(&agent),
            ("close_agent" | "interrupt_agent", Some(child)) => {
                let before = [result.previous_status, result.status].into_iter().find_map(ChildState::parse);
                let state = before.filter(|state| *state != ChildState::Running).unwrap_or(ChildState::Interrupted);
                self.agents.apply_child_state(&child, &state, emitter);
                if name == "close_agent" {
                    self.agents.cancel_descendants(&child, emitter);
                }
            }
            _ => {}
        }
    }

    /// Ends the agent's turn. In a child's stop payload, `transcript_path` is the parent's rollout, which gives the
    /// child's parent.
    fn stop(&mut self, hook: &HookPayload<'_>, status: Status, emitter: &mut RecordEmitter<'_, '_>) {
        let parent = hook.transcript_path.str().and_then(|path| Some(AgentId::from(thread_id_in(&path)?)));
        if let Some(parent) = parent
            && emitter.context.agent != AgentId::root()
            && self.agents.knows(&emitter.context.agent)
        {
            emitter.emit(Link::new(parent));
        }
        if let Some(answer) = hook.last_assistant_message.filled() {
            emitter.emit(TextUpdate::assistant(answer).key(hook.turn_id.filled()));
        }
        self.agents.on_stop(status, hook.turn_id.filled().as_deref(), emitter);
    }
}

impl Decoder for CodexHookDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let hook: HookPayload<'_> = serde_json::from_slice(record)?;
        let child = hook.agent_id.filled().filter(|id| Some(id) != hook.session_id.filled().as_ref());
        let is_child = child.is_some();
        let emitter = &mut RecordEmitter::new(child.map_or(AgentId::root(), AgentId::from), None, Source::Hook, out);
        if !self.is_own_session(&hook, emitter) {
            return Ok(());
        }
        match &*hook.hook_event_name.str().unwrap_or_default() {
            "SessionStart" if !is_child => {
                self.agents.on_session_start();
                emitter.emit(AgentInfo::new().model(hook.model.filled()).cwd(hook.cwd.filled()));
            }
            "SubagentStart" if is_child && !self.agents.has_worked(&emitter.context.agent) => {
                self.mark_running(&hook, emitter);
            }
            "UserPromptSubmit" => {
                self.mark_running(&hook, emitter);
                let prompt = hook.prompt.str().unwrap_or_default();
                let key = hook.turn_id.filled().map(|turn| format!("{turn}:{}", prompt.len()));
                emitter.emit(TextUpdate::new(Role::User, typed_text(&prompt)).key(key));
            }
            "PreToolUse" => {
                if self.mark_running(&hook, emitter) {
                    self.before_tool(&hook, emitter);
                }
            }
            "PostToolUse" => {
                self.mark_running(&hook, emitter);
                self.after_tool(&hook, emitter);
            }
            "PermissionRequest" => {
                if self.mark_running(&hook, emitter) {
                    self.on_permission_request(&hook, emitter);
                }
            }
            "PreCompact" | "PostCompact" => emitter.emit(EventKind::Activity),
            "SubagentStop" if is_child => self.stop(&hook, Status::Completed, emitter),
            "Stop" => self.stop(&hook, Status::Completed, emitter),
            "Interrupt" => self.stop(&hook, Status::Cancelled, emitter),
            "SessionEnd" if !is_child => self.agents.end_session(emitter),
            "SessionStart" | "SubagentStart" | "SubagentStop" | "SessionEnd" => {}
            other => emitter.report_unknown("hook event", other),
        }
        Ok(())
    }
}
