//! `offshoot proxy`: starts an ACP agent and relays its messages to and from an editor unchanged. It also sends a copy
//! to running listeners, and can record a log.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, anyhow};
use offshoot_acp_bridge::acp::Proxy;

use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Record the connection in this file, replacing its contents; tree, show and watch can read it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// The agent's command and its arguments, after --
    #[arg(required = true, trailing_var_arg = true)]
    agent: Vec<OsString>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let mut agent = Command::new(&args.agent[0]);
    agent.args(&args.agent[1..]);
    let mut proxy = Proxy::new(agent).notify(context.bridge.home().clone());
    if let Some(file) = args.record {
        proxy = proxy.record(file);
    }
    Proxy::exit_with(proxy.run().map_err(|error| anyhow!("cannot start `{}`: {error}", args.agent[0].display()))?)
}
