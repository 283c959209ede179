//! Tests that a monitor holds a session once for all viewers, spends nothing on it for other sessions, and frees
//! everything when it is dropped.

use std::sync::Arc;

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::{Follower, Monitor};
use offshoot_acp_bridge::hooks::Sender;
use offshoot_sdk::{AgentId, Catalog, Event, Reducer, Scope, Status};

use super::scripted::*;
use super::{Client, eventually};

#[test]
fn each_record_is_decoded_once_for_all_viewers_and_languages() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    let english = Monitor::new(&home.bridge);
    let chinese = english.in_language(&Catalog::chinese());
    let monitors = [&english, &chinese, &english, &chinese];
    let mut clients = monitors.map(|monitor| Client::new(&monitor.open("s1").unwrap(), Scope::conversation()));
    home.append("s1", &[child("a", Status::Waiting)]);
    for (client, monitor) in clients.iter_mut().zip(monitors) {
        client.until(|session| session.agents.len() == 2);
        until_row(monitor, "s1", |row| row.running == children_without_blocks(&client.session));
    }
    assert_ne!(clients[0].session.agents[1].status_label, clients[1].session.agents[1].status_label);
    assert_eq!((home.script.records_read(), home.script.loaded()), (2, 1));
}

fn children_without_blocks(session: &offshoot_sdk::Session) -> Vec<offshoot_sdk::Agent> {
    let mut children = session.agents[1..].to_vec();
    for child in &mut children {
        child.blocks = None;
    }
    children
}

#[test]
fn closing_one_follower_does_not_end_the_stream_of_another() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    let monitor = home.monitor();
    let closed = monitor.open("s1").unwrap();
    let mut ending = closed.subscribe(Scope::tree(), None);
    let mut client = Client::new(&monitor.open("s1").unwrap(), Scope::tree());
    closed.close();
    eventually(|| matches!(ending.next().now_or_never(), Some(None)));
    home.append("s1", &[child("a", Status::Running)]);
    client.until(|session| session.agents.len() == 2);
    assert_eq!(client.snapshots, 1);
}

#[test]
fn hooks_of_other_sessions_cause_no_patch_and_no_read() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    home.write("other", &[prompt("Go")]);
    let monitor = Monitor::new(&home.bridge);
    let follower = monitor.open("s1").unwrap();
    let last_patch = || follower.page("s1", None, 0).unwrap().seq;
    let before = last_patch();
    for _ in 0..1000 {
        assert!(monitor.deliver(&home.hook("other", &[activity()])));
    }
    assert_eq!((last_patch(), home.script.records_read()), (before, 1));
    monitor.deliver(&home.hook("s1", &[child("a", Status::Running)]));
    assert!(last_patch() > before);
}

#[test]
fn an_added_follower_gets_earlier_and_later_events_of_its_session_only() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    let monitor = Monitor::new(&home.bridge);
    monitor.deliver(&home.hook("s1", &[child("earlier", Status::Running)]));
    let follower = Follower::start(&home.bridge, home.bridge.find("s1").unwrap(), Reducer::new()).unwrap();
    let follower = monitor.add_follower(follower);
    monitor.deliver(&home.hook("other", &[child("foreign", Status::Running)]));
    monitor.deliver(&home.hook("s1", &[child("later", Status::Running)]));
    monitor.inject("scripted", "s1", vec![Event::new(AgentId::root(), Status::Waiting).at(home.now())]);
    let session = follower.session(&Scope::tree());
    assert_eq!(session.agents.iter().map(|agent| agent.id.as_str()).collect::<Vec<_>>(), ["s1", "earlier", "later"]);
    assert_eq!(session.root().status, Status::Waiting);
}

#[test]
fn the_threads_and_the_listeners_file_go_with_the_last_handle() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    home.write("s2", &[prompt("Go")]);
    let listener_files = || home.scratch.path().join(".offshoot/listeners").read_dir().unwrap().count();
    let monitor = home.monitor();
    monitor.listen().unwrap();
    let mut client = Client::new(&monitor.open("s1").unwrap(), Scope::tree());
    let changes = monitor.changes();
    drop(monitor);

    Sender::new(home.bridge.home()).send(&home.hook("s1", &[child("a", Status::Running)]));
    client.until(|session| session.agents.len() == 2);
    drop(client);
    assert!(listener_files() > 0);
    drop(changes);
    assert_eq!(listener_files(), 0);

    // Each thread owns a bridge or a session, and through it the script.
    let ScriptedHome { bridge, script, scratch: _scratch, .. } = home;
    drop(bridge);
    eventually(|| Arc::strong_count(&script) == 1);
}
