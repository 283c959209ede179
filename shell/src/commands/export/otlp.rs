//! `offshoot export --format otlp`: prints or sends a session as an OpenTelemetry trace.

use std::io::Write;

use anyhow::{Result, bail};
use offshoot_sdk::Reducer;

use crate::context::Context;

#[derive(Debug, Default, clap::Args)]
pub struct Args {}

pub fn run(_: &Context, _: &mut Reducer, _: &Args, _: &mut dyn Write) -> Result<()> {
    bail!("not implemented")
}
