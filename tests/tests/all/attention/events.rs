//! Tests of a monitor's list of the sessions at work, and of its attention events.

use std::time::Duration;

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::{AttentionEvent, AttentionEvents, Monitor};
use offshoot_acp_bridge::{Bridge, Home, ManualClock};
use offshoot_sdk::{Permission, Source};
use serde_json::{Value, json};

use super::*;
use crate::support::{Scratch, eventually, jsonl};

struct Watched {
    home: Scratch,
    clock: ManualClock,
    monitor: Monitor,
}

impl Watched {
    /// A home whose clock stands at second 100.
    fn new() -> Self {
        let home = Scratch::new();
        let clock = ManualClock::new(at(100));
        let monitor = Monitor::new(&Bridge::new(Home::at(home.path()).with_clock(&clock)));
        Self { home, clock, monitor }
    }

    fn push(&self, id: &str, events: Vec<Event>) {
        self.monitor.inject("claude", id, events);
    }

    /// Writes a stored session, whose root's last record is `last`.
    fn write(&self, id: &str, second: u64, last: Value) {
        let record = |kind: &str, part: Value| {
            json!({"uuid": kind, "cwd": "/app", "timestamp": at(second).to_string(), "type": kind,
                "message": {"parts": [part]}})
        };
        let records = [record("user", json!({"text": "Go"})), record("assistant", last)];
        self.home.write(&format!(".qwen/projects/-app/chats/{id}.jsonl"), jsonl(&records));
    }

    /// Returns the events so far. It ends one more session and waits for that, so that a wrong event has time to come.
    fn drain(&self, events: &mut AttentionEvents, second: u64) -> Vec<String> {
        let last = format!("last{second}");
        self.push(&last, turn("root", second, second, Status::Completed));
        let before_last = std::iter::repeat_with(|| next(events)).take_while(|event| event.session_id != last);
        before_last.map(|event| describe(&event)).collect()
    }
}

fn next(events: &mut AttentionEvents) -> AttentionEvent {
    let mut next = None;
    eventually(|| {
        next = events.next().now_or_never().flatten();
        next.is_some()
    });
    next.unwrap()
}

fn describe(event: &AttentionEvent) -> String {
    let subject = event.request.as_ref().and_then(|request| request.subject.as_deref());
    format!("{} {} {}", event.session_id, event.kind.as_str(), subject.unwrap_or(event.state.as_str()))
}

fn asks(agent: &str, second: u64, id: u64, title: &str) -> Vec<Event> {
    vec![event(agent, second, Permission::new(json!(id), agent, Vec::new()).title(title)).source(Source::Acp)]
}

#[test]
fn at_the_start_open_requests_are_told_and_earlier_ends_are_not() {
    let watched = Watched::new();
    watched.write("old", 90, json!({"text": "Done"}));
    watched.push("asking", [prompt("root", 80), asks("root", 81, 1, "rm")].concat());
    let mut first = watched.monitor.attention();
    assert_eq!(watched.drain(&mut first, 101), ["asking needsInput rm"]);
    let mut second = watched.monitor.attention();
    assert_eq!(watched.drain(&mut second, 102), ["asking needsInput rm"]);
}

#[test]
fn a_row_at_work_says_since_when_its_root_works_and_its_child_waits() {
    let watched = Watched::new();
    watched.push("s", [prompt("root", 80), background_child("a", 82), asks("a", 85, 1, "make")].concat());
    eventually(|| !watched.monitor.at_work().sessions.is_empty());
    let row = watched.monitor.at_work().sessions.remove(0);
    assert_eq!((row.working_since, row.requests[0].since), (Some(at(80)), Some(at(85))));
}

#[test]
fn each_request_is_told_once_with_the_child_that_asks() {
    let watched = Watched::new();
    let mut events = watched.monitor.attention();
    watched.push("s", [prompt("root", 101), background_child("a", 102), asks("a", 103, 1, "make")].concat());
    let request = next(&mut events).request.unwrap();
    assert_eq!((request.agent_id.as_str(), request.agent_title.as_deref()), ("a", Some("Look around")));
    watched.push("s", asks("a", 104, 2, "make"));
    assert_eq!(describe(&next(&mut events)), "s needsInput make");
    watched.push("s", vec![event("root", 105, TextUpdate::assistant("Meanwhile"))]);
    assert_eq!(watched.drain(&mut events, 106), [""; 0]);
}

