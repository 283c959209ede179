//! Renders a session's agents as the rows of a tree, with guide lines such as `├─` and columns for status, time,
//! tokens and cost.

use offshoot_sdk::{Agent, AgentKind, ChildlessLaunch, Session, Status};

use super::line::{Line, Tone, detail_mark, status_mark};
use super::table::{Column, table};
use super::{RenderOptions, request, text};

/// Rows below this depth are not indented further. They show their depth as a number instead.
const MAX_INDENT_DEPTH: usize = 12;

pub struct TreeRow<'a> {
    guide: String,
    pub item: RowItem<'a>,
}

#[derive(Clone, Copy)]
pub enum RowItem<'a> {
    Agent(&'a Agent),
    Launch(&'a ChildlessLaunch),
}

/// Returns a row for each agent and for each launch that has no child, in launch order.
pub fn rows<'a>(session: &'a Session, with_housekeeping: bool) -> Vec<TreeRow<'a>> {
    // For each ancestor, the prefix that it adds to the rows of its descendants.
    let mut indents = Vec::new();
    let with_guide = |row: offshoot_sdk::Row<'a>| {
        indents.truncate(row.depth.min(MAX_INDENT_DEPTH + 1));
        let indent = indents.concat();
        let (guide, below) = match (row.depth, row.is_last) {
            (0, _) => (indent, ""),
            (..=MAX_INDENT_DEPTH, true) => (indent + "└─ ", "   "),
            (..=MAX_INDENT_DEPTH, false) => (indent + "├─ ", "│  "),
            (depth, _) => (format!("{indent}⋮{depth} "), ""),
        };
        indents.push(below);
        Some(TreeRow { guide, item: row.agent.map(RowItem::Agent).or(row.launch.map(RowItem::Launch))? })
    };
    session
        .rows_where(|agent| with_housekeeping || agent.kind != AgentKind::Housekeeping)
        .filter_map(with_guide)
        .collect()
}

/// Renders the rows with all columns, for output that is printed once.
pub fn lines(rows: &[TreeRow<'_>], options: RenderOptions<'_>) -> Vec<Line> {
    let columns = [
        Column::FLEXIBLE,
        Column::FIXED,
        Column::optional(5).right(),
        Column::optional(7).right(),
        Column::optional(6).right(),
        Column::optional(2).right(),
        Column::optional(3),
        Column::optional(4),
        Column::optional(1),
    ];
    let fitted = |row: &TreeRow<'_>| {
        let [name, status, time, tokens, files, activity_cell, id] = cells(row.item, &row.guide, options);
        let activity_cell =
            activity_cell.fit(if options.width == usize::MAX { 60 } else { (options.width / 4).max(16) });
        [name, status, time, tokens, cost_cell(row.item), subtree_cost_cell(row.item), files, activity_cell, id]
    };
    table(columns, rows.iter().map(fitted).collect(), options.width)
}

/// Renders the rows for the live view. The activity comes last and takes the remaining width, so that the other columns
/// do not move when it changes.
pub fn live_lines(rows: &[TreeRow<'_>], options: RenderOptions<'_>) -> Vec<Line> {
    const MIN_WIDTH_FOR_ACTIVITY: usize = 72;
    let split = |row: &TreeRow<'_>| {
        let [name, status, time, tokens, _, activity_cell, _] = cells(row.item, &row.guide, options);
        ([name, status, time, tokens, cost_cell(row.item)], activity_cell)
    };
    let (cells, activity_cells): (Vec<_>, Vec<_>) = rows.iter().map(split).unzip();
    let number = |importance| Column::optional(importance).right();
    let columns = [Column::FLEXIBLE, Column::FIXED, number(1), number(3), number(2)];
    let lines = table(
        columns,
        cells,
        if options.width < MIN_WIDTH_FOR_ACTIVITY { options.width } else { options.width * 3 / 4 },
    );
    let start = lines.iter().map(Line::width).max().unwrap_or(0) + 2;
    let finish = |(line, activity_cell): (Line, Line)| {
        let gap = " ".repeat(start - line.width());
        let activity_cell = activity_cell.fit(options.width.saturating_sub(start));
        if activity_cell.width() > 1 { line.with(Tone::Plain, &gap).join(activity_cell) } else { line }
    };
    lines.into_iter().zip(activity_cells).map(finish).collect()
}

