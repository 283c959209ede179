//! The dialect of Qwen Code and of its daemon.
//!
//! A flat child's updates name their launch in `_meta.parentToolCallId`. The launch's `rawOutput` describes the child
//! and its outcome, and `subagentSessionReady` says when the child can be opened. The daemon wraps ACP data in
//! envelopes.

use super::facts::{CallFacts, ChildNaming, LaunchFacts, TagFacts, first_present};
use super::{CallView, Dialect, UpdateReader};
use crate::acp::Normalizer;
use crate::acp::rpc::id_key;
use crate::acp::tools::outcome_of;
use crate::acp::updates::ParsedUpdate;
use crate::acp::wire::{Params, RpcResult, Update, text_of, wire};
use crate::decode::{Lazy, question_field};
use crate::event::{EventKind, Role, TextUpdate};
use crate::ids::AgentId;
use crate::model::{QuestionField, Status, Tokens, ToolStatus};

pub(super) const DIALECT: Dialect = Dialect {
    harness: Some(("qwen", &["qwen"])),
    launch_tools: &["agent", "task"],
    question_tools: &["ask_user_question"],
    // The daemon also sends `rawOutput` under this name, and as `output`.
    update_fields: &["result"],
    message_time: |meta| meta.object::<DaemonMeta<'_>>().server_timestamp.time(),
    plan_step_id: |meta| meta.object::<StepMeta<'_>>().qwen_todo.object::<StepMeta<'_>>().id,
    on_method,
    on_envelope: on_daemon_event,
    ..Dialect::EMPTY
};

wire! {
    /// The `rawOutput` of a launch.
    LaunchOutput {
        r#type, status, subagent_session_ready, subagent_name, task_description, task_prompt, reason,
        terminate_reason, error, result, execution_summary,
    }
    /// `_meta.backgroundTask`, which says which background task ended, and how.
    BackgroundTask { task_id, tool_use_id, status, kind }
    /// The token counts of one request, or the summary of a child's usage.
    QwenUsage { input_tokens, output_tokens, cached_read_tokens, cached_tokens, rounds }
    /// The `_meta` of a plan's entry, or its `qwenTodo`.
    StepMeta { qwen_todo, id }
    /// The `_meta` of a daemon event.
    DaemonMeta { server_timestamp }
    /// The fields that the `data` of a daemon event has and ACP's parameters do not.
    DaemonData { request_id, outcome, stop_reason, message }
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    parent_tool_call_id: Lazy<'a>,
    subagent_type: Lazy<'a>,
    subagent_session_ready: Lazy<'a>,
    tool_name: Lazy<'a>,
    usage: Lazy<'a>,
    shell_progress: Lazy<'a>,
    subagent_progress: Lazy<'a>,
    source: Lazy<'a>,
    background_task: Lazy<'a>,
    questions: Lazy<'a>,
}

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn meta_field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
        Some(match key {
            "parentToolCallId" => &mut self.parent_tool_call_id,
            "subagentType" => &mut self.subagent_type,
            "subagentSessionReady" => &mut self.subagent_session_ready,
            "toolName" => &mut self.tool_name,
            "usage" => &mut self.usage,
            "shellProgress" => &mut self.shell_progress,
            "subagentProgress" => &mut self.subagent_progress,
            "source" => &mut self.source,
            "backgroundTask" => &mut self.background_task,
            "qwenQuestions" => &mut self.questions,
            _ => return None,
        })
    }

    fn tag_facts(&self) -> TagFacts<'a> {
        TagFacts {
            launch: self.parent_tool_call_id.filled(),
            agent_type: self.subagent_type.filled(),
            naming: self.parent_tool_call_id.is_some().then_some(ChildNaming::ByAgentType),
        }
    }

    fn request_tokens(&self) -> Option<Tokens> {
        tokens(self.usage)
    }

    fn call_facts(&self, update: &Update<'a>) -> CallFacts<'a> {
        let has_progress = !self.shell_progress.json().is_empty() || self.subagent_progress.bool() == Some(true);
        CallFacts {
            name: self.tool_name,
            raw_output: first_present(update.output, update.dialect_field("result")),
            ready: self.subagent_session_ready.bool(),
            empty_old_text_is_new: self.tool_name.is_some(),
            is_progress: has_progress && update.status.is("in_progress") && update.kind.json().is_empty(),
            ..CallFacts::default()
        }
    }

    /// Qwen Code expects each answer under the index of its question.
    fn permission_fields(&self) -> Option<Vec<QuestionField>> {
        let field = |(index, item): (usize, _)| Some(QuestionField { id: index.to_string(), ..question_field(item)? });
        self.questions.is_some().then(|| self.questions.items().into_iter().enumerate().filter_map(field).collect())
    }

    /// The readiness flag says whether the child exists. Without a flag, the child exists if it has a summary or runs
    /// in the background.
    fn launch_facts(&self, call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        if !call.raw_output.json().starts_with('{') && !self.subagent_session_ready.is_some() {
            return None;
        }
        let output: LaunchOutput<'a> = call.raw_output.object();
        let ready = output.subagent_session_ready.bool().or(self.subagent_session_ready.bool());
        let background = output.status.is("background");
        let child_exists = ready.unwrap_or(output.execution_summary.is_some() || background);
        Some(LaunchFacts {
            is_launch: ready.is_some() || output.r#type.is("task_execution"),
            agent_type: output.subagent_name.filled(),
            description: output.task_description.filled(),
            prompt: output.task_prompt.filled(),
            background,
            ready,
            unnamed_child: child_exists.then_some(ChildNaming::ByAgentType),
            outcome: outcome(&output, call.status),
            report: output.result.filled(),
            stop_cause: stop_cause(&output),
            total_tokens: tokens(output.execution_summary),
            ..LaunchFacts::default()
        })
    }

    fn on_update(&self, normalizer: &mut Normalizer, agent: &AgentId, tag: &str, parsed: &ParsedUpdate<'a>) -> bool {
        let content = parsed.update.content;
        if self.source.is("background_notification") && matches!(tag, "user_message_chunk" | "agent_message_chunk") {
            on_notice_delivered(normalizer, agent, text_of(content));
        } else if self.source.is("background_task_completed") && tag == "agent_message_chunk" {
            on_background_task_ended(normalizer, agent, text_of(content), self.background_task.object());
        } else {
            return false;
        }
        true
    }
}

