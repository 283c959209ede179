//! Tests heartbeats, the stall watchdog and the agents' timers, with a real reducer and a simulated clock.

use std::time::Duration;

use super::{Pulse, Vigil, Watchdog};
use crate::event::{AgentInfo, Link, ProcessInfo, ToolUpdate};
use crate::{AgentKind, Catalog, Change, Event, EventKind, Heartbeat, Patch, Reducer, Status, Timestamp, ToolStatus};

fn at(seconds: u64) -> Timestamp {
    Timestamp::from_millis(1_000_000).plus(Duration::from_secs(seconds))
}

/// A sender and a receiver on one simulated clock.
struct Simulation {
    reducer: Reducer,
    pulse: Pulse,
    watchdog: Watchdog,
}

impl Simulation {
    fn new() -> Self {
        let pulse = Pulse::new(Catalog::english());
        let watchdog = Watchdog::new(Duration::from_secs(45));
        let mut simulation = Self { reducer: Reducer::new(), pulse, watchdog };
        simulation.event(0, "root", EventKind::TurnStarted);
        simulation
    }

    fn event(&mut self, second: u64, agent: &str, kind: impl Into<EventKind>) {
        self.reducer.apply(Event::new(agent, kind).at(at(second)));
        self.tick(second);
    }

    fn tick(&mut self, second: u64) {
        self.reducer.set_now(at(second));
        for patch in self.reducer.drain() {
            self.pulse.observe(&patch, at(second));
            self.watchdog.observe(&patch, at(second));
        }
    }

    fn start(&mut self, second: u64, child: &str) {
        self.event(second, child, AgentInfo::new().description(format!("Survey {child}")).background(true));
    }

    fn beat(&mut self, second: u64) -> Option<Heartbeat> {
        self.tick(second);
        let heartbeat = self.pulse.poll(at(second))?;
        self.watchdog.observe(&Patch::new(0, Change::Heartbeat(heartbeat.clone())), at(second));
        Some(heartbeat)
    }

    fn text(&mut self, second: u64) -> String {
        self.beat(second).unwrap().text.unwrap()
    }

    fn agent(&mut self, id: &str) -> crate::Agent {
        self.reducer.session().agent(id).unwrap().clone()
    }
}

#[test]
fn a_start_is_announced_once_and_heartbeats_count_the_children() {
    let mut simulation = Simulation::new();
    simulation.start(1, "a");
    assert_eq!(simulation.beat(1).unwrap().notices, ["Sub-agent started: Survey a"]);
    simulation.event(2, "a", EventKind::Activity);
    assert_eq!(simulation.beat(5), None);
    assert_eq!(simulation.text(13), "Sub-agent processing… (12s)");
    simulation.start(20, "b");
    simulation.event(20, "c", Link::new("b"));
    simulation.event(20, "title", AgentInfo::new().kind(AgentKind::Housekeeping));
    assert_eq!(simulation.beat(20).unwrap().notices, ["Sub-agent started: Survey b", "Sub-agent started"]);
    assert_eq!(simulation.text(64), "3 sub-agents processing… (1m 3s)");
}

#[test]
fn no_text_repeats_the_one_before_it() {
    let mut simulation = Simulation::new();
    simulation.event(0, "root", ProcessInfo::new(true));
    simulation.start(0, "a");
    let mut texts = vec![simulation.text(0)];
    simulation.event(0, "a", Status::Completed);
    simulation.start(0, "b");
    texts.extend([0, 7_200, 7_205, 90_000, 90_005].map(|second| simulation.text(second)));
    assert!(texts.windows(2).all(|pair| pair[0] != pair[1]), "{texts:?}");
    assert_eq!(texts[3], "Sub-agent processing… (2h 0m 5s)");
}

#[test]
fn a_resumed_child_is_timed_from_when_it_resumed() {
    let mut simulation = Simulation::new();
    simulation.start(0, "a");
    simulation.event(10, "a", Status::Completed);
    simulation.event(300, "a", EventKind::TurnStarted);
    assert_eq!(simulation.text(307), "Sub-agent processing… (7s)");
}

#[test]
fn with_no_children_only_a_quiet_stream_has_heartbeats() {
    let mut simulation = Simulation::new();
    simulation.event(10, "root", EventKind::Activity);
    assert_eq!(simulation.beat(24), None);
    assert_eq!(simulation.beat(25), Some(Heartbeat { at: at(25), working: 0, text: None, notices: Vec::new() }));
    assert_eq!(simulation.beat(26), None);
    assert!(simulation.beat(3).is_some(), "the clock was set back");
}

