//! Tests that a session which is opened lazily gets its conversation only when someone asks for blocks.

use offshoot_acp_bridge::follow::{Follower, Monitor};
use offshoot_sdk::{Scope, Status};

use super::Client;
use super::scripted::*;

fn open_tree(home: &ScriptedHome) -> (Follower, Client) {
    home.write("s1", &[prompt("Go")]);
    let follower = Monitor::new(&home.bridge).open_lazily("s1", &Scope::tree()).unwrap();
    let mut client = Client::new(&follower, Scope::tree());
    client.until(|_| true);
    (follower, client)
}

#[test]
fn the_tree_is_followed_without_the_conversation_until_a_page_is_asked_for() {
    let home = ScriptedHome::new();
    let (follower, mut client) = open_tree(&home);
    home.append("s1", &[child("a", Status::Running)]);
    client.until(|session| session.agents.len() == 2);
    assert_eq!(home.script.loaded_with_blocks(), 0);

    assert_eq!(follower.page("s1", None, 10).unwrap().blocks[0].text(), Some("Go"));
    assert_eq!(home.script.loaded_with_blocks(), 1);
    home.append("s1", &[child("b", Status::Running)]);
    client.until(|session| session.agents.len() == 3);
    assert_eq!(client.snapshots, 1);
}

#[test]
fn a_subscriber_that_wants_blocks_has_them_in_its_first_snapshot() {
    let home = ScriptedHome::new();
    let (follower, _) = open_tree(&home);
    let mut client = Client::new(&follower, Scope::conversation());
    client.until_texts("s1", &["Go"]);
    home.append("s1", &[prompt("More")]);
    client.until_texts("s1", &["Go", "More"]);
    assert_eq!(client.snapshots, 1);
}

#[test]
fn a_tree_that_the_list_holds_is_not_read_again() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go")]);
    let monitor = home.monitor();
    until_row(&monitor, "s1", |row| row.summary.status == Status::Running);
    let read_before = home.script.records_read();
    let mut client = Client::new(&monitor.open_lazily("s1", &Scope::tree()).unwrap(), Scope::tree());
    home.append("s1", &[child("a", Status::Running)]);
    client.until(|session| session.agents.len() == 2);
    assert_eq!(home.script.records_read(), read_before + 1);
}

#[test]
fn a_deleted_session_keeps_its_tree_and_gets_its_blocks_when_it_returns() {
    let home = ScriptedHome::new();
    let (follower, tree_client) = open_tree(&home);
    home.delete("s1");
    assert_eq!(follower.page("s1", None, 10), None);
    let mut client = Client::new(&follower, Scope::conversation());
    client.until(|session| *session == tree_client.session);
    home.write("s1", &[prompt("Again")]);
    client.until_texts("s1", &["Again"]);
}
