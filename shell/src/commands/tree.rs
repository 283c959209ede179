use anyhow::Result;
use offshoot_sdk::{Scope, Timestamp};

use crate::context::{Context, Target, print_json};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Show the session as it stood at this time, such as 2026-01-31T09:30:00Z
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,

    /// Print a Session as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let mut reducer = context.reducer(Scope::tree(), args.now);
    context.read(&args.target, &mut reducer)?;
    let session = reducer.session();
    if args.json { print_json(&session) } else { print_json(&session.title) }
}
