//! The agents of a session as rows with tree guides.

use offshoot_sdk::{Agent, AgentKind, ChildlessLaunch, Session, Status};

use super::line::{Line, Tone, detail_mark, status_mark};
use super::table::{Column, table};
use super::{Page, text};

/// Deeper rows are indented no further, and say their depth instead.
const DEEPEST_GUIDE: usize = 12;

pub struct Row<'a> {
    guide: String,
    pub item: Item<'a>,
}

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Agent(&'a Agent),
    Launch(&'a ChildlessLaunch),
}

/// Agents and childless launches in launch order.
pub fn rows<'a>(session: &'a Session, with_housekeeping: bool) -> Vec<Row<'a>> {
    // What each ancestor puts before the rows below it.
    let mut indents = Vec::new();
    let guided = |row: offshoot_sdk::Row<'a>| {
        indents.truncate(row.depth.min(DEEPEST_GUIDE + 1));
        let indent = indents.concat();
        let (guide, below) = match (row.depth, row.is_last) {
            (0, _) => (indent, ""),
            (..=DEEPEST_GUIDE, true) => (indent + "└─ ", "   "),
            (..=DEEPEST_GUIDE, false) => (indent + "├─ ", "│  "),
            (depth, _) => (format!("{indent}⋮{depth} "), ""),
        };
        indents.push(below);
        Some(Row { guide, item: row.agent.map(Item::Agent).or(row.launch.map(Item::Launch))? })
    };
    session.rows_where(|agent| with_housekeeping || agent.kind != AgentKind::Housekeeping).filter_map(guided).collect()
}

/// One line for each row.
pub fn lines(rows: &[Row<'_>], page: Page<'_>) -> Vec<Line> {
    let columns = [
        Column::STRETCHES,
        Column::FIXED,
        Column::optional(4).right(),
        Column::optional(5).right(),
        Column::optional(2),
        Column::optional(3),
        Column::optional(1),
    ];
    let fitted = |row: &Row<'_>| {
        let [name, status, time, tokens, files, remark, id] = cells(row.item, &row.guide, page);
        let remark = remark.fit(if page.width == usize::MAX { 60 } else { (page.width / 4).max(16) });
        [name, status, time, tokens, files, remark, id]
    };
    table(columns, rows.iter().map(fitted).collect(), page.width)
}

/// One line for each row of a live view. The activity comes last and takes what is left, so no column moves with it.
pub fn live_lines(rows: &[Row<'_>], page: Page<'_>) -> Vec<Line> {
    const ACTIVITY_FROM: usize = 72;
    let split = |row: &Row<'_>| {
        let [name, status, time, tokens, _, remark, _] = cells(row.item, &row.guide, page);
        ([name, status, time, tokens], remark)
    };
    let (cells, remarks): (Vec<_>, Vec<_>) = rows.iter().map(split).unzip();
    let columns = [Column::STRETCHES, Column::FIXED, Column::optional(1).right(), Column::optional(2).right()];
    let lines = table(columns, cells, if page.width < ACTIVITY_FROM { page.width } else { page.width * 3 / 4 });
    let start = lines.iter().map(Line::width).max().unwrap_or(0) + 2;
    let finish = |(line, remark): (Line, Line)| {
        let gap = " ".repeat(start - line.width());
        let remark = remark.fit(page.width.saturating_sub(start));
        if remark.width() > 1 { line.with(Tone::Plain, &gap).join(remark) } else { line }
    };
    lines.into_iter().zip(remarks).map(finish).collect()
}

/// The name, status, time, tokens, files, remark and id of a row.
pub fn cells(item: Item<'_>, guide: &str, page: Page<'_>) -> [Line; 7] {
    let name = |(mark, tone), title_tone, title: &str, agent_type: Option<&str>| {
        let marked = Line::of(Tone::Dim, guide).with(tone, mark).with(Tone::Plain, " ");
        marked.with(title_tone, title).and(Tone::Dim, agent_type.filter(|agent_type| *agent_type != title))
    };
    let mut cells: [Line; 7] = Default::default();
    match item {
        Item::Launch(launch) => {
            let mark = detail_mark(&launch.detail, page);
            cells[0] = name(mark, Tone::Dim, &launch.title, launch.agent_type.as_deref());
            cells[1] = Line::of(
                mark.1,
                if launch.detail.enabled { page.catalog.get("cli.noChild") } else { &launch.detail.label },
            );
        }
        Item::Agent(agent) => {
            let (mark, label) = state(agent, page);
            let (tone, title) = match agent.kind {
                AgentKind::Root => (Tone::Strong, &agent.badge),
                _ if agent.can_open() => (Tone::Plain, &agent.title),
                _ => (Tone::Dim, &agent.title),
            };
            cells[0] = name(mark, tone, title, agent.agent_type.as_deref());
            cells[1] = Line::of(mark.1, label);
            cells[2] = Line::of(Tone::Dim, &worked(agent, page).unwrap_or_default());
            cells[3] = Line::of(Tone::Plain, &text::tokens(&agent.usage));
            if !agent.files_modified.is_empty() {
                cells[4] = Line::of(Tone::Plain, &page.catalog.count("cli.files", agent.files_modified.len()));
            }
            cells[5] = remark(agent, page);
            if agent.kind != AgentKind::Root {
                cells[6] = Line::of(Tone::Dim, &agent.id);
            }
        }
    }
    cells
}

/// An agent's mark and status, or why it cannot be opened.
pub fn state<'a>(agent: &'a Agent, page: Page<'a>) -> ((&'a str, Tone), &'a str) {
    match agent.detail.as_ref().filter(|detail| !detail.enabled) {
        Some(detail) => (detail_mark(detail, page), &detail.label),
        None => (status_mark(agent.status, page), &agent.status_label),
    }
}

/// How long an agent has worked.
pub fn worked(agent: &Agent, page: Page<'_>) -> Option<String> {
    agent.elapsed(page.now).map(|elapsed| page.catalog.duration(elapsed))
}

/// What an agent is doing, or what stopped it.
fn remark(agent: &Agent, page: Page<'_>) -> Line {
    let cause = agent.evidence.as_ref().and_then(|evidence| evidence.message.as_deref());
    let text = match agent.status {
        Status::Running => agent.activity.as_deref(),
        Status::Waiting => agent.activity.as_deref().or(cause),
        Status::Failed => cause,
        _ => agent.transcript_missing.then(|| page.catalog.get("cli.noTranscript")),
    };
    match agent.quiet_for(page.now).map(|quiet| page.catalog.duration(quiet)) {
        Some(quiet) => {
            Line::of(Tone::Warn, &page.catalog.format("quiet", &[("duration", &quiet)])).and(Tone::Dim, text)
        }
        None => Line::of(Tone::Dim, text.unwrap_or_default()),
    }
}
