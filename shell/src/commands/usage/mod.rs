//! `offshoot usage`: scans all sessions and prints their tokens and cost, as a table, CSV or JSON.

mod csv;
mod grouping;
mod table;

use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use offshoot_acp_bridge::{Bridge, UsageQuery, UsageReport};
use offshoot_sdk::Catalog;

use self::grouping::Grouping;
use super::ls::no_sessions_message;
use crate::context::{Context, clock, print_json};
use crate::filter::SessionFilter;
use crate::render::{self, RenderOptions};

/// The progress bar appears only if the scan takes longer than this.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);
const DEFAULT_TABLE_ROWS: usize = 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "Costs are list prices, not a subscription's bill.")]
pub struct Args {
    #[command(flatten)]
    filter: SessionFilter,

    /// How to group the rows
    #[arg(long, value_enum, default_value_t = Grouping::Session)]
    by: Grouping,

    /// How many rows to show, most expensive first (latest first for periods); the total includes hidden rows
    /// [default: 20, or all with --csv]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    /// Print the rows as CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// Print the totals and every grouping as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let bridge = args.filter.bridge(&context.bridge);
    let report = scan(&bridge, &UsageQuery::new(args.filter.sessions()), &context.catalog)?;
    if args.json {
        return print_json(&report);
    }
    let options = RenderOptions::for_stdout(&context.catalog, clock());
    if args.csv {
        csv::write(&report, args.by, args.limit.unwrap_or(usize::MAX), io::stdout().lock())?;
    } else if report.sessions.is_empty() {
        render::print([no_sessions_message(&bridge, args.filter.is_set(), options)])?;
    } else {
        let limit = args.limit.unwrap_or(DEFAULT_TABLE_ROWS);
        render::print(table::lines(&report, args.by, limit, &context.bridge, options))?;
    }
    render::warn(&report.diagnostics, None, options.catalog);
    Ok(())
}

fn scan(bridge: &Bridge, query: &UsageQuery, catalog: &Catalog) -> Result<UsageReport> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")?;
    let new_bar =
        || ProgressBar::no_length().with_style(style.clone()).with_message(catalog.get("cli.reading").to_owned());
    let started = Instant::now();
    let mut bar = None;
    let report = bridge.usage_report_with_progress(query, |files_read, files_in_all| {
        if started.elapsed() > PROGRESS_DELAY {
            let bar = bar.get_or_insert_with(new_bar);
            bar.set_length(files_in_all as u64);
            bar.set_position(files_read as u64);
        }
        ControlFlow::Continue(())
    });
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    Ok(report)
}
