//! Says which parts of a block are text that a search looks through.

use std::borrow::Cow;

use offshoot_sdk::{Block, Body, Preview, QuestionField, RawJson, Tool};
use serde_json::Value;

use super::HitKind;

/// The texts of one block, each with what it is.
pub(super) struct Texts<'a>(pub Vec<(HitKind, Cow<'a, str>)>);

impl<'a> Texts<'a> {
    pub fn of(block: &'a Block) -> Self {
        let mut texts = Self(Vec::new());
        let kind = match &block.body {
            Body::User(_) => HitKind::Prompt,
            Body::Assistant(_) => HitKind::Reply,
            Body::Thought(_) => HitKind::Thought,
            Body::Error(_) => HitKind::Error,
            Body::Tool(tool) => {
                texts.add_tool(tool);
                HitKind::ToolOutput
            }
            Body::Plan(plan) => {
                texts.add(HitKind::Plan, plan.entries.iter().map(|entry| &entry.content).chain(&plan.markdown));
                HitKind::Plan
            }
            Body::Permission(permission) => {
                texts.add(HitKind::Question, permission.description.iter().chain(&permission.title));
                texts.add_questions(&permission.fields);
                HitKind::Question
            }
            Body::Question(question) => {
                texts.add(HitKind::Question, &question.message);
                texts.add_questions(&question.fields);
                HitKind::Question
            }
            _ => HitKind::Notice,
        };
        texts.0.extend(block.text().map(|text| (kind, text.into())));
        for attachment in block.attachments() {
            texts.add(kind, [&attachment.text, &attachment.name, &attachment.description].into_iter().flatten());
        }
        texts
    }

    fn add(&mut self, kind: HitKind, texts: impl IntoIterator<Item = &'a String>) {
        self.0.extend(texts.into_iter().map(|text| (kind, text.into())));
    }

    fn add_tool(&mut self, tool: &'a Tool) {
        match &tool.preview {
            Some(Preview::Command { command }) => self.add(HitKind::ToolInput, [command]),
            Some(Preview::Path { path }) => self.add(HitKind::ToolInput, [path]),
            Some(Preview::Diff { diffs }) => {
                for diff in diffs {
                    let parts = [&diff.new_text, &diff.old_text, &diff.patch, &diff.old_path].into_iter().flatten();
                    self.add(HitKind::ToolInput, parts.chain([&diff.path]));
                }
            }
            _ => {}
        }
        if let Some(launch) = &tool.launch {
            self.add(HitKind::ToolInput, launch.prompt.iter().chain(&launch.description));
        }
        self.add_values(HitKind::ToolInput, tool.raw_input.as_ref().map(RawJson::to_value));
        // A title is the tool's name and a part of the input, so it counts only where it is all that is known.
        if self.0.is_empty()
            && let Some(title) = &tool.title
        {
            let subject = tool.name.as_ref().and_then(|name| title.strip_prefix(name)).unwrap_or(title);
            self.0.push((HitKind::ToolInput, subject.trim_start_matches(": ").into()));
        }
        self.add_questions(&tool.questions);
        match &tool.output {
            Some(output) => self.add(HitKind::ToolOutput, [output]),
            // Beside the output, the raw result would only repeat it and add the harness's bookkeeping.
            None => self.add_values(HitKind::ToolOutput, tool.raw_output.as_ref().map(RawJson::to_value)),
        }
    }

    fn add_questions(&mut self, fields: &'a [QuestionField]) {
        for field in fields {
            let options = field.options.iter().flat_map(|option| option.description.iter().chain([&option.label]));
            self.add(HitKind::Question, field.text.iter().chain(&field.title).chain(options));
            self.add_values(HitKind::Question, field.answer.clone());
        }
    }

    /// Adds the strings and the whole numbers at any depth, but no keys.
    fn add_values(&mut self, kind: HitKind, values: impl IntoIterator<Item = Value>) {
        for value in values {
            match value {
                Value::String(text) => self.0.push((kind, text.into())),
                Value::Number(number) if !number.is_f64() => self.0.push((kind, number.to_string().into())),
                Value::Array(items) => self.add_values(kind, items),
                Value::Object(fields) => self.add_values(kind, fields.into_values()),
                _ => {}
            }
        }
    }
}
