//! An agent's turns, and the time that it worked.

use std::time::Duration;

use offshoot_sdk::event::{Link, Rank};
use offshoot_sdk::{Agent, Event, EventKind, Source, Status};

use super::{Chat, call, file, live, merged, reply, user};
use crate::support::at;

/// Each turn as its start and end in seconds, and its status.
fn turns(agent: &Agent) -> Vec<(u64, Option<u64>, Option<Status>)> {
    let second = |time: offshoot_sdk::Timestamp| time.since(at(0)).as_secs();
    agent.turns.iter().map(|turn| (second(turn.started_at.unwrap()), turn.ended_at.map(second), turn.status)).collect()
}

fn turn(event: fn(u64, EventKind) -> Event, start: u64, end: u64) -> Vec<Event> {
    let kinds = [(start, EventKind::TurnStarted), (end, reply("ok").into()), (end, Status::Completed.into())];
    kinds.into_iter().map(|(second, kind)| event(second, kind)).collect()
}

const COMPLETED: Option<Status> = Some(Status::Completed);

#[test]
fn the_idle_time_before_a_follow_up_is_not_work() {
    let events = [turn(file, 10, 15), turn(file, 3600, 3607), vec![file(7200, EventKind::TurnStarted)]].concat();
    let session = merged(&[&events]);
    let root = session.root();
    assert_eq!(turns(root), [(10, Some(15), COMPLETED), (3600, Some(3607), COMPLETED), (7200, None, None)]);
    assert_eq!((root.worked_ms, root.working_since), (Some(12_000), Some(at(7200))));
    assert_eq!(root.duration(at(7203)), Some(Duration::from_secs(15)));
}

#[test]
fn inherited_records_add_no_time() {
    let inherited = turn(file, 1, 50).into_iter().map(|event| event.copied(true));
    let events: Vec<_> = inherited.chain([file(60, user("Old").inherited(true))]).chain(turn(file, 900, 904)).collect();
    let session = merged(&[&events]);
    assert_eq!((session.root().started_at, session.root().worked_ms), (Some(at(900)), Some(4000)));
}

#[test]
fn a_turn_with_no_end_lasts_until_its_last_activity() {
    let mut chat = Chat::new();
    chat.send([file(0, EventKind::TurnStarted), file(4, call("c"))]);
    chat.reducer.set_now(at(5000));
    chat.send([]);
    assert_eq!(turns(chat.root()), [(0, Some(4), Some(Status::Lost))]);
    chat.send(turn(file, 5000, 5002));
    assert_eq!(turns(chat.root()), [(0, Some(4), Some(Status::Lost)), (5000, Some(5002), COMPLETED)]);
}

#[test]
fn a_turn_goes_on_after_an_end_that_was_only_a_guess() {
    let guess = file(2, Status::Completed).rank(Rank::Weak);
    let events = [file(0, EventKind::TurnStarted), guess, file(30, Status::Running), file(40, Status::Failed)];
    assert_eq!(turns(merged(&[&events]).root()), [(0, Some(40), Some(Status::Failed))]);
}

#[test]
fn a_turn_that_two_sources_have_counts_once_and_starts_with_the_first() {
    let stream = [turn(live, 10, 15), vec![live(99, EventKind::TurnStarted)]].concat();
    assert_eq!(turns(merged(&[&turn(file, 10, 15), &stream]).root()), [(10, Some(15), COMPLETED), (99, None, None)]);
}

#[test]
fn a_child_ends_with_its_last_reply_and_not_when_its_parent_hears_of_it() {
    let child = |second, kind: EventKind| Event::new("child", kind).at(at(second));
    let own = [child(1, Link::new("root").into()), child(1, EventKind::TurnStarted), child(6, reply("ok").into())];
    let notified = [child(200, Status::Completed.into()).source(Source::Parent)];
    assert_eq!(turns(&merged(&[&own, &notified]).agents[1]), [(1, Some(6), COMPLETED)]);
}

#[test]
fn a_turn_that_only_the_connection_saw_fail_is_listed() {
    let failed = [live(20, EventKind::TurnStarted), live(22, Status::Failed)];
    let expected = [(1, Some(5), COMPLETED), (20, Some(22), Some(Status::Failed)), (40, Some(44), COMPLETED)];
    // The connection may have resumed the session only after the first turn.
    for first in [turn(live, 1, 5), Vec::new()] {
        let stream = [first, failed.to_vec()].concat();
        assert_eq!(turns(merged(&[&stream, &turn(file, 1, 5)]).root()), expected[..2]);
        let stream = [stream, turn(live, 40, 44)].concat();
        let files = [turn(file, 1, 5), turn(file, 40, 44)].concat();
        assert_eq!(turns(merged(&[&stream, &files]).root()), expected);
    }
}

#[test]
fn a_cancellation_that_the_files_lack_ends_its_turn() {
    for second_start in [4, 60] {
        let cancelled = vec![live(1, EventKind::TurnStarted), live(3, Status::Cancelled)];
        let stream = [cancelled, turn(live, second_start, 65)].concat();
        let files = [vec![file(1, EventKind::TurnStarted)], turn(file, second_start, 65)].concat();
        let expected = [(1, Some(3), Some(Status::Cancelled)), (second_start, Some(65), COMPLETED)];
        assert_eq!(turns(merged(&[&stream, &files]).root()), expected);
    }
}
