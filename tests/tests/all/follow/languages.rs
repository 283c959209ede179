//! Tests that a follower which translates gives the same as a follower whose reducer is in that language.

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::{Follower, Monitor, Subscription};
use offshoot_sdk::event::{AgentInfo, Link, ToolUpdate};
use offshoot_sdk::{
    AgentId, AgentKind, Catalog, Change, Event, EventKind, Launch, Reducer, Scope, Status, ToolStatus, Translation,
};

use super::scripted::*;
use super::{Client, eventually};

/// Events that give every kind of label. Each group changes at least one.
fn story() -> Vec<Vec<Event>> {
    let launch = |id: &str| ToolUpdate::new(id).launch(Launch::new()).ready(false);
    let of_root = |update: ToolUpdate| Event::new(AgentId::root(), update);
    let linked = |id: &str| Event::new(id, Link::new(AgentId::root()));
    vec![
        vec![of_root(launch("creating")), of_root(launch("opens")), of_root(launch("fails"))],
        vec![of_root(launch("no-transcript").outcome(Status::Completed))],
        vec![of_root(ToolUpdate::new("fails").status(ToolStatus::Failed))],
        vec![Event::new("untitled", Link::new(AgentId::root()).call("opens"))],
        vec![Event::new("untitled", EventKind::Ready), Event::new("untitled", Status::Waiting)],
        vec![linked("mate"), Event::new("mate", AgentInfo::new().kind(AgentKind::Teammate))],
        vec![linked("namesake"), Event::new("namesake", AgentInfo::new().description("Subagent\n"))],
        vec![Event::new("mate", Status::Cancelled), Event::new(AgentId::root(), Status::Completed)],
    ]
}

#[test]
fn translated_patches_and_sessions_equal_those_of_a_reducer_in_that_language() {
    for (source, target) in [(Catalog::english(), Catalog::chinese()), (Catalog::chinese(), Catalog::english())] {
        let translation = Translation::new(&source, &target);
        let mut translated = Reducer::new().catalog(source);
        let mut native = Reducer::new().catalog(target.clone());
        let mut labels = Vec::new();
        for events in story() {
            translated.extend(events.clone());
            native.extend(events);
            let mut patches = translated.drain();
            for patch in &mut patches {
                translation.patch(patch);
            }
            assert_eq!(patches, native.drain());
            let mut session = translated.session();
            translation.session(&mut session);
            assert_eq!(session, native.session());
            labels.extend(session.root().launches.iter().map(|launch| launch.detail.label.clone()));
        }
        for key in ["detail.creating", "detail.completed", "detail.failed"] {
            assert!(labels.iter().any(|label| label == target.get(key)), "the story has no {key}");
        }
    }
}

/// A follower that translates from English to Chinese, and one whose reducer is Chinese.
fn translating_and_native(home: &ScriptedHome) -> [Follower; 2] {
    home.write("s1", &[prompt("Go")]);
    let translating = Monitor::new(&home.bridge).in_language(&Catalog::chinese()).open("s1").unwrap();
    let reducer = Reducer::with_scope(Scope::conversation()).catalog(Catalog::chinese());
    [translating, Follower::start(&home.bridge, home.bridge.find("s1").unwrap(), reducer).unwrap()]
}

#[test]
fn a_translating_follower_gives_the_same_session_page_and_stream() {
    let home = ScriptedHome::new();
    let followers = translating_and_native(&home);
    let [translating, native] = &followers;
    let mut client = Client::new(translating, Scope::conversation());
    for events in story() {
        for follower in &followers {
            follower.inject(events.clone());
        }
        let expected = native.session(&Scope::conversation());
        assert_eq!(translating.session(&Scope::conversation()), expected);
        assert_eq!(translating.page("s1", None, 99).unwrap().blocks, expected.root().blocks());
        client.until(|session| *session == expected);
    }
    assert_ne!(translating.epoch(), translating.in_language(&Catalog::english()).epoch());
}

fn next_change(subscription: &mut Subscription, wanted: impl Fn(&Change) -> bool) -> Change {
    let mut found = None;
    eventually(|| {
        found = subscription.next().now_or_never().flatten().map(|patch| patch.change).filter(&wanted);
        found.is_some()
    });
    found.unwrap()
}

#[test]
fn each_language_has_its_own_heartbeats() {
    let home = ScriptedHome::new();
    let [translating, native] = translating_and_native(&home);
    let english = translating.in_language(&Catalog::english());
    let mut subscriptions = [&translating, &native, &english].map(|follower| follower.subscribe(Scope::tree(), None));
    for subscription in &mut subscriptions {
        next_change(subscription, |change| matches!(change, Change::Snapshot { .. }));
    }
    home.append("s1", &[child("a", Status::Running)]);
    // The first heartbeat says that the child has started, and the second says how long it has worked.
    for _ in 0..2 {
        let is_heartbeat = |change: &Change| matches!(change, Change::Heartbeat(_));
        let [translated, native, english] = subscriptions.each_mut().map(|stream| next_change(stream, is_heartbeat));
        assert_eq!(translated, native);
        assert_ne!(translated, english);
        home.advance(5);
    }
}
