//! Tests that a record which arrives late or out of order makes the reader restart only if the wait for it has ended.

use std::time::Duration;

use offshoot_acp_bridge::{Bridge, Home, ManualClock, Progress, Reader};
use offshoot_sdk::{Reducer, Scope, Status};
use serde_json::json;

use crate::support::{Scratch, at, jsonl};

const ROOT: &str = ".claude/projects/p/s.jsonl";
const CHILD: &str = ".claude/projects/p/s/subagents/agent-a.jsonl";

fn record(kind: &str, uuid: &str, parent: Option<&str>, text: &str) -> String {
    let message = json!({"role": kind, "content": [{"type": "text", "text": text}]});
    jsonl(&[json!({
        "type": kind, "uuid": uuid, "parentUuid": parent, "sessionId": "s", "timestamp": at(1), "message": message,
    })])
}

/// Writes a child's reply, and its prompt after `delay`. Returns the result of the poll that finds the prompt.
fn poll_with_prompt_after(delay: Duration) -> (Progress, Reducer) {
    let home = Scratch::new();
    // The wait begins at the earlier of the file's time and the clock's, so the clock starts long before any file.
    let clock = ManualClock::new(offshoot_sdk::Timestamp::from_millis(0));
    let bridge = Bridge::new(Home::at(home.path()).with_clock(&clock));
    home.append(ROOT, jsonl(&[json!({"type": "permission-mode", "sessionId": "s"})]));
    let mut reader = Reader::new(&bridge.find("s").unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    home.append(ROOT, record("user", "r1", None, "Go"));
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp, "the first record with a time");

    home.append(CHILD, record("assistant", "c2", Some("c1"), "Done"));
    reader.poll(&mut reducer).unwrap();
    clock.advance(delay);
    reader.poll(&mut reducer).unwrap();
    home.append(CHILD, record("user", "c1", None, "Survey"));
    (reader.poll(&mut reducer).unwrap(), reducer)
}

fn child_texts(reducer: &mut Reducer) -> Vec<String> {
    reducer.session().agents[1].blocks().iter().filter_map(|block| block.text()).map(str::to_owned).collect()
}

#[test]
fn a_prompt_just_after_its_reply_needs_no_second_read() {
    let (progress, mut reducer) = poll_with_prompt_after(Duration::from_millis(399));
    assert_eq!(progress, Progress::CaughtUp);
    assert_eq!(child_texts(&mut reducer), ["Survey", "Done"]);
}

#[test]
fn a_reply_is_shown_after_the_wait_and_a_later_prompt_has_the_session_read_again() {
    let (progress, mut reducer) = poll_with_prompt_after(Duration::from_millis(400));
    assert_eq!(progress, Progress::Stale);
    assert_eq!(child_texts(&mut reducer)[0], "Done");
}

#[test]
fn a_followed_session_with_no_turn_is_idle_as_when_it_is_read_once() {
    let home = Scratch::new();
    let clock = ManualClock::new(offshoot_sdk::Timestamp::from_millis(0));
    let bridge = Bridge::new(Home::at(home.path()).with_clock(&clock));
    home.append(ROOT, jsonl(&[json!({"type": "permission-mode", "sessionId": "s"})]));
    let mut reader = Reader::new(&bridge.find("s").unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    let mut status_after_poll = || {
        assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
        reducer.session().root().status
    };
    assert_eq!(status_after_poll(), Status::Completed);
    assert_eq!(bridge.read("s").unwrap().root().status, Status::Completed);
    home.append(ROOT, record("user", "r1", None, "Go"));
    assert_eq!(status_after_poll(), Status::Running);
}
