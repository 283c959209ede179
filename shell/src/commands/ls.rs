//! `offshoot ls`: lists sessions, newest first, as a table or as JSON.

use anyhow::Result;
use offshoot_acp_bridge::FileChange;
pub use offshoot_acp_bridge::search::Listing;
use offshoot_acp_bridge::{Bridge, SessionSummary};
use offshoot_sdk::AgentKind;

use crate::context::{Context, clock, print_json};
use crate::filter::SessionFilter;
use crate::render::line::{Line, Tone, status_mark};
use crate::render::table::{Column, table};
use crate::render::{self, RenderOptions, text};
use crate::selection::ContentFilter;
use crate::short_target::short_targets;

const DEFAULT_PAGE_SIZE: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: SessionFilter,

    #[command(flatten)]
    content: ContentFilter,

    #[command(flatten)]
    paging: Paging,

    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

/// The flags that choose a page of sessions or of hits.
#[derive(Debug, clap::Args)]
pub struct Paging {
    /// The number of results on a page [default: 20, or all with --json]
    #[arg(long, short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,

    /// The page to show
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    page: u32,
}

impl Paging {
    pub fn offset_and_limit(&self, is_json: bool) -> (usize, usize) {
        let default_limit = if is_json && self.page == 1 { usize::MAX } else { DEFAULT_PAGE_SIZE };
        let limit = self.limit.map_or(default_limit, |limit| limit as usize);
        (limit.saturating_mul(self.page as usize - 1), limit)
    }

    /// The message for an empty page, unless it is the first.
    pub fn missing_page(&self, options: RenderOptions<'_>) -> Option<Line> {
        (self.page > 1).then(|| Line::of(Tone::Plain, &options.catalog.format("cli.noPage", &[("page", &self.page)])))
    }

    pub fn next_page(&self, options: RenderOptions<'_>) -> Line {
        Line::of(Tone::Dim, &options.catalog.format("cli.nextPage", &[("page", &(u64::from(self.page) + 1))]))
    }
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let bridge = args.filter.bridge(&context.bridge);
    let (offset, limit) = args.paging.offset_and_limit(args.json);
    let listing: Listing = bridge.list(args.content.selection(&args.filter, &context.catalog), offset, limit);
    render::warn(&listing.diagnostics, None, &context.catalog);
    if args.json {
        return print_json(&listing);
    }
    let options = RenderOptions::for_stdout(&context.catalog, clock());
    if listing.sessions.is_empty() {
        let no_sessions = || no_sessions_message(&bridge, args.filter.is_set() || args.content.is_set(), options);
        return Ok(render::print([args.paging.missing_page(options).unwrap_or_else(no_sessions)])?);
    }
    let mut output = lines(&listing.sessions, &context.bridge, options);
    if listing.more {
        output.push(args.paging.next_page(options));
    }
    Ok(render::print(output)?)
}

/// Returns the message for an empty result: either no session matches the filter, or there are no sessions at all.
pub fn no_sessions_message(bridge: &Bridge, filtered: bool, options: RenderOptions<'_>) -> Line {
    let key = if filtered { "cli.noMatch" } else { "cli.noSessions" };
    Line::of(Tone::Plain, &options.catalog.format(key, &[("folders", &searched_folders(bridge))]))
}

pub fn searched_folders(bridge: &Bridge) -> String {
    bridge.folders().iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(", ")
}

/// Renders the table. With `--file`, each session's row is followed by one line for each agent that changed the file.
fn lines(sessions: &[SessionSummary], bridge: &Bridge, options: RenderOptions<'_>) -> Vec<Line> {
    let headings = ["session", "harness", "project", "title", "status", "subagents", "tokens", "cost", "age"];
    let header = headings.map(|key| Line::of(Tone::Dim, options.catalog.get(&format!("cli.column.{key}"))));
    let keys: Vec<_> = sessions.iter().map(|row| (row.harness.as_str(), row.id.as_str())).collect();
    let targets = short_targets(bridge, &keys);
    let rows = sessions.iter().zip(targets).map(|(row, target)| cells(row, &target, options));
    let columns = [
        Column::FIXED,
        Column::optional(2),
        Column::optional(4),
        Column::FLEXIBLE,
        Column::FIXED,
        Column::optional(5).right(),
        Column::optional(1).right(),
        Column::optional(6).right(),
        Column::optional(3).right(),
    ];
    let mut table = table(columns, [header].into_iter().chain(rows).collect(), options.width).into_iter();
    let mut lines = Vec::from_iter(table.next());
    for (line, session) in table.zip(sessions) {
        lines.push(line);
        lines.extend(session.changes.iter().map(|change| change_line(change, options)));
    }
    lines
}

fn cells(session: &SessionSummary, target: &str, options: RenderOptions<'_>) -> [Line; 9] {
    let (mark, tone) = status_mark(session.state.status(), options);
    let agents = session.subtree.agents;
    let working = session.subtree.working;
    let working_tone = if session.subtree.needs_input.is_empty() { Tone::Active } else { Tone::Warn };
    let count = Line::of(Tone::Plain, &if agents > 0 { agents.to_string() } else { String::new() });
    let age = options.catalog.duration(options.now.since(session.updated_at));
    [
        Line::of(Tone::Plain, target),
        Line::of(Tone::Dim, &session.harness),
        Line::of(Tone::Plain, text::folder_name(session.project.as_deref().unwrap_or_default())).fit(24),
        Line::of(Tone::Plain, session.title.as_deref().unwrap_or_default()),
        Line::of(tone, &format!("{mark} {}", session.state.label(options.catalog))),
        if working > 0 { count.with(working_tone, &format!(" +{working}")) } else { count },
        Line::of(Tone::Dim, &text::tokens(&session.total_usage)),
        Line::of(Tone::Dim, &session.total_usage.cost.to_string()),
        Line::of(Tone::Dim, age.split(' ').next().unwrap_or_default()),
    ]
}

/// Names the agent, with the id that `show --agent` takes, and the file.
fn change_line(change: &FileChange, options: RenderOptions<'_>) -> Line {
    Line::of(Tone::Dim, "  └ ")
        .join(Line::of(Tone::Active, &change.agent_title).fit(options.width / 3))
        .and(Tone::Dim, (change.agent_kind != AgentKind::Root).then_some(change.agent_id.as_str()))
        .and(Tone::Plain, Some(&change.path))
        .fit(options.width)
}
