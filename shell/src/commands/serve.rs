use anyhow::Result;

use crate::context::Context;
use crate::host::{self, Host, Options};

const PORT: u16 = 7433;

pub fn run(context: &Context, options: Options) -> Result<()> {
    host::serve(Host::new(context.bridge.clone(), context.catalog.clone()), options, PORT, crate::signal::stop, async {
        host::hint(context.catalog.get("serve.hint"));
        Ok(())
    })
}
