//! Tests of when a session is done, of the events that say so, and of waiting for it.

mod events;
mod harnesses;
mod waiting;
mod wake;

use offshoot_sdk::event::{AgentInfo, Link, TextUpdate};
use offshoot_sdk::{AgentId, Event, EventKind, Status};

use crate::support::at;

fn event(agent: &str, second: u64, kind: impl Into<EventKind>) -> Event {
    Event::new(agent, kind).at(at(second))
}

fn prompt(agent: &str, second: u64) -> Vec<Event> {
    vec![event(agent, second, EventKind::TurnStarted), event(agent, second, TextUpdate::user("Go"))]
}

fn turn(agent: &str, from: u64, to: u64, status: Status) -> Vec<Event> {
    [prompt(agent, from), vec![event(agent, to, status)]].concat()
}

fn background_child(id: &str, second: u64) -> Vec<Event> {
    let info = AgentInfo::new().background(true).description("Look around");
    vec![event(id, second, Link::new(AgentId::root())), event(id, second, info)]
}
