//! Measures how long `Session::apply` takes for one patch, in a small session and in a large one.

use std::time::Instant;

use offshoot_sdk::{Patch, Reducer, Session};
use serde_json::{Value, json};

const PATCHES: usize = 200;
const ROUNDS: usize = 5;

/// What a session has many of.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Many {
    Blocks,
    Agents,
    Files,
    Messages,
}

fn main() {
    let template = json!(Reducer::new().session().root());
    let agent = |number: usize, order: usize| {
        let mut agent = template.clone();
        agent["blocks"] = json!([reply()]);
        if number > 0 {
            agent["id"] = format!("agent{number}").into();
            agent["parentId"] = "root".into();
            agent["order"] = order.into();
        }
        agent
    };
    let run = |name: &str, many: Many, patch: &dyn Fn(usize, usize) -> Value| {
        let sizes = if many == Many::Blocks { [100, 100_000] } else { [10, 10_000] };
        let results = sizes.map(|size| {
            let time = measure(&session(many, size, &agent), &|step| patch(size, step));
            format!("{time:.2} µs at {size}")
        });
        println!("{:<36} {}", format!("{name}, by {many:?}").to_lowercase(), results.join(", "));
    };
    let text = |agent: &str, index: usize| json!({"type": "text", "agentId": agent, "index": index, "append": "x"});
    run("text", Many::Blocks, &|size, _| text("root", size - 1));
    run(
        "new block",
        Many::Blocks,
        &|size, step| json!({"type": "block", "agentId": "root", "index": size + step, "block": reply()}),
    );
    run("text", Many::Agents, &|size, _| text(&format!("agent{}", size - 1), 0));
    run(
        "changed agent",
        Many::Agents,
        &|size, step| json!({"type": "agentUpdate", "agent": agent(size - 1, size + step)}),
    );
    run(
        "new last agent",
        Many::Agents,
        &|size, step| json!({"type": "agent", "agent": agent(size + step, size + step)}),
    );
    run(
        "new middle agent",
        Many::Agents,
        &|size, step| json!({"type": "agent", "agent": agent(size + step, size / 2)}),
    );
    run(
        "new middle file",
        Many::Files,
        &|size, _| json!({"type": "agentUpdate", "agent": agent(0, 0), "filesModified": insertion(size / 2, "new".into())}),
    );
    run(
        "new message",
        Many::Messages,
        &|size, step| json!({"type": "teamUpdate", "team": team(0), "messages": insertion(size + step, message())}),
    );
}

fn reply() -> Value {
    json!({"kind": "assistant", "text": "Hello"})
}

fn message() -> Value {
    json!({"from": "ann", "to": "bob", "text": "Hello"})
}

fn team(messages: usize) -> Value {
    json!({"name": "crew", "active": true, "members": [], "tasks": [], "messages": vec![message(); messages]})
}

fn insertion(start: usize, item: Value) -> Value {
    json!([{"start": start, "remove": 0, "insert": [item]}])
}

fn session(many: Many, size: usize, agent: &dyn Fn(usize, usize) -> Value) -> Session {
    let count = |kind| if kind == many { size } else { 1 };
    let mut session = json!(Reducer::new().session());
    session["agents"] = (0..count(Many::Agents)).map(|number| agent(number, number)).collect();
    session["agents"][0]["blocks"] = vec![reply(); count(Many::Blocks)].into();
    session["agents"][0]["filesModified"] = (0..count(Many::Files)).map(|number| number.to_string()).collect();
    session["teams"] = json!([team(count(Many::Messages))]);
    serde_json::from_value(session).expect("this is a session")
}

/// The fastest round's time for one patch, in microseconds. The first patch builds the index, and is not timed.
fn measure(session: &Session, change: &dyn Fn(usize) -> Value) -> f64 {
    let patch = |step| Patch::new(0, serde_json::from_value(change(step)).expect("this is a change"));
    let round = |_| {
        let mut session = session.clone();
        let patches: Vec<_> = (1..=PATCHES).map(patch).collect();
        session.apply(patch(0)).expect("the patch fits");
        let start = Instant::now();
        for patch in patches {
            session.apply(patch).expect("the patch fits");
        }
        start.elapsed().as_secs_f64() * 1e6 / PATCHES as f64
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}
