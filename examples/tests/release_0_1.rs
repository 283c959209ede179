//! Tests that programs for release 0.1 compile and run unchanged. They are that release's examples, which are kept in
//! `tests/release-0.1/examples`.

mod support;

use std::path::Path;

use self::support::run;

#[test]
fn a_frontend_draws_its_patches() {
    let printed = run("v0_1_frontend_loop", &[]);
    assert!(printed.starts_with("[Creating…] opens []\n[Open subagent details] opens [\""), "{printed}");
    assert!(printed.ends_with("Survey: Twelve tests.\n"), "{printed}");
}

#[test]
fn an_agent_reports_readiness() {
    let is_ready = |line: &str| line.contains(r#""subagentSessionReady":true"#);
    let flags: Vec<_> = run("v0_1_emit_readiness", &[]).lines().map(is_ready).collect();
    assert_eq!(flags, [false, false, true, false, true]);
}

#[test]
fn a_session_is_replayed_and_resumed() {
    let printed = run("v0_1_replay_and_resume", &[]);
    assert!(printed.contains("\n    Find the callers of total() (Finished)\n"), "{printed}");
    assert!(printed.ends_with("without [\"call_review\"]\n"), "{printed}");
}

#[test]
fn a_checkpoint_counts_each_token_once() {
    let folder = tempfile::tempdir().unwrap();
    let session = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample/chats/checkout.jsonl");
    let cursor = folder.path().join("cursor");
    assert!(run("v0_1_checkpoint", &[&session, &cursor]).contains("src/cart.rs by [\"general-purpose-call_fix\"]"));
    assert_eq!(run("v0_1_checkpoint", &[&session, &cursor]), "0 tokens\n");
}

#[test]
fn schemas_are_written() {
    let folder = tempfile::tempdir().unwrap();
    run("v0_1_generate_schemas", &[folder.path()]);
    assert!(
        ["event", "patch", "session"].iter().all(|name| folder.path().join(format!("{name}.schema.json")).exists())
    );
}

#[test]
fn a_harness_of_a_program_is_read() {
    assert_eq!(run("v0_1_own_harness", &[]), "monday Finished None\n  scout Finished Some(\"Found it.\")\n");
}

#[test]
fn a_roster_is_listed() {
    assert_eq!(run("v0_1_roster", &[Path::new("0")]), "No subagent is running.\n");
}
