//! `offshoot serve`: serves the web interface and the HTTP API for the user's own sessions.

use anyhow::Result;

use crate::context::Context;
use crate::host::{self, Host, ServeOptions};

const DEFAULT_PORT: u16 = 7433;

pub fn run(context: &Context, options: ServeOptions) -> Result<()> {
    host::serve(
        Host::new(context.bridge.clone(), context.catalog.clone()),
        options,
        DEFAULT_PORT,
        crate::signal::stop,
        async {
            host::hint(context.catalog.get("serve.hint"));
            Ok(())
        },
    )
}
