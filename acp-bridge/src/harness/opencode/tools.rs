//! Decodes a `tool` part, which holds a call and, later, its result.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{Diff, DiffOperation, EventKind, Location, Preview, QuestionKind, Terminal, ToolCallId, ToolStatus};

use super::agent::{AgentDecoder, attachment};
use super::launches::Launches;
use super::records::{Part, PatchedFile, QuestionArguments, Times, ToolArguments, ToolMetadata, ToolState};
use crate::harness::Output;
use crate::harness::kit::{add_stated_hunks, with_answers};

/// How OpenCode's errors begin for a call that a cancel has stopped.
const CANCELLED: [&str; 3] = ["Task cancelled", "Tool execution aborted", "Cancelled"];
/// How they begin for a call that the user has refused, and for a question that the user has closed.
const REFUSED: [&str; 2] = ["The user rejected permission", "The user dismissed this question"];

/// A `tool` part with its nested objects parsed.
pub(super) struct Call<'a> {
    pub id: ToolCallId,
    pub state: ToolState<'a>,
    pub input: ToolInput<'a>,
    pub arguments: ToolArguments<'a>,
    pub metadata: ToolMetadata<'a>,
    pub status: ToolStatus,
}

impl<'a> Call<'a> {
    fn of(part_id: &str, part: &Part<'a>) -> Self {
        let state: ToolState<'a> = part.state.object();
        let arguments: ToolArguments<'a> = state.input.object();
        let metadata: ToolMetadata<'a> = state.metadata.object();
        let input = state.input.object::<ToolInput<'a>>().with_path(arguments.file_path);
        let status = match state.status.str().as_deref() {
            Some("running") => ToolStatus::InProgress,
            Some("error") if metadata.interrupted.bool() == Some(true) || has_error(&state, &CANCELLED) => {
                ToolStatus::Cancelled
            }
            Some("error") => ToolStatus::Failed,
            other => other.map_or(ToolStatus::Pending, ToolStatus::from),
        };
        let id = part.call_id.filled().map_or_else(|| part_id.into(), ToolCallId::from);
        Self {
            id,
            input: input.with_edit(arguments.old_string, arguments.new_string),
            state,
            arguments,
            metadata,
            status,
        }
    }

    fn patched_files(&self) -> Vec<PatchedFile<'a>> {
        self.metadata.files.items().into_iter().map(Lazy::object).collect()
    }

    /// The files that an edit has changed. A rename changes two.
    fn changed_paths(&self) -> Vec<String> {
        let patched = self.patched_files().into_iter().flat_map(|file| [file.file_path, file.move_path]);
        patched.filter_map(Lazy::filled).chain(self.input.path()).map(String::from).collect()
    }

    fn preview(&self) -> Option<Preview> {
        let patched: Vec<_> = self.patched_files().iter().filter_map(patched_diff).collect();
        if !patched.is_empty() {
            return Some(Preview::Diff { diffs: patched });
        }
        let mut preview = self.input.preview();
        if let Some(Preview::Diff { diffs }) = &mut preview {
            let written = self
                .metadata
                .exists
                .bool()
                .map(|exists| if exists { DiffOperation::Modify } else { DiffOperation::Add });
            for diff in diffs.iter_mut() {
                diff.operation = if diff.old_text.is_some() { Some(DiffOperation::Modify) } else { written };
                diff.replaces_all = self.arguments.replace_all.bool() == Some(true);
            }
            if let Some(patch) = self.metadata.diff.str() {
                add_stated_hunks(diffs, &patch);
            }
        }
        preview
    }

    /// Adds what only a block shows.
    fn add_details(&self, update: ToolUpdate, kind: &str, wants_raw: bool) -> ToolUpdate {
        let locations: Vec<_> = match kind {
            "edit" => self.changed_paths().into_iter().map(Location::new).collect(),
            "read" => self.input.location().into_iter().collect(),
            _ => Vec::new(),
        };
        // While a command runs, its output so far is in the metadata.
        let output = [self.state.output, self.state.error, self.metadata.output].into_iter().find_map(Lazy::str);
        let attachments: Vec<_> =
            self.state.attachments.items().iter().map(|file| attachment(&file.object())).collect();
        let raw = |json: Lazy<'_>| json.raw().filter(|_| wants_raw);
        update
            .preview(self.preview())
            .locations(Some(locations).filter(|locations| !locations.is_empty()))
            .output(output)
            .terminal(self.metadata.exit.i64().map(|code| Terminal::new(self.id.to_string()).exit_code(code)))
            .attachments(Some(attachments).filter(|attachments| !attachments.is_empty()))
            .raw_input(raw(self.state.input))
            .raw_output(raw(self.state.metadata).filter(|_| self.status.is_terminal()))
    }

    fn add_questions(&self, update: ToolUpdate) -> ToolUpdate {
        let asked = self.arguments.questions.items();
        let answers = self.metadata.answers.items();
        let questions = self.input.questions().into_iter().zip(asked).enumerate();
        let questions = questions.flat_map(|(position, (mut question, asked))| {
            if asked.object::<QuestionArguments<'_>>().multiple.bool() == Some(true) {
                question.kind = QuestionKind::MultipleChoice;
            }
            with_answers(vec![question], |_| answers.get(position).copied())
        });
        update.questions(questions.collect::<Vec<_>>())
    }
}

