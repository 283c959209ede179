//! `offshoot wait`: blocks until no agent of a session works.

use anyhow::{Result, bail};

use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Context, _: Args) -> Result<std::process::ExitCode> {
    bail!("not implemented")
}
