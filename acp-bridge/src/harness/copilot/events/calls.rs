//! Handles tool calls: their start, the answers to their questions, and their results.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, ToolUpdate};
use offshoot_sdk::{Diff, DiffOperation, EventKind, Preview, QuestionField, Status, ToolCallId, ToolStatus};
use serde_json::Value;

use super::agent::{Agent, Turn};
use super::attachments::read_list;
use super::children::LaunchRecord;
use super::todos::TodoChange;
use super::tools::Tool;
use super::{Entry, EventDecoder};
use crate::harness::Output;
use crate::harness::copilot::records::{Data, RecordKind};
use crate::harness::kit::{add_stated_hunks, fast_hash, raw_output};

records! {
    /// An item of a reply's `toolRequests`.
    ToolRequest { tool_call_id, name, arguments }
    /// The `result` or the `error` of a call, or its `shellExecution`.
    Outcome { content, detailed_content, binary_results_for_llm, message, code, exit_code }
    /// An item of a result's `fileEdits`.
    FileEdit { path }
    /// The `response` to a question.
    Answer { answer, content }
}

/// A call that has no result yet.
pub(super) struct OpenCall {
    /// The id under which the call is shown. It has a suffix if the agent has used Copilot's id before.
    pub id: ToolCallId,
    /// For a launch, the position of its child among the agents.
    pub child: Option<usize>,
    pub is_background: bool,
    /// For a launch, the child's prompt.
    pub prompt: Option<String>,
    is_launch: bool,
    is_shell: bool,
    /// The files that the arguments say the call will change.
    paths: Vec<String>,
    /// The change to one file that the call makes, if its result may have the hunks.
    edit: Option<Diff>,
    questions: Vec<QuestionField>,
    todo_change: Option<TodoChange>,
    /// Whether the user has refused to allow the call.
    pub is_rejected: bool,
}

impl EventDecoder {
    /// Starts the calls in a reply. Children need not start in this order, but they are shown in it.
    pub(super) fn on_requested_calls(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        for request in entry.data.tool_requests.items().into_iter().map(Lazy::object::<ToolRequest<'_>>) {
            self.agents[index].has_calls_in_request = true;
            if let Some(id) = request.tool_call_id.filled() {
                self.start_call(index, &id, &Tool::new(request.name, request.arguments), out);
            }
        }
    }

    /// Handles a call that begins to run. It is new if the user made it, as with `!ls`, or if its reply is damaged.
    pub(super) fn on_call_start(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        let data = &entry.data;
        let Some(id) = data.tool_call_id.filled() else { return };
        let agent = &mut self.agents[index];
        if agent.open_calls.contains_key(&*id) {
            return;
        }
        if entry.kind == RecordKind::UserCall && agent.turn == Turn::NotStarted {
            agent.end_turn(Status::Completed.into(), out);
        }
        self.start_call(index, &id, &Tool::new(data.tool_name, data.arguments), out);
    }

    fn start_call(&mut self, index: usize, id: &str, tool: &Tool<'_>, out: &mut Output<'_>) {
        let agent = &mut self.agents[index];
        let is_inherited = agent.context.copied;
        let shown_id = agent.next_call_id(id);
        *agent.call_counts.entry(fast_hash(id.as_bytes())).or_default() += 1;
        let launch = tool.launch().filter(|_| !is_inherited);
        let diffs = tool.diffs(out.scope().wants_blocks(&agent.context.agent));
        let call = OpenCall {
            id: shown_id,
            child: None,
            is_background: launch.as_ref().is_some_and(|launch| launch.background),
            prompt: launch.as_ref().and_then(|launch| launch.prompt.clone()),
            is_launch: launch.is_some(),
            is_shell: matches!(&*tool.name, "bash" | "powershell" | "local_shell"),
            paths: diffs.iter().flat_map(|diff| diff.old_path.iter().chain([&diff.path])).cloned().collect(),
            edit: match &diffs[..] {
                [diff] if diff.new_text.is_some() && diff.operation == Some(DiffOperation::Modify) => {
                    Some(diff.clone())
                }
                _ => None,
            },
            questions: tool.questions(),
            todo_change: TodoChange::of(tool),
            is_rejected: false,
        };
        if call.is_launch {
            self.launches.insert(id.to_owned(), LaunchRecord { parent: index, child: None });
        }
        if out.scope().wants_tree() || call.is_launch {
            let mut update = tool.update(&call.id, diffs, &agent.context.agent, out.scope()).inherited(is_inherited);
            if call.is_launch {
                update = update.launch(launch).ready(false);
            } else if !call.questions.is_empty() {
                update = update.questions(call.questions.clone());
            }
            agent.emit(update, out);
        }
        agent.open_calls.insert(id.to_owned(), call);
    }

