//! Harnesses whose sessions are not JSON Lines files, and sessions that share an id.

mod database;
mod document;
mod shared_ids;

use std::time::{Duration, Instant};

use offshoot_sdk::Session;

/// Waits for what another thread is about to do. The limit only ends a failing test.
#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn texts(session: &Session, agent: &str) -> Vec<String> {
    let blocks = session.agent(agent).into_iter().flat_map(|agent| agent.blocks());
    blocks.filter_map(|block| block.text().map(str::to_owned)).collect()
}

fn output_tokens(session: &Session) -> u64 {
    session.root().total_usage.tokens.output
}
