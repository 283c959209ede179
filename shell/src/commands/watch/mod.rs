//! `offshoot watch`: follows one session as it changes, or all sessions at work. It shows an interactive view on a
//! terminal, and otherwise prints a line of text or JSON for each change.

mod all;
mod draw;
mod input;
mod pager;
mod plain;
mod terminal;
#[cfg(test)]
mod tests;
mod view;

use std::io::{self, IsTerminal};

use anyhow::Result;
use futures::executor::block_on_stream;
use offshoot_sdk::{Change, Patch, PatchVersion, Scope, Session};

pub(super) use self::all::status_line;
pub(super) use self::input::WatchInput;
use crate::context::{Context, Target, print_json};
use crate::filter::SessionFilter;

/// The maximum number of queued patches that are applied before the output is updated.
const MAX_BATCH_PATCHES: usize = 4096;

#[derive(Debug, clap::Args)]
#[command(mut_group("SessionFilter", |group| group.requires("all")))]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Follow all sessions at work, with those that need input first
    #[arg(long, conflicts_with_all = ["target", "session", "patches"])]
    all: bool,

    /// With --all, run this shell command whenever a session needs input, is done or has failed. It gets the event as
    /// JSON on standard input, and in OFFSHOOT_EVENT, OFFSHOOT_TITLE, OFFSHOOT_MESSAGE and other variables
    #[arg(long, value_name = "COMMAND", requires = "all", conflicts_with = "target")]
    exec: Option<String>,

    /// Print a line for each change, even on a terminal
    #[arg(long, conflicts_with = "json")]
    plain: bool,

    /// Print one patch per line as JSON, beginning with a snapshot (see `offshoot schema patch`). With --all, print one
    /// event per line whenever a session needs input, is done or has failed
    #[arg(long)]
    json: bool,

    /// The version of the patches that --json prints: 1, or 2 for patches that hold only what has changed
    #[arg(long, value_name = "VERSION", default_value = "1", value_parser = crate::patch_version::parse)]
    patches: PatchVersion,

    #[command(flatten, next_help_heading = "Filters for --all")]
    filter: SessionFilter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Output {
    Interactive,
    Lines,
    Json,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let can_read_keys = !(args.target.is_stdin() && io::stdin().is_terminal());
    let can_draw = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    let output = if args.json {
        Output::Json
    } else if can_draw && can_read_keys && !args.plain {
        Output::Interactive
    } else {
        Output::Lines
    };
    let open = |scope| WatchInput::open(context, &args.target, scope);
    match output {
        _ if args.all => all::run(context, &args.filter, args.exec, output),
        Output::Interactive => terminal::run(context, &args.target, open(Scope::conversation())?),
        Output::Lines => plain::run(context, &args.target, open(Scope::tree())?),
        Output::Json => {
            let mut input = open(Scope::full())?;
            for patch in block_on_stream(input.follower.subscribe(Scope::full(), None).patch_version(args.patches)) {
                print_json(&patch)?;
            }
            input.finish()
        }
    }
}

/// Applies the patches to the session. Returns the text of the last heartbeat that had text.
fn apply_patches(session: &mut Session, patches: Vec<Patch>) -> Result<Option<String>> {
    let mut text = None;
    for patch in patches {
        match patch.change {
            Change::Heartbeat(heartbeat) => text = heartbeat.text.or(text),
            _ => session.apply(patch)?,
        }
    }
    Ok(text)
}
