//! Tests that a clock which jumps changes neither a status nor a rewind.
//!
//! A scenario is a list of events in the order in which they happened. Each is tried with a jump before every event.

use offshoot_sdk::event::{Link, ProcessInfo, TextUpdate, ToolUpdate};
use offshoot_sdk::{Event, EventKind, Launch, Reducer, Session, Source, Status, Timestamp, ToolStatus};

use crate::support::{at, outline};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// The seconds between two events of a scenario.
const STEP: i64 = 10;

fn time(second: i64) -> Timestamp {
    Timestamp::from_millis(at(0).millis() + 1000 * second)
}

fn prompt(agent: &str) -> Event {
    Event::new(agent, EventKind::TurnStarted)
}

fn work(agent: &str) -> Event {
    Event::new(agent, Status::Running)
}

fn launch() -> Vec<Event> {
    let call = ToolUpdate::new("c").status(ToolStatus::InProgress).launch(Launch::new());
    let from_parent = |kind: EventKind| Event::new("child", kind).source(Source::Parent);
    vec![
        prompt("root"),
        Event::new("root", call),
        from_parent(Link::new("root").call("c").into()),
        from_parent(Status::Running.into()),
        from_parent(EventKind::Ready),
        prompt("child"),
        work("child"),
    ]
}

fn outcome(status: Status) -> Event {
    Event::new("child", status).source(Source::Parent)
}

/// Reduces the events with their times moved by `offset`, which gets each event's position. `now` is in seconds.
fn reduce(events: &[Event], offset: impl Fn(usize) -> i64, now: i64) -> Session {
    let timed = |(position, event): (usize, &Event)| event.clone().at(time(STEP * position as i64 + offset(position)));
    let mut reducer = Reducer::new();
    reducer.extend(events.iter().enumerate().map(timed));
    reducer.set_now(time(now));
    reducer.session()
}

/// Checks the tree at `now`, with each event alone in the future, and with the clock set back before each event.
#[track_caller]
fn check(events: &[Event], now: i64, expected: &str) {
    assert_eq!(outline(&reduce(events, |_| 0, now)), expected);
    for jump in 0..events.len() {
        let session = reduce(events, |position| if position == jump { DAY } else { 0 }, now);
        assert_eq!(outline(&session), expected, "event {jump} is in the future");
        for seconds in [HOUR, DAY] {
            // The clock was ahead until the jump, and is right from then on.
            let session = reduce(events, |position| if position < jump { seconds } else { 0 }, now);
            assert_eq!(outline(&session), expected, "set back by {seconds} s before event {jump}");
        }
    }
}

#[test]
fn agents_that_were_killed_are_lost_and_those_at_work_are_running() {
    check(&launch(), 120, "root running\n  child running\n");
    check(&launch(), HOUR / 2, "root lost\n  child lost\n");
}

#[test]
fn an_ending_that_is_older_than_its_turn_still_ends_it() {
    let finished = [Event::new("child", Status::Completed), Event::new("root", Status::Completed)];
    check(&[launch(), finished.into()].concat(), 120, "root completed\n  child completed\n");
    for status in [Status::Completed, Status::Failed, Status::Cancelled] {
        let expected = format!("root running\n  child {}\n", status.as_str());
        check(&[launch(), vec![outcome(status), work("root")]].concat(), 120, &expected);
    }
}

#[test]
fn an_outcome_of_an_earlier_turn_does_not_end_a_later_one() {
    let resumed = [Event::new("child", Status::Completed), outcome(Status::Completed), prompt("child"), work("child")];
    check(&[launch(), resumed.into()].concat(), 120, "root running\n  child running\n");
}

#[test]
fn a_child_is_cancelled_with_its_parent() {
    check(
        &[launch(), vec![Event::new("root", Status::Cancelled)]].concat(),
        120,
        "root cancelled\n  child cancelled\n",
    );
}

#[test]
fn a_process_that_began_before_the_clock_was_set_back_still_vouches_for_its_agent() {
    let process = Event::new("root", ProcessInfo::new(true).since(time(DAY))).source(Source::Process);
    let session = reduce(&[process, prompt("root"), work("root")], |position| if position < 2 { DAY } else { 0 }, HOUR);
    assert_eq!(session.root().status, Status::Running);
}

