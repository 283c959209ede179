//! Renders an agent's conversation (messages, tool calls, launches, plans, requests and attachments) as terminal lines.

mod excerpt;

use offshoot_sdk::{
    Agent, Attachment, AttachmentKind, Block, Body, Diff, Plan, Preview, Session, Status, Terminal, Tool, ToolStatus,
};

use super::line::{Line, Tone, detail_mark, indented, status_mark};
use super::summary::{agent_state, step_mark};
use super::tree::{elapsed_label, mark_and_label};
use super::{RenderOptions, request, text};

/// How many lines of a tool's output, a diff or a thought are shown when `verbose` is off.
const COLLAPSED_LINES: usize = 4;

#[derive(Clone, Copy)]
pub struct Conversation<'a> {
    pub session: &'a Session,
    pub options: RenderOptions<'a>,
    /// Whether to show long output in full, and the history that an agent inherited.
    pub verbose: bool,
}

impl Conversation<'_> {
    /// Renders a child's title and type, followed by its status, time, tokens, model, state and parent.
    pub fn heading(&self, agent: &Agent) -> Vec<Line> {
        let ((mark, tone), label) = mark_and_label(agent, self.options);
        let title = Line::of(Tone::Strong, &format!("{} · {}", agent.badge, agent.title))
            .and(Tone::Dim, agent.agent_type.as_deref());
        let parent = agent.parent_id.as_ref().and_then(|id| self.session.agent(id));
        let parent = parent.map(|parent| if parent.parent_id.is_none() { &parent.badge } else { &parent.title });
        let spawned = parent.map(|parent| self.options.catalog.format("cli.spawnedBy", &[("name", parent)]));
        let details =
            Line::of(tone, &format!("{mark} {label}")).and(Tone::Dim, elapsed_label(agent, self.options).as_deref());
        let details = details.and(Tone::Dim, Some(&text::tokens(&agent.usage))).and(Tone::Dim, agent.model.as_deref());
        let details =
            agent_state(agent, self.options).iter().fold(details, |line, text| line.and(Tone::Dim, Some(text)));
        [title, details.and(Tone::Dim, spawned.as_deref())].map(|line| line.fit(self.options.width)).into()
    }

    /// Renders all blocks of an agent. An empty line precedes each block, except between two tool calls.
    pub fn lines(&self, agent: &Agent) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut after_call = false;
        for block in agent.blocks().iter().filter(|block| self.verbose || !block.inherited) {
            let is_call = block.tool().is_some();
            if !(after_call && is_call) {
                lines.push(Line::new());
            }
            after_call = is_call;
            lines.extend(self.block(block));
        }
        if agent.transcript_missing {
            lines.extend([Line::new(), Line::of(Tone::Dim, self.options.catalog.get("cli.transcriptGone"))]);
            lines.extend(agent.report.iter().flat_map(|report| self.paragraph("", Tone::Plain, report)));
        }
        lines
    }

    fn block(&self, block: &Block) -> Vec<Line> {
        let text = block.text().unwrap_or_default();
        let mut lines = match &block.body {
            Body::User(_) => self.paragraph("› ", Tone::Strong, text),
            Body::Assistant(_) => self.paragraph("", Tone::Plain, text),
            Body::Thought(_) => self.collapse(self.paragraph("∴ ", Tone::Dim, text)),
            Body::Notice(_) => self.collapse(self.paragraph("· ", Tone::Dim, text)),
            Body::Error(_) => self.paragraph("✗ ", Tone::Bad, text),
            Body::Tool(tool) if tool.is_launch() => self.launch(tool),
            Body::Tool(tool) => self.tool(tool),
            Body::Plan(plan) => self.plan(plan),
            Body::Permission(permission) => request::permission(permission, self.options),
            Body::Question(question) => request::question(question, self.options),
            _ => Vec::new(),
        };
        lines.extend(self.attachments(block.attachments()));
        let note_key = if block.rewound { "cli.rewound" } else { "cli.inherited" };
        let note = if block.rewound || block.inherited {
            Some(Line::of(Tone::Dim, self.options.catalog.get(note_key)))
        } else {
            None
        };
        note.into_iter().chain(lines).map(|line| line.fit(self.options.width)).collect()
    }

    fn paragraph(&self, mark: &str, tone: Tone, text: &str) -> Vec<Line> {
        let text = text::plain(text);
        let indent = " ".repeat(mark.chars().count());
        let wrapping = textwrap::Options::new(self.options.width).initial_indent(mark).subsequent_indent(&indent);
        textwrap::wrap(text.trim(), wrapping).iter().map(|line| Line::of(tone, line.trim_end())).collect()
    }

    /// Replaces the end of long output with a count of the hidden lines. A single extra line is kept, because the count
    /// would take the same space.
    fn collapse(&self, mut lines: Vec<Line>) -> Vec<Line> {
        if !self.verbose && lines.len() > COLLAPSED_LINES + 1 {
            let more = self.options.catalog.count("cli.moreLines", lines.len() - COLLAPSED_LINES);
            lines.truncate(COLLAPSED_LINES);
            lines.push(Line::of(Tone::Dim, &format!("  {more}")));
        }
        lines
    }

    fn tool(&self, tool: &Tool) -> Vec<Line> {
        let status = match tool.status {
            ToolStatus::Completed => Status::Completed,
            ToolStatus::Failed => Status::Failed,
            ToolStatus::Cancelled => Status::Cancelled,
            _ if tool.active => Status::Running,
            _ => Status::Lost,
        };
        let (mark, tone) = status_mark(status, self.options);
        let title = tool.title.as_deref().or(tool.name.as_deref()).unwrap_or(&tool.tool_call_id);
        let body = match &tool.preview {
            Some(Preview::Diff { diffs }) if status != Status::Failed => diffs.iter().flat_map(diff_lines).collect(),
            _ => indented(Tone::Dim, "", tool.output.as_deref()).collect(),
        };
        let mut heading = Line::of(tone, &format!("{mark} ")).with(Tone::Plain, title);
        if let Some((tone, exit)) = tool.terminal.as_ref().and_then(|terminal| self.exit(terminal)) {
            // A long command is cut first, so that the exit code stays in view.
            let exit = Line::new().and(tone, Some(&exit));
            heading = heading.fit(self.options.width.saturating_sub(exit.width())).join(exit);
        }
        [vec![heading], request::fields(&tool.questions, self.options), self.collapse(body)].concat()
    }

    /// Renders a tool call that launches children: one line for each child, followed by its report.
    ///
    /// If there is no child and the launch is disabled, the line gives the reason instead, such as "Creating…". An
    /// enabled launch without a child is rendered as an ordinary tool call.
    fn launch(&self, tool: &Tool) -> Vec<Line> {
        let launch_line = |(mark, tone), badge: &str, title: Option<&str>, agent_type: Option<&str>, label: &str| {
            let name = [Some(badge), title].into_iter().flatten().collect::<Vec<_>>().join(" · ");
            Line::of(tone, &format!("{mark} "))
                .with(Tone::Strong, &name)
                .and(Tone::Dim, agent_type)
                .and(tone, Some(label))
        };
        let mut lines = Vec::new();
        for child in tool.child_ids.iter().filter_map(|id| self.session.agent(id)) {
            let (mark, label) = mark_and_label(child, self.options);
            let line = launch_line(mark, &child.badge, Some(&child.title), child.agent_type.as_deref(), label);
            lines.push(
                line.and(Tone::Dim, elapsed_label(child, self.options).as_deref())
                    .and(Tone::Dim, child.can_open().then_some(&child.id)),
            );
            lines.extend(self.collapse(indented(Tone::Dim, "", child.report.as_deref()).collect()));
        }
        if !lines.is_empty() {
            return lines;
        }
        match &tool.detail {
            Some(detail) if !detail.enabled => {
                let launch = tool.launch.clone().unwrap_or_default();
                let mark = detail_mark(detail, self.options);
                let badge = self.options.catalog.get("kind.subagent");
                let mut childless = self.session.agents.iter().flat_map(|agent| &agent.launches);
                let mut row = || childless.find(|launch| launch.tool_call_id == tool.tool_call_id);
                lines.push(launch_line(
                    mark,
                    badge,
                    launch.description.as_deref().or_else(|| Some(&*row()?.title).filter(|title| *title != badge)),
                    launch.agent_type.as_deref(),
                    &detail.label,
                ));
                lines.extend(self.collapse(indented(Tone::Dim, "", tool.output.as_deref()).collect()));
            }
            Some(_) => lines = self.tool(tool),
            None => {}
        }
        lines
    }

    fn plan(&self, plan: &Plan) -> Vec<Line> {
        let steps = plan.entries.iter().map(|entry| {
            let (mark, tone) = step_mark(&entry.status, self.options);
            Line::of(tone, &format!("  {mark} ")).with(Tone::Plain, &entry.content)
        });
        let heading = Line::of(Tone::Strong, self.options.catalog.get("cli.plan"));
        [heading].into_iter().chain(steps).chain(indented(Tone::Plain, "", plan.markdown.as_deref())).collect()
    }

    /// Renders one line for each attachment: its kind, name and address, and the id with which to fetch its content.
    fn attachments(&self, attachments: &[Attachment]) -> Vec<Line> {
        let line = |attachment: &Attachment| {
            let key = match attachment.kind {
                AttachmentKind::Image => "attachment.image",
                AttachmentKind::Audio => "attachment.audio",
                AttachmentKind::Link => "attachment.link",
                AttachmentKind::Resource => "attachment.resource",
                _ => "attachment.unknown",
            };
            let uri = attachment.uri.as_deref().filter(|uri| !uri.starts_with("data:"));
            Line::of(Tone::Dim, &format!("  + {}", self.options.catalog.get(key)))
                .and(Tone::Plain, attachment.name.as_deref().filter(|name| uri != Some(name)))
                .and(Tone::Plain, uri)
                .and(Tone::Dim, attachment.mime_type.as_deref())
                .and(Tone::Dim, attachment.data_id.as_ref().map(|id| format!("--attachment {id}")).as_deref())
        };
        attachments.iter().map(line).collect()
    }

    /// Says how a command ended, once it has.
    fn exit(&self, terminal: &Terminal) -> Option<(Tone, String)> {
        let catalog = self.options.catalog;
        if let Some(signal) = &terminal.signal {
            return Some((Tone::Bad, catalog.format("terminal.signal", &[("signal", signal)])));
        }
        let code = terminal.exit_code?;
        Some((if code == 0 { Tone::Dim } else { Tone::Bad }, catalog.format("terminal.exitCode", &[("code", &code)])))
    }
}

fn diff_lines(diff: &Diff) -> impl Iterator<Item = Line> {
    let is_header =
        |line: &&str| ["diff ", "--- ", "+++ ", "new file", "index "].iter().any(|start| line.starts_with(start));
    let patch = diff.patch.iter().flat_map(|patch| patch.lines()).skip_while(is_header).map(|line| {
        let tone = match line.as_bytes().first() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            _ => Tone::Dim,
        };
        Line::of(tone, &format!("  {line}"))
    });
    indented(Tone::Bad, "- ", diff.old_text.as_deref())
        .chain(indented(Tone::Good, "+ ", diff.new_text.as_deref()))
        .chain(patch)
}