impl AgentDecoder {
    pub(super) fn on_tool(&mut self, id: &str, part: &Part<'_>, launches: &mut Launches, out: &mut Output<'_>) {
        self.message.has_calls = true;
        if !out.scope().wants_tree() && !part.tool.is("task") {
            return;
        }
        let name = part.tool.str().unwrap_or_default();
        let kind = tool_kind(&name);
        let mut call = Call::of(id, part);
        call.id = self.unique_call_id(call.id, id);
        self.message.was_refused |= has_error(&call.state, &REFUSED);
        let inherited = self.context.copied;
        let mut update = call.input.describe(&name, ToolUpdate::new(&call.id)).tool_kind(kind).inherited(inherited);
        if out.scope().wants_blocks(&self.context.agent) {
            update = call.add_details(update, kind, out.scope().wants_raw(&self.context.agent));
        }
        if name == "question" {
            update = call.add_questions(update);
        }
        let mut result = ToolUpdate::new(&call.id).status(call.status.clone()).inherited(inherited);
        if name == "task" && !inherited {
            (update, result) = launches.on_task(&call, self, (update, result), out);
        }
        // The call and its result are separate events, so that each has its own time.
        self.emit(update, out);
        let ended = call.state.time.object::<Times<'_>>().end.time();
        self.context.at = ended.filter(|_| call.status.is_terminal()).or(self.context.at);
        self.emit(result, out);
        if call.status != ToolStatus::Completed || inherited {
            return;
        }
        if kind == "edit" {
            for path in call.changed_paths() {
                self.requests.emit_counted(id, self.context.event(EventKind::FileModified { path }), out);
            }
        } else if let Some(plan) = call.input.plan().filter(|_| name == "todowrite") {
            self.emit(plan, out);
        }
    }

    /// The call's own id, unless another part has had it. Some providers number the calls of each reply from zero.
    fn unique_call_id(&mut self, call: ToolCallId, part: &str) -> ToolCallId {
        let [first, latest] = self.call_parts.entry(call.clone()).or_insert_with(|| [part.to_owned(), String::new()]);
        part.clone_into(latest);
        if first == part { call } else { part.into() }
    }

    /// The id under which the latest call with OpenCode's id is shown.
    pub(super) fn latest_call_id(&self, call: &str) -> ToolCallId {
        let call = ToolCallId::from(call);
        self.call_parts
            .get(&call)
            .filter(|[first, latest]| first != latest)
            .map_or(call, |[_, latest]| (&**latest).into())
    }
}

fn has_error(state: &ToolState<'_>, beginnings: &[&str]) -> bool {
    let error = state.error.str().unwrap_or_default();
    beginnings.iter().any(|beginning| error.trim_start_matches("Error: ").starts_with(beginning))
}

fn patched_diff(file: &PatchedFile<'_>) -> Option<Diff> {
    let path = file.file_path.filled()?;
    let diff = match file.move_path.filled() {
        Some(new_path) => Diff::new(new_path).old_path(path).operation(DiffOperation::Move),
        None if file.r#type.is("add") => Diff::new(path).operation(DiffOperation::Add),
        None if file.r#type.is("delete") => Diff::new(path).operation(DiffOperation::Delete),
        None => Diff::new(path).operation(DiffOperation::Modify),
    };
    Some(diff.patch(file.patch.filled().or_else(|| file.diff.filled())))
}

fn tool_kind(name: &str) -> &'static str {
    match name {
        "read" | "list" | "skill" => "read",
        "write" | "edit" | "multiedit" | "patch" | "apply_patch" => "edit",
        "glob" | "grep" | "websearch" | "codesearch" | "lsp" => "search",
        "bash" | "shell" => "execute",
        "webfetch" => "fetch",
        "task" | "todowrite" | "todoread" => "think",
        _ => "other",
    }
}
