//! `offshoot ls`: lists sessions, newest first, as a table or as JSON.

use anyhow::Result;
use offshoot_acp_bridge::{Bridge, SessionSummary};

use crate::context::{Context, clock, print_json};
use crate::filter::SessionFilter;
use crate::render::line::{Line, Tone, status_mark};
use crate::render::table::{Column, table};
use crate::render::{self, RenderOptions, text};
use crate::short_target::short_targets;

const DEFAULT_PAGE_SIZE: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: SessionFilter,

    /// The number of sessions on a page [default: 20, or all with --json]
    #[arg(long, short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,

    /// The page to show
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    page: u32,

    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

/// What `ls --json` prints.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Listing {
    /// The sessions, newest first.
    sessions: Vec<SessionSummary>,
    /// Whether another page follows.
    more: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let bridge = args.filter.bridge(&context.bridge);
    let default_limit = if args.json && args.page == 1 { usize::MAX } else { DEFAULT_PAGE_SIZE };
    let limit = args.limit.map_or(default_limit, |limit| limit as usize);
    let filter = args.filter.sessions();
    let files = bridge.sessions().filter(|file| filter.matches(file));
    let mut files = files.skip(limit.saturating_mul(args.page as usize - 1));
    let sessions = bridge.summarize(files.by_ref().take(limit), &context.catalog);
    let listing = Listing { sessions, more: files.next().is_some() };
    render::warn(&bridge.listing_problems(), None, &context.catalog);
    if args.json {
        return print_json(&listing);
    }
    let options = RenderOptions::for_stdout(&context.catalog, clock());
    if listing.sessions.is_empty() && args.page > 1 {
        return Ok(render::print([Line::of(
            Tone::Plain,
            &options.catalog.format("cli.noPage", &[("page", &args.page)]),
        )])?);
    } else if listing.sessions.is_empty() {
        return Ok(render::print([no_sessions_message(&bridge, args.filter.is_set(), options)])?);
    }
    let mut output = lines(&listing.sessions, &context.bridge, options);
    if listing.more {
        let next_page = u64::from(args.page) + 1;
        output.push(Line::of(Tone::Dim, &options.catalog.format("cli.nextPage", &[("page", &next_page)])));
    }
    Ok(render::print(output)?)
}

/// Returns the message for an empty result: either no session matches the filter, or there are no sessions at all.
pub fn no_sessions_message(bridge: &Bridge, filtered: bool, options: RenderOptions<'_>) -> Line {
    let folders: Vec<_> = bridge.folders().iter().map(|folder| folder.display().to_string()).collect();
    let key = if filtered { "cli.noMatch" } else { "cli.noSessions" };
    Line::of(Tone::Plain, &options.catalog.format(key, &[("folders", &folders.join(", "))]))
}

fn lines(sessions: &[SessionSummary], bridge: &Bridge, options: RenderOptions<'_>) -> Vec<Line> {
    let headings = ["session", "harness", "project", "title", "status", "subagents", "tokens", "age"];
    let header = headings.map(|key| Line::of(Tone::Dim, options.catalog.get(&format!("cli.column.{key}"))));
    let keys: Vec<_> = sessions.iter().map(|session| (session.harness.as_str(), session.id.as_str())).collect();
    let targets = short_targets(bridge, &keys);
    let row = |(session, target): (&SessionSummary, String)| {
        let (mark, tone) = status_mark(session.status, options);
        let agents = session.subtree.agents;
        let working = session.subtree.working;
        let working_tone = if session.subtree.needs_input.is_empty() { Tone::Active } else { Tone::Warn };
        let count = Line::of(Tone::Plain, &if agents > 0 { agents.to_string() } else { String::new() });
        [
            Line::of(Tone::Plain, &target),
            Line::of(Tone::Dim, &session.harness),
            Line::of(Tone::Plain, text::folder_name(session.project.as_deref().unwrap_or_default())).fit(24),
            Line::of(Tone::Plain, session.title.as_deref().unwrap_or_default()),
            Line::of(tone, &format!("{mark} {}", session.status_label)),
            if working > 0 { count.with(working_tone, &format!(" +{working}")) } else { count },
            Line::of(Tone::Dim, &text::tokens(&session.total_usage)),
            Line::of(
                Tone::Dim,
                options.catalog.duration(options.now.since(session.updated_at)).split(' ').next().unwrap_or_default(),
            ),
        ]
    };
    let columns = [
        Column::FIXED,
        Column::optional(2),
        Column::optional(4),
        Column::FLEXIBLE,
        Column::FIXED,
        Column::optional(5).right(),
        Column::optional(1).right(),
        Column::optional(3).right(),
    ];
    table(columns, [header].into_iter().chain(sessions.iter().zip(targets).map(row)).collect(), options.width)
}
