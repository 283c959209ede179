//! Renders a usage report as a table, with notes on what its figures leave out.

use offshoot_acp_bridge::{Bridge, Share, UsageReport};
use offshoot_sdk::{Certainty, Prices, Usage};

use super::grouping::{Grouping, Row};
use crate::render::line::{Line, Tone};
use crate::render::table::{Column, table};
use crate::render::{RenderOptions, summary, text};
use crate::short_target::short_targets;

pub fn lines(
    report: &UsageReport,
    by: Grouping,
    limit: usize,
    bridge: &Bridge,
    options: RenderOptions<'_>,
) -> Vec<Line> {
    let catalog = options.catalog;
    let mut rows = by.rows(report);
    let hidden = rows.len().saturating_sub(limit);
    rows.truncate(limit);

    let headings = [
        by.name(),
        "input",
        "cacheWrite",
        "cacheRead",
        "output",
        "calls",
        "tokens",
        "cost",
        "subagentCost",
        "subagents",
    ];
    let mut cells = vec![headings.map(|key| Line::of(Tone::Dim, catalog.get(&format!("cli.column.{key}"))))];
    cells.extend(
        names(&rows, by, bridge).into_iter().zip(&rows).map(|(name, row)| row_cells(name, row.share, Tone::Plain)),
    );
    if hidden > 0 {
        let mut note: [Line; 10] = Default::default();
        note[0] = Line::of(Tone::Dim, &catalog.count("cli.moreRows", hidden));
        cells.push(note);
    }
    cells.push(row_cells(Line::of(Tone::Strong, catalog.get("cli.total")), &report.all, Tone::Strong));

    let number = |importance| Column::optional(importance).right();
    let always = Column::FIXED.right();
    let columns =
        [Column::FLEXIBLE, number(4), number(2), number(3), number(5), number(1), always, always, number(7), number(6)];
    let mut lines = table(columns, cells, options.width);
    for note in notes(report, bridge, options) {
        let note = text::one_line(&note);
        lines.extend(textwrap::wrap(&note, options.width).iter().map(|line| Line::of(Tone::Dim, line)));
    }
    lines
}

/// The first cell of each row. Pass only the rows that are shown, because naming a session may list directories.
fn names(rows: &[Row<'_>], by: Grouping, bridge: &Bridge) -> Vec<Line> {
    match by {
        Grouping::Session => {
            let sessions: Vec<_> = rows.iter().filter_map(|row| row.session).collect();
            let keys: Vec<_> = sessions.iter().map(|session| (session.harness.as_str(), session.id.as_str())).collect();
            let projects = sessions.iter().map(|session| session.project.as_deref().map(text::folder_name));
            let targets = short_targets(bridge, &keys).into_iter();
            targets
                .zip(projects)
                .map(|(target, project)| Line::of(Tone::Plain, &target).and(Tone::Dim, project))
                .collect()
        }
        // The folder's name comes first, because a narrow table cuts the end. The rest tells equal names apart.
        Grouping::Project => rows.iter().map(|row| project_name(row.name)).collect(),
        _ => rows.iter().map(|row| Line::of(Tone::Plain, row.name)).collect(),
    }
}

fn project_name(path: &str) -> Line {
    let name = text::folder_name(path);
    let parent = path.rsplit_once(name).map(|(parent, _)| parent).filter(|parent| !parent.is_empty());
    Line::of(Tone::Plain, name).and(Tone::Dim, parent)
}

fn row_cells(name: Line, share: &Share, tone: Tone) -> [Line; 10] {
    let tokens = share.total.tokens;
    let [input, cache_write, cache_read, output, calls] =
        [tokens.input, tokens.cache_write, tokens.cache_read, tokens.output, tokens.api_calls]
            .map(|number| Line::of(tone, &text::count(number)));
    let subagent_cost =
        if share.subagents == Usage::default() { String::new() } else { share.subagents.cost.to_string() };
    let percent = match share.subagents.tokens.total() {
        0 => String::new(),
        part => format!("{:.1}%", 100.0 * part as f64 / tokens.total() as f64),
    };
    let [all_tokens, cost, subagent_cost, percent] =
        [text::tokens(&share.total), share.total.cost.to_string(), subagent_cost, percent]
            .map(|text| Line::of(tone, &text));
    [name, input, cache_write, cache_read, output, calls, all_tokens, cost, subagent_cost, percent]
}

fn notes(report: &UsageReport, bridge: &Bridge, options: RenderOptions<'_>) -> Vec<String> {
    let mut notes: Vec<_> = report.unrecorded.iter().map(|tokens| summary::unrecorded(*tokens, options)).collect();
    let unpriced = &report.all.total.cost.unpriced;
    let catalog = options.catalog;
    if report.all.total.certainty != Certainty::Exact {
        notes.push(catalog.get("cli.lowerBound").to_owned());
    }
    let prices_file = bridge.home().prices_file();
    let file = prices_file.as_ref().map_or("OFFSHOOT_PRICES".to_owned(), |file| file.display().to_string());
    if !unpriced.is_empty() {
        notes.push(catalog.format("cli.unpricedHint", &[("models", &unpriced.join(", ")), ("file", &file)]));
    }
    notes.push(catalog.format("cli.listPrices", &[("date", &Prices::built_in().date().unwrap_or_default())]));
    if prices_file.is_some_and(|file| file.exists()) {
        notes.push(catalog.format("cli.ownPrices", &[("file", &file)]));
    }
    notes
}
