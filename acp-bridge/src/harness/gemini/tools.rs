//! Describes Gemini CLI's tool calls and their results, for transcripts, hooks and headless output alike.

use std::borrow::Cow;
use std::collections::HashMap;

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::{Field, ToolUpdate};
use offshoot_sdk::{
    AgentId, Attachment, DiffOperation, Launch, Plan, PlanEntry, Preview, QuestionField, Scope, ToolCallId, ToolStatus,
};

use super::records::{FunctionResponse, Part, Response, ResultDisplay, parts_of};
use crate::harness::kit::{add_stated_hunks, call_update, with_answers};

records! {
    "snake_case";
    /// The arguments that `ToolInput` does not have. `result` is the report in a child's `complete_task`.
    Arguments { dir_path, allow_multiple, expected_replacements, todos, result }
    Todo { description, status }
    /// The output of `ask_user`, which gives each answer under the index of its question.
    Answers { answers }
}

fn tool_kind(name: &str) -> &'static str {
    match name {
        "read_file" | "read_many_files" | "read_mcp_resource" | "get_internal_docs" => "read",
        "write_file" | "replace" => "edit",
        "run_shell_command" => "execute",
        "glob" | "grep_search" | "search_file_content" | "list_directory" => "search",
        "web_fetch" | "google_web_search" => "fetch",
        "write_todos" | "update_topic" => "think",
        "enter_plan_mode" | "exit_plan_mode" => "switch_mode",
        _ => "other",
    }
}

/// A call as the model made it.
#[derive(Clone, Copy)]
pub(super) struct ToolCall<'a> {
    pub name: &'a str,
    pub args: Lazy<'a>,
}

impl ToolCall<'_> {
    /// The update for a call that has just been made.
    pub fn update(self, id: &ToolCallId, launch: Option<&Launch>, agent: &AgentId, scope: &Scope) -> ToolUpdate {
        let mut update = call_update(id, self.name, tool_kind(self.name), self.args, agent, scope);
        if let Some(launch) = launch {
            let title = match launch.agent_type.as_deref() {
                Some(agent_type) if agent_type != self.name => format!("{}: {agent_type}", self.name),
                _ => self.name.to_owned(),
            };
            return update.title(title).launch(launch.clone());
        }
        if let Field::Set(Preview::Diff { diffs }) = &mut update.preview
            && let [diff] = &mut diffs[..]
        {
            let Arguments { allow_multiple, expected_replacements, .. } = self.args.object();
            diff.replaces_all = allow_multiple.bool() == Some(true) || expected_replacements.u64() > Some(1);
        }
        let input = || self.args.object::<ToolInput<'_>>();
        match self.name {
            "ask_user" => update.questions(input().questions()),
            "list_directory" => {
                input().with_path(self.args.object::<Arguments<'_>>().dir_path).describe(self.name, update)
            }
            _ => update,
        }
    }

    /// The file that the call has changed, given that it succeeded.
    pub fn edited_path(self, display: &ResultDisplay<'_>) -> Option<String> {
        if tool_kind(self.name) != "edit" {
            return None;
        }
        display.file_path.filled().or_else(|| self.args.object::<ToolInput<'_>>().path()).map(String::from)
    }

    /// The plan after the call, given that it succeeded. The task tracker's tools change one task at a time, but their
    /// display has the whole list.
    pub fn plan(self, display: &ResultDisplay<'_>) -> Option<Plan> {
        let todos = match self.name {
            "write_todos" => self.args.object::<Arguments<'_>>().todos,
            name if name.starts_with("tracker_") => display.todos,
            _ => return None,
        };
        let entry = |todo: Lazy<'_>| {
            let todo: Todo<'_> = todo.object();
            Some(PlanEntry::new(todo.description.str()?, todo.status.str().unwrap_or("pending".into())))
        };
        todos.is_some().then(|| Plan::new(todos.items().into_iter().filter_map(entry)))
    }
}

