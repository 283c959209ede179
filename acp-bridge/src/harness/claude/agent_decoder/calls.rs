//! Decodes an agent's tool calls, and matches each result to its call. A successful call can have further effects, such
//! as a modified file, a stopped child or a message to a teammate.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::{Field, Rank, ToolUpdate, WakeFact};
use offshoot_sdk::{EventKind, Preview, Status, Timestamp, ToolCallId, ToolStatus};

use super::AgentDecoder;
use super::results::{Incomplete, WriteResult, with_output};
use super::tools::{inherited_purpose, is_question, may_start_child, purpose, special_title, tool_kind};
use crate::harness::Output;
use crate::harness::claude::records::{Message, StructuredResult, agent_id, parse_outcome, texts_of};
use crate::harness::claude::tasks::TaskChange;
use crate::harness::kit::call_update;

/// A tool call that has no result yet.
pub(super) struct OpenCall {
    pub at: Option<Timestamp>,
    pub purpose: CallPurpose,
    incomplete: Option<Box<Incomplete>>,
}

impl OpenCall {
    pub fn is_question(&self) -> bool {
        matches!(self.incomplete.as_deref(), Some(Incomplete::Questions(_)))
    }
}

/// A result that was read before its call.
pub(super) struct EarlyResult {
    succeeded: bool,
    written: Option<Box<WriteResult>>,
}

/// What a call does, which decides how its result is handled.
pub(super) enum CallPurpose {
    /// The result only sets the call's own status.
    Plain,
    /// The call was copied from a parent or from an earlier session, so its result has no further effect.
    Inherited,
    /// The call was copied in the same way. Its change to the task list is still part of later plans.
    InheritedTask(Box<TaskChange>),
    /// The call modifies the file at this path.
    Edit(String),
    /// The call launches or resumes a child. `prompt` is the hash under which the pending launch is stored.
    Launch {
        prompt: u64,
        resumes: bool,
    },
    /// The call runs a skill. It counts as a launch only if its result names a child that ran the skill.
    Skill,
    Workflow,
    Stop,
    /// The call asks for the status of a background task.
    TaskQuery,
    Send {
        to: String,
        text: String,
    },
    Task(Box<TaskChange>),
    ListTasks,
    CreateTeam(Option<String>),
    DeleteTeam,
}

pub(in crate::harness::claude) struct CallResult<'a> {
    pub id: ToolCallId,
    pub is_error: bool,
    /// The result that the model sees: a string or a list of blocks.
    pub content: Lazy<'a>,
    /// The structured result, where there is one.
    pub structured: Lazy<'a>,
    /// Whether a person stopped the call.
    pub interrupted: bool,
}

impl CallResult<'_> {
    pub(super) fn error_starts_with(&self, prefix: &str) -> bool {
        self.is_error && texts_of(self.content).first().is_some_and(|text| text.starts_with(prefix))
    }

    /// Whether the real result is unknown. Claude Code generates this error for an unfinished call when it resumes a
    /// session whose process died.
    pub(super) fn is_unknown(&self) -> bool {
        self.error_starts_with("[Tool call interrupted")
    }

    /// The call's status. An error counts as a cancellation if the call was refused or interrupted, as with
    /// `Interrupted by user`. Any other error is a failure.
    fn status(&self) -> ToolStatus {
        let stopped = ["The user doesn't want to", "[Request interrupted", "Interrupted by user"];
        if !self.is_error {
            ToolStatus::Completed
        } else if self.interrupted
            || self.is_unknown()
            || stopped.into_iter().any(|prefix| self.error_starts_with(prefix))
        {
            ToolStatus::Cancelled
        } else {
            ToolStatus::Failed
        }
    }
}

