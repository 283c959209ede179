//! Tests of a monitor's rules about seconds, minutes and hours, on a manual clock.

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::Monitor;
use offshoot_sdk::event::AgentInfo;
use offshoot_sdk::{Change, Event, PatchVersion, Scope, Status};

use super::scripted::*;
use super::{Client, eventually};

/// Asking for a page releases the sessions whose time is over. An empty page reads none.
fn release_idle(monitor: &Monitor) {
    monitor.sessions("", 0, 0);
}

#[test]
fn a_silent_agent_is_lost_after_ten_minutes_in_the_list_and_in_the_session() {
    let home = ScriptedHome::new();
    for id in ["listed", "open"] {
        home.write(id, &[prompt("Go"), child("a", Status::Running)]);
    }
    let monitor = home.monitor();
    let mut client = Client::new(&monitor.open("open").unwrap(), Scope::tree());
    let mut changes = monitor.changes();
    home.advance(599);
    client.until(|session| session.agents[1].status == Status::Running);
    for id in ["listed", "open"] {
        until_row(&monitor, id, |row| working(row) == "a running");
    }
    changes.next().now_or_never();

    home.advance(1);
    eventually(|| changes.next().now_or_never().is_some());
    client.until(|session| session.agents.iter().all(|agent| agent.status == Status::Lost));
    for id in ["listed", "open"] {
        until_row(&monitor, id, |row| row.summary.status == Status::Lost && row.running.is_empty());
    }
}

#[test]
fn a_conversation_is_freed_thirty_seconds_after_its_last_follower() {
    let home = ScriptedHome::new();
    home.write("s1", &[alive(), prompt("Go")]);
    let monitor = home.monitor();
    let follower = monitor.open("s1").unwrap();
    let last_patch = follower.page("s1", None, 0).unwrap().seq;
    home.advance(3600);
    release_idle(&monitor);
    drop(follower);
    home.advance(29);
    release_idle(&monitor);
    assert_eq!(home.script.loaded_with_blocks(), 1);
    home.advance(1);
    eventually(|| home.script.loaded_with_blocks() == 0);

    // A client that resumes gets a snapshot, because no patches were kept while the session was closed.
    monitor.deliver(&home.hook("s1", &[child("a", Status::Running)]));
    let follower = monitor.open("s1").unwrap();
    let subscription = follower.subscribe(Scope::tree(), Some(last_patch));
    Client { subscription, ..Client::new(&follower, Scope::tree()) }.until(|session| session.agents.len() == 2);
}

#[test]
fn a_finished_session_is_unfollowed_after_ten_minutes_and_one_at_work_is_not() {
    let home = ScriptedHome::new();
    home.write("finished", &[prompt("Go"), root(Status::Completed)]);
    home.write("at-work", &[alive(), prompt("Go")]);
    let monitor = home.monitor();
    eventually(|| rows(&monitor).len() == 2);
    home.advance(599);
    release_idle(&monitor);
    assert_eq!(home.script.loaded(), 2);
    home.advance(1);
    eventually(|| home.script.loaded() == 1);
    until_row(&monitor, "finished", |row| row.summary.status == Status::Completed);

    home.advance(86_400);
    release_idle(&monitor);
    let before = home.script.records_read();
    home.append("at-work", &[root(Status::Waiting)]);
    until_row(&monitor, "at-work", |row| row.summary.status == Status::Waiting);
    assert_eq!(home.script.records_read() - before, 1);
}

#[test]
fn a_session_that_was_silent_for_an_hour_is_not_read_until_it_is_shown() {
    let home = ScriptedHome::new();
    home.write("old", &[alive(), prompt("Go"), activity()]);
    home.advance(1);
    home.write("recent", &[alive(), prompt("Go")]);
    home.advance(3599);
    let monitor = home.monitor();
    eventually(|| home.script.records_read() >= 2);
    assert_eq!(monitor.sessions("", 0, 1).sessions[0].summary.id, "recent");
    assert_eq!(home.script.records_read(), 2);

    until_row(&monitor, "old", |row| row.summary.status == Status::Running);
    release_idle(&monitor);
    assert_eq!(home.script.loaded(), 2, "a session that turns out to be at work stays followed");
}

#[test]
fn the_backlog_of_a_quiet_session_ages() {
    let home = ScriptedHome::new();
    home.write("s1", &[alive(), prompt("Go")]);
    let follower = home.monitor().open("s1").unwrap();
    let before = follower.page("s1", None, 0).unwrap().seq;
    follower.inject(vec![Event::new("a", AgentInfo::new())]);
    let resumes_after = |seconds| {
        follower.session(&Scope::tree());
        home.advance(seconds);
        follower.session(&Scope::tree());
        let mut patches = follower.subscribe(Scope::tree(), Some(before)).patch_version(PatchVersion::V2);
        !matches!(futures::executor::block_on(patches.next()).unwrap().change, Change::Snapshot { .. })
    };
    assert!(resumes_after(60));
    assert!(!resumes_after(1));
}
