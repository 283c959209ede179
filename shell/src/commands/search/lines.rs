//! Renders the hits of a search: a heading for each session, and for each hit its agent, its snippet and the command
//! that opens it.

use offshoot_acp_bridge::Bridge;
use offshoot_acp_bridge::search::{Hit, HitKind};
use offshoot_sdk::AgentKind;
use unicode_width::UnicodeWidthStr;

use crate::render::line::{Line, Tone};
use crate::render::{RenderOptions, quoted, text};
use crate::short_target::short_targets;

const INDENT: &str = "    ";

pub struct HitLines<'a> {
    bridge: &'a Bridge,
    options: RenderOptions<'a>,
    /// The target of the session whose heading was rendered last.
    current_session: Option<String>,
}

impl<'a> HitLines<'a> {
    pub fn new(bridge: &'a Bridge, options: RenderOptions<'a>) -> Self {
        Self { bridge, options, current_session: None }
    }

    /// Renders the hits that follow those of the last call.
    pub fn render(&mut self, hits: &[Hit]) -> Vec<Line> {
        let sessions: Vec<_> =
            hits.chunk_by(|a, b| (&a.harness, &a.session_id) == (&b.harness, &b.session_id)).collect();
        let keys: Vec<_> = sessions.iter().map(|hits| (&*hits[0].harness, &*hits[0].session_id)).collect();
        let mut lines = Vec::new();
        for (hits, target) in sessions.into_iter().zip(short_targets(self.bridge, &keys)) {
            let previous = self.current_session.replace(target.clone());
            if previous.as_ref() != Some(&target) {
                if previous.is_some() {
                    lines.push(Line::new());
                }
                lines.push(self.heading(&hits[0], &target));
            }
            for hit in hits {
                lines.extend([self.source(hit), self.snippet(hit), command(hit, &target)]);
            }
        }
        lines
    }

    fn heading(&self, hit: &Hit, target: &str) -> Line {
        Line::of(Tone::Strong, target)
            .and(Tone::Dim, Some(&hit.harness))
            .and(Tone::Plain, hit.project.as_deref().map(text::folder_name))
            .and(Tone::Strong, hit.session_title.as_deref())
            .fit(self.options.width)
    }

    /// Says who wrote the text, as what, and how long ago. A long title is cut first.
    fn source(&self, hit: &Hit) -> Line {
        let catalog = self.options.catalog;
        let kind = catalog.get(kind_key(hit.kind));
        let kind = hit.tool_name.as_ref().map_or_else(|| kind.to_owned(), |tool| format!("{tool} {kind}"));
        let age = hit.at.map(|at| catalog.duration(self.options.now.since(at)));
        let details = Line::new()
            .and(Tone::Dim, Some(&kind))
            .and(Tone::Dim, age.as_ref().and_then(|age| age.split(' ').next()))
            .and(Tone::Dim, hit.inherited.then(|| catalog.get("cli.inherited")));
        let width = self.options.width;
        let title = Line::of(Tone::Active, &format!("  {}", hit.agent_title));
        title.fit(width.saturating_sub(details.width()).max(width / 2)).join(details).fit(width)
    }

    /// Puts the snippet on one line. In a narrow terminal its start is cut too, so that the match stays in view.
    fn snippet(&self, hit: &Hit) -> Line {
        let [before, matched, after] = hit.snippet_parts().map(with_single_spaces);
        let room = self.options.width.saturating_sub(INDENT.len() + matched.width());
        let reversed = |text: &str| text.chars().rev().collect::<String>();
        let before_width = (room / 3).max(room.saturating_sub(after.width()));
        let before = reversed(&text::fit(&reversed(before.trim_start()), before_width));
        Line::of(Tone::Plain, INDENT)
            .with(Tone::Plain, &before)
            .with(Tone::Warn, &matched)
            .with(Tone::Plain, after.trim_end())
            .fit(self.options.width)
    }
}

/// The command is never cut, so that it can be copied.
fn command(hit: &Hit, target: &str) -> Line {
    let agent = if hit.agent_kind == AgentKind::Root {
        String::new()
    } else {
        format!(" --agent {}", quoted(hit.agent_id.as_str()))
    };
    Line::of(Tone::Dim, &format!("{INDENT}offshoot show {}{agent} --at {}", quoted(target), hit.index))
}

fn kind_key(kind: HitKind) -> &'static str {
    match kind {
        HitKind::Prompt => "cli.hit.prompt",
        HitKind::Reply => "cli.hit.reply",
        HitKind::Thought => "cli.hit.thought",
        HitKind::ToolInput => "cli.hit.toolInput",
        HitKind::ToolOutput => "cli.hit.toolOutput",
        HitKind::Report => "cli.hit.report",
        HitKind::Plan => "cli.hit.plan",
        HitKind::Question => "cli.hit.question",
        HitKind::Error => "cli.hit.error",
        _ => "cli.hit.notice",
    }
}

/// Replaces each run of white space, with its line breaks, by one space.
fn with_single_spaces(text: &str) -> String {
    let mut characters: Vec<_> = text::plain(text).chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    characters.dedup_by(|a, b| *a == ' ' && *b == ' ');
    characters.into_iter().collect()
}