/// Adds what the result of a successful call says about its input: the user's answers, and whether a write created its
/// file or replaced one. `update` comes from [`ToolCall::update`].
pub(super) fn complete_input(update: &mut ToolUpdate, display: &ResultDisplay<'_>, output: &str) {
    if let Field::Set(questions) = &mut update.questions {
        *questions = answered(std::mem::take(questions), output);
    }
    if let Field::Set(Preview::Diff { diffs }) = &mut update.preview
        && let [diff] = &mut diffs[..]
        && diff.operation.is_none()
    {
        let says_created = output.starts_with("Successfully created") || output.starts_with("Created new file");
        if display.is_new_file.bool().unwrap_or(says_created) {
            diff.operation = Some(DiffOperation::Add);
        } else if display.original_content.is_some() || output.starts_with("Successfully overwrote") {
            diff.operation = Some(DiffOperation::Modify);
            diff.old_text = display.original_content.str().map(String::from);
        }
    }
    if let Field::Set(Preview::Diff { diffs }) = &mut update.preview
        && let Some(patch) = display.file_diff.str()
    {
        add_stated_hunks(diffs, &patch);
    }
}

fn answered(questions: Vec<QuestionField>, output: &str) -> Vec<QuestionField> {
    let answers = serde_json::from_str::<Answers<'_>>(output).unwrap_or_default().answers;
    let answers: HashMap<String, Lazy<'_>> = answers.parse().unwrap_or_default();
    let answer_one = |(index, question): (usize, QuestionField)| {
        with_answers(vec![question], |_| answers.get(&index.to_string()).copied())
    };
    questions.into_iter().enumerate().flat_map(answer_one).collect()
}

/// The result of a call, as the model was given it.
#[derive(Default)]
pub(super) struct CallResult<'a> {
    response: Response<'a>,
    /// The images and files that came with the response.
    parts: Vec<Part<'a>>,
}

impl<'a> CallResult<'a> {
    pub fn of_response(function: &FunctionResponse<'a>) -> Self {
        Self { response: function.response.object(), parts: parts_of(function.parts) }
    }

    /// Reads the `result` of a call. After a resume it may also hold the responses to the reply's other calls.
    pub fn of_call(written_id: &str, result: Lazy<'a>) -> Self {
        let parts = parts_of(result);
        let functions = parts.iter().filter(|part| part.function_response.is_some());
        let functions: Vec<FunctionResponse<'a>> = functions.map(|part| part.function_response.object()).collect();
        let own = functions.iter().find(|function| function.id.is(written_id)).or(functions.first());
        let mut found = own.map(Self::of_response).unwrap_or_default();
        if own.is_none() {
            found.response.output = parts.first().map(|part| part.text).unwrap_or_default();
        }
        found.parts.extend(parts);
        found
    }

    pub fn text(&self) -> Option<Cow<'a, str>> {
        self.response.error.filled().or_else(|| self.response.output.str())
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        self.parts.iter().filter_map(Part::attachment).collect()
    }

    /// Whether the harness made this result up, because the model needs one for a call whose end was never seen.
    pub fn is_invented(&self) -> bool {
        self.response.error.is("Operation interrupted or cancelled.")
            || self.response.error.is("Response was lost or interrupted.")
    }

    /// Whether the user refused this one call, which need not stop the turn.
    pub fn is_denial(&self) -> bool {
        self.response.error.json().contains("User denied execution")
    }

    /// The status that the result shows by itself.
    pub fn status(&self) -> ToolStatus {
        match self.response.error.str() {
            _ if !self.response.error.is_some() => ToolStatus::Completed,
            Some(error) if is_cancellation(&error) => ToolStatus::Cancelled,
            _ => ToolStatus::Failed,
        }
    }
}

/// Whether a call's error only says that it was cancelled. Over ACP, a cancelled call has the status `error`.
pub(super) fn is_cancellation(error: &str) -> bool {
    error.starts_with("[Operation Cancelled]")
        || matches!(error, "Aborted" | "Operation cancelled by user" | "This operation was aborted")
}
