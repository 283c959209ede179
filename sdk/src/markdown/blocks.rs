//! Writes one agent's conversation into a Markdown document. Tool calls and thoughts are folded away.

use serde_json::Value;

use super::{Document, escape, figures, joined, reply};
use crate::model::{
    Agent, Attachment, AttachmentKind, Block, Body, Diff, Permission, Plan, Preview, Question, QuestionField, RawJson,
    Tool, ToolStatus,
};

impl Document<'_> {
    pub(super) fn conversation(&mut self, agent: &Agent) {
        self.add(format!("<a id=\"{}\"></a>", self.anchor(agent)));
        let parent = agent.parent_id.as_ref().and_then(|id| self.agent(id));
        let title = (parent.is_some() && agent.title != agent.badge).then(|| escape::text(&agent.title));
        self.add(format!("## {}", joined([Some(escape::text(&agent.badge)), title])));
        self.add(joined([
            Some(self.figures(agent, &agent.usage)),
            agent.model.as_deref().map(escape::code),
            parent.map(|parent| self.catalog.format("web.spawnedBy", &[("name", &self.link(parent))])),
        ]));
        // A fork repeats its parent's whole conversation, which the document has already.
        let is_repeated = |block: &&Block| block.inherited && parent.is_some();
        if let count @ 1.. = agent.blocks().iter().filter(is_repeated).count() {
            self.note(&self.catalog.count("web.export.inherited", count));
        }
        let mut speaker = "";
        for block in agent.blocks().iter().filter(|block| !is_repeated(block)) {
            let key = match block.body {
                Body::User(_) => "web.export.prompt",
                Body::Notice(_) | Body::Error(_) => speaker,
                _ => "web.export.agent",
            };
            if std::mem::replace(&mut speaker, key) != key {
                self.add(format!("**{}**", self.catalog.get(key)));
            }
            self.block(block);
        }
        if agent.transcript_missing {
            self.note(self.catalog.get("web.transcript.missing"));
        }
        let is_shown = |report: &&str| agent.blocks().iter().any(|block| block.text().map(str::trim) == Some(report));
        if let Some(report) = agent.report.as_deref().map(str::trim).filter(|report| !is_shown(report)) {
            self.add(format!("**{}**", self.catalog.get("web.report")));
            self.add(reply::rewrite(report));
        }
    }

    fn block(&mut self, block: &Block) {
        if block.rewound || block.inherited {
            self.note(self.catalog.get(if block.rewound { "web.block.rewound" } else { "web.block.inherited" }));
        }
        match &block.body {
            Body::User(prompt) => self.add(escape::quoted(&prompt.text)),
            Body::Assistant(text) => self.add(reply::rewrite(&text.text)),
            Body::Thought(text) => self.details(self.catalog.get("web.thought"), [reply::rewrite(&text.text)]),
            Body::Notice(notice) => {
                let title = crate::present::headline(&notice.text).unwrap_or_default();
                self.details(&format!("<i>{}</i>", escape::html(&title)), [escape::quoted(&notice.text)]);
            }
            Body::Error(error) => {
                self.add(format!("**{}**", self.catalog.get("web.export.error")));
                self.add(escape::quoted(&error.text));
            }
            Body::Tool(tool) => self.tool(tool),
            Body::Plan(plan) => self.plan(plan),
            Body::Permission(permission) => self.permission(permission),
            Body::Question(question) => self.question(question),
            Body::Unknown => self.note(self.catalog.get("web.block.unknown")),
        }
        for attachment in block.attachments() {
            self.attachment(attachment);
        }
    }

    fn note(&mut self, label: &str) {
        self.add(format!("*{label}*"));
    }

    /// Adds a folded section. `summary` is HTML.
    pub(super) fn details(&mut self, summary: &str, body: impl IntoIterator<Item = String>) {
        self.add(format!("<details><summary>{summary}</summary>"));
        for block in body {
            self.add(block);
        }
        self.add("</details>");
    }

    fn tool(&mut self, tool: &Tool) {
        let children: Vec<_> = tool.child_ids.iter().filter_map(|id| self.agent(id)).collect();
        for child in &children {
            let figures = self.figures(child, &child.total_usage);
            self.add(format!("↳ {}: {} · {figures}", escape::text(&child.badge), self.link(child)));
        }
        // A child's own conversation has the prompt and the result.
        if children.is_empty() || children.iter().any(|child| !child.can_open() || child.transcript_missing) {
            let output = tool.output.as_deref().filter(|output| !output.trim().is_empty());
            let body = input(tool).into_iter().chain(output.map(|output| escape::fenced(output, "")));
            self.details(&self.tool_summary(tool), body);
        }
        self.fields(&tool.questions);
    }

    fn tool_summary(&self, tool: &Tool) -> String {
        let catalog = self.catalog;
        let name = tool.name.as_deref();
        let subject = tool.title.as_deref().map(|title| {
            let rest = name.and_then(|name| title.strip_prefix(name));
            rest.filter(|rest| rest.is_empty() || rest.starts_with([':', ' '])).unwrap_or(title)
        });
        let subject = subject.and_then(|subject| crate::present::headline(subject.trim_start_matches(':')));
        let name =
            name.or(if subject.is_none() { tool.tool_kind.as_deref().or(Some(&tool.tool_call_id)) } else { None });
        let status = match (&tool.detail, &tool.status) {
            (Some(detail), _) if !detail.enabled => Some(detail.label.as_str()),
            (_, ToolStatus::Completed) => None,
            (_, ToolStatus::Failed) => Some(catalog.get("web.step.failed")),
            (_, ToolStatus::Cancelled) => Some(catalog.get("web.step.cancelled")),
            _ => Some(catalog.get(if tool.active { "web.step.in_progress" } else { "web.step.unanswered" })),
        };
        let exit_code = tool.terminal.as_ref().and_then(|terminal| terminal.exit_code).filter(|code| *code != 0);
        joined([
            name.map(|name| format!("<b>{}</b>", escape::html(name))),
            subject.map(|subject| format!("<code>{}</code>", escape::html(&subject))),
            status.map(escape::html),
            exit_code.map(|code| catalog.format("terminal.exitCode", &[("code", &code)])),
        ])
    }

    fn plan(&mut self, plan: &Plan) {
        self.add(format!("**{}**", self.catalog.get("web.plan")));
        self.add_lines(plan.entries.iter().map(|entry| choice(entry.status == "completed", &entry.content)));
        self.add(reply::rewrite(plan.markdown.as_deref().unwrap_or_default()));
    }

    fn permission(&mut self, permission: &Permission) {
        let chosen = permission.selected_option_id.as_ref();
        let chosen = permission.options.iter().find(|option| Some(&option.option_id) == chosen);
        self.add(joined([
            Some(format!("**{}**", self.catalog.get("web.permission"))),
            permission.title.as_deref().map(escape::text),
            chosen.map(|option| escape::text(&option.name)),
            permission.pending.then(|| self.catalog.get("status.waiting").to_owned()),
        ]));
        self.add(escape::quoted(permission.description.as_deref().unwrap_or_default()));
        self.fields(&permission.fields);
    }

    fn question(&mut self, question: &Question) {
        let state = match question.action.as_deref() {
            Some("decline") => Some("question.declined"),
            Some("cancel") => Some("status.cancelled"),
            _ => question.pending.then_some("status.waiting"),
        };
        self.add(joined([
            Some(format!("**{}**", self.catalog.get("question"))),
            state.map(|key| self.catalog.get(key).to_owned()),
            question.url.as_deref().map(escape::code),
        ]));
        self.add(escape::quoted(question.message.as_deref().unwrap_or_default()));
        self.fields(&question.fields);
    }

    /// Lists each field's options with the chosen ones ticked, and then any answer that is no option.
    fn fields(&mut self, fields: &[QuestionField]) {
        for field in fields {
            self.add(escape::quoted(field.text.as_deref().or(field.title.as_deref()).unwrap_or(&field.id)));
            let mut answers = field.answer.as_ref().map(answer_texts).unwrap_or_default();
            let mut lines = Vec::new();
            for option in &field.options {
                lines.push(choice(answers.extract_if(.., |answer| *answer == option.value).count() > 0, &option.label));
            }
            self.add_lines(lines.into_iter().chain(answers.iter().map(|answer| choice(true, answer))));
        }
    }

    fn attachment(&mut self, attachment: &Attachment) {
        let kind = self.catalog.get(match attachment.kind {
            AttachmentKind::Image => "attachment.image",
            AttachmentKind::Audio => "attachment.audio",
            AttachmentKind::Link => "attachment.link",
            AttachmentKind::Resource => "attachment.resource",
            AttachmentKind::Unknown => "attachment.unknown",
        });
        let uri = attachment.uri.as_deref().filter(|uri| !uri.starts_with("data:"));
        self.add(joined([
            Some(format!("*{kind}*")),
            attachment.name.as_deref().filter(|name| Some(*name) != uri).map(escape::code),
            uri.map(escape::code),
            attachment.mime_type.as_deref().map(escape::code),
            attachment.size.map(|size| format!("{} B", figures::grouped(size))),
        ]));
        if let Some(text) = &attachment.text {
            self.details(kind, [escape::fenced(text, "")]);
        }
    }
}

