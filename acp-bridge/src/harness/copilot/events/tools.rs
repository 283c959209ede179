//! What Copilot CLI's tools are, and what their arguments mean.

use std::borrow::Cow;

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{
    AgentId, Diff, DiffOperation, Launch, Preview, QuestionField, QuestionKind, QuestionOption, Scope, ToolCallId,
};

use crate::harness::kit::{call_update, diffs_in_patch, operations_in_patch};

records! {
    "snake_case";
    /// The arguments that have other names in Copilot CLI than in most harnesses.
    Arguments {
        command, path, file_text, old_str, new_str, input, patch, agent_type, mode, question, choices, message, query,
        todos, #[serde(rename = "requestedSchema")] requested_schema,
    }
}

/// One call of a tool.
pub(super) struct Tool<'a> {
    pub name: Cow<'a, str>,
    /// An object, or for `apply_patch` the patch itself.
    pub input: Lazy<'a>,
    pub arguments: Arguments<'a>,
}

impl<'a> Tool<'a> {
    pub fn new(name: Lazy<'a>, input: Lazy<'a>) -> Self {
        Self { name: name.str().unwrap_or_default(), input, arguments: input.object() }
    }

    /// The tool's kind in ACP. In early releases one tool views and edits files, and its `command` says which.
    fn kind(&self) -> &'static str {
        match &*self.name {
            "str_replace_editor" if self.arguments.command.is("view") => "read",
            "create" | "edit" | "str_replace" | "insert" | "str_replace_editor" | "apply_patch" => "edit",
            "view" | "read_agent" | "read_bash" | "read_powershell" => "read",
            "bash" | "powershell" | "local_shell" | "write_bash" | "write_powershell" => "execute",
            "grep" | "rg" | "glob" | "web_search" => "search",
            "web_fetch" => "fetch",
            "exit_plan_mode" => "switch_mode",
            _ => "other",
        }
    }

    pub fn launch(&self) -> Option<Launch> {
        let launch = || self.input.object::<ToolInput<'_>>().launch().agent_type(self.arguments.agent_type.filled());
        (self.name == "task").then(|| launch().background(self.arguments.mode.is("background")))
    }

    /// The changes that the call would make. A diff of a patch has its text only if `with_text` is true.
    pub fn diffs(&self, with_text: bool) -> Vec<Diff> {
        let Arguments { path, file_text, old_str, new_str, input, patch, .. } = self.arguments;
        if self.kind() != "edit" {
            return Vec::new();
        }
        let Some(path) = path.filled() else {
            let patch = [self.input, input, patch].into_iter().find_map(Lazy::filled).unwrap_or_default();
            return if with_text { diffs_in_patch(&patch) } else { operations_in_patch(&patch) };
        };
        let diff =
            Diff::new(path).operation(if file_text.is_some() { DiffOperation::Add } else { DiffOperation::Modify });
        vec![if with_text { diff.old_text(old_str.str()).new_text(file_text.str().or(new_str.str())) } else { diff }]
    }

    /// What `ask_user` asks: a form, or in earlier releases one question with choices.
    pub fn questions(&self) -> Vec<QuestionField> {
        let Arguments { question, choices, message, requested_schema, .. } = self.arguments;
        if self.name != "ask_user" {
            return Vec::new();
        }
        let mut fields = QuestionField::from_json_schema(requested_schema);
        let Some(text) = question.filled().or(message.filled()) else { return fields };
        if let Some(first) = fields.first_mut() {
            first.text.get_or_insert(text.into());
            return fields;
        }
        let choices = choices.items().into_iter().filter_map(Lazy::filled);
        let options: Vec<_> = choices.map(|choice| QuestionOption::new(choice.clone(), choice)).collect();
        let kind = if options.is_empty() { QuestionKind::Text } else { QuestionKind::Choice };
        vec![QuestionField::new("answer", kind, options).text(text)]
    }

    /// The update that announces the call.
    pub fn update(&self, id: &ToolCallId, diffs: Vec<Diff>, agent: &AgentId, scope: &Scope) -> ToolUpdate {
        let mut update = call_update(id, &self.name, self.kind(), self.input, agent, scope);
        let path = diffs.first().map(|diff| Cow::from(diff.path.as_str())).or(self.arguments.path.filled());
        if let Some(path) = path.filter(|_| matches!(&*self.name, "str_replace_editor" | "apply_patch")) {
            update = update.title(format!("{}: {path}", self.name));
            if scope.wants_blocks(agent) {
                update = update.preview(Preview::Path { path: path.into() });
            }
        }
        if !diffs.is_empty() && scope.wants_blocks(agent) {
            update = update.preview(Preview::Diff { diffs });
        }
        update
    }
}
