//! Writes the rows of a usage report as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use anyhow::Result;
use offshoot_acp_bridge::{Share, UsageReport};
use offshoot_sdk::{Certainty, Cost};

use super::grouping::Grouping;
use crate::render::text;

const SESSION_COLUMNS: [&str; 3] = ["harness", "project", "updated_at"];
const FIGURE_COLUMNS: [&str; 14] = [
    "input",
    "cache_write",
    "cache_read",
    "output",
    "api_calls",
    "tokens",
    "tokens_certainty",
    "cost_usd",
    "cost_certainty",
    "subagent_tokens",
    "subagent_tokens_certainty",
    "subagent_cost_usd",
    "subagent_cost_certainty",
    "unpriced_models",
];
/// A spreadsheet takes a cell that begins with one of these for a formula. Some also accept their full-width forms.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Writes a heading and up to `limit` rows. There is no row for the total, which a spreadsheet's sum would count again.
pub fn write(report: &UsageReport, by: Grouping, limit: usize, mut out: impl Write) -> Result<()> {
    // The writer's own error type would hide a closed pipe, so the rows are collected first.
    let mut writer = csv::Writer::from_writer(Vec::new());
    let session_columns = if by == Grouping::Session { &SESSION_COLUMNS[..] } else { &[] };
    writer.write_record([&[by.name()], session_columns, &FIGURE_COLUMNS].concat())?;
    for row in by.rows(report).into_iter().take(limit) {
        let mut cells = vec![text_cell(row.name)];
        if let Some(session) = row.session {
            let project = session.project.as_deref().unwrap_or_default();
            cells.extend([text_cell(&session.harness), text_cell(project), session.updated_at.to_string()]);
        }
        cells.extend(figures(row.share));
        writer.write_record(cells)?;
    }
    Ok(out.write_all(&writer.into_inner().map_err(io::Error::other)?)?)
}

fn figures(Share { total, subagents, .. }: &Share) -> [String; 14] {
    [
        total.tokens.input.to_string(),
        total.tokens.cache_write.to_string(),
        total.tokens.cache_read.to_string(),
        total.tokens.output.to_string(),
        total.tokens.api_calls.to_string(),
        total.tokens.total().to_string(),
        certainty_cell(total.certainty),
        cost_cell(&total.cost),
        certainty_cell(total.cost.certainty),
        subagents.tokens.total().to_string(),
        certainty_cell(subagents.certainty),
        cost_cell(&subagents.cost),
        certainty_cell(subagents.cost.certainty),
        text_cell(&total.cost.unpriced.join(" ")),
    ]
}

/// An unknown cost is an empty cell, because 0 would say that it was free.
fn cost_cell(cost: &Cost) -> String {
    if cost.certainty == Certainty::Unknown { String::new() } else { cost.usd.to_string() }
}

fn certainty_cell(certainty: Certainty) -> String {
    let name = match certainty {
        Certainty::Exact => "exact",
        Certainty::LowerBound => "lowerBound",
        _ => "unknown",
    };
    name.to_owned()
}

/// Makes text from a transcript safe for one cell, by putting an apostrophe before anything that could begin a formula.
///
/// In many countries a spreadsheet splits cells at semicolons, so the text after each semicolon could begin a cell too.
fn text_cell(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"').starts_with(FORMULA_STARTS);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    text::one_line(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}