    pub(super) fn on_call_end(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        let agent = &mut self.agents[index];
        let data = &entry.data;
        let is_inherited = agent.context.copied;
        agent.usage.start_request();
        let call = data.tool_call_id.filled().and_then(|id| agent.open_calls.remove(&*id));
        let has_succeeded = data.success.bool().unwrap_or(!data.error.is_some());
        if !is_inherited {
            self.usage.on_tool_usage(&agent.context, entry, out);
            agent.emit_changed_files(data, call.as_ref().filter(|_| has_succeeded), out);
        }
        let Some(call) = call else { return };
        if out.scope().wants_tree() {
            agent.emit_result(&call, data, has_succeeded, out);
        }
        if has_succeeded
            && let Some(plan) = call.todo_change.and_then(|change| self.todos.apply(change))
            && !is_inherited
        {
            agent.emit(plan, out);
        }
        // The user can move a child to the background. Its launch then returns while it works.
        if let Some(child) = call.child.map(|child| &self.agents[child])
            && child.turn == Turn::Working
            && has_succeeded
        {
            child.emit_setting(AgentInfo::new().background(true), out);
        }
    }
}

impl Agent {
    /// The id under which the agent's next call with Copilot's id `id` is shown.
    pub fn next_call_id(&self, id: &str) -> ToolCallId {
        match self.call_counts.get(&fast_hash(id.as_bytes())) {
            Some(count) => format!("{id}:{}", count + 1).into(),
            None => id.into(),
        }
    }

    /// Emits the files that a result lists, which it also does for a call that failed halfway. Older releases list
    /// none, so there the arguments of a call that has `succeeded` count.
    fn emit_changed_files(&self, data: &Data<'_>, succeeded: Option<&OpenCall>, out: &mut Output<'_>) {
        let listed = data.file_edits.items().into_iter().filter_map(|edit| edit.object::<FileEdit<'_>>().path.filled());
        let named = succeeded.filter(|_| !data.file_edits.is_some()).into_iter().flat_map(|call| call.paths.clone());
        for path in listed.map(String::from).chain(named) {
            self.emit(EventKind::FileModified { path }, out);
        }
    }

    fn emit_result(&self, call: &OpenCall, data: &Data<'_>, has_succeeded: bool, out: &mut Output<'_>) {
        let raw = if data.result.is_some() { data.result } else { data.error };
        let result: Outcome<'_> = data.result.object();
        let error: Outcome<'_> = data.error.object();
        let text = error.message.filled().or(data.error.filled()).or(result.content.str());
        let exit_code =
            || data.shell_execution.object::<Outcome<'_>>().exit_code.i64().or_else(|| exit_code_in(text.as_ref()?));
        let status = if has_succeeded && !(call.is_shell && exit_code().is_some_and(|code| code != 0)) {
            ToolStatus::Completed
        } else if call.is_rejected || error.code.is("rejected") || self.is_cancelled() {
            ToolStatus::Cancelled
        } else {
            ToolStatus::Failed
        };
        let mut update = ToolUpdate::new(&call.id).status(status).inherited(self.context.copied);
        if let [question] = &call.questions[..]
            && let Some(answer) = text.as_deref().and_then(answer_in).filter(|_| question.answer.is_none())
        {
            update = update.questions(vec![question.clone().answer(Value::from(answer))]);
        }
        if out.scope().wants_blocks(&self.context.agent) {
            let attachments: Vec<_> = read_list(result.binary_results_for_llm).collect();
            if out.scope().wants_raw(&self.context.agent) {
                update = update.raw_output(raw_output(raw, &attachments));
            }
            if let Some(edit) = &call.edit
                && let Some(patch) = result.detailed_content.str()
            {
                let mut diffs = vec![edit.clone()];
                add_stated_hunks(&mut diffs, &patch);
                update = update.preview(Preview::Diff { diffs });
            }
            update = update.output(text).attachments(Some(attachments).filter(|list| !list.is_empty()));
        }
        // A resume writes this result for each call that died with the earlier process. That is not work.
        let is_written_later = error.code.is("interrupted");
        out.emit(self.context.event(update).copied(self.context.copied || is_written_later));
    }

    pub fn on_question_answered(&mut self, data: &Data<'_>, out: &mut Output<'_>) {
        let call = data.tool_call_id.filled().and_then(|id| self.open_calls.get_mut(&*id));
        let Some(call) = call.filter(|call| !call.questions.is_empty()) else { return };
        let response: Answer<'_> = data.response.object();
        let form: Value = response.content.parse().unwrap_or_default();
        for question in &mut call.questions {
            question.answer = form.get(&question.id).cloned().or_else(|| response.answer.filled().map(Value::from));
        }
        out.emit(self.context.event(ToolUpdate::new(&call.id).questions(call.questions.clone())));
    }
}

/// Reads the end of a command's output, such as `<shellId: 0 completed with exit code 3>`. Copilot calls the call a
/// success whatever the code is.
fn exit_code_in(output: &str) -> Option<i64> {
    output.trim_end().strip_suffix('>')?.rsplit_once(" with exit code ")?.1.parse().ok()
}

fn answer_in(result: &str) -> Option<&str> {
    result.strip_prefix("User selected: ").or(result.strip_prefix("User responded: "))
}
