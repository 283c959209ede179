//! Harnesses whose sessions are not JSON Lines files, and sessions that share an id.

mod database;
mod document;
mod shared_ids;

use offshoot_sdk::Session;

use crate::support::eventually;

fn texts(session: &Session, agent: &str) -> Vec<String> {
    let blocks = session.agent(agent).into_iter().flat_map(|agent| agent.blocks());
    blocks.filter_map(|block| block.text().map(str::to_owned)).collect()
}

fn output_tokens(session: &Session) -> u64 {
    session.root().total_usage.tokens.output
}
