//! Tests of how the record of a running Claude Code process affects statuses. The test's own process plays the role of
//! Claude Code's process.

#![cfg(target_os = "linux")]

use std::time::SystemTime;

use offshoot_acp_bridge::Reader;
use offshoot_sdk::{Status, Timestamp};

use super::*;
use crate::support::outline;

pub(super) fn write_process(home: &Scratch, fields: Value) -> PathBuf {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let start = stat.rsplit_once(") ").unwrap().1.split(' ').nth(19).unwrap();
    let own = json!({"pid": std::process::id(), "sessionId": SESSION, "procStart": start, "startedAt": at(0), "status": "busy"});
    home.write(".claude/sessions/1.json", own.with(fields).to_string())
}

/// A grandchild that has made a call, beside a child that made one later.
fn home_with_open_calls() -> Scratch {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), launch(2, "c2")]);
    write_child(&home, "a1", &[user(3, "Do c1"), launch(4, "c3")]);
    write_child(&home, "a2", &[user(5, "Do c2"), call(20, "c4", "Bash", json!({}))]);
    write_child(&home, "a3", &[user(6, "Do c3"), call(7, "c5", "Write", json!({}))]);
    home
}

#[test]
fn only_the_session_s_own_live_process_vouches() {
    let now = Timestamp::from(SystemTime::now());
    for (fields, soon, late) in [
        (json!({}), Status::Running, Status::Running),
        (json!({"procStart": "1"}), Status::Lost, Status::Lost),
        (json!({"procStart": null, "startedAt": 1000}), Status::Lost, Status::Lost),
        (json!({"pid": u32::MAX}), Status::Lost, Status::Lost),
        (json!({"startedAt": now}), Status::Lost, Status::Lost),
        (json!({"pidDomain": "linux:other:pid:[1]"}), Status::Running, Status::Lost),
        (json!({"sessionId": OTHER}), Status::Running, Status::Lost),
    ] {
        let home = home_with_open_calls();
        write_process(&home, fields.clone());
        let status = |second| agent(&home.read_at(SESSION, Scope::tree(), at(second)), "a2").status;
        assert_eq!((status(30), status(5000)), (soon, late), "{fields}");
    }
}

#[test]
fn a_wait_is_the_asking_agent_s_and_ends_with_the_answer() {
    let home = home_with_open_calls();
    write_process(&home, json!({"status": "waiting", "statusUpdatedAt": at(8), "waitingFor": "permission prompt"}));
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::tree());
    let mut reducer = Reducer::new();
    let mut poll = || {
        reader.poll(&mut reducer).unwrap();
        reducer.session()
    };
    let session = poll();
    assert_eq!(outline(&session), "root running\n  a1 running\n    a3 waiting\n  a2 running\n");
    assert!([session.root(), agent(&session, "a1")].iter().all(|ancestor| ancestor.subtree.needs_input == ["a3"]));
    let file = write_process(&home, json!({}));
    assert_eq!(agent(&poll(), "a3").status, Status::Running);
    std::fs::remove_file(file).unwrap();
    assert_eq!(poll().root().subtree.working, 0);
}

#[test]
fn a_wait_outlasts_parallel_calls_and_a_rewrite_of_the_file() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), call(1, "c1", "Read", json!({}))]);
    let file = write_process(&home, json!({"status": "waiting", "statusUpdatedAt": at(2)}));
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::tree());
    let mut reducer = Reducer::new();
    let mut status = || {
        reader.poll(&mut reducer).unwrap();
        reducer.session().root().status
    };
    assert_eq!(status(), Status::Waiting);
    write_root(&home, &[call(4, "c2", "Bash", json!({})), result(5, "c1", "ok")]);
    assert_eq!(status(), Status::Waiting);
    std::fs::write(file, "{\"pid\":").unwrap();
    assert_eq!(status(), Status::Waiting);
    write_process(&home, json!({}));
    assert_eq!(status(), Status::Running);
}

#[test]
fn a_turn_may_go_on_while_its_process_runs_the_stop_hooks() {
    let summary = record("system", 9).with(json!({"subtype": "stop_hook_summary"}));
    for (status, since, rest, is_at_work) in
        [("busy", 0, None, true), ("idle", 6, None, false), ("busy", 6, None, false), ("busy", 0, Some(summary), false)]
    {
        let home = Scratch::new();
        write_root(&home, &[user(0, "Go"), reply(5, "Done")]);
        write_root(&home, rest.as_slice());
        write_process(&home, json!({"status": status, "statusUpdatedAt": at(since)}));
        let session = home.read_at(SESSION, Scope::tree(), at(100));
        assert_eq!(session.state().is_at_work(), is_at_work, "{status} since {since}");
    }
}