#[test]
fn the_watchdog_waits_longer_for_children_and_resets_with_the_turn() {
    let mut simulation = Simulation::new();
    simulation.beat(30).unwrap();
    assert_eq!([44, 45].map(|second| simulation.watchdog.check(at(second))), [Vigil::Alive, Vigil::Stalled]);
    simulation.start(50, "a");
    simulation.event(60, "root", Status::Completed);
    assert_eq!(simulation.watchdog.deadline(), Some(at(660)));
    simulation.event(70, "a", Status::Completed);
    assert_eq!(simulation.watchdog.check(at(9_000)), Vigil::Idle);
    simulation.event(9_000, "root", EventKind::TurnStarted);
    assert_eq!(simulation.watchdog.deadline(), Some(at(9_045)));
}

#[test]
fn a_long_build_is_neither_lost_nor_stalled_while_its_process_lives() {
    let mut simulation = Simulation::new();
    simulation.event(0, "root", ProcessInfo::new(true));
    simulation.start(0, "a");
    simulation.event(5, "a", ToolUpdate::new("build").status(ToolStatus::InProgress));
    simulation.beat(3_600).unwrap();
    assert_eq!((simulation.agent("a").status, simulation.watchdog.check(at(3_700))), (Status::Running, Vigil::Alive));
    assert_eq!(simulation.agent("a").quiet_for(at(3_605)), Some(Duration::from_secs(3_600)));
    assert!(simulation.agent("a").tool("build").unwrap().active);
    simulation.event(3_700, "root", ProcessInfo::new(false));
    assert_eq!((simulation.agent("a").status, simulation.watchdog.check(at(3_700))), (Status::Lost, Vigil::Idle));
    assert!(!simulation.agent("a").tool("build").unwrap().active);
}

#[test]
fn a_child_is_lost_after_ten_silent_minutes_until_it_is_active_again() {
    let mut simulation = Simulation::new();
    simulation.start(0, "a");
    simulation.tick(599);
    assert_eq!(simulation.agent("root").subtree.working, 1);
    simulation.tick(600);
    assert_eq!((simulation.agent("a").status, simulation.agent("root").subtree.working), (Status::Lost, 0));
    simulation.event(700, "a", EventKind::Activity);
    assert_eq!([simulation.agent("a").status, simulation.agent("root").status], [Status::Running; 2]);
}

#[test]
fn every_ancestor_names_who_needs_input_and_that_is_no_stall() {
    let mut simulation = Simulation::new();
    simulation.start(0, "a");
    simulation.event(1, "b", Link::new("a"));
    simulation.event(2, "b", Status::Waiting);
    for id in ["root", "a", "b"] {
        assert_eq!(simulation.agent(id).subtree.needs_input, ["b"], "{id}");
    }
    assert_eq!(simulation.watchdog.check(at(9_000)), Vigil::Alive);
    simulation.event(9, "b", Status::Running);
    assert!(simulation.agent("root").subtree.needs_input.is_empty());
}

#[test]
fn timers_are_hidden_at_first_and_stop_with_the_agent() {
    let mut simulation = Simulation::new();
    simulation.start(0, "a");
    let child = simulation.agent("a");
    assert_eq!([1, 2].map(|second| child.elapsed(at(second))), [None, Some(Duration::from_secs(2))]);
    assert_eq!([29, 30].map(|second| child.quiet_for(at(second))), [None, Some(Duration::from_secs(30))]);
    assert_eq!(simulation.agent("root").quiet_for(at(99)), None, "it waits for its child");
    simulation.event(8, "a", Status::Completed);
    let child = simulation.agent("a");
    assert_eq!((child.elapsed(at(99)), child.quiet_for(at(99))), (Some(Duration::from_secs(8)), None));
}

#[test]
fn durations_have_two_units() {
    let texts = [0, 59, 63, 7_530, 90_000].map(|seconds| Catalog::english().duration(Duration::from_secs(seconds)));
    assert_eq!(texts, ["0s", "59s", "1m 3s", "2h 5m", "1d 1h"]);
    assert_eq!(Catalog::chinese().duration(Duration::from_secs(63)), "1分 3秒");
}
