//! `offshoot export`: writes a session for others to read.

use anyhow::{Result, bail};

use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Context, _: Args) -> Result<()> {
    bail!("not implemented")
}
