//! `offshoot schema`: prints the JSON Schema of one of the types that the SDK, the commands or the HTTP API produce.

use std::io::{self, Write};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use serde_json::Value;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The name of the schema
    #[arg(default_value = "session", value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| *name)))]
    name: String,

    /// Print the names of all schemas instead, one per line
    #[arg(long)]
    list: bool,
}

type Generate = fn() -> Value;

const SCHEMAS: &[(&str, Generate)] = {
    use offshoot_sdk::schema::of;
    &[
        // Types of the SDK.
        ("event", of::<offshoot_sdk::Event>),
        ("export", of::<offshoot_sdk::Export>),
        ("session", of::<offshoot_sdk::Session>),
        ("patch", of::<offshoot_sdk::Patch>),
        ("prices", of::<offshoot_sdk::Prices>),
        // The output of commands.
        ("attention-event", of::<offshoot_acp_bridge::follow::AttentionEvent>),
        ("checkpoint", of::<super::tree::Checkpoint>),
        ("doctor-report", of::<super::doctor::DoctorReport>),
        ("hooks-outcome", of::<super::hooks::HooksOutcome>),
        ("listing", of::<super::ls::Listing>),
        ("search-results", of::<offshoot_acp_bridge::search::SearchResults>),
        ("usage-report", of::<offshoot_acp_bridge::UsageReport>),
        ("wait-outcome", of::<offshoot_acp_bridge::follow::WaitOutcome>),
        // Responses of the HTTP API.
        ("block", of::<offshoot_sdk::Block>),
        ("block-page", of::<offshoot_acp_bridge::follow::BlockPage>),
        ("catalog", of::<offshoot_sdk::Catalog>),
        ("code-tokens", of::<crate::host::CodeTokens>),
        ("error", of::<crate::host::HostError>),
        ("home-event", of::<crate::host::HomeEvent>),
        ("markdown-trees", of::<crate::host::MarkdownTrees>),
        ("resolution", of::<crate::host::Resolution>),
        ("session-page", of::<offshoot_acp_bridge::follow::SessionPage>),
        ("session-team", of::<offshoot_acp_bridge::follow::SessionTeam>),
        ("task-list", of::<crate::host::TaskList>),
        ("team-list", of::<crate::host::TeamList>),
        ("usage-sessions", of::<crate::host::UsageSessions>),
    ]
};

pub fn run(args: Args) -> Result<()> {
    if args.list {
        for (name, _) in SCHEMAS {
            writeln!(io::stdout(), "{name}")?;
        }
        return Ok(());
    }
    for (_, generate) in SCHEMAS.iter().filter(|(name, _)| *name == args.name) {
        writeln!(io::stdout(), "{:#}", generate())?;
    }
    Ok(())
}
