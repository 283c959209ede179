//! Finds subagents in ordinary ACP tool calls. Qwen Code, Claude Code and Codex each have their own way (a dialect) to
//! say that a call launches a child, which child that is, and how the child ended.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Normalizer;
use super::tools::{OpenCallState, outcome_of, raw_output};
use super::updates::ParsedUpdate;
use super::wire::{AirMeta, BackgroundTask, ClaudeResult, CodexAgentInput, QwenDisplay, StatusInfo, text_of};
use crate::decode::{Lazy, ToolInput};
use crate::event::{AgentInfo, EventKind, Field, Role, TextUpdate, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Launch, Status, ToolStatus};

/// The names of the tools that launch a child. They are compared without regard to case.
const LAUNCH_TOOLS: &[&str] = &["agent", "task", "spawnagent", "spawn_agent"];

impl Normalizer {
    /// Emits a tool update, and then the events about any children that the update mentions.
    ///
    /// A call is a launch if any dialect marks it as one, or if an earlier update did. The child is created when the
    /// update shows that it exists: Codex gives a thread id, Claude Code gives an agent id, and Qwen Code sets
    /// `subagentSessionReady`. When a launch ends, its foreground child ends too. The outcome in Qwen Code's
    /// `rawOutput` wins over the call's status, unless the call was cancelled. For example, a `completed` call with
    /// `rawOutput.status: "failed"` has a failed child.
    pub(super) fn emit_tool_update(
        &mut self,
        agent: &AgentId,
        mut update: ToolUpdate,
        parsed: &ParsedUpdate<'_>,
        state: &OpenCallState,
    ) {
        let call = update.tool_call_id.clone();
        let output = raw_output(parsed);
        let display: QwenDisplay<'_> = output.object();
        let input = parsed.update.raw_input;
        let codex: CodexAgentInput<'_> =
            if input.json().contains("ThreadId") { input.object() } else { CodexAgentInput::default() };
        let claude: ClaudeResult<'_> = parsed.claude.tool_response.object();
        let ready_flag = display.subagent_session_ready.bool().or(parsed.meta.subagent_session_ready.bool());
        let status = update.status.value().cloned();
        update = update.ready(ready_flag);
        if output.is_some() || self.clears(output) {
            update.outcome = display_outcome(&display, status.as_ref()).map_or(Field::Clear, Field::Set);
        }
        let spawns = codex.activity_kind.is("started")
            || (codex.receiver_thread_ids.is_some() && state.title.as_deref().is_some_and(is_launch_tool));
        let launches = spawns
            || ready_flag.is_some()
            || update.name.value().is_some_and(|name| is_launch_tool(name))
            || display.r#type.is("task_execution")
            || claude.agent_id.is_some()
            || parsed.meta.jetbrains.object::<AirMeta<'_>>().air.object::<AirMeta<'_>>().subagent.bool() == Some(true)
            || self.launches.get(agent, &call).is_some();
        if launches {
            let mut launch = Launch::new()
                .agent_type(display.subagent_name.filled().or_else(|| claude.agent_type.filled()))
                .description(display.task_description.filled().or_else(|| task_name(&codex)))
                .prompt(display.task_prompt.filled())
                .background(spawns || display.status.is("background") || claude.status.is("async_launched"));
            launch.merge(parsed.update.raw_input.object::<ToolInput<'_>>().launch());
            self.record_launch(agent, &call, &launch);
            update.launch = Some(launch);
        }
        let shown = update.outcome.value().copied();
        if launches && status == Some(ToolStatus::Cancelled) {
            update.outcome = Field::Set(Status::Cancelled);
        }
        self.emit(agent, update);
        if codex.receiver_thread_ids.is_some() || codex.agent_thread_id.is_some() {
            let closes = state.title.as_deref() == Some("closeAgent") && status == Some(ToolStatus::Completed);
            return self.read_codex_children(agent, spawns.then_some(&call), &codex, closes);
        }
        if let Some(task) = claude.task_id.filled()
            && parsed.claude.tool_name.is("TaskStop")
        {
            self.stop_child(task.into());
        }
        if !launches {
            return;
        }
        self.link_referenced_children(agent, &call, parsed.update.content);
        if let Some(id) = claude.agent_id.filled() {
            self.assign_child_id(agent, &call, id.into(), claude.resolved_model.filled());
        } else if ready_flag == Some(true)
            || (ready_flag.is_none() && (display.execution_summary.is_some() || display.status.is("background")))
        {
            self.ensure_flat_child(agent, &call, true);
        }
        if let Some(ended) = status.as_ref().and_then(outcome_of) {
            let outcome = if ended == Status::Cancelled { ended } else { shown.unwrap_or(ended) };
            self.end_foreground_child(agent, &call, outcome, &display);
        }
    }

    /// Ends the foreground child of a launch that has ended, and emits the child's final answer.
    fn end_foreground_child(&mut self, agent: &AgentId, call: &ToolCallId, outcome: Status, display: &QwenDisplay<'_>) {
        let Some(child) = self.launches.foreground_child(agent, call) else { return };
        // Qwen Code sends no updates for a grandchild, so the summary in its launch is the only source of its token
        // usage.
        if *agent != AgentId::root() && !self.turn(&child).has_message_usage {
            self.read_message_usage(&child, display.execution_summary);
        }
        if let Some(text) = display.result.filled() {
            self.emit(&child, EventKind::Report { text: text.into() });
        }
        let cause = if outcome == Status::Failed { stop_cause(display) } else { None };
        self.finish_turn(&child, outcome, cause);
    }

    /// Cancels the child that Claude Code's `TaskStop` tool stopped. Does nothing if the task is not a child (it may be
    /// a shell command), if the child has already ended, or if it is a native child, which reports its own state.
    fn stop_child(&mut self, task: AgentId) {
        let Some((parent, call)) = self.launches.parents.get(&task) else { return };
        let child = call.as_ref().and_then(|call| self.launches.child(parent, call)).unwrap_or(task);
        let turn = self.turn(&child);
        if !turn.has_explicit_state && turn.status.is_none_or(Status::is_active) {
            self.finish_turn(&child, Status::Cancelled, None);
        }
    }

    /// Gives the child of a launch the id that Claude Code reports in the launch's result.
    ///
    /// The child's updates often arrive before that result, under a placeholder id such as `agent-<call id>`. The
    /// placeholder then becomes an alias of the real id, so that the reducer merges the two. If there were no such
    /// updates, the child is created here.
    fn assign_child_id(&mut self, parent: &AgentId, call: &ToolCallId, id: AgentId, model: Option<Cow<'_, str>>) {
        // A follow-up call to an existing child reports the same id again. The child stays with its first launch.
        let launched_before =
            self.launches.parents.get(&id).is_some_and(|(known, launch)| known != parent || launch.is_some());
        match self.launches.child(parent, call) {
            _ if self.root_session.as_deref() == Some(&id) => return,
            _ if launched_before => {}
            Some(child) if self.turn(&child).has_explicit_state => return,
            Some(placeholder) if placeholder != id => {
                self.launches.parents.insert(id.clone(), (parent.clone(), Some(call.clone())));
                self.emit(&id, EventKind::Alias { alias: placeholder });
            }
            Some(_) => {}
            None => {
                self.link_child(parent, Some(call), &id);
                self.set_status(&id, Status::Running, None);
            }
        }
        self.emit(&id, AgentInfo::new().model(model));
    }

    /// Reads the children that a Codex tool call mentions, and the state of each.
    ///
    /// `launch` is the call's id if the call starts those children. `closes` is true if the call is a completed
    /// `closeAgent`. States are ignored for a native child, which reports its own.
    fn read_codex_children(
        &mut self,
        agent: &AgentId,
        launch: Option<&ToolCallId>,
        input: &CodexAgentInput<'_>,
        closes: bool,
    ) {
        let threads = input.receiver_thread_ids.items().into_iter().chain([input.agent_thread_id]);
        for child in threads.filter_map(Lazy::filled).map(AgentId::from) {
            if launch.is_some() && !self.launches.parents.contains_key(&child) {
                self.link_child(agent, launch, &child);
            }
        }
        let states: BTreeMap<String, Lazy<'_>> = input.agents_states.object();
        let states = states.into_iter().map(|(thread, state)| (thread.into(), state.object::<StatusInfo<'_>>()));
        let activity = input
            .agent_thread_id
            .filled()
            .map(|thread| (thread, StatusInfo { status: input.activity_kind, ..StatusInfo::default() }));
        for (thread, state) in states.chain(activity) {
            let child = AgentId::from(thread);
            let turn = self.turn(&child);
            let has_explicit_state = turn.has_explicit_state;
            let active = turn.status.is_none_or(Status::is_active);
            match state.status.str().as_deref() {
                _ if has_explicit_state => {}
                // `closeAgent` reports the state from before the close, so in that case `running` means cancelled.
                Some("started" | "pendingInit" | "running") if !closes => {
                    self.set_status(&child, Status::Running, None)
                }
                Some("pendingInit" | "running" | "interrupted" | "shutdown") if active => {
                    self.finish_turn(&child, Status::Cancelled, None)
                }
                Some("errored") => self.finish_turn(&child, Status::Failed, state.message.str()),
                Some("completed") => {
                    if let Some(text) = state.message.filled() {
                        self.emit(&child, EventKind::Report { text: text.into() });
                    }
                    self.finish_turn(&child, Status::Completed, None);
                }
                _ => {}
            }
        }
    }

    /// Handles the moment when Qwen Code gives the model a notice about a background task. Qwen Code then sends the
    /// notice as a message chunk of the agent or the user. The notice is not emitted again if
    /// `on_background_task_ended` has already emitted it.
    pub(super) fn on_notice_delivered(&mut self, agent: &AgentId, parsed: &ParsedUpdate<'_>) {
        let notice = text_of(parsed.update.content);
        self.mark_active(agent);
        if !self.turn(agent).undelivered_notices.remove(&notice) {
            self.emit(agent, TextUpdate::new(Role::Notice, notice));
        }
    }

    /// Handles the message chunk in which Qwen Code says that a background task has ended. If the task is a child, this
    /// chunk ends it, because Qwen Code never updates the launch.
    pub(super) fn on_background_task_ended(&mut self, agent: &AgentId, parsed: &ParsedUpdate<'_>) {
        let task: BackgroundTask<'_> = parsed.meta.background_task.object();
        let notice = text_of(parsed.update.content);
        self.turn(agent).undelivered_notices.insert(notice.clone());
        self.emit(agent, TextUpdate::new(Role::Notice, notice));
        let outcome = task.status.str().and_then(|status| outcome_of(&ToolStatus::from(&*status)));
        if let Some(call) = task.tool_use_id.filled()
            && let Some(outcome) = outcome
            && task.kind.is("agent")
        {
            let child = self.ensure_flat_child(agent, &call.into(), true);
            if let Some(id) = task.task_id.filled().filter(|id| child != &**id) {
                self.emit(&id.into(), EventKind::Alias { alias: child.clone() });
            }
            self.finish_turn(&child, outcome, None);
        }
    }
}

fn is_launch_tool(name: &str) -> bool {
    LAUNCH_TOOLS.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Returns the last part of a Codex agent's path, for example `review` for `/root/review`.
fn task_name<'a>(input: &CodexAgentInput<'_>) -> Option<Cow<'a, str>> {
    Some(input.agent_path.filled()?.rsplit('/').next()?.to_owned().into())
}

/// Returns the reason why a Qwen Code child stopped early. `GOAL` means a normal end, so it is skipped.
fn stop_cause<'a>(display: &QwenDisplay<'a>) -> Option<Cow<'a, str>> {
    [display.reason, display.terminate_reason, display.error]
        .into_iter()
        .filter_map(Lazy::filled)
        .find(|reason| reason != "GOAL")
}

/// Returns `Failed` or `Cancelled` if the `rawOutput` of a Qwen Code launch shows that outcome, even if the call itself
/// completed. A stop reason that contains "cancel" also means `Cancelled`, unless the call failed.
fn display_outcome(display: &QwenDisplay<'_>, status: Option<&ToolStatus>) -> Option<Status> {
    match display.status.str().map(|shown| shown.to_lowercase()).as_deref() {
        Some("cancelled" | "canceled") => Some(Status::Cancelled),
        Some("failed") => Some(Status::Failed),
        _ if status == Some(&ToolStatus::Failed) => None,
        _ => stop_cause(display).filter(|reason| reason.to_lowercase().contains("cancel")).map(|_| Status::Cancelled),
    }
}
