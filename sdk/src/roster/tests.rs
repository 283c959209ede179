//! Tests which children a `Roster` lists as sessions start, end, resume and move between terminals, and tests its
//! limits.

use super::*;
use crate::event::{AgentInfo, EventKind, Link};
use crate::limits::MAX_ROSTER_KEYS;
use crate::{AgentId, AgentKind, Status};

const TAB: Option<&str> = Some("tab");

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_millis(seconds * 1000)
}

fn spawn(child: &str, seconds: i64) -> [Event; 2] {
    [EventKind::from(Link::new(AgentId::root())), EventKind::Activity]
        .map(|kind| Event::new(child, kind).at(at(seconds)))
}

fn ids(running: Option<RunningChildren>) -> Vec<String> {
    running.iter().flat_map(|running| &running.children).map(|child| child.id.to_string()).collect()
}

fn with_child(mut roster: Roster) -> Roster {
    roster.start(TAB, "s", at(0));
    assert!(roster.apply(TAB, "s", spawn("a", 1)));
    roster
}

#[test]
fn lists_who_works_at_any_depth_and_drops_who_has_ended() {
    for outcome in [Status::Completed, Status::Failed, Status::Cancelled] {
        let mut roster = with_child(Roster::new());
        roster.start(TAB, "s", at(2));
        roster.apply(TAB, "s", spawn("a", 2));
        roster.apply(None, "s", [Event::new("b", Link::new("a")), Event::new("b", Status::Waiting)]);
        roster.apply(TAB, "s", [Event::new("title", AgentInfo::new().kind(AgentKind::Housekeeping))]);
        roster.apply(TAB, "s", [Event::new("undeclared", outcome), Event::new(AgentId::root(), Status::Completed)]);
        assert_eq!(ids(roster.in_terminal("tab", at(3))), ["a", "b"]);
        assert_eq!(roster.all(at(3)), [roster.in_session("s", at(3)).unwrap()]);
        roster.apply(TAB, "s", [Event::new("b", outcome).at(at(4))]);
        assert_eq!(ids(roster.in_terminal("tab", at(5))), ["a"]);
    }
}

#[test]
fn a_new_session_clears_the_terminal_and_events_of_the_previous_one_are_dropped() {
    let mut roster = with_child(Roster::new());
    roster.start(TAB, "next", at(2));
    assert!(!roster.apply(TAB, "s", spawn("late", 3)));
    assert_eq!(roster.all(at(3)), []);
    roster.apply(TAB, "next", spawn("b", 4));
    roster.end(TAB, "s", at(5));
    assert_eq!(ids(roster.in_terminal("tab", at(5))), ["b"]);
}

#[test]
fn a_terminal_with_no_live_agent_takes_no_events() {
    type Stop = fn(&mut Roster);
    let stops: [(Stop, _); 3] = [
        (|roster| roster.end(TAB, "s", at(2)), TerminalState::Vacant),
        (|roster| roster.end(None, "s", at(2)), TerminalState::Vacant),
        (|roster| roster.close_terminal("tab", at(2)), TerminalState::Closed),
    ];
    for (stop, state) in stops {
        let mut roster = with_child(Roster::new());
        assert!(!roster.apply(Some("unknown"), "s", spawn("b", 1)));
        stop(&mut roster);
        assert!(!roster.apply(TAB, "s", spawn("b", 3)) && !roster.apply(None, "s", spawn("b", 3)));
        assert_eq!((roster.all(at(3)), roster.terminal_state("tab")), (Vec::new(), state));
    }
}

#[test]
fn a_resumed_session_does_not_bring_back_the_children_of_its_last_run() {
    let mut roster = with_child(Roster::new());
    roster.end(TAB, "s", at(2));
    roster.start(TAB, "s", at(3));
    roster.apply(None, "s", spawn("a", 1).into_iter().chain(spawn("b", 4)));
    assert_eq!(ids(roster.in_terminal("tab", at(5))), ["b"]);
}

#[test]
fn a_session_in_two_terminals_outlives_the_first() {
    let mut roster = with_child(Roster::new());
    roster.start(Some("other"), "s", at(2));
    assert_eq!(roster.all(at(2))[0].terminal_ids, ["other", "tab"]);
    roster.end(TAB, "s", at(3));
    assert_eq!(roster.in_terminal("tab", at(3)), None);
    assert_eq!(ids(roster.in_terminal("other", at(3))), ["a"]);
}

#[test]
fn a_quiet_child_is_dropped_until_its_next_event() {
    for (roster, limit) in [(Roster::new(), 600), (Roster::new().lost_after(Duration::from_secs(30)), 30)] {
        let mut roster = with_child(roster);
        assert_eq!(ids(roster.in_terminal("tab", at(limit))), ["a"]);
        assert_eq!(roster.in_terminal("tab", at(limit + 1)), None);
        roster.apply(TAB, "s", [Event::new("a", EventKind::Activity).at(at(limit + 2))]);
        assert_eq!(ids(roster.in_terminal("tab", at(limit + 2))), ["a"]);
    }
}

#[test]
fn children_over_the_cap_are_counted_and_move_up() {
    for (roster, cap) in [(Roster::new(), 64), (Roster::new().max_children(3), 3)] {
        let mut roster = with_child(roster);
        roster.apply(TAB, "s", (0..=cap).flat_map(|number| spawn(&number.to_string(), 2)));
        let size = |roster: &mut Roster| roster.in_terminal("tab", at(3)).map(|all| (all.children.len(), all.overflow));
        assert_eq!(size(&mut roster), Some((cap, 2)));
        roster.apply(TAB, "s", [Event::new("a", Status::Completed).at(at(3))]);
        assert_eq!(size(&mut roster), Some((cap, 1)));
    }
}

#[test]
fn the_least_recently_used_session_is_forgotten() {
    let mut roster = with_child(Roster::new());
    roster.apply(None, "old", spawn("b", 1));
    roster.apply(TAB, "s", []);
    for number in 1..MAX_ROSTER_KEYS {
        roster.start(None, &number.to_string(), at(2));
    }
    assert_eq!(roster.all(at(2)).iter().map(|running| &running.session_id).collect::<Vec<_>>(), ["s"]);
}
