//! Follows one session.

mod input;

use anyhow::Result;
use futures::executor::block_on_stream;
use offshoot_sdk::Scope;

use self::input::Input;
use crate::context::{Context, Target, print_json};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Print one Patch a line, beginning with a snapshot
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let input = Input::open(context, &args.target, Scope::full())?;
    block_on_stream(input.follower.subscribe(Scope::full(), None)).try_for_each(|patch| print_json(&patch))?;
    input.finish()
}
