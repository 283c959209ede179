//! `offshoot usage`: scans all sessions and prints their token usage, grouped by session, agent type, model or day.

mod totals;

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use offshoot_acp_bridge::Bridge;
use offshoot_sdk::Catalog;

use self::totals::Share;
pub use self::totals::UsageReport;
use super::ls::no_sessions_message;
use crate::context::{Context, clock, print_json};
use crate::filter::SessionFilter;
use crate::render::line::{Line, Tone};
use crate::render::table::{Column, table};
use crate::render::{self, RenderOptions, summary, text};
use crate::short_target::short_targets;

/// The progress bar appears only if the scan takes longer than this.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: SessionFilter,

    /// How to group the rows
    #[arg(long, value_enum, default_value_t = Grouping::Session)]
    by: Grouping,

    /// How many rows to show, largest first (latest first for days); the total includes hidden rows
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,

    /// Print the totals and every grouping as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Grouping {
    Session,
    #[value(alias = "agent-type")]
    Type,
    Model,
    Day,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let bridge = args.filter.bridge(&context.bridge);
    let report = scan(&bridge, &args.filter, &context.catalog)?;
    if args.json {
        return print_json(&report);
    }
    let options = RenderOptions::for_stdout(&context.catalog, clock());
    if report.sessions.is_empty() {
        render::print([no_sessions_message(&bridge, args.filter.is_set(), options)])?;
    } else {
        render::print(lines(&report, &context.bridge, &args, options))?;
    }
    render::warn(&report.diagnostics, None, options.catalog);
    Ok(())
}

fn scan(bridge: &Bridge, filter: &SessionFilter, catalog: &Catalog) -> Result<UsageReport> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")?;
    let started = Instant::now();
    let zone = jiff::tz::TimeZone::system();
    let mut report = UsageReport::default();
    let mut bar = None;
    for scanned in bridge.scan_usage() {
        if started.elapsed() > PROGRESS_DELAY {
            let new = || {
                ProgressBar::no_length().with_style(style.clone()).with_message(catalog.get("cli.reading").to_owned())
            };
            let bar = bar.get_or_insert_with(new);
            bar.set_length(scanned.files_in_all as u64);
            bar.set_position(scanned.files_read as u64);
        }
        report.add(scanned, filter, &zone);
    }
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    report.add_unlisted(bridge.listing_problems());
    report.sessions.sort_by_key(|session| Reverse(session.updated_at));
    Ok(report)
}

fn lines(report: &UsageReport, bridge: &Bridge, args: &Args, options: RenderOptions<'_>) -> Vec<Line> {
    let (first_column, named) = match args.by {
        Grouping::Session => ("session", None),
        Grouping::Type => ("type", Some(&report.by_agent_type)),
        Grouping::Model => ("model", Some(&report.by_model)),
        Grouping::Day => ("day", Some(&report.by_day)),
    };
    let mut rows: Vec<(Line, &Share)> = match named {
        Some(shares) => shares.iter().rev().map(|(name, share)| (Line::of(Tone::Plain, name), share)).collect(),
        None => session_rows(report, bridge, args.limit),
    };
    if args.by != Grouping::Day {
        rows.sort_by_key(|(_, share)| Reverse(share.total.tokens.total()));
    }
    let keys = [first_column, "input", "cacheWrite", "cacheRead", "output", "calls", "tokens", "subagents"];
    let mut cells = vec![keys.map(|key| Line::of(Tone::Dim, options.catalog.get(&format!("cli.column.{key}"))))];
    let hidden = named.map_or(report.sessions.len(), |shares| shares.len()).saturating_sub(args.limit);
    cells.extend(rows.into_iter().take(args.limit).map(|(name, share)| row(name, share, Tone::Plain)));
    if hidden > 0 {
        cells.push(std::array::from_fn(|column| {
            Line::of(
                Tone::Dim,
                &if column == 0 { options.catalog.count("cli.moreRows", hidden) } else { String::new() },
            )
        }));
    }
    cells.push(row(Line::of(Tone::Strong, options.catalog.get("cli.total")), &report.all, Tone::Strong));
    let number = |importance| Column::optional(importance).right();
    let mut lines = table(
        [Column::FLEXIBLE, number(4), number(2), number(3), number(5), number(1), Column::FIXED.right(), number(6)],
        cells,
        options.width,
    );
    if let Some(tokens) = report.unrecorded {
        lines.push(Line::of(Tone::Dim, &summary::unrecorded(tokens, options)).fit(options.width));
    }
    lines
}

/// Names the `limit` sessions with the most tokens. The others are left out, because naming one may list directories.
fn session_rows<'a>(report: &'a UsageReport, bridge: &Bridge, limit: usize) -> Vec<(Line, &'a Share)> {
    let mut sessions: Vec<_> = report.sessions.iter().collect();
    sessions.sort_by_key(|session| Reverse(session.share.total.tokens.total()));
    sessions.truncate(limit);
    let keys: Vec<_> = sessions.iter().map(|session| (session.harness.as_str(), session.id.as_str())).collect();
    let mut rows = Vec::new();
    for (session, target) in sessions.into_iter().zip(short_targets(bridge, &keys)) {
        let project = session.project.as_deref().map(text::folder_name);
        rows.push((Line::of(Tone::Plain, &target).and(Tone::Dim, project), &session.share));
    }
    rows
}

fn row(name: Line, share: &Share, tone: Tone) -> [Line; 8] {
    let tokens = share.total.tokens;
    let count = |number| Line::of(tone, &text::count(number));
    let percent = match share.subagents.tokens.total() {
        0 => String::new(),
        part => format!("{:.1}%", 100.0 * part as f64 / tokens.total() as f64),
    };
    let [input, cache_write, cache_read, output, calls] =
        [tokens.input, tokens.cache_write, tokens.cache_read, tokens.output, tokens.api_calls].map(count);
    [
        name,
        input,
        cache_write,
        cache_read,
        output,
        calls,
        Line::of(tone, &text::tokens(&share.total)),
        Line::of(tone, &percent),
    ]
}
