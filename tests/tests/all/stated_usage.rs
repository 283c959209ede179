//! Tests of the comparison between a harness's own token total and the requests in its transcripts.

use offshoot_sdk::event::{Link, RequestUsage, StatedUsage};
use offshoot_sdk::{Certainty, Change, Event, EventKind, PatchVersion, Reducer, Session, Source, Tokens};

use crate::support::at;

fn output(count: u64) -> Tokens {
    Tokens::new(0, 0, 0, count)
}

fn request(agent: &str, second: u64, count: u64) -> Event {
    Event::new(agent, RequestUsage::new(format!("request {second}"), output(count))).at(at(second))
}

fn total(count: u64, since: Option<u64>) -> Event {
    Event::new("root", StatedUsage::new(output(count)).since(since.map(at)))
}

fn turn(second: u64) -> Event {
    Event::new("root", EventKind::TurnStarted).at(at(second))
}

fn child() -> Event {
    Event::new("child", Link::new("root"))
}

/// Reduces the events at once, and checks that patches of both versions after each event give the same session.
#[track_caller]
fn reduce(events: &[Event]) -> Session {
    let mut whole = Reducer::new();
    whole.extend(events.iter().cloned());
    for version in [PatchVersion::V1, PatchVersion::V2] {
        let mut reducer = Reducer::new().patch_version(version);
        let Change::Snapshot { mut session, .. } = reducer.drain().remove(0).change else { unreachable!() };
        for event in events {
            reducer.apply(event.clone());
            reducer.drain().into_iter().for_each(|patch| session.apply(patch).unwrap());
        }
        assert_eq!(*session, whole.session());
    }
    whole.session()
}

#[track_caller]
fn unrecorded(events: &[Event]) -> Option<u64> {
    reduce(events).root().unrecorded_usage.map(|tokens| tokens.total())
}

#[test]
fn tokens_in_no_transcript_make_only_the_roots_total_a_lower_bound() {
    let session = reduce(&[request("root", 1, 10), child(), request("child", 2, 20), total(37, None)]);
    let [root, child] = &session.agents[..] else { panic!() };
    assert_eq!(root.unrecorded_usage.map(|tokens| (tokens.output, tokens.api_calls)), Some((7, 0)));
    assert_eq!((root.total_usage.tokens.output, root.total_usage.certainty), (30, Certainty::LowerBound));
    assert_eq!([root.usage.certainty, child.total_usage.certainty], [Certainty::Exact; 2]);
    assert_eq!(child.unrecorded_usage, None);
}

#[test]
fn a_child_that_is_read_after_the_total_explains_the_difference() {
    let session = reduce(&[request("root", 1, 10), total(30, None), child(), request("child", 2, 20)]);
    assert_eq!((session.root().unrecorded_usage, session.root().total_usage.certainty), (None, Certainty::Exact));
}

#[test]
fn a_request_that_two_agents_have_explains_its_tokens_once() {
    assert_eq!(unrecorded(&[total(15, None), child(), request("child", 1, 10), request("root", 1, 10)]), Some(5));
}

#[test]
fn a_lower_total_and_one_that_only_divides_the_tokens_differently_show_nothing() {
    assert_eq!(unrecorded(&[request("root", 1, 10), total(4, None)]), None);
    let as_input = Event::new("root", StatedUsage::new(Tokens::new(10, 0, 0, 0)));
    assert_eq!(unrecorded(&[request("root", 1, 10), as_input]), None);
}

#[test]
fn later_turns_do_not_hide_the_difference_and_a_running_total_replaces_the_earlier_one() {
    let mut events = vec![turn(0), request("root", 1, 10), total(13, None), turn(5), request("root", 6, 20)];
    assert_eq!(unrecorded(&events), Some(3));
    events.push(total(34, None));
    assert_eq!(unrecorded(&events), Some(4));
}

#[test]
fn the_totals_of_processes_are_added_and_a_killed_process_is_left_out() {
    let first = [turn(0), request("root", 1, 10), total(11, Some(0))];
    let killed = [turn(10), request("root", 11, 500)];
    let third = [turn(20), request("root", 21, 30), total(32, Some(20))];
    assert_eq!(unrecorded(&[&first[..], &killed, &third].concat()), Some(3));
}

#[test]
fn the_totals_of_different_sources_are_not_added() {
    let streamed = total(50, None).source(Source::Stream);
    let streamed_request = request("root", 1, 8).source(Source::Stream);
    let live = [streamed_request, streamed];
    let stored = [request("root", 1, 10), total(12, Some(0))];
    assert_eq!(unrecorded(&[live.clone(), stored.clone()].concat()), Some(2));
    assert_eq!(unrecorded(&[stored, live].concat()), Some(2));
}

#[test]
fn after_a_checkpoint_only_the_new_difference_is_given() {
    let mut events = vec![turn(0), request("root", 1, 10), total(13, None)];
    events.iter_mut().for_each(|event| event.accounted = true);
    assert_eq!(unrecorded(&events), None);
    events.extend([turn(5), request("root", 6, 20), total(38, None)]);
    assert_eq!(unrecorded(&events), Some(5));
}

#[test]
fn a_request_that_falls_back_to_another_model_has_only_that_models_counts() {
    let copy = |model: &str, cached, output, partial| {
        Event::new("root", RequestUsage::new("r", Tokens::new(0, 0, cached, output)).model(model).partial(partial))
    };
    let (first, last) = (copy("x", 9000, 1, true), copy("y", 500, 260, false));
    for events in [[first.clone(), last.clone()], [last, first]] {
        let usage = reduce(&events).root().usage.clone();
        assert_eq!(Vec::from_iter(usage.by_model), [("y".to_owned(), Tokens::new(0, 0, 500, 260))]);
        assert_eq!(usage.certainty, Certainty::Exact);
    }
}
