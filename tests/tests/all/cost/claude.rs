//! Tests of the facts in Claude Code's records that change a price.

use offshoot_sdk::Scope;
use serde_json::Value;

use super::*;
use crate::support::{Scratch, jsonl};

pub const SESSION: &str = "c0570000-0000-4000-8000-000000000001";

/// Writes a session with one reply of the model. Its usage has a million input tokens, and then these fields.
pub fn write_session(home: &Scratch, model: &str, fields: Value) {
    let mut usage = json!({"input_tokens": MILLION, "output_tokens": 0});
    usage.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let record = |kind: &str, second: u64, message: Value| {
        json!({
            "type": kind, "uuid": format!("u{second}"), "timestamp": at(second).to_string(), "sessionId": SESSION,
            "cwd": "/work", "version": "2.1.358", "message": message,
        })
    };
    let reply = json!({
        "id": "msg1", "role": "assistant", "model": model, "stop_reason": "end_turn", "usage": usage,
        "content": [{"type": "text", "text": "Done"}],
    });
    let records = [record("user", 1, json!({"role": "user", "content": "Go"})), record("assistant", 2, reply)];
    home.write(&format!(".claude/projects/-work/{SESSION}.jsonl"), jsonl(&records));
}

fn cost_with(model: &str, fields: Value) -> String {
    let home = Scratch::new();
    write_session(&home, model, fields);
    let file = home.bridge().with_prices(prices()).find(SESSION).unwrap();
    let [cost, quick] =
        [Scope::full(), Scope::usage()].map(|scope| file.read(scope).unwrap().root().usage.cost.clone());
    assert_eq!(cost, quick);
    text(&cost)
}

#[test]
fn a_reply_is_priced_by_its_cache_lifetime_tier_speed_region_and_server_tools() {
    let lifetimes = |hour: u64| json!({"ephemeral_5m_input_tokens": MILLION - hour, "ephemeral_1h_input_tokens": hour});
    for (fields, expected) in [
        (json!({"service_tier": "standard", "speed": "standard", "inference_geo": "not_available"}), "1"),
        (json!({"service_tier": null, "speed": null, "inference_geo": "", "server_tool_use": null}), "1"),
        (json!({"cache_creation_input_tokens": MILLION}), "3"),
        (json!({"cache_creation_input_tokens": MILLION, "cache_creation": lifetimes(0)}), "3"),
        (json!({"cache_creation_input_tokens": MILLION, "cache_creation": lifetimes(250_000)}), "3.5"),
        (json!({"service_tier": "batch"}), "0.5"),
        (json!({"service_tier": "priority"}), "≥1"),
        (json!({"service_tier": "standard", "speed": "fast"}), "3"),
        (json!({"service_tier": "batch", "speed": "fast"}), "? flat"),
        (json!({"inference_geo": "us"}), "1.1"),
        (json!({"server_tool_use": {"web_search_requests": 2, "web_fetch_requests": 7}}), "1.02"),
        (json!({"server_tool_use": {"code_execution_requests": 1}}), "≥1"),
    ] {
        assert_eq!(cost_with("flat", fields.clone()), expected, "{fields}");
    }
}

fn iteration(kind: &str, model: Option<&str>, input: u64, output: u64) -> Value {
    json!({"type": kind, "model": model, "input_tokens": input, "output_tokens": output})
}

#[test]
fn an_advisor_and_a_model_that_declined_have_their_own_prices() {
    let advised = [iteration("message", None, MILLION, 0), iteration("advisor_message", Some("dated"), MILLION, 0)];
    assert_eq!(cost_with("flat", json!({"speed": "fast", "iterations": advised})), "5");
    let declined = iteration("message", Some("dated"), MILLION, 1000);
    let fallen_back = [declined, iteration("fallback_message", Some("flat"), MILLION, 0)];
    assert_eq!(cost_with("dated", json!({"iterations": fallen_back})), "3.02");
}

#[test]
fn the_threshold_applies_to_each_iteration_and_not_to_their_sum() {
    let of_sizes = |sizes: [u64; 2]| {
        let iterations = sizes.map(|input| iteration("message", None, input, 0));
        cost_with("sized", json!({"input_tokens": sizes[0] + sizes[1], "iterations": iterations}))
    };
    assert_eq!(of_sizes([900, 900]), "0.0018");
    assert_eq!(of_sizes([900, 1100]), "0.0031");
}

#[test]
fn a_count_that_cannot_be_read_or_is_absurd_makes_the_cost_a_lower_bound() {
    for count in [json!(-5), json!(1000.5), json!("many"), json!(1e30), Value::Null] {
        assert_eq!(cost_with("flat", json!({"output_tokens": count})), "≥1");
    }
    assert_eq!(cost_with("flat", json!({"cache_read_input_tokens": null})), "1");
    assert!(cost_with("flat", json!({"output_tokens": 1u64 << 50})).starts_with('≥'));
}

#[test]
fn the_cost_that_an_early_release_states_outranks_the_table() {
    let home = Scratch::new();
    write_session(&home, "flat", json!({}));
    let path = format!(".claude/projects/-work/{SESSION}.jsonl");
    let records = std::fs::read_to_string(home.path().join(&path)).unwrap();
    home.write(&path, records.replace(r#""type":"assistant""#, r#""type":"assistant","costUSD":0.25"#));
    for scope in [Scope::full(), Scope::usage()] {
        let session = home.bridge().with_prices(prices()).find(SESSION).unwrap().read(scope).unwrap();
        assert_eq!(text(&session.root().usage.cost), "0.25");
    }
}

#[test]
fn a_price_for_the_standard_tier_is_the_ordinary_one() {
    let home = Scratch::new();
    write_session(&home, "ours", json!({"service_tier": "standard"}));
    let prices = prices().with_json(r#"{"models": {"ours": {"tier": "standard", "input": 3, "output": 1}}}"#).unwrap();
    assert_eq!(text(&home.bridge().with_prices(prices).read(SESSION).unwrap().root().usage.cost), "3");
}
