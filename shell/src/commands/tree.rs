//! `offshoot tree`: prints a session's agents as a tree or as JSON. With a cursor, it counts only the tokens and files
//! since an earlier call.

use anyhow::{Result, anyhow, bail};
use offshoot_acp_bridge::{Cursor, Reader};
use offshoot_sdk::{Reducer, Scope, Session, Timestamp};

use crate::context::{Context, Target, clock, print_json, skip_drop};
use crate::render::line::{Line, Tone};
use crate::render::{self, RenderOptions, summary, tree};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// List the changed files and the agents that changed them
    #[arg(long)]
    files: bool,

    /// Also list housekeeping agents: warm-up, compaction, titles
    #[arg(long)]
    all: bool,

    /// Show the session as it was at this time, such as 2026-01-31T09:30:00Z
    #[arg(long, value_name = "TIME", conflicts_with_all = ["cursor", "since"])]
    now: Option<Timestamp>,

    /// Also print a cursor to pass to --since in a later call
    #[arg(long)]
    cursor: bool,

    /// Count only the tokens and files after this cursor, and print a new cursor; @FILE reads the cursor from a file
    #[arg(long, value_name = "CURSOR", value_parser = parse_cursor)]
    since: Option<Cursor>,

    /// Print a Session without blocks, as JSON
    #[arg(long)]
    json: bool,
}

/// What `tree --cursor --json` prints: a session, and a cursor that marks how far it was read.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Checkpoint {
    #[serde(flatten)]
    session: Session,
    /// An opaque position. Pass it to `--since` to count only later activity.
    cursor: String,
}

fn parse_cursor(text: &str) -> Result<Cursor> {
    Ok(match text.strip_prefix('@') {
        Some(file) => std::fs::read_to_string(file).map_err(|error| anyhow!("{file}: {error}"))?.parse()?,
        None => text.parse()?,
    })
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let mut reducer = context.reducer(Scope::tree(), args.now);
    let cursor = if args.cursor || args.since.is_some() {
        Some(read_since(context, &args, &mut reducer)?.to_string())
    } else {
        context.read(&args.target, &mut reducer)?;
        None
    };
    let session = reducer.session();
    skip_drop(reducer);
    render::warn_if_too_early(&session, args.now, &context.catalog);
    match cursor {
        Some(cursor) if args.json => print_json(&Checkpoint { session, cursor }),
        None if args.json => print_json(&session),
        cursor => {
            print(&session, cursor, &args, RenderOptions::for_stdout(&context.catalog, args.now.unwrap_or_else(clock)))
        }
    }
}

fn read_since(context: &Context, args: &Args, reducer: &mut Reducer) -> Result<Cursor> {
    if args.target.is_stdin() {
        bail!("a cursor is a position in files, so it cannot be used with standard input");
    }
    let mut reader = Reader::new(&context.find(&args.target)?, Scope::tree());
    if let Some(since) = &args.since {
        reader = reader.since(since.clone())?;
    }
    reader.read_to_end(reducer)?;
    Ok(reader.cursor())
}

fn print(session: &Session, cursor: Option<String>, args: &Args, options: RenderOptions<'_>) -> Result<()> {
    let mut sections = vec![summary::heading(session, options), tree::lines(&tree::rows(session, args.all), options)];
    if args.files || args.since.is_some() {
        sections.push(summary::files(session, options));
    }
    sections.extend(session.teams.iter().map(|team| summary::team(team, options)));
    sections.push(vec![summary::totals(session, options)]);
    if let Some(cursor) = cursor {
        sections.push(vec![Line::of(Tone::Plain, &cursor)]);
    }
    sections.retain(|section| !section.is_empty());
    render::print(sections.join(&Line::new()))?;
    render::warn(&session.diagnostics, Some(&args.target.name(&session.id)), options.catalog);
    Ok(())
}
