//! Tests of the Codex harness. This file has the helpers that read sessions from rollouts (Codex's transcript files)
//! and from logs.

mod calls;
mod content;
mod conversation;
mod finding;
mod hooks;
mod listing;
mod process;
mod reverts;
mod status;
mod stream;
mod tokens;
mod totals;

use offshoot_acp_bridge::{Log, Reader};
use offshoot_sdk::{Reducer, Scope, Session, Status};
use offshoot_tests::codex::Rollout;
use serde_json::Value;

use crate::support::{Scratch, jsonl};

fn home_with(rollouts: &[&Rollout]) -> Scratch {
    let home = Scratch::new();
    rollouts.iter().for_each(|rollout| drop(rollout.save(home.path())));
    home
}

/// Reads the session of the first rollout, and checks that every way to read it gives the same result.
fn read(rollouts: &[&Rollout]) -> Session {
    let home = home_with(rollouts);
    let id = &rollouts[0].id;
    let session = home.check(id);
    let usage_only = home.read_at(id, Scope::usage(), crate::support::at(300));
    assert_eq!(usage_only.root().total_usage, session.root().total_usage);
    session
}

/// Builds a session from a log and from these rollouts. Both orders are tried: the files first, and the log first.
fn with_log(rollouts: &[&Rollout], records: &[Value]) -> Session {
    let home = home_with(rollouts);
    let mut of_files = Vec::new();
    let mut of_log = Vec::new();
    if let Some(root) = rollouts.first() {
        Reader::new(&home.bridge().find(&root.id).unwrap(), Scope::full()).read_to_end(&mut of_files).unwrap();
    }
    let mut log = Log::new(&home.bridge(), Scope::full());
    log.feed(jsonl(records).as_bytes(), None, &mut of_log);
    log.finish(&mut of_log).unwrap();
    let [session, reversed] = [[&of_files, &of_log], [&of_log, &of_files]].map(|sources| {
        let mut reducer = Reducer::new();
        for events in sources {
            reducer.extend(events.iter().cloned());
            reducer.drain();
        }
        reducer.session()
    });
    assert_eq!(crate::support::outline(&session), crate::support::outline(&reversed));
    assert_eq!((session.harness.as_str(), &session.diagnostics[..]), ("codex", &[][..]));
    session
}

fn statuses(session: &Session) -> Vec<Status> {
    session.agents.iter().map(|agent| agent.status).collect()
}

fn own_tokens(session: &Session) -> Vec<u64> {
    session.agents.iter().map(|agent| agent.usage.tokens.total()).collect()
}

/// The id and the date of each row of the home's list.
fn listed(home: &Scratch) -> Vec<(String, offshoot_sdk::Timestamp)> {
    let bridge = home.bridge();
    bridge.summarize(bridge.sessions(), &Default::default()).into_iter().map(|row| (row.id, row.updated_at)).collect()
}