impl AgentDecoder {
    /// Emits a new tool call, and keeps it open until its result arrives. If the result was read first, the call keeps
    /// the status from that result. When only tokens are wanted, calls that cannot start a child are skipped.
    pub fn call(&mut self, id: ToolCallId, tool: &str, input: Lazy<'_>, out: &mut Output<'_>) {
        if !out.scope().wants_tree() && !may_start_child(tool) {
            return;
        }
        let mut update = call_update(&id, tool, tool_kind(tool), input, &self.context.agent, out.scope())
            .inherited(self.context.copied);
        let mut purpose = if self.context.copied { inherited_purpose(tool, input) } else { purpose(tool, input) };
        if !self.context.copied {
            (update, purpose) = self.classify_launch(tool, input, update, purpose);
        }
        if let Some(title) = special_title(tool, input) {
            update = update.title(title);
        } else if is_question(tool) {
            update = update.questions(input.object::<ToolInput<'_>>().questions());
        }
        let incomplete = Incomplete::of_call(&update);
        let mut early_result = if self.early_results.is_empty() { None } else { self.early_results.remove(&id) };
        if let Some(early_result) = &mut early_result {
            update.status = Field::Keep;
            if let (Some(written), Field::Set(Preview::Diff { diffs })) =
                (early_result.written.take(), &mut update.preview)
            {
                written.apply(diffs);
            }
        }
        out.emit(self.context.event(update));
        if tool == "TodoWrite"
            && !self.context.copied
            && let Some(plan) = input.object::<ToolInput<'_>>().plan()
        {
            out.emit(self.context.event(plan));
        }
        match (early_result.map(|result| result.succeeded), purpose) {
            (None, purpose) => {
                self.open.insert(id, OpenCall { at: self.context.at, purpose, incomplete });
            }
            (Some(true), CallPurpose::Edit(path)) => out.emit(self.context.event(EventKind::FileModified { path })),
            (Some(_), _) => {}
        }
    }

    pub fn is_open(&self, call: &str) -> bool {
        self.open.contains_key(call)
    }

    pub fn is_open_launch(&self, call: &str) -> bool {
        self.open.get(call).is_some_and(|call| matches!(call.purpose, CallPurpose::Launch { .. }))
    }

    /// Whether the call is open, and a successful result can be handled without reading the result's content.
    pub fn is_open_plain(&self, call: &str) -> bool {
        self.open.get(call).is_some_and(|call| matches!(call.purpose, CallPurpose::Plain | CallPurpose::Edit(_)))
    }

    pub fn has_open_calls(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn has_open_launches(&self) -> bool {
        self.open.values().any(|call| matches!(call.purpose, CallPurpose::Launch { .. }))
    }

    pub fn open_call_times(&self) -> Vec<Timestamp> {
        self.open.values().filter_map(|call| call.at).collect()
    }

    /// Handles the tool results in a `user` message. `structured` is the record's structured result.
    pub fn results(&mut self, message: &Message<'_>, structured: Lazy<'_>, interrupted: bool, out: &mut Output<'_>) {
        let blocks = || message.content.list().iter().filter(|block| block.r#type.is("tool_result"));
        // A record has one structured result. With several results, it is unknown which call it belongs to.
        let structured = if blocks().count() == 1 { structured } else { Lazy::default() };
        for block in blocks() {
            if let Some(id) = block.tool_use_id.filled() {
                let is_error = block.is_error.bool() == Some(true);
                self.result(
                    &CallResult { id: id.into(), is_error, content: block.content, structured, interrupted },
                    out,
                );
            }
        }
    }

    pub fn result(&mut self, result: &CallResult<'_>, out: &mut Output<'_>) {
        let mut call = self.open.remove(&result.id).unwrap_or_else(|| self.placeholder_call(result, out));
        let inherited = matches!(call.purpose, CallPurpose::Inherited | CallPurpose::InheritedTask(_));
        let mut update = ToolUpdate::new(&result.id).status(result.status()).inherited(inherited);
        if out.scope().wants_blocks(&self.context.agent) {
            update = with_output(update, result, out.scope().wants_raw(&self.context.agent));
            if let Some(incomplete) = call.incomplete.take() {
                update = incomplete.complete(update, result);
            }
        }
        if matches!(call.purpose, CallPurpose::Launch { .. } | CallPurpose::Skill | CallPurpose::Workflow) {
            return self.launch_result(&call, result, update, out);
        }
        out.emit(self.context.event(update));
        match call.purpose {
            _ if result.is_error => {}
            CallPurpose::Plain | CallPurpose::Inherited => {}
            CallPurpose::Edit(path) => out.emit(self.context.event(EventKind::FileModified { path })),
            purpose => self.on_success(purpose, result, out),
        }
    }

    /// Creates a call for a result whose call has not been seen, because the call's line is damaged or comes later. The
    /// call is taken to be a launch if the structured result has both `agentId` and `status`.
    fn placeholder_call(&mut self, result: &CallResult<'_>, out: &Output<'_>) -> OpenCall {
        let written = if out.scope().wants_blocks(&self.context.agent) { WriteResult::read(result) } else { None };
        self.early_results
            .insert(result.id.clone(), EarlyResult { succeeded: !result.is_error, written: written.map(Box::new) });
        let structured: StructuredResult<'_> = result.structured.object();
        let names_child = structured.agent_id.is_some() && structured.status.is_some();
        let purpose = if self.context.copied {
            CallPurpose::Inherited
        } else if names_child {
            CallPurpose::Launch { prompt: 0, resumes: false }
        } else {
            CallPurpose::Plain
        };
        OpenCall { at: None, purpose, incomplete: None }
    }

    /// Applies the effects of a successful call that manages tasks or teams, or sends a message.
    fn on_success(&mut self, purpose: CallPurpose, result: &CallResult<'_>, out: &mut Output<'_>) {
        let structured: &StructuredResult<'_> = &result.structured.object();
        match purpose {
            _ if structured.success.bool() == Some(false) => {}
            CallPurpose::Stop => {
                if let Some(id) = agent_id(structured.task_id) {
                    self.task_ended(id, Status::Cancelled.into(), Rank::Normal, out);
                }
            }
            CallPurpose::TaskQuery => {
                let task: StructuredResult<'_> = structured.task.object();
                if let Some(id) = agent_id(task.task_id)
                    && let Some(status) = task.status.str().as_deref().and_then(parse_outcome)
                {
                    out.emit(self.context.event(WakeFact::delivered(&*id)));
                    self.task_ended(id, status.into(), Rank::Weak, out);
                }
            }
            CallPurpose::Send { to, text } => self.on_message_sent(&to, &text, structured, out),
            CallPurpose::Task(change) => {
                self.on_task_changed(change.with_created_id(structured.task, result.content), out)
            }
            CallPurpose::InheritedTask(change) => {
                self.todo_list.apply(&change.with_created_id(structured.task, result.content));
            }
            CallPurpose::ListTasks => self.on_tasks_listed(structured.tasks, out),
            CallPurpose::CreateTeam(description) => self.on_team_created(structured, description, out),
            CallPurpose::DeleteTeam => self.on_team_deleted(out),
            _ => {}
        }
    }
}
