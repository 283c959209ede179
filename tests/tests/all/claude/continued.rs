//! Tests of a session that `/background` continues under a new id, in a new file.

use offshoot_acp_bridge::{Progress, Reader};
use offshoot_sdk::Status;

use super::*;
use crate::support::{eventually, outline};

fn history() -> Vec<Value> {
    vec![user(0, "Go"), launch(1, "c1"), launched(4, "c1", "a1", "completed"), reply(5, "Done")]
}

fn continued_in(session: &str) -> Value {
    json!({"type": "continued-in", "sessionId": SESSION, "continuedInSessionId": session})
}

fn write_origin(home: &Scratch) {
    write_root(home, &history());
    write_root(home, &[exit(3), continued_in(OTHER), exit(3)]);
    write_child(home, "a1", &[user(2, "Do c1"), reply(3, "Found")]);
}

fn write_continuation(home: &Scratch, project: &str, marks: Value) {
    let mut records = all_with(&history(), marks);
    records.extend([user(10, "Go on"), launch(11, "c2"), launched(14, "c2", "a2", "completed"), reply(15, "All done")]);
    write_other(home, project, &records);
    let child = all_with(&[user(12, "Do c2"), reply(13, "Found too")], json!({"isSidechain": true, "agentId": "a2"}));
    home.write(&format!("{project}/{OTHER}/subagents/agent-a2.jsonl"), jsonl(&child));
}

#[test]
fn both_files_are_one_session_under_either_id() {
    let marked = json!({"sessionKind": "bg", "requestSessionId": SESSION});
    let in_worktree = format!("{PROJECT}--claude-worktrees-w");
    for (project, marks) in
        [(PROJECT, marked.clone()), (PROJECT, json!({})), (&in_worktree, marked), (&in_worktree, json!({}))]
    {
        let home = Scratch::new();
        write_origin(&home);
        write_continuation(&home, project, marks);
        let session = home.read(OTHER);
        assert_eq!((listed(&home), &session), (vec![SESSION.to_owned()], &home.read(SESSION)));
        assert_eq!(outline(&session), "root completed\n  a1 completed\n  a2 completed\n");
        assert_eq!(texts(session.root()), ["user: Go", "assistant: Done", "user: Go on", "assistant: All done"]);
        assert_eq!((session.root().total_usage.tokens.output, scanned(&home)), (60, (60, 6)));
        assert_eq!((session.root().turns.len(), session.diagnostics.len()), (2, 0));
        let child = home.path().join(format!("{project}/{OTHER}/subagents/agent-a2.jsonl"));
        assert_eq!(home.bridge().find(child).unwrap().id(), SESSION);
    }
}

#[test]
fn every_way_of_reading_agrees() {
    let home = Scratch::new();
    write_origin(&home);
    write_continuation(&home, PROJECT, json!({"sessionKind": "bg"}));
    assert_eq!(home.check(SESSION).root().status, Status::Completed);
}

#[test]
#[cfg(unix)]
fn links_to_the_earlier_children_are_not_read_again() {
    let home = Scratch::new();
    write_origin(&home);
    let child = home.append(&format!("{PROJECT}/{SESSION}/subagents/agent-a1.jsonl"), "damaged\n");
    write_continuation(&home, PROJECT, json!({"sessionKind": "bg"}));
    std::os::unix::fs::symlink(child, home.path().join(format!("{PROJECT}/{OTHER}/subagents/agent-a1.jsonl"))).unwrap();
    let session = home.read(SESSION);
    assert_eq!((agent(&session, "a1").turns.len(), session.diagnostics.len(), scanned(&home)), (1, 1, (60, 6)));
}

#[test]
fn a_follower_goes_on_in_the_new_file_until_the_old_one_is_resumed() {
    let home = Scratch::new();
    write_origin(&home);
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    assert!(home.read(SESSION).diagnostics.is_empty());
    write_continuation(&home, PROJECT, json!({"sessionKind": "bg", "requestSessionId": SESSION}));
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    assert_eq!(reducer.session().agents, home.read(SESSION).agents);
    write_root(&home, &[user(20, "Back here"), reply(21, "Yes")]);
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::Stale);
    assert_eq!((listed(&home).len(), home.read(SESSION).agents.len(), scanned(&home)), (2, 2, (70, 7)));
}

#[test]
fn sessions_that_name_each_other_are_still_listed() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), continued_in(OTHER)]);
    write_other(&home, PROJECT, &[user(1, "Go on"), continued_in(SESSION)]);
    assert_eq!((listed(&home).len(), texts(home.read(SESSION).root()).len()), (2, 2));
}

#[test]
fn a_local_command_in_the_old_file_does_not_resume_it() {
    let home = Scratch::new();
    write_origin(&home);
    write_root(&home, &[user(6, "<local-command-stdout>Backgrounded</local-command-stdout>")]);
    write_continuation(&home, PROJECT, json!({"sessionKind": "bg"}));
    assert_eq!((listed(&home), home.read(OTHER).agents.len()), (vec![SESSION.to_owned()], 3));
}

#[test]
fn a_background_session_may_begin_long_after_its_origin_ended() {
    let home = Scratch::new();
    let origin = write_root(&home, &[user(0, "Go"), reply(1, "Done"), continued_in(OTHER)]);
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(86_400);
    std::fs::File::options().append(true).open(origin).unwrap().set_modified(long_ago).unwrap();
    write_other(&home, PROJECT, &[user(2, "Go on").with(json!({"sessionKind": "bg"}))]);
    assert_eq!(listed(&home), [SESSION]);
}

#[test]
fn a_follower_notices_a_continuation_in_a_worktree() {
    let home = Scratch::new();
    write_origin(&home);
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::tree());
    let mut reducer = Reducer::with_scope(Scope::tree());
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    write_continuation(&home, &format!("{PROJECT}--claude-worktrees-w"), json!({"sessionKind": "bg"}));
    eventually(|| reader.poll(&mut reducer).unwrap() == Progress::Stale);
}
