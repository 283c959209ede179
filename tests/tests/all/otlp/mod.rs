//! Tests of traces, and the helpers that they share.

mod collector;
mod content;
mod sending;
mod settings;
mod spans;

use offshoot_otlp::{Options, Trace};
use offshoot_sdk::event::{AgentInfo, Link, RequestUsage, TextUpdate, ToolUpdate};
use offshoot_sdk::{Event, EventKind, Launch, RawJson, Reducer, Status, Tokens, ToolStatus};
use serde_json::{Value, json};

use self::collector::spans_of;
use crate::support::at;

fn fact(agent: &str, second: u64, kind: impl Into<EventKind>) -> Event {
    Event::new(agent, kind).at(at(second))
}

fn request(id: &str, output: u64) -> RequestUsage {
    RequestUsage::new(id, Tokens::new(1, 20, 300, output)).model("claude-sonnet-4-5")
}

/// Two turns of a root, with a child in the first. Every piece of conversation text contains `PRIVATE`.
fn two_turns() -> Vec<Event> {
    let launch = Launch::new().agent_type("Explore").description("PRIVATE task").prompt("PRIVATE prompt");
    let command = ToolUpdate::new("c2").name("Bash").title("PRIVATE title");
    vec![
        fact("root", 0, AgentInfo::new().cwd("/PRIVATE")),
        fact("root", 0, EventKind::TurnStarted),
        fact("root", 0, TextUpdate::user("PRIVATE question")),
        fact("root", 2, TextUpdate::assistant("PRIVATE plan")),
        fact("root", 2, request("r1", 10)),
        fact("root", 3, ToolUpdate::new("c1").name("Agent").status(ToolStatus::InProgress).launch(launch)),
        fact("a", 4, Link::new("root").call("c1")),
        fact("a", 4, EventKind::TurnStarted),
        fact("a", 6, command.raw_input(RawJson::from(&json!({"command": "PRIVATE"})))),
        fact("a", 6, request("r2", 20)),
        fact("a", 8, ToolUpdate::new("c2").status(ToolStatus::Failed).output("PRIVATE error")),
        fact("a", 9, TextUpdate::assistant("PRIVATE report")),
        fact("a", 9, request("r3", 30)),
        fact("a", 9, Status::Completed),
        fact("root", 10, ToolUpdate::new("c1").status(ToolStatus::Completed)),
        fact("root", 12, TextUpdate::assistant("PRIVATE answer")),
        fact("root", 12, request("r4", 40)),
        fact("root", 12, Status::Completed),
        fact("root", 20, EventKind::TurnStarted),
        fact("root", 20, TextUpdate::user("PRIVATE follow-up")),
        fact("root", 21, Status::Cancelled),
    ]
}

fn trace_with(events: impl IntoIterator<Item = Event>, options: &Options) -> Trace {
    let mut reducer = Reducer::new();
    reducer.extend(events);
    Trace::new(&reducer.session(), reducer.requests(), options)
}

fn trace(events: impl IntoIterator<Item = Event>) -> Trace {
    trace_with(events, &Options::new())
}

fn json_of(trace: &Trace) -> Value {
    let mut bytes = Vec::new();
    trace.write_json(&mut bytes).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

fn spans(trace: &Trace) -> Vec<Value> {
    spans_of(&json_of(trace))
}

/// The value of an attribute of a span or a resource, or null.
fn attribute<'a>(owner: &'a Value, key: &str) -> &'a Value {
    let found = owner["attributes"].as_array().unwrap().iter().find(|attribute| attribute["key"] == key);
    found.map_or(&Value::Null, |attribute| attribute["value"].as_object().unwrap().values().next().unwrap())
}

fn named<'a>(spans: &'a [Value], name: &str) -> &'a Value {
    spans.iter().find(|span| span["name"] == name).unwrap()
}