fn on_method(normalizer: &mut Normalizer, agent: &AgentId, method: &str, _: &Params<'_>) {
    if method == "_qwencode/end_turn" {
        normalizer.on_stop_reason(agent, None, None);
    }
}

fn on_daemon_event(normalizer: &mut Normalizer, kind: &str, data: Lazy<'_>) {
    let root = AgentId::root();
    let fields = || data.object::<DaemonData<'_>>();
    match kind {
        "session_update" => {
            let params: Params<'_> = data.object();
            if params.update.is_some() {
                normalizer.on_method("session/update", Lazy::default(), &params);
            } else {
                normalizer.on_update(&root, &data.object());
            }
        }
        "permission_request" => normalizer.on_method("session/request_permission", fields().request_id, &data.object()),
        "permission_resolved" => {
            let DaemonData { request_id, outcome, .. } = fields();
            normalizer.on_wait_response(&id_key(request_id), &RpcResult { outcome, ..RpcResult::default() });
        }
        "turn_complete" => normalizer.on_stop_reason(&root, fields().stop_reason.str().as_deref(), None),
        "turn_error" => normalizer.on_stop_reason(&root, Some("error"), fields().message.str()),
        "prompt_cancelled" => normalizer.on_cancel(&root),
        "session_died" => normalizer.on_process_exit(),
        // The daemon's many other events are about workspaces, models and logins, not about agents.
        _ => {}
    }
}

/// Handles the moment when Qwen Code gives the model a notice about a background task. Qwen Code then sends the notice
/// as a message chunk of the agent or the user. The notice is not emitted again if `on_background_task_ended` has
/// already emitted it.
fn on_notice_delivered(normalizer: &mut Normalizer, agent: &AgentId, notice: String) {
    normalizer.mark_active(agent);
    if !normalizer.turn(agent).undelivered_notices.remove(&notice) {
        normalizer.emit(agent, TextUpdate::new(Role::Notice, notice));
    }
}

/// Handles the message chunk that says that a background task has ended. If the task is a child, this chunk ends it,
/// because Qwen Code never updates the launch.
fn on_background_task_ended(normalizer: &mut Normalizer, agent: &AgentId, notice: String, task: BackgroundTask<'_>) {
    normalizer.turn(agent).undelivered_notices.insert(notice.clone());
    normalizer.emit(agent, TextUpdate::new(Role::Notice, notice));
    let outcome = task.status.str().and_then(|status| outcome_of(&ToolStatus::from(&*status)));
    if let Some(call) = task.tool_use_id.filled()
        && let Some(outcome) = outcome
        && task.kind.is("agent")
    {
        let child = normalizer.ensure_flat_child(agent, &call.into(), ChildNaming::ByAgentType);
        if let Some(id) = task.task_id.filled().filter(|id| child != &**id) {
            normalizer.emit(&id.into(), EventKind::Alias { alias: child.clone() });
        }
        normalizer.finish_turn(&child, outcome, None);
    }
}

/// Reads the usage of one request, or a child's summary. The input count includes the cached tokens, so they are
/// subtracted.
fn tokens(usage: Lazy<'_>) -> Option<Tokens> {
    if !usage.json().starts_with('{') {
        return None;
    }
    let usage: QwenUsage<'_> = usage.object();
    let cached = usage.cached_read_tokens.u64().or(usage.cached_tokens.u64()).unwrap_or(0);
    let input = usage.input_tokens.u64().unwrap_or(0).saturating_sub(cached);
    let tokens = Tokens::new(input, 0, cached, usage.output_tokens.u64().unwrap_or(0));
    Some(Tokens { api_calls: usage.rounds.u64().unwrap_or(1), ..tokens })
}

/// Returns the reason why a child stopped early. `GOAL` means a normal end, so it is skipped.
fn stop_cause<'a>(output: &LaunchOutput<'a>) -> Lazy<'a> {
    let is_cause = |reason: &Lazy<'_>| reason.json().starts_with('"') && !reason.is("") && !reason.is("GOAL");
    [output.reason, output.terminate_reason, output.error].into_iter().find(is_cause).unwrap_or_default()
}

/// Returns `Failed` or `Cancelled` if the output of a launch shows that outcome, even if the call itself completed. A
/// stop cause that contains "cancel" also means `Cancelled`, unless the call failed.
fn outcome(output: &LaunchOutput<'_>, status: Option<&ToolStatus>) -> Option<Status> {
    match output.status.str().map(|shown| shown.to_ascii_lowercase()).as_deref() {
        Some("cancelled" | "canceled") => Some(Status::Cancelled),
        Some("failed") => Some(Status::Failed),
        _ if status == Some(&ToolStatus::Failed) => None,
        _ => stop_cause(output).str()?.to_ascii_lowercase().contains("cancel").then_some(Status::Cancelled),
    }
}