/// Returns a row's cells: name, status, time, tokens, files, activity and id.
pub fn cells(item: RowItem<'_>, guide: &str, options: RenderOptions<'_>) -> [Line; 7] {
    let name = |(mark, tone), title_tone, title: &str, agent_type: Option<&str>| {
        let marked = Line::of(Tone::Dim, guide).with(tone, mark).with(Tone::Plain, " ");
        marked.with(title_tone, title).and(Tone::Dim, agent_type.filter(|agent_type| *agent_type != title))
    };
    let mut cells: [Line; 7] = Default::default();
    match item {
        RowItem::Launch(launch) => {
            let mark = detail_mark(&launch.detail, options);
            cells[0] = name(mark, Tone::Dim, &launch.title, launch.agent_type.as_deref());
            cells[1] = Line::of(
                mark.1,
                if launch.detail.enabled { options.catalog.get("cli.noChild") } else { &launch.detail.label },
            );
        }
        RowItem::Agent(agent) => {
            let (mark, label) = mark_and_label(agent, options);
            let (tone, title) = match agent.kind {
                AgentKind::Root => (Tone::Strong, &agent.badge),
                _ if agent.can_open() => (Tone::Plain, &agent.title),
                _ => (Tone::Dim, &agent.title),
            };
            cells[0] = name(mark, tone, title, agent.agent_type.as_deref());
            cells[1] = Line::of(mark.1, label);
            cells[2] = Line::of(Tone::Dim, &elapsed_label(agent, options).unwrap_or_default());
            cells[3] = Line::of(Tone::Plain, &text::tokens(&agent.usage));
            if !agent.files_modified.is_empty() {
                cells[4] = Line::of(Tone::Plain, &options.catalog.count("cli.files", agent.files_modified.len()));
            }
            cells[5] = activity_cell(agent, options);
            if agent.kind != AgentKind::Root {
                cells[6] = Line::of(Tone::Dim, &agent.id);
            }
        }
    }
    cells
}

/// What an agent's own requests cost.
pub fn cost_cell(item: RowItem<'_>) -> Line {
    match item {
        RowItem::Agent(agent) => Line::of(Tone::Plain, &agent.usage.cost.to_string()),
        RowItem::Launch(_) => Line::new(),
    }
}

/// What an agent cost together with its descendants, if they add to its own cost.
fn subtree_cost_cell(item: RowItem<'_>) -> Line {
    match item {
        RowItem::Agent(agent) if agent.total_usage.cost.usd != agent.usage.cost.usd => {
            Line::of(Tone::Dim, &format!("Σ {}", agent.total_usage.cost))
        }
        _ => Line::new(),
    }
}

/// Returns the symbol, colour and label of an agent's status. If the agent cannot be opened, they give the reason
/// instead.
pub fn mark_and_label<'a>(agent: &'a Agent, options: RenderOptions<'a>) -> ((&'a str, Tone), &'a str) {
    match agent.detail.as_ref().filter(|detail| !detail.enabled) {
        Some(detail) => (detail_mark(detail, options), &detail.label),
        None => (status_mark(agent.status, options), &agent.status_label),
    }
}

/// Formats how long an agent has worked.
pub fn elapsed_label(agent: &Agent, options: RenderOptions<'_>) -> Option<String> {
    agent.elapsed(options.now).map(|elapsed| options.catalog.duration(elapsed))
}

/// Describes what an agent is doing, or why it is waiting or has failed. If the agent has been quiet for a while, a
/// warning comes first.
fn activity_cell(agent: &Agent, options: RenderOptions<'_>) -> Line {
    let cause = agent.evidence.as_ref().and_then(|evidence| evidence.message.as_deref());
    let open_request = request::waiting_for(agent, options);
    let text = match agent.status {
        Status::Running => agent.activity.as_deref(),
        Status::Waiting => open_request.as_deref().or(agent.activity.as_deref()).or(cause),
        Status::Failed => cause,
        _ => agent.transcript_missing.then(|| options.catalog.get("cli.noTranscript")),
    };
    match agent.quiet_for(options.now).map(|quiet| options.catalog.duration(quiet)) {
        Some(quiet) => {
            Line::of(Tone::Warn, &options.catalog.format("quiet", &[("duration", &quiet)])).and(Tone::Dim, text)
        }
        None => Line::of(Tone::Dim, text.unwrap_or_default()),
    }
}
