//! `offshoot search`: finds text in the conversations of all sessions.

use anyhow::{Result, bail};

use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Context, _: Args) -> Result<()> {
    bail!("not implemented")
}