/// The blocks that show what a call was asked to do.
fn input(tool: &Tool) -> Vec<String> {
    match (&tool.preview, tool.launch.as_ref().and_then(|launch| launch.prompt.as_deref())) {
        (Some(Preview::Command { command }), _) => vec![escape::fenced(command, "sh")],
        (Some(Preview::Diff { diffs }), _) => diffs.iter().flat_map(diff).collect(),
        (_, Some(prompt)) => vec![escape::quoted(prompt)],
        (preview, None) => match (&tool.raw_input, preview) {
            (Some(raw), None | Some(Preview::Unknown)) => vec![json(raw)],
            (Some(raw), _) if raw.to_value().as_object().is_some_and(|fields| fields.len() > 1) => vec![json(raw)],
            (_, Some(Preview::Path { path })) => vec![escape::code(path)],
            _ => tool.title.iter().map(|title| escape::fenced(title, "")).collect(),
        },
    }
}

fn json(raw: &RawJson) -> String {
    escape::fenced(&format!("{:#}", raw.to_value()), "json")
}

fn diff(diff: &Diff) -> [String; 2] {
    let signed = |sign: char, text: &Option<String>| -> String {
        text.iter().flat_map(|text| text.lines()).map(|line| format!("{sign}{line}\n")).collect()
    };
    let lines = diff.patch.clone().unwrap_or_else(|| signed('-', &diff.old_text) + &signed('+', &diff.new_text));
    let paths: Vec<_> = diff.old_path.iter().chain([&diff.path]).map(|path| escape::code(path)).collect();
    [paths.join(" → "), if lines.is_empty() { lines } else { escape::fenced(&lines, "diff") }]
}

fn choice(is_ticked: bool, text: &str) -> String {
    format!("- [{}] {}", if is_ticked { 'x' } else { ' ' }, escape::text(text))
}

fn answer_texts(answer: &Value) -> Vec<String> {
    match answer {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(answers) => answers.iter().flat_map(answer_texts).collect(),
        other => vec![other.to_string()],
    }
}
