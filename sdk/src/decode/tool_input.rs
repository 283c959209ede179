//! Reads the arguments of a tool call to get its title, preview, plan, questions or launch. Most coding agents use the
//! same argument names, such as `command` and `file_path`, so one reader serves them all.

use std::borrow::Cow;

use serde::Deserialize;

use super::Lazy;
use crate::event::ToolUpdate;
use crate::model::{Diff, Launch, Location, Plan, PlanEntry, Preview, QuestionField, QuestionKind, QuestionOption};
use crate::present::headline;

/// The arguments of a tool call, read by the names that most coding agents use, such as `command` and `file_path`.
///
/// If a harness uses other names, read those arguments yourself and pass them to the `with_` methods:
///
/// ```
/// use offshoot_sdk::decode::{Lazy, ToolInput, parse};
/// use offshoot_sdk::{Diff, Preview};
///
/// #[derive(Default, serde::Deserialize)]
/// #[serde(default, bound(deserialize = "'de: 'a"))]
/// struct Arguments<'a> {
///     script: Lazy<'a>,
///     target: Lazy<'a>,
///     before: Lazy<'a>,
///     after: Lazy<'a>,
/// }
///
/// let preview = |json: &str| {
///     let own: Arguments = parse(json.as_bytes()).ok()?;
///     let input: ToolInput = parse(json.as_bytes()).ok()?;
///     input.with_command(own.script).with_path(own.target).with_edit(own.before, own.after).preview()
/// };
/// let diffs = vec![Diff::new("a.rs").old_text("x").new_text("y")];
/// assert_eq!(preview(r#"{"target": "a.rs", "before": "x", "after": "y"}"#), Some(Preview::Diff { diffs }));
/// assert_eq!(preview(r#"{"script": "ls"}"#), Some(Preview::Command { command: "ls".into() }));
/// assert_eq!(preview(r#"{"command": "pwd"}"#), Some(Preview::Command { command: "pwd".into() }));
/// ```
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolInput<'a> {
    command: Lazy<'a>,
    cmd: Lazy<'a>,
    file_path: Lazy<'a>,
    notebook_path: Lazy<'a>,
    absolute_path: Lazy<'a>,
    path: Lazy<'a>,
    content: Lazy<'a>,
    old_string: Lazy<'a>,
    new_string: Lazy<'a>,
    replace_all: Lazy<'a>,
    edits: Lazy<'a>,
    pattern: Lazy<'a>,
    query: Lazy<'a>,
    url: Lazy<'a>,
    description: Lazy<'a>,
    prompt: Lazy<'a>,
    subagent_type: Lazy<'a>,
    todo_id: Lazy<'a>,
    todos: Lazy<'a>,
    id: Lazy<'a>,
    status: Lazy<'a>,
    questions: Lazy<'a>,
    offset: Lazy<'a>,
}

/// One item of a question tool's `questions`, or one item of that question's `options`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct QuestionArguments<'a> {
    id: Lazy<'a>,
    header: Lazy<'a>,
    question: Lazy<'a>,
    options: Lazy<'a>,
    multi_select: Lazy<'a>,
    label: Lazy<'a>,
    description: Lazy<'a>,
}

/// Reads one item of a question tool's `questions`.
pub(crate) fn question_field(item: Lazy<'_>) -> Option<QuestionField> {
    item.object::<QuestionArguments<'_>>().field()
}

impl QuestionArguments<'_> {
    fn field(&self) -> Option<QuestionField> {
        let text = self.question.filled()?;
        let options: Vec<_> = self.options.items().into_iter().filter_map(Self::option).collect();
        let kind = if options.is_empty() {
            QuestionKind::Text
        } else if self.multi_select.bool() == Some(true) {
            QuestionKind::MultipleChoice
        } else {
            QuestionKind::Choice
        };
        let id = self.id.filled().unwrap_or_else(|| text.clone());
        Some(QuestionField::new(id, kind, options).title(self.header.filled()).text(text))
    }

    fn option(option: Lazy<'_>) -> Option<QuestionOption> {
        let fields: QuestionArguments<'_> = option.object();
        let label = fields.label.filled().or_else(|| option.filled())?;
        Some(QuestionOption::new(label.clone(), label).description(fields.description.filled()))
    }
}

impl<'a> ToolInput<'a> {
    /// Uses `command` as the command line, unless it is absent or null.
    #[must_use]
    pub fn with_command(self, command: Lazy<'a>) -> Self {
        if command.is_some() { Self { command, cmd: Lazy::default(), ..self } } else { self }
    }

