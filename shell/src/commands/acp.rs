//! `offshoot acp`: runs a read-only ACP agent on standard input and output, so that an editor can list and replay
//! recorded sessions.

use std::io;

use anyhow::Result;
use offshoot_acp_bridge::acp::ReplayAgent;

use crate::context::Context;

pub fn run(context: &Context) -> Result<()> {
    let agent = ReplayAgent::new(context.bridge.clone()).catalog(context.catalog.clone());
    Ok(agent.serve(io::stdin().lock(), io::stdout())?)
}
