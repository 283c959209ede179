//! The committed schemas are fresh, and real output fits them.

use std::path::Path;

use serde_json::{Value, json};

use crate::reading::{SAMPLE, THEN};
use crate::support::Sandbox;

fn committed(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../schemas/{name}.schema.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap_or(b"null".into())).unwrap()
}

pub fn assert_fits(name: &str, value: &Value) {
    if let Err(error) = jsonschema::validate(&committed(name), value) {
        panic!("{name} at {}: {error}", error.instance_path());
    }
}

#[test]
fn the_committed_schemas_are_fresh() {
    let sandbox = Sandbox::new();
    for name in sandbox.text(&["schema", "--list"], "").lines() {
        let generated: Value = serde_json::from_str(&sandbox.text(&["schema", name], "")).unwrap();
        assert!(generated == committed(name), "{name} is stale: run schemas/generate");
    }
}

#[test]
fn the_commands_output_fits() {
    let sandbox = Sandbox::new();
    sandbox.write(".qwen/projects/p/chats/checkout.jsonl", std::fs::read(SAMPLE).unwrap());
    assert_fits("session", &sandbox.json(&["show", SAMPLE, "--now", THEN], ""));
    assert_fits("session", &sandbox.json(&["tree", SAMPLE], ""));
    assert_fits("checkpoint", &sandbox.json(&["tree", SAMPLE, "--cursor"], ""));
    assert_fits("listing", &sandbox.json(&["ls"], ""));
    assert_fits("usage-report", &sandbox.json(&["usage"], ""));
}

#[test]
fn events_and_patches_fit() {
    let (home, mut events, mut reducer) = (Sandbox::new(), Vec::new(), offshoot_sdk::Reducer::new());
    let file = offshoot_acp_bridge::Bridge::new(offshoot_acp_bridge::Home::at(home.home())).find(SAMPLE).unwrap();
    offshoot_acp_bridge::Reader::new(&file, offshoot_sdk::Scope::full()).read_to_end(&mut events).unwrap();
    let [of_event, of_patch] = ["event", "patch"].map(|name| jsonschema::validator_for(&committed(name)).unwrap());
    for event in events {
        assert!(of_event.is_valid(&json!(event)), "{event:?}");
        reducer.apply(event);
        reducer.drain().iter().for_each(|patch| assert!(of_patch.is_valid(&json!(patch)), "{patch:?}"));
    }
}

#[test]
fn later_values_are_allowed_and_malformed_known_ones_are_not() {
    let mut session = Sandbox::new().json(&["show", SAMPLE], "");
    (session["mood"], session["agents"][0]["status"]) = ("fine".into(), "hibernating".into());
    session["agents"][0]["blocks"][0] = json!({"kind": "hologram"});
    assert_fits("session", &session);
    session["agents"][0]["blocks"][0] = json!({"kind": "tool"});
    assert!(!jsonschema::is_valid(&committed("session"), &session));
}