#[test]
fn a_follower_finds_an_agent_lost_although_its_last_record_is_in_the_future() {
    let mut reducer = Reducer::new();
    reducer.extend([prompt("root").at(time(0)), work("root").at(time(DAY))]);
    for (now, status) in [(60, Status::Running), (HOUR, Status::Lost)] {
        reducer.set_now(time(now));
        assert_eq!(reducer.session().root().status, status);
    }
}

#[test]
fn turns_keep_their_number_their_outcomes_and_about_their_length() {
    let reply = Event::new("root", TextUpdate::assistant("Done"));
    let turn = |status| [prompt("root"), reply.clone(), reply.clone(), Event::new("root", status)];
    let events = [turn(Status::Completed), turn(Status::Failed), turn(Status::Completed)].concat();
    for jump in 0..events.len() - 1 {
        let set_back = reduce(&events, |position| if position <= jump { HOUR } else { 0 }, 200);
        let ahead = reduce(&events, |position| if position == jump { DAY } else { 0 }, 200);
        for root in [set_back.root(), ahead.root()] {
            let outcomes: Vec<_> = root.turns.iter().filter_map(|turn| turn.status).collect();
            assert_eq!(outcomes, [Status::Completed, Status::Failed, Status::Completed], "at event {jump}");
            assert!(root.turns.iter().all(|turn| turn.started_at <= turn.ended_at), "at event {jump}");
            assert!((80_000..=100_000).contains(&root.worked_ms.unwrap()), "at event {jump}: {:?}", root.turns);
        }
    }
}

#[test]
fn a_result_that_is_stored_with_its_call_is_no_jump() {
    let result = Event::new("child", ToolUpdate::new("build").status(ToolStatus::Completed));
    let said_meanwhile = Event::new("child", TextUpdate::assistant("Building"));
    let events = [launch(), vec![result, said_meanwhile, work("child"), outcome(Status::Failed)]].concat();
    let late = [events.len() - 4, events.len() - 1];
    let session = reduce(&events, |position| if late.contains(&position) { HOUR } else { 0 }, HOUR + 200);
    assert_eq!(session.agents[1].status, Status::Failed);
    assert_eq!(session.agents[1].turns[0].ended_at, Some(time(HOUR + STEP * late[0] as i64)));
}

#[test]
fn a_rewind_goes_by_order() {
    let say = |text: &str| Event::new("root", TextUpdate::user(text));
    let events = [
        say("kept"),
        Event::new("root", EventKind::Mark { mark: 7 }),
        say("undone"),
        Event::new("root", ToolUpdate::new("undone too")),
        Event::new("root", EventKind::RewindToMark { mark: 7 }),
        say("new"),
        Event::new("root", EventKind::RewindToMark { mark: 8 }),
    ];
    for direction in [-HOUR, -STEP, 0] {
        let session = reduce(&events, |position| direction * position as i64, 100);
        let rewound: Vec<_> = session.root().blocks().iter().map(|block| block.rewound).collect();
        assert_eq!(rewound, [false, true, true, false]);
    }
}

#[test]
fn a_rewind_also_covers_what_earlier_rewinds_have_left() {
    let say = |text: &str| Event::new("root", TextUpdate::user(text));
    let mark = |mark| Event::new("root", EventKind::Mark { mark });
    let rewind = |mark| Event::new("root", EventKind::RewindToMark { mark });
    let rewound = |events: &[Event]| -> Vec<_> {
        reduce(events, |_| 0, 200).root().blocks().iter().map(|block| block.rewound).collect()
    };
    let mut events = vec![say("a"), mark(1), say("b"), mark(2), say("c"), rewind(2), say("d"), rewind(2), say("e")];
    assert_eq!(rewound(&events), [false, false, true, true, false]);
    events.extend([rewind(1), say("f")]);
    assert_eq!(rewound(&events), [false, true, true, true, true, false]);
}