    /// Uses `path` as the path that the call works on, unless it is absent or null.
    #[must_use]
    pub fn with_path(self, path: Lazy<'a>) -> Self {
        if path.is_some() { Self { file_path: path, ..self } } else { self }
    }

    /// Uses `old_text` and `new_text` as the change to the file, unless `new_text` is absent or null. For a call that
    /// writes a whole file, pass `Lazy::default()` as `old_text`.
    #[must_use]
    pub fn with_edit(self, old_text: Lazy<'a>, new_text: Lazy<'a>) -> Self {
        if new_text.is_some() { Self { old_string: old_text, new_string: new_text, ..self } } else { self }
    }

    /// Returns the path of the file or directory that the call works on.
    pub fn path(&self) -> Option<Cow<'a, str>> {
        [self.file_path, self.notebook_path, self.absolute_path, self.path].into_iter().find_map(Lazy::filled)
    }

    /// Returns the file that the call works on, with the line in its `offset` argument.
    pub fn location(&self) -> Option<Location> {
        Some(Location::new(self.path()?).line(self.offset.u64()))
    }

    /// Returns the agent type, description and prompt of the child that the call launches. This method does not check
    /// that the call is a launch.
    pub fn launch(&self) -> Launch {
        Launch::new()
            .agent_type(self.subagent_type.filled())
            .description(self.description.filled())
            .prompt(self.prompt.filled())
            .step_id(self.todo_id.filled())
    }

    /// Returns the plan, if the call writes a to-do list.
    pub fn plan(&self) -> Option<Plan> {
        let step = |todo: Lazy<'a>| {
            let todo: Self = todo.object();
            Some(
                PlanEntry::new(todo.content.str()?, todo.status.str().unwrap_or("pending".into())).id(todo.id.filled()),
            )
        };
        self.todos.is_some().then(|| Plan::new(self.todos.items().into_iter().filter_map(step)))
    }

    /// Returns what the call asks the user, from its `questions` argument. This method does not check that the tool is
    /// a question tool.
    ///
    /// A question that has no `id` gets its text as its id, because such tools list their answers by that text.
    ///
    /// ```
    /// use offshoot_sdk::QuestionKind;
    /// use offshoot_sdk::decode::{ToolInput, parse};
    ///
    /// let input: ToolInput = parse(br#"{"questions": [{"question": "Which?", "options": [{"label": "This"}]}]}"#)?;
    /// let field = &input.questions()[0];
    /// assert_eq!((field.id.as_str(), field.kind), ("Which?", QuestionKind::Choice));
    /// assert_eq!(field.options[0].value, "This");
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn questions(&self) -> Vec<QuestionField> {
        self.questions.items().into_iter().filter_map(question_field).collect()
    }

    /// Returns a short form of the input: the command if there is one, otherwise the changes to a file, otherwise the
    /// path.
    pub fn preview(&self) -> Option<Preview> {
        if let Some(command) = self.command() {
            return Some(Preview::Command { command: command.into() });
        }
        let path = self.path()?;
        let edits = self.edits.items().into_iter().map(Lazy::object);
        let diffs: Vec<_> = edits.chain([*self]).filter_map(|edit| edit.diff(&path)).collect();
        Some(if diffs.is_empty() { Preview::Path { path: path.into() } } else { Preview::Diff { diffs } })
    }

    /// Returns `update` with the tool's name and a title such as `Bash: cargo test`.
    #[doc(alias = "title")]
    pub fn describe(&self, name: &str, update: ToolUpdate) -> ToolUpdate {
        let subject = || [self.pattern, self.query, self.url].into_iter().find_map(Lazy::filled);
        let subject = self.command().or_else(subject).or_else(|| self.path()).or_else(|| self.description.filled());
        let title = subject
            .and_then(|subject| headline(&subject))
            .map_or_else(|| name.to_owned(), |line| [name, ": ", &line].concat());
        update.name(name).title(title)
    }

    /// Returns the command line. A command that is given as a list of words is joined with spaces.
    fn command(&self) -> Option<Cow<'a, str>> {
        let words = || self.command.items().into_iter().filter_map(Lazy::str).reduce(|line, word| line + " " + word);
        self.command.filled().or_else(|| self.cmd.filled()).or_else(words)
    }

    fn diff(&self, path: &str) -> Option<Diff> {
        let new_text = self.new_string.str().or_else(|| self.content.str())?;
        let replaces_all = self.replace_all.bool() == Some(true);
        Some(Diff { replaces_all, ..Diff::new(path) }.old_text(self.old_string.filled()).new_text(new_text))
    }
}
