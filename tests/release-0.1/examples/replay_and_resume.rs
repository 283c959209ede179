//! Replays a nested session from disk, and finds where its interrupted child would go on.

use std::path::Path;

use offshoot_acp_bridge::produce::History;
use offshoot_acp_bridge::{Bridge, Home};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample");
    let session = Bridge::new(Home::at(&sample)).read(sample.join("chats/checkout.jsonl"))?;
    for row in session.rows() {
        println!("{}{} ({})", "  ".repeat(row.depth), row.title, row.label);
    }

    let history = History::read(sample.join("subagents/checkout/agent-general-purpose-call_fix.jsonl"))?;
    println!("resume from {} entries, without {:?}", history.entries.len(), history.unfinished);
    Ok(())
}
