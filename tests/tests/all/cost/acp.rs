//! Tests of costs over ACP: which model an agent's usage is priced by, and that Offshoot's own messages keep a cost.

use offshoot_acp_bridge::acp::{Encoder, Form};
use offshoot_sdk::event::{Billing, Link, TextUpdate};
use offshoot_sdk::{Normalizer, Session};
use serde_json::Value;

use super::*;

/// The cost of a turn in a session that was created with `settings`. The messages in `more` come before the prompt.
fn cost_of_turn(settings: Value, more: &[Value], meta: Value) -> String {
    let mut created = settings;
    created["sessionId"] = json!("s");
    let usage = json!({"inputTokens": MILLION, "outputTokens": 1000});
    let begin =
        [json!({"id": 1, "method": "session/new", "params": {"cwd": "/"}}), json!({"id": 1, "result": created})];
    let turn = [
        json!({"id": 3, "method": "session/prompt", "params": {"sessionId": "s", "prompt": []}}),
        json!({"id": 3, "result": {"stopReason": "end_turn", "usage": usage, "_meta": meta}}),
    ];
    let mut normalizer = Normalizer::new();
    let messages = begin.iter().chain(more).chain(&turn);
    cost_after(messages.flat_map(|message| normalizer.push(message.clone())).map(|event| event.at(at(0))))
}

#[test]
fn a_turn_is_priced_by_the_selected_model() {
    let listed = |id: &str| json!({"models": {"currentModelId": id}});
    let option = json!({"configOptions": [{"category": "model", "currentValue": "provider/flat"}]});
    for settings in [listed("flat[high]"), listed("$runtime|openai|flat(openai)"), option] {
        assert_eq!(cost_of_turn(settings, &[], json!({})), "≥1.01");
    }
    assert_eq!(cost_of_turn(listed("default"), &[], json!({})), "? unknown");
    let set_model = json!({"id": 2, "method": "session/set_model", "params": {"sessionId": "s", "modelId": "dated"}});
    assert_eq!(cost_of_turn(listed("flat"), &[set_model, json!({"id": 2, "result": {}})], json!({})), "≥2.02");
}

#[test]
fn the_models_that_a_response_lists_outrank_the_selected_one() {
    let with_outputs = |outputs: &[(&str, u64)]| {
        let entry = |&(model, output): &(&str, u64)| json!({"model": model, "token_count": {"outputTokens": output}});
        let meta = json!({"quota": {"model_usage": outputs.iter().map(entry).collect::<Vec<_>>()}});
        cost_of_turn(json!({"models": {"currentModelId": "flat"}}), &[], meta)
    };
    assert_eq!(with_outputs(&[("dated", 1000)]), "≥2.02");
    assert_eq!(with_outputs(&[("flat", 20), ("dated", 1500)]), "≥2.02");
    assert_eq!(with_outputs(&[("flat", 1500), ("dated", 1500)]), "? unknown");
}

#[test]
fn a_cost_survives_encoding_although_the_client_has_other_prices() {
    let large = request("a", "sized", 2000, 10).billing(Billing::new().tier("priority"));
    let events = [
        Event::new("child", Link::new(AgentId::root())),
        Event::new("child", TextUpdate::assistant("Looking")),
        Event::new("child", request("b", "other", 5, 5).partial(true)),
        Event::new("child", request("b", "flat", 5, 9)),
        of_root(request("c", "flat", 7, 7)),
        of_root(large),
        of_root(request("d", "other", 1, 1)),
    ];
    let costs = |session: Session| -> Vec<_> {
        session.agents.into_iter().map(|agent| (agent.usage.cost, agent.total_usage.cost.usd)).collect()
    };
    let mut source = Reducer::new().prices(prices());
    let mut copy = Reducer::new();
    let mut encoder = Encoder::new("main", Form::NATIVE);
    let mut normalizer = Normalizer::new();
    for (step, event) in events.into_iter().enumerate() {
        source.apply(event);
        encoder.encode(source.drain(), |message| copy.extend(normalizer.push(message))).unwrap();
        if step > 0 {
            assert_eq!(costs(copy.session()), costs(source.session()), "after event {step}");
        }
    }
}
