//! Tests of prices and costs. This file has a small table of prices, so that the tests do not change with the real one.

mod acp;
mod amounts;
mod claude;
mod damage;
mod harnesses;
mod reducer;
mod rules;
mod table;
mod user_file;

use offshoot_sdk::event::RequestUsage;
use offshoot_sdk::{AgentId, Certainty, Cost, Event, Prices, Reducer, Tokens};
use serde_json::json;

use crate::support::at;

const MILLION: u64 = 1_000_000;

/// `flat` has one price for each kind of token. `sized` costs twice as much above 1,000 tokens of input. `dated` costs
/// half as much from the day after the fixtures'.
fn prices() -> Prices {
    let table = json!({"models": {
        "flat": [
            {
                "input": 1, "cacheWrite": 2, "cacheWrite1h": 4, "cacheRead": 0.1, "output": 10, "webSearches": 10,
                "regionalPercent": 10,
            },
            {"tier": "batch", "input": 0.5, "output": 5},
            {"tier": "fast", "input": 3, "output": 30},
        ],
        "sized": [
            {"input": 1, "cacheRead": 1, "output": 10},
            {"above": 1000, "input": 2, "cacheRead": 2, "output": 20},
        ],
        "dated": [{"input": 2, "output": 20}, {"from": "2026-03-02", "input": 1, "output": 20}],
        "free": {"input": 0, "output": 0},
    }});
    Prices::empty().with_json(&table.to_string()).unwrap()
}

fn request(id: &str, model: &str, input: u64, output: u64) -> RequestUsage {
    RequestUsage::new(id, Tokens::new(input, 0, 0, output)).model(model)
}

fn of_root(request: RequestUsage) -> Event {
    Event::new(AgentId::root(), request).at(at(0))
}

/// The root's own cost after these events, as text.
fn cost_after(events: impl IntoIterator<Item = Event>) -> String {
    let mut reducer = Reducer::new().prices(prices());
    reducer.extend(events);
    text(&reducer.session().root().usage.cost)
}

/// The amount, with `≥` before a lower bound or `?` if it is unknown, and then the models without a price.
fn text(cost: &Cost) -> String {
    let amount = match cost.certainty {
        Certainty::Exact => cost.usd.to_string(),
        Certainty::LowerBound => format!("≥{}", cost.usd),
        _ => "?".to_owned(),
    };
    [&[amount], &cost.unpriced[..]].concat().join(" ")
}
