//! Tests of the reducer's rules for a session in which no agent works, but one may be about to be woken.

use offshoot_sdk::event::{MemberInfo, MessageInfo, ProcessInfo, TeamInfo, WakeFact};
use offshoot_sdk::liveness::SessionState::{self, Done, Idle, Working};
use offshoot_sdk::{AgentKind, Reducer, Source};

use super::*;

fn state(events: &[Vec<Event>], second: u64) -> SessionState {
    let mut reducer = Reducer::new();
    reducer.extend(events.concat());
    reducer.set_now(at(second));
    reducer.session().state()
}

fn fact(second: u64, fact: WakeFact) -> Vec<Event> {
    vec![event("root", second, fact)]
}

/// The root's turn lasts from 0 to 10, and its background child's from 5 to `child_end`.
fn with_child(child_end: u64, status: Status) -> Vec<Event> {
    [turn("root", 0, 10, Status::Completed), background_child("a", 5), turn("a", 5, child_end, status)].concat()
}

fn tracked(child_end: u64) -> Vec<Event> {
    [fact(0, WakeFact::ResultsWakeParents), with_child(child_end, Status::Completed)].concat()
}

#[test]
fn a_result_that_is_not_delivered_keeps_the_session_at_work_for_a_limited_time() {
    assert_eq!([21, 34, 35].map(|second| state(&[tracked(20)], second)), [Working, Working, Done]);
    let woken = [tracked(20), fact(22, WakeFact::delivered("a")), turn("root", 22, 23, Status::Completed)];
    assert_eq!(state(&woken, 23), Done);
}

#[test]
fn a_result_from_the_middle_of_a_turn_counts_until_it_is_delivered() {
    assert_eq!(state(&[tracked(8)], 10), Working);
    assert_eq!(state(&[tracked(8), fact(9, WakeFact::delivered("a"))], 10), Done);
}

#[test]
fn each_turn_of_a_child_has_a_result_of_its_own() {
    let again = [tracked(7), fact(8, WakeFact::delivered("a")), turn("a", 9, 20, Status::Completed)];
    assert_eq!(state(&again, 21), Working);
}

#[test]
fn nothing_is_expected_of_a_harness_that_never_wakes_or_has_gone() {
    assert_eq!(state(&[fact(0, WakeFact::ResultsNeverWake), with_child(20, Status::Completed)], 20), Done);
    assert_eq!(state(&[tracked(20), fact(21, WakeFact::Exited)], 21), Done);
    assert_eq!(state(&[tracked(20), vec![event("root", 21, ProcessInfo::new(false))]], 21), Done);
    assert_eq!(state(&[fact(0, WakeFact::ResultsWakeParents), with_child(20, Status::Cancelled)], 20), Done);
}

#[test]
fn a_source_that_reports_no_deliveries_gets_a_short_grace_period() {
    assert_eq!([24, 25].map(|second| state(&[with_child(20, Status::Failed)], second)), [Working, Done]);
    assert_eq!(state(&[with_child(8, Status::Completed)], 10), Done);
}

#[test]
fn queued_input_starts_the_next_turn_unless_it_was_taken() {
    let queued = [turn("root", 0, 10, Status::Completed), fact(5, WakeFact::Queued)].concat();
    assert_eq!(state(std::slice::from_ref(&queued), 11), Working);
    assert_eq!(state(&[queued.clone(), fact(6, WakeFact::Unqueued)], 11), Done);
    assert_eq!(state(&[queued, turn("root", 11, 12, Status::Completed)], 12), Done);
}

#[test]
fn an_idle_teammate_does_not_work_unless_a_message_is_on_its_way() {
    let team = [
        fact(0, WakeFact::ResultsNeverWake),
        with_child(7, Status::Completed),
        vec![
            event("a", 5, AgentInfo::new().kind(AgentKind::Teammate)),
            event("root", 5, TeamInfo::new("crew").lead("lead")),
            event("root", 5, MemberInfo::new("crew", "ann").agent_id("a")),
        ],
    ]
    .concat();
    assert_eq!(state(std::slice::from_ref(&team), 10), Done);
    let sent = [team, vec![event("root", 9, MessageInfo::new("crew", "lead", "ann", "More"))]].concat();
    assert_eq!(state(std::slice::from_ref(&sent), 10), Working);
    assert_eq!(state(&[sent, turn("a", 11, 12, Status::Completed)], 12), Done);
}

#[test]
fn housekeeping_is_no_work_and_a_session_without_a_prompt_is_idle() {
    let housekeeping = vec![event("h", 9, AgentInfo::new().kind(AgentKind::Housekeeping).background(true))];
    assert_eq!(state(&[turn("root", 0, 10, Status::Completed), housekeeping, prompt("h", 9)], 10), Done);
    assert_eq!(state(&[vec![Event::new("root", Status::Completed)]], 10), Idle);
}

#[test]
fn the_end_of_the_grace_period_reaches_a_client_as_a_patch() {
    let mut reducer = Reducer::new();
    let mut session = Reducer::new().session();
    reducer.extend(tracked(20));
    let states = [21, 40].map(|second| {
        reducer.set_now(at(second));
        for patch in reducer.drain() {
            session.apply(patch).unwrap();
        }
        session.state()
    });
    assert_eq!(states, [Working, Done]);
}

#[test]
fn hooks_settle_a_doubt_about_the_end_unless_the_process_has_it() {
    let from = |source, events: Vec<Event>| events.into_iter().map(|event| event.source(source)).collect::<Vec<_>>();
    let doubt = |source| from(source, fact(10, WakeFact::EndInDoubt { seconds: 30 }));
    let guess = event("root", 10, Status::Completed).rank(offshoot_sdk::event::Rank::Weak);
    let file =
        [from(Source::Transcript, [prompt("root", 0), vec![guess]].concat()), doubt(Source::Transcript)].concat();
    assert_eq!([39, 40].map(|second| state(std::slice::from_ref(&file), second)), [Working, Done]);
    assert_eq!(state(&[file.clone(), from(Source::Hook, prompt("root", 0))], 300), Working);
    let stopped = [file, from(Source::Hook, turn("root", 0, 11, Status::Completed))].concat();
    assert_eq!(state(std::slice::from_ref(&stopped), 11), Done);
    assert_eq!(state(&[stopped, doubt(Source::Process)], 11), Working);
}
