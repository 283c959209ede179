//! Tests of `Follower::wait`.

use std::time::{Duration, SystemTime};

use offshoot_acp_bridge::follow::{Follower, WaitOptions};
use offshoot_sdk::liveness::SessionState;
use offshoot_sdk::{Permission, Reducer};
use serde_json::json;

use super::*;

/// Adds the events with the present time, so that the system's clock finds no agent lost.
fn inject(follower: &Follower, events: Vec<Event>) {
    follower
        .inject(events.into_iter().map(|event| event.at(offshoot_sdk::Timestamp::from(SystemTime::now()))).collect());
}

fn at_work() -> Follower {
    let follower = Follower::without_files(Reducer::new());
    inject(&follower, [prompt("root", 0), background_child("a", 0), prompt("a", 0)].concat());
    follower
}

#[test]
fn it_lasts_while_a_background_child_works_and_gives_the_state_of_the_root() {
    let follower = at_work();
    inject(&follower, vec![event("root", 0, Status::Failed)]);
    let outcome = follower.wait(WaitOptions::new().timeout(Duration::from_millis(50)));
    assert_eq!((outcome.state, outcome.timed_out), (SessionState::Working, true));
    let waiter = follower.clone();
    let waiter = std::thread::spawn(move || waiter.wait(WaitOptions::new()));
    inject(&follower, vec![event("a", 0, Status::Cancelled)]);
    let outcome = waiter.join().unwrap();
    assert_eq!((outcome.state, outcome.timed_out), (SessionState::Failed, false));
}

#[test]
fn it_returns_for_a_request_only_if_asked_to() {
    let follower = at_work();
    inject(&follower, vec![event("a", 0, Permission::new(json!(1), "a", Vec::new()).title("make"))]);
    assert!(follower.wait(WaitOptions::new().timeout(Duration::ZERO)).timed_out);
    let outcome = follower.wait(WaitOptions::new().or_input(true));
    assert_eq!((outcome.state, outcome.requests[0].subject.as_deref()), (SessionState::NeedsInput, Some("make")));
}

#[test]
fn a_session_whose_input_ends_in_the_middle_of_its_work_is_lost() {
    let follower = at_work();
    follower.close();
    assert_eq!(follower.wait(WaitOptions::new()).state, SessionState::Lost);
}

#[test]
fn the_root_decides_when_the_input_ends_while_a_child_works() {
    for (status, state) in [(Status::Completed, SessionState::Done), (Status::Failed, SessionState::Failed)] {
        let follower = at_work();
        let request = Permission::new(json!(1), "a", Vec::new());
        inject(&follower, vec![event("root", 0, status), event("a", 0, request)]);
        follower.close();
        let outcome = follower.wait(WaitOptions::new());
        assert_eq!((outcome.state, outcome.requests.len()), (state, 0));
    }
}

#[test]
fn a_session_whose_transcript_is_deleted_is_lost() {
    let home = crate::support::Scratch::new();
    let now = offshoot_sdk::Timestamp::from(SystemTime::now()).to_string();
    let message = json!({"role": "user", "content": "Go"});
    let prompt = json!({"type": "user", "uuid": "u1", "timestamp": now, "sessionId": "s1", "message": message});
    let path = home.write(".claude/projects/-app/s1.jsonl", format!("{prompt}\n"));
    let follower = home.bridge().follow(&path, offshoot_sdk::Scope::tree()).unwrap();
    std::fs::remove_file(path).unwrap();
    let outcome = follower.wait(WaitOptions::new().timeout(Duration::from_secs(120)));
    assert_eq!((outcome.state, outcome.deleted, outcome.timed_out), (SessionState::Lost, true, false));
}
