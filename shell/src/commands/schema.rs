use std::io::{self, Write};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use serde_json::Value;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Which one
    #[arg(default_value = "session", value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| *name)))]
    name: String,
}

type Generate = fn() -> Value;

const SCHEMAS: &[(&str, Generate)] = {
    use offshoot_sdk::schema::of;
    &[
        // The SDK's.
        ("event", of::<offshoot_sdk::Event>),
        ("session", of::<offshoot_sdk::Session>),
        ("patch", of::<offshoot_sdk::Patch>),
    ]
};

pub fn run(args: Args) -> Result<()> {
    for (_, generate) in SCHEMAS.iter().filter(|(name, _)| *name == args.name) {
        writeln!(io::stdout(), "{:#}", generate())?;
    }
    Ok(())
}
