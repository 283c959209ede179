//! `offshoot tree`: prints a session's agents as a tree or as JSON. With a cursor, it counts only the tokens and files
//! since an earlier call.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use offshoot_acp_bridge::{Cursor, Reader};
use offshoot_sdk::{Reducer, Scope, Session, Timestamp};

use crate::context::{Context, Target, print_json, skip_drop};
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
    #[arg(long, value_name = "TIME", conflicts_with_all = ["cursor", "since", "cursor_file"])]
    now: Option<Timestamp>,

    /// Also print a cursor to pass to --since in a later call
    #[arg(long)]
    cursor: bool,

    /// Count only the tokens, cost and files after this cursor, and print a new cursor; @FILE reads the cursor from a
    /// file. An empty cursor or a missing file counts everything
    #[arg(long, value_name = "CURSOR", value_parser = parse_since)]
    since: Option<Since>,

    /// Like --since @FILE, and then store the new cursor in that file
    #[arg(long, value_name = "FILE", conflicts_with = "since")]
    cursor_file: Option<PathBuf>,

    /// Print the session as JSON, without its conversation (see `offshoot schema session`)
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

/// Where counting begins.
#[derive(Clone, Debug)]
enum Since {
    /// At the start of the session, because an empty cursor was given.
    Start,
    /// At the start of the session, because this file is missing or blank.
    NoCursorIn(String),
    Cursor(Cursor),
}

fn parse_since(text: &str) -> Result<Since> {
    Ok(match text.strip_prefix('@') {
        Some(file) => Cursor::load(file)?.map_or_else(|| Since::NoCursorIn(file.to_owned()), Since::Cursor),
        None if text.trim().is_empty() => Since::Start,
        None => Since::Cursor(text.parse()?),
    })
}

impl Args {
    fn is_checkpoint(&self) -> bool {
        self.since.is_some() || self.cursor_file.is_some()
    }
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let mut reducer = context.reducer(Scope::tree(), args.now);
    let cursor = if args.cursor || args.is_checkpoint() {
        Some(read_since(context, &args, &mut reducer)?.to_string())
    } else {
        context.read(&args.target, &mut reducer)?;
        None
    };
    let now = crate::export::time_shown(&reducer, args.now, &context.catalog)?;
    let session = reducer.session();
    skip_drop(reducer);
    render::warn_if_too_early(&session, args.now, &context.catalog);

    // The new cursor is written before the output, and takes the old one's place after it. So if either step fails,
    // the next run neither skips nor repeats what was printed.
    let mut pending = None;
    if let (Some(path), Some(cursor)) = (&args.cursor_file, &cursor) {
        pending = Some((write_beside(path, cursor).map_err(|error| anyhow!("{}: {error}", path.display()))?, path));
    }
    match cursor {
        Some(cursor) if args.json => print_json(&Checkpoint { session, cursor })?,
        None if args.json => print_json(&session)?,
        cursor => {
            let options = RenderOptions::for_stdout(&context.catalog, now);
            print(&session, cursor.filter(|_| args.cursor || args.cursor_file.is_none()), &args, options)?;
        }
    }
    if let Some((file, path)) = pending {
        file.persist(path).map_err(|error| anyhow!("{}: {error}", path.display()))?;
    }
    Ok(())
}

/// Writes the cursor to a temporary file in the folder of `path`, which is created if this is the first run.
fn write_beside(path: &Path, cursor: &str) -> Result<tempfile::NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{cursor}")?;
    Ok(file)
}

fn read_since(context: &Context, args: &Args, reducer: &mut Reducer) -> Result<Cursor> {
    if args.target.is_stdin() {
        bail!("a cursor is a position in files, so it cannot be used with standard input");
    }
    let mut reader = Reader::new(&context.find(&args.target)?, Scope::tree());
    let since = match (&args.cursor_file, &args.since) {
        (Some(path), _) => Cursor::load(path)?,
        (None, Some(Since::Cursor(cursor))) => Some(cursor.clone()),
        // The name may be mistyped, or a shell may have emptied the file for the output, so this is said.
        (None, Some(Since::NoCursorIn(file))) => {
            render::warn_that(&context.catalog.format("cli.noCursorYet", &[("file", file)]), &context.catalog);
            None
        }
        (None, Some(Since::Start) | None) => None,
    };
    if let Some(since) = since {
        reader = reader.since(since)?;
    }
    reader.read_to_end(reducer)?;
    Ok(reader.cursor())
}

fn print(session: &Session, cursor: Option<String>, args: &Args, options: RenderOptions<'_>) -> Result<()> {
    let mut sections = vec![summary::heading(session, options), tree::lines(&tree::rows(session, args.all), options)];
    if args.files || args.is_checkpoint() {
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
