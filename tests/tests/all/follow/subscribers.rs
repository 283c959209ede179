//! Tests of the patches that a `Follower` sends to its subscribers: scopes, resuming, slow subscribers and shutdown.

use std::path::Path;
use std::sync::Arc;

use futures::executor::block_on_stream;
use offshoot_acp_bridge::follow::Follower;
use offshoot_acp_bridge::harness::{Decoder, Format, Harness, Output};
use offshoot_sdk::event::{AgentInfo, TextUpdate};
use offshoot_sdk::limits::MAX_BACKLOG;
use offshoot_sdk::{Change, Event, EventKind, Normalizer, Reducer, Scope};
use serde_json::json;

use super::{Client, eventually, texts_of};
use crate::support::Scratch;

/// Sends events to the follower, and returns once their patches have sequence numbers.
fn send_events(follower: &Follower, events: impl IntoIterator<Item = Event>) {
    follower.inject(events.into_iter().collect());
    follower.session(&Scope::tree());
}

fn say(agent: &str, text: &str) -> [Event; 3] {
    let texts = [TextUpdate::user(text), TextUpdate::assistant("ok")];
    let [prompt, reply] = texts.map(|text| Event::new(agent, text));
    [Event::new(agent, AgentInfo::new()), prompt, reply]
}

#[test]
fn each_gets_what_its_scope_asks_for() {
    let follower = Follower::without_files(Reducer::new());
    let scopes = [Scope::tree(), Scope::full(), Scope::conversation().only(["root"]), Scope::full().only(["ann"])];
    let mut clients = scopes.clone().map(|scope| Client::new(&follower, scope));
    let call = json!({"sessionUpdate": "tool_call", "toolCallId": "c1", "rawInput": {"command": "ls"}});
    let alias = Event::new("a", EventKind::Alias { alias: "ann".into() });
    for events in [vec![], Normalizer::new().push(call), say("a", "one").into(), vec![alias], say("a", "two").into()] {
        send_events(&follower, events);
        for (client, scope) in clients.iter_mut().zip(&scopes) {
            client.until(|session| *session == follower.session(scope));
        }
    }
    assert_eq!(texts_of(&clients[3].session, "a"), ["one", "ok", "two", "ok"]);
    let has_raw = |client: &Client| client.session.root().tool("c1").map(|tool| tool.raw_input.is_some());
    assert_eq!(clients.each_ref().map(has_raw), [None, Some(true), Some(false), None]);
}

#[test]
fn one_resumes_from_its_number_and_from_no_other_followers() {
    let earlier = Follower::without_files(Reducer::new());
    let scope = Scope::full();
    let mut client = Client::new(&earlier, scope.clone());
    client.until(|_| true);
    send_events(&earlier, say("a", "missed"));
    client.subscription = earlier.subscribe(scope.clone(), Some(client.seq));
    client.until_texts("a", &["missed", "ok"]);
    assert_eq!(client.snapshots, 1);

    let later = Follower::without_files(Reducer::new());
    (0..9).for_each(|_| send_events(&later, say("b", "other")));
    for number in [client.seq, 0, u64::MAX] {
        let first = block_on_stream(later.subscribe(scope.clone(), Some(number))).next().unwrap();
        assert!(matches!(first.change, Change::Snapshot { .. }), "{number}");
    }
}

#[test]
fn a_slow_one_gets_a_fresh_snapshot_and_holds_up_nobody() {
    let follower = Follower::without_files(Reducer::new());
    let [mut quick, mut slow] = [(); 2].map(|()| Client::new(&follower, Scope::full()));
    quick.until(|_| true);
    slow.until(|_| true);
    for round in 1..=4 {
        send_events(&follower, (0..MAX_BACKLOG / 4).flat_map(|_| say("a", "more")));
        quick.until(|session| texts_of(session, "a").len() == round * MAX_BACKLOG / 2);
    }
    slow.until(|session| *session == quick.session);
    assert_eq!((quick.snapshots, slow.snapshots), (1, 2));
}

#[test]
fn a_start_is_told_by_a_heartbeat_and_closing_ends_the_stream() {
    let follower = Follower::without_files(Reducer::new());
    let mut patches = block_on_stream(follower.subscribe(Scope::tree(), None));
    patches.next();
    follower.inject(vec![Event::new("a", AgentInfo::new().description("Dig"))]);
    follower.close();
    let patches: Vec<_> = patches.collect();
    let [.., change, beat] = &patches[..] else { panic!("{patches:?}") };
    let Change::Heartbeat(heartbeat) = &beat.change else { panic!("{beat:?}") };
    assert_eq!((beat.seq, heartbeat.working, &*heartbeat.notices[0]), (change.seq, 1, "Sub-agent started: Dig"));
}

/// A harness whose decoder panics on any record except `{}`. The `Arc`'s count shows whether a decoder still exists.
#[derive(Clone, Debug, Default)]
struct PanickingHarness(Arc<()>);

impl Harness for PanickingHarness {
    fn name(&self) -> &str {
        "fragile"
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(self.clone())
    }

    fn recognize(&self, _: &[u8]) -> Option<Format> {
        Some(Format::Transcript)
    }
}

impl Decoder for PanickingHarness {
    fn record(&mut self, record: &[u8], _: &mut Output<'_>) -> serde_json::Result<()> {
        assert_eq!(record, b"{}", "this panic is expected");
        Ok(())
    }
}

#[test]
fn the_thread_ends_with_its_last_user_and_a_panic_ends_the_stream() {
    let home = Scratch::new();
    let harness = PanickingHarness::default();
    let start = || {
        let bridge = home.bridge().with_harness(harness.clone());
        Follower::start(&bridge, bridge.find(home.write("log.jsonl", "{}\n")).unwrap(), Reducer::new()).unwrap()
    };
    drop(start().subscribe(Scope::tree(), None));
    eventually(|| Arc::strong_count(&harness.0) == 1);

    let subscription = start().subscribe(Scope::tree(), None);
    home.append("log.jsonl", "[]\n");
    assert_eq!(block_on_stream(subscription).count(), 1);
}

#[test]
fn states_gather_changes_and_end_with_the_last() {
    let follower = Follower::without_files(Reducer::new());
    let mut states = follower.states();
    assert_eq!(states.next().unwrap().agents.len(), 1);
    send_events(&follower, say("a", "one"));
    send_events(&follower, say("b", "two"));
    assert_eq!(texts_of(&states.next().unwrap(), "b"), ["two", "ok"]);
    follower.inject(say("c", "three").into());
    follower.close();
    assert_eq!(states.last().unwrap().agents.len(), 4);
}