#[test]
fn a_whole_turn_between_two_looks_is_told_and_a_second_report_of_its_end_is_not() {
    let watched = Watched::new();
    let mut events = watched.monitor.attention();
    for (second, status, expected) in [
        (101, Status::Completed, "s done done"),
        (111, Status::Completed, "s done done"),
        (121, Status::Cancelled, "s failed cancelled"),
    ] {
        watched.push("s", turn("root", second, second + 1, status));
        assert_eq!(describe(&next(&mut events)), expected);
        watched.push("s", vec![event("root", second + 2, status).source(Source::Hook)]);
        assert_eq!(watched.drain(&mut events, second + 3), [""; 0]);
    }
}

#[test]
fn a_short_turn_that_only_hooks_have_reported_is_told() {
    let watched = Watched::new();
    watched.write("s", 90, json!({"text": "Done"}));
    let mut events = watched.monitor.attention();
    assert_eq!(watched.drain(&mut events, 100), [""; 0]);
    let hooks = turn("root", 101, 102, Status::Completed).into_iter().map(|event| event.source(Source::Hook));
    watched.monitor.inject("qwen", "s", hooks.collect());
    assert_eq!(describe(&next(&mut events)), "s done done");
}

#[test]
fn a_dialog_that_a_process_restates_and_a_hook_describes_is_one_request() {
    let watched = Watched::new();
    let mut events = watched.monitor.attention();
    let dialog = |second| vec![event("root", second, Status::Waiting).source(Source::Process)];
    watched.push("s", [prompt("root", 101), dialog(102)].concat());
    assert_eq!(describe(&next(&mut events)), "s needsInput needsInput");
    watched.push("s", dialog(103));
    assert_eq!(watched.drain(&mut events, 104), [""; 0]);
    let request = Permission::new(Value::Null, "root", Vec::new()).title("make");
    watched.push("s", vec![event("root", 105, request).source(Source::Hook)]);
    assert_eq!(watched.drain(&mut events, 106), [""; 0]);
}

#[test]
fn a_session_ends_when_its_root_is_no_longer_expected_to_wake_or_is_lost() {
    let watched = Watched::new();
    let mut events = watched.monitor.attention();
    let child = [background_child("a", 91), turn("a", 91, 99, Status::Completed)].concat();
    watched.push("waking", [turn("root", 90, 92, Status::Completed), child].concat());
    watched.push("killed", prompt("root", 95));
    assert_eq!(watched.drain(&mut events, 100), [""; 0]);
    watched.clock.advance(Duration::from_secs(20));
    assert_eq!(describe(&next(&mut events)), "waking done done");
    watched.clock.advance(Duration::from_secs(600));
    assert_eq!(describe(&next(&mut events)), "killed failed lost");
}

#[test]
fn hundreds_of_sessions_that_start_and_end_together_are_all_told() {
    let watched = Watched::new();
    let mut events = watched.monitor.attention();
    let ids: Vec<_> = (0..200).map(|number| format!("s{number:03}")).collect();
    for id in &ids {
        watched.write(id, 100, json!({"text": "Done"}));
    }
    let mut told: Vec<_> = ids.iter().map(|_| next(&mut events).session_id).collect();
    told.sort();
    assert_eq!(told, ids);
}

#[test]
fn the_list_has_only_sessions_at_work_and_those_that_need_input_first() {
    let watched = Watched::new();
    watched.write("done", 99, json!({"text": "Done"}));
    watched.write("stored", 95, json!({"functionCall": {"id": "c1", "name": "read_file", "args": {}}}));
    watched.push("asking", [prompt("root", 80), asks("root", 81, 1, "rm")].concat());
    watched.push("newest", prompt("root", 98));
    let rows = watched.monitor.at_work().sessions;
    assert_eq!(rows.iter().map(|row| row.summary.id.as_str()).collect::<Vec<_>>(), ["asking", "newest", "stored"]);
    assert_eq!(rows[0].requests[0].subject.as_deref(), Some("rm"));
}
