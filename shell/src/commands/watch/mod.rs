//! `offshoot watch`: follows one session as it changes. It shows an interactive view on a terminal, and otherwise
//! prints a line of text or JSON for each change.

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

use self::input::WatchInput;
use crate::context::{Context, Target, print_json};

/// The maximum number of queued patches that are applied before the output is updated.
const MAX_BATCH_PATCHES: usize = 4096;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Print a line for each change, even on a terminal
    #[arg(long, conflicts_with = "json")]
    plain: bool,

    /// Print one Patch per line as JSON, beginning with a snapshot
    #[arg(long)]
    json: bool,

    /// The version of the patches that --json prints: 1, or 2 for patches that hold only what has changed
    #[arg(long, value_name = "VERSION", default_value = "1", value_parser = crate::patch_version::parse)]
    patches: PatchVersion,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let can_read_keys = !(args.target.is_stdin() && io::stdin().is_terminal());
    let can_draw = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    if args.json {
        let mut input = WatchInput::open(context, &args.target, Scope::full())?;
        for patch in block_on_stream(input.follower.subscribe(Scope::full(), None).patch_version(args.patches)) {
            print_json(&patch)?;
        }
        input.finish()
    } else if can_draw && can_read_keys && !args.plain {
        terminal::run(context, &args.target, WatchInput::open(context, &args.target, Scope::conversation())?)
    } else {
        plain::run(context, &args.target, WatchInput::open(context, &args.target, Scope::tree())?)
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
