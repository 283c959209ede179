//! Tests of the tiers, tools and stated costs in the records of the harnesses other than Claude Code.

use offshoot_acp_bridge::Log;
use offshoot_sdk::Scope;
use offshoot_tests::codex::Rollout;
use serde_json::Value;

use super::*;
use crate::support::{Scratch, jsonl};

fn cost_of_log(records: &[Value]) -> String {
    let mut events = Vec::new();
    let mut log = Log::new(&Scratch::new().bridge(), Scope::full());
    log.feed(jsonl(records).as_bytes(), None, &mut events);
    log.finish(&mut events).unwrap();
    cost_after(events)
}

#[test]
fn codex_is_priced_by_the_tier_of_its_settings_and_its_web_searches() {
    let settings = |tier: &str| json!({"type": "thread_settings_applied", "thread_settings": {"service_tier": tier}});
    let search = |action: &str| json!({"type": "web_search_call", "status": "completed", "action": {"type": action}});
    let rollout = Rollout::root(0, 1).turn("Go.").event(settings("fast")).spend(MILLION);
    let rollout = rollout.event(settings("default")).response(search("search")).response(search("open_page"));
    let rollout = rollout.spend(MILLION).spend(MILLION).answer("Done.");
    let home = Scratch::new();
    rollout.save(home.path());
    let bridge = home.bridge().with_prices(prices().with_json(r#"{"models": {"gpt-test": "flat"}}"#).unwrap());
    for scope in [Scope::full(), Scope::usage()] {
        assert_eq!(bridge.find(&rollout.id).unwrap().read(scope).unwrap().root().usage.cost.usd.to_string(), "5.01");
    }
}

#[test]
fn opencode_states_a_cost_but_its_zero_is_no_price() {
    let stated = |cost: f64| {
        let part = json!({
            "id": "prt_1", "sessionID": "ses_1", "messageID": "msg_1", "type": "step-finish", "reason": "stop",
            "cost": cost, "tokens": {"input": 100, "output": 10},
        });
        cost_of_log(&[json!({"type": "step_finish", "timestamp": at(1), "sessionID": "ses_1", "part": part})])
    };
    assert_eq!([0.1 + 0.2, 0.0, -1.0].map(stated), ["0.3", "? unknown", "? unknown"]);
}

#[test]
fn copilot_states_a_cost_in_credits_and_its_multiplier_is_none() {
    let stated = |nano_credits: u64| {
        let record = |kind: &str, data: Value| {
            let time = at(1).to_string();
            json!({"type": kind, "data": data, "id": kind, "timestamp": time, "parentId": null})
        };
        let usage = json!({
            "model": "flat", "inputTokens": MILLION, "outputTokens": 0, "cost": 3.0,
            "copilotUsage": {"totalNanoAiu": nano_credits},
        });
        cost_of_log(&[
            record("session.start", json!({"sessionId": "s1", "copilotVersion": "1.0.102"})),
            record("session.usage_record", json!({"usage": usage})),
        ])
    };
    assert_eq!([2_500_000_000, 0].map(stated), ["0.025", "1"]);
}
