//! Tests that a session whose files take very long to read holds up no other session.

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::{Follower, Monitor};
use offshoot_sdk::event::SessionInfo;
use offshoot_sdk::{AgentId, Event, Reducer, Scope, Status};

use super::scripted::*;
use super::{Client, eventually};

fn monitor_with_two_sessions(home: &ScriptedHome) -> Monitor {
    home.write("slow", &[prompt("Go")]);
    home.write("quick", &[prompt("Go")]);
    let monitor = home.monitor();
    eventually(|| rows(&monitor).len() == 2);
    monitor
}

/// Checks hooks, notifications, the row, opening and following of `quick` while a decoder is blocked. Then it releases
/// the decoder, and checks that the blocked session has lost no hook.
fn assert_nothing_is_held_up(home: &ScriptedHome, monitor: &Monitor, blocked_id: &str) {
    eventually(|| home.script.is_blocked());
    assert!(monitor.deliver(&home.hook(blocked_id, &[child("meanwhile", Status::Waiting)])));

    let mut changes = monitor.changes();
    assert_eq!(changes.next().now_or_never(), Some(Some(())));
    assert!(monitor.deliver(&home.hook("quick", &[child("a", Status::Waiting)])));
    eventually(|| changes.next().now_or_never().is_some());
    until_row(monitor, "quick", |row| working(row) == "a waiting");
    home.append("quick", &[child("b", Status::Running)]);
    until_row(monitor, "quick", |row| row.running.len() == 2);
    let mut client = Client::new(&monitor.open("quick").unwrap(), Scope::tree());
    home.append("quick", &[child("c", Status::Running)]);
    client.until(|session| session.agents.len() == 4);

    assert!(home.script.is_blocked());
    home.script.release();
    until_row(monitor, blocked_id, |row| working(row) == "meanwhile waiting");
}

#[test]
fn a_listed_session_holds_up_no_other() {
    let home = ScriptedHome::new();
    let monitor = monitor_with_two_sessions(&home);
    home.append("slow", &[BLOCK.into()]);
    assert_nothing_is_held_up(&home, &monitor, "slow");
}

#[test]
fn an_open_session_holds_up_no_other() {
    let home = ScriptedHome::new();
    let monitor = monitor_with_two_sessions(&home);
    let follower = monitor.open("slow").unwrap();
    home.append("slow", &[BLOCK.into()]);
    eventually(|| home.script.is_blocked());
    let mut client = Client::new(&follower, Scope::tree());
    assert_eq!(client.subscription.next().now_or_never(), None, "a stream does not wait for a file");
    assert_nothing_is_held_up(&home, &monitor, "slow");
    client.until(|session| session.agents.len() == 2);
}

#[test]
fn a_new_session_holds_up_no_other() {
    let home = ScriptedHome::new();
    let monitor = monitor_with_two_sessions(&home);
    home.write("new", &[prompt("Go"), BLOCK.into()]);
    assert_nothing_is_held_up(&home, &monitor, "new");
}

#[test]
fn adding_a_follower_of_a_blocked_session_holds_up_no_other() {
    let home = ScriptedHome::new();
    let monitor = monitor_with_two_sessions(&home);
    home.append("slow", &[BLOCK.into()]);
    eventually(|| home.script.is_blocked());
    let mut reducer = Reducer::new();
    reducer.apply(Event::new(AgentId::root(), SessionInfo::new().id("slow")));
    let follower = Follower::without_files(reducer);
    std::thread::scope(|scope| {
        let adding = scope.spawn(|| monitor.add_follower(follower));
        assert_nothing_is_held_up(&home, &monitor, "slow");
        assert_eq!(adding.join().unwrap().session(&Scope::tree()).agents.len(), 2);
    });
}
