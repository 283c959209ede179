use std::borrow::Cow;

use serde::Deserialize;

use super::Lazy;
use crate::event::ToolUpdate;
use crate::model::{Diff, Launch, Plan, PlanEntry, Preview};
use crate::present::headline;

/// A tool's arguments, read by the names that coding agents share.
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
    edits: Lazy<'a>,
    pattern: Lazy<'a>,
    query: Lazy<'a>,
    url: Lazy<'a>,
    description: Lazy<'a>,
    prompt: Lazy<'a>,
    subagent_type: Lazy<'a>,
    todos: Lazy<'a>,
    status: Lazy<'a>,
}

impl<'a> ToolInput<'a> {
    /// The file or folder that the call concerns.
    pub fn path(&self) -> Option<Cow<'a, str>> {
        [self.file_path, self.notebook_path, self.absolute_path, self.path].into_iter().find_map(Lazy::filled)
    }

    /// What the call launches, if it is a launch.
    pub fn launch(&self) -> Launch {
        Launch::new()
            .agent_type(self.subagent_type.filled())
            .description(self.description.filled())
            .prompt(self.prompt.filled())
    }

    /// The plan, if the call writes a to-do list.
    pub fn plan(&self) -> Option<Plan> {
        let step = |todo: Lazy<'a>| {
            let todo: Self = todo.object();
            Some(PlanEntry::new(todo.content.str()?, todo.status.str().unwrap_or("pending".into())))
        };
        self.todos.is_some().then(|| Plan::new(self.todos.items().into_iter().filter_map(step)))
    }

    /// The command, the change or the path.
    pub fn preview(&self) -> Option<Preview> {
        if let Some(command) = self.command() {
            return Some(Preview::Command { command: command.into() });
        }
        let path = self.path()?;
        let edits = self.edits.items().into_iter().map(Lazy::object);
        let diffs: Vec<_> = edits.chain([*self]).filter_map(|edit| edit.diff(&path)).collect();
        Some(if diffs.is_empty() { Preview::Path { path: path.into() } } else { Preview::Diff { diffs } })
    }

    /// Gives an update the tool's name and a title such as `Bash: cargo test`.
    pub fn describe(&self, name: &str, update: ToolUpdate) -> ToolUpdate {
        let subject = || [self.pattern, self.query, self.url].into_iter().find_map(Lazy::filled);
        let subject = self.command().or_else(subject).or_else(|| self.path()).or_else(|| self.description.filled());
        let title =
            subject.and_then(|subject| headline(&subject)).map_or(name.to_owned(), |line| format!("{name}: {line}"));
        update.name(name).title(title)
    }

    fn command(&self) -> Option<Cow<'a, str>> {
        let words = || self.command.items().into_iter().filter_map(Lazy::str).reduce(|line, word| line + " " + word);
        self.command.filled().or_else(|| self.cmd.filled()).or_else(words)
    }

    fn diff(&self, path: &str) -> Option<Diff> {
        let new_text = self.new_string.str().or_else(|| self.content.str())?;
        Some(Diff::new(path).old_text(self.old_string.filled()).new_text(new_text))
    }
}
