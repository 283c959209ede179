//! `offshoot demo`: plays sample sessions into a temporary directory and serves them in the web interface.

use anyhow::Result;
use offshoot_acp_bridge::{Bridge, Home};

use crate::context::Context;
use crate::demo::Player;
use crate::host::{self, Host, ServeOptions};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: ServeOptions,

    /// The playback speed, as a multiple of real time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    speed: u16,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let home = tempfile::Builder::new().prefix("offshoot-demo-").tempdir()?;
    let host = Host::new(Bridge::new(Home::at(home.path())), context.catalog.clone());
    let player = Player::with_history(home.path(), host.clone(), args.speed)?;
    host::serve(host, args.options, 0, crate::signal::stop_or_hangup, async {
        host::hint(&context.catalog.format("demo.hint", &[("home", &home.path().display())]));
        player.play().await
    })
}
