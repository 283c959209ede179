//! Draws one frame of the interactive view of `watch`: a heading, a scrolling body and a footer.

use std::time::Duration;

use offshoot_sdk::{AgentKind, Catalog, Timestamp};
use ratatui::Frame;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use super::view::WatchState;
use crate::render::conversation::Conversation;
use crate::render::line::{Line, Tone};
use crate::render::tree::{self, RowItem};
use crate::render::{RenderOptions, summary};

/// How long each frame of the spinner stays.
pub const SPINNER_INTERVAL: Duration = Duration::from_millis(100);
const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
/// On a screen with fewer rows than this, the heading and the footer are one line each.
const MIN_FULL_LAYOUT_HEIGHT: usize = 12;
pub const CURSOR: &str = "❯ ";

pub fn draw(frame: &mut Frame<'_>, view: &mut WatchState, catalog: &Catalog, now: Timestamp) {
    let width = usize::from(frame.area().width);
    let height = usize::from(frame.area().height);
    let spinner_frame =
        (now.millis().unsigned_abs() / SPINNER_INTERVAL.as_millis() as u64 % SPINNER.len() as u64) as usize;
    let options =
        RenderOptions { catalog, width, now, spinner: if view.ended { "●" } else { SPINNER[spinner_frame] } };
    let mut lines = heading(view, options);
    let full_layout = height >= MIN_FULL_LAYOUT_HEIGHT;
    lines.truncate(if full_layout { usize::MAX } else { 1 });
    let mut footer = if full_layout { vec![Line::new(), status(view, options)] } else { Vec::new() };
    view.height = height.saturating_sub(lines.len() + footer.len() + 1);
    let (mut body, below) = body(view, options);
    body.resize(view.height, Line::new());
    if full_layout && below > 0 {
        footer[0] = Line::of(Tone::Dim, &format!("  {}", catalog.count("cli.moreRows", below)));
    }
    lines.extend(body.into_iter().chain(footer).chain([keys(view, options)]));
    draw_lines(frame, lines);
}

/// Fills the screen with these lines, from its top.
pub fn draw_lines(frame: &mut Frame<'_>, lines: Vec<Line>) {
    for (line, area) in lines.into_iter().zip(frame.area().rows()) {
        let line = line.fit(area.width.into());
        let spans = line.spans().map(|(tone, text)| Span::styled(text, style(tone)));
        frame.render_widget(ratatui::text::Line::from_iter(spans), area);
    }
}

fn heading(view: &WatchState, options: RenderOptions<'_>) -> Vec<Line> {
    let session = &view.session;
    match view.pager.as_ref().map(|pager| pager.agent.as_ref().and_then(|id| session.agent(id))) {
        Some(Some(agent)) if agent.kind != AgentKind::Root => {
            Conversation { session, options, verbose: false }.heading(agent)
        }
        Some(_) => summary::heading(session, options),
        None => [summary::heading(session, options), vec![Line::new()]].concat(),
    }
}

/// Returns the visible lines of the body and the number of lines below them.
fn body(view: &mut WatchState, options: RenderOptions<'_>) -> (Vec<Line>, usize) {
    if let Some(pager) = &mut view.pager {
        let (lines, below) = pager.visible_lines(&view.follower, &view.session, options, view.height);
        return (lines.to_vec(), below);
    }
    let rows = view.rows();
    let selected = view.selected.0;
    let height = view.height;
    let top = view.top.min(rows.len().saturating_sub(height)).max((selected + 1).saturating_sub(height)).min(selected);
    let lines = tree::live_lines(&rows, RenderOptions { width: options.width.saturating_sub(2), ..options });
    let mark = |(index, line)| Line::of(Tone::Active, if index == selected { CURSOR } else { "  " }).join(line);
    let visible = lines.into_iter().enumerate().skip(top).take(height).map(mark).collect();
    let below = rows.len().saturating_sub(top + height);
    view.top = top;
    (visible, below)
}

/// Returns the status line: why the selected row could not be opened, or else the totals and any warnings.
fn status(view: &WatchState, options: RenderOptions<'_>) -> Line {
    let session = &view.session;
    let catalog = options.catalog;
    if let Some(reason) = &view.open_error {
        return Line::of(Tone::Warn, &catalog.format("watch.cannotOpen", &[("reason", reason)]));
    }
    let waiting = session.root().subtree.needs_input.first().and_then(|id| session.agent(id));
    let waiting = waiting.map(|agent| if agent.kind == AgentKind::Root { &agent.badge } else { &agent.title });
    let input_notice = waiting.map(|name| format!("! {}  ", catalog.format("watch.needsInput", &[("name", name)])));
    let problems = session.diagnostics.iter().map(|problem| problem.count as usize).fold(0, usize::saturating_add);
    Line::of(Tone::Warn, &input_notice.unwrap_or_default())
        .join(summary::totals(session, options))
        .and(Tone::Warn, view.ended.then(|| catalog.get("watch.ended")))
        .and(Tone::Warn, (problems > 0).then(|| catalog.count("cli.problems", problems)).as_deref())
}

/// Returns the help line, which lists only the keys that have an effect in the current state.
fn keys(view: &WatchState, options: RenderOptions<'_>) -> Line {
    let session = &view.session;
    let keys = match &view.pager {
        Some(pager) => vec![("↑↓", "scroll", true), ("esc", "back", true), ("a", "verbose", pager.agent.is_some())],
        None => vec![
            ("↑↓", "move", true),
            ("enter", "open", matches!(view.rows()[view.selected.0].item, RowItem::Agent(agent) if agent.can_open())),
            ("esc", "back", view.is_in_list),
            ("t", "teams", !session.teams.is_empty()),
            ("a", "all", session.agents.iter().any(|agent| agent.kind == AgentKind::Housekeeping)),
        ],
    };
    key_help(&keys, options.catalog)
}

/// Renders a help line. Each key comes with the name of its label, and with whether it is offered.
pub fn key_help(keys: &[(&str, &str, bool)], catalog: &Catalog) -> Line {
    let offered = keys.iter().chain(&[("q", "quit", true)]).filter(|(.., offered)| *offered);
    offered.fold(Line::new(), |line, (key, name, _)| {
        line.with(Tone::Strong, key).with(Tone::Dim, &format!(" {}  ", catalog.get(&format!("watch.key.{name}"))))
    })
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Dim => Style::new().dim(),
        Tone::Active => Color::Cyan.into(),
        Tone::Good => Color::Green.into(),
        Tone::Warn => Color::Yellow.into(),
        Tone::Bad => Color::Red.into(),
    }
}
