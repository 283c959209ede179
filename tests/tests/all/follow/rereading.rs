//! Tests of what a monitor keeps and drops when a session's files are replaced, read again or deleted.

use offshoot_acp_bridge::follow::Monitor;
use offshoot_sdk::{Event, EventKind, Scope, Status};

use super::eventually;
use super::scripted::*;

/// A session whose file has two running children, and of which a hook has said that `a` waits.
fn with_waiting_child(home: &ScriptedHome) -> Monitor {
    home.write("s1", &[prompt("Go"), child("a", Status::Running), child("old", Status::Running)]);
    let monitor = home.monitor();
    home.advance(1);
    monitor.deliver(&home.hook("s1", &[child("a", Status::Waiting)]));
    until_row(&monitor, "s1", |row| working(row) == "a waiting, old running");
    monitor
}

#[test]
fn the_list_keeps_what_hooks_said_when_the_file_is_replaced() {
    let home = ScriptedHome::new();
    let monitor = with_waiting_child(&home);
    home.rewrite_without("s1", "old");
    until_row(&monitor, "s1", |row| working(row) == "a waiting");
    assert_eq!(opened(&monitor, "s1").agents[1].status, Status::Waiting);
}

#[test]
fn an_open_session_keeps_what_hooks_said_when_the_file_is_replaced() {
    let home = ScriptedHome::new();
    let monitor = with_waiting_child(&home);
    let mut client = super::Client::new(&monitor.open("s1").unwrap(), Scope::tree());
    client.until(|session| session.agents.len() == 3);
    home.rewrite_without("s1", "old");
    client.until(|session| session.agents.len() == 2);
    assert_eq!(client.session.agents[1].status, Status::Waiting);
    until_row(&monitor, "s1", |row| working(row) == "a waiting");
}

#[test]
fn what_hooks_said_is_kept_when_a_decoder_asks_to_read_again() {
    for is_open in [false, true] {
        let home = ScriptedHome::new();
        let monitor = with_waiting_child(&home);
        let _follower = is_open.then(|| monitor.open("s1").unwrap());
        let before = home.script.records_read();
        home.append("s1", &[READ_AGAIN.into(), child("old", Status::Completed)]);
        until_row(&monitor, "s1", |row| working(row) == "a waiting");
        assert_eq!(home.script.records_read() - before, 2 + 5, "the new records, and then the whole file");
    }
}

#[test]
fn what_hooks_said_about_a_time_that_the_harness_has_erased_is_dropped() {
    for is_open in [false, true] {
        let home = ScriptedHome::new();
        let monitor = with_waiting_child(&home);
        let _follower = is_open.then(|| monitor.open("s1").unwrap());
        let after = home.now();
        home.advance(1);
        monitor.deliver(&home.hook("s1", &[child("erased", Status::Running)]));
        until_row(&monitor, "s1", |row| working(row).contains("erased"));
        home.advance(1);
        home.append("s1", &[events([Event::new("root", EventKind::Erased { after })])]);
        until_row(&monitor, "s1", |row| working(row) == "a waiting, old running");
    }
}

fn with_child_file(home: &ScriptedHome) {
    home.write("s1+a", &[child("a", Status::Running), request("r1")]);
    home.write("s1", &[prompt("Go"), include("s1+a")]);
}

#[test]
fn a_session_that_is_deleted_children_first_keeps_its_last_state() {
    let home = ScriptedHome::new();
    with_child_file(&home);
    let monitor = home.monitor();
    let follower = monitor.open("s1").unwrap();
    home.delete("s1+a");
    // Two polls in a row show that the follower has gone on after the child's file disappeared.
    for (id, requests) in [("r2", 2), ("r3", 3)] {
        home.append("s1", &[request(id)]);
        eventually(|| follower.session(&Scope::tree()).root().total_usage.tokens.api_calls == requests);
    }
    let before = follower.session(&Scope::conversation());
    assert_eq!(before.agents.len(), 2);
    home.delete("s1");
    eventually(|| home.script.loaded() == 0 && rows(&monitor).is_empty());
    home.advance(60);
    assert_eq!(follower.session(&Scope::conversation()), before);
}

#[test]
fn a_child_that_alone_is_deleted_is_dropped_after_the_grace_time() {
    for is_open in [false, true] {
        let home = ScriptedHome::new();
        with_child_file(&home);
        let monitor = home.monitor();
        let _follower = is_open.then(|| monitor.open("s1").unwrap());
        until_row(&monitor, "s1", |row| working(row) == "a running");
        home.delete("s1+a");
        // The grace time begins when the deletion is noticed, so the clock has to keep moving.
        eventually(|| {
            home.advance(5);
            home.append("s1", &[activity()]);
            row(&monitor, "s1").is_some_and(|row| row.summary.subtree.agents == 0)
        });
        assert_eq!(opened(&monitor, "s1").agents.len(), 1);
    }
}

#[test]
fn a_released_session_with_hooks_leaves_the_list_when_its_file_is_deleted() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    let monitor = home.monitor();
    home.advance(1);
    monitor.deliver(&home.hook("s1", &[root(Status::Completed)]));
    until_row(&monitor, "s1", |row| row.summary.status == Status::Completed);
    home.advance(600);
    eventually(|| rows(&monitor).len() == 1 && home.script.loaded() == 0);
    home.delete("s1");
    eventually(|| rows(&monitor).is_empty());
}

#[test]
fn events_injected_through_a_follower_outlast_it() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    let monitor = home.monitor();
    home.advance(1);
    monitor.open("s1").unwrap().inject(vec![Event::new(offshoot_sdk::AgentId::root(), Status::Failed).at(home.now())]);
    home.advance(600);
    eventually(|| rows(&monitor).len() == 1 && home.script.loaded() == 0);
    until_row(&monitor, "s1", |row| row.summary.status == Status::Failed);
    assert_eq!(opened(&monitor, "s1").root().status, Status::Failed);
}
