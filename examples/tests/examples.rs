//! Runs each example in a temporary home directory and checks its output. `cargo test` builds the examples before it
//! runs these tests.

mod support;

use std::path::Path;

use offshoot_sdk::{Normalizer, Reducer, Status};

use self::support::run;

#[test]
fn frontend_loop() {
    let printed = run("frontend_loop", &[]);
    assert!(printed.starts_with("[Creating…] opens []\n[Open subagent details] opens [\""), "{printed}");
    assert!(printed.ends_with("Survey: Twelve tests.\n"), "{printed}");
}

#[test]
fn emit_readiness() {
    let mut normalizer = Normalizer::new();
    let mut reducer = Reducer::new();
    let mut flags = Vec::new();
    for frame in run("emit_readiness", &[]).lines() {
        reducer.extend(normalizer.push(frame));
        flags.push(reducer.session().root().tool("call-1").unwrap().subagent_session_ready.get().unwrap());
    }
    assert_eq!(flags, [false, false, true, true, true]);
    assert_eq!(reducer.session().agents[1].status, Status::Completed);
}

#[test]
fn replay_and_resume() {
    let printed = run("replay_and_resume", &[]);
    assert!(printed.contains("\n    Find the callers of total() (Finished)\n"), "{printed}");
    assert!(printed.ends_with("without [\"call_review\"]\n"), "{printed}");
}

#[test]
fn checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let session = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample/chats/checkout.jsonl");
    let cursor = folder.path().join("cursor");
    assert!(run("checkpoint", &[&session, &cursor]).contains("src/cart.rs by [\"general-purpose-call_fix\"]"));
    assert_eq!(run("checkpoint", &[&session, &cursor]), "0 tokens\n");
}

#[test]
fn generate_schemas() {
    let folder = tempfile::tempdir().unwrap();
    run("generate_schemas", &[folder.path()]);
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../schemas/session.schema.json");
    assert_eq!(std::fs::read(folder.path().join("session.schema.json")).unwrap(), std::fs::read(committed).unwrap());
}

#[test]
fn own_harness() {
    assert_eq!(run("own_harness", &[]), "monday Finished None\n  scout Finished Some(\"Found it.\")\n");
}

#[test]
fn roster() {
    assert_eq!(run("roster", &[Path::new("0")]), "No subagent is running.\n");
}
