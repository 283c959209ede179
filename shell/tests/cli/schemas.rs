//! Tests that the JSON Schemas in `schemas/` are up to date, and that real output is valid against them.

mod released;

use std::path::Path;

use serde_json::{Value, json};

use crate::reading::{MID_SESSION, SAMPLE};
use crate::support::Sandbox;

fn committed_schema(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../schemas/{name}.schema.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap_or(b"null".into())).unwrap()
}

pub fn assert_matches_schema(name: &str, value: &Value) {
    if let Err(error) = jsonschema::validate(&committed_schema(name), value) {
        panic!("{name} at {}: {error}", error.instance_path());
    }
}

#[test]
fn the_committed_schemas_are_fresh() {
    let sandbox = Sandbox::new();
    for name in sandbox.text(&["schema", "--list"], "").lines() {
        let generated: Value = serde_json::from_str(&sandbox.text(&["schema", name], "")).unwrap();
        assert!(generated == committed_schema(name), "{name} is stale: run schemas/generate");
    }
}

#[test]
fn the_commands_output_fits() {
    let sandbox = Sandbox::new();
    sandbox.write(".qwen/projects/p/chats/checkout.jsonl", std::fs::read(SAMPLE).unwrap());
    assert_matches_schema("session", &sandbox.json(&["show", SAMPLE, "--now", MID_SESSION], ""));
    assert_matches_schema("session", &sandbox.json(&["tree", SAMPLE], ""));
    assert_matches_schema("checkpoint", &sandbox.json(&["tree", SAMPLE, "--cursor"], ""));
    assert_matches_schema("listing", &sandbox.json(&["ls"], ""));
    assert_matches_schema("usage-report", &sandbox.json(&["usage"], ""));
}

#[test]
fn events_and_patches_fit() {
    let home = Sandbox::new();
    let mut events = Vec::new();
    let mut reducer = offshoot_sdk::Reducer::new();
    let file = offshoot_acp_bridge::Bridge::new(offshoot_acp_bridge::Home::at(home.home())).find(SAMPLE).unwrap();
    offshoot_acp_bridge::Reader::new(&file, offshoot_sdk::Scope::full()).read_to_end(&mut events).unwrap();
    let [event_validator, patch_validator] =
        ["event", "patch"].map(|name| jsonschema::validator_for(&committed_schema(name)).unwrap());
    for event in events {
        assert!(event_validator.is_valid(&json!(event)), "{event:?}");
        reducer.apply(event);
        for patch in reducer.drain() {
            assert!(patch_validator.is_valid(&json!(patch)), "{patch:?}");
        }
    }
}

#[test]
fn later_values_are_allowed_and_malformed_known_ones_are_not() {
    let mut session = Sandbox::new().json(&["show", SAMPLE], "");
    session["mood"] = "fine".into();
    session["agents"][0]["status"] = "hibernating".into();
    session["agents"][0]["blocks"][0] = json!({"kind": "hologram"});
    assert_matches_schema("session", &session);
    session["agents"][0]["blocks"][0] = json!({"kind": "tool"});
    assert!(!jsonschema::is_valid(&committed_schema("session"), &session));
}

#[test]
fn every_variant_has_a_name_and_the_fields_of_its_union() {
    let patch = committed_schema("patch");
    assert_eq!(patch["oneOf"][0], json!({"$ref": "#/definitions/SnapshotPatch"}));
    for (union, name, common_field) in [(&patch, "Patch", "seq"), (&patch["definitions"]["Block"], "Block", "at")] {
        assert!(union.get("properties").is_none());
        for choice in union["oneOf"].as_array().unwrap() {
            let reference = choice["$ref"].as_str().unwrap();
            assert!(reference.ends_with(name), "{reference}");
            assert!(patch.pointer(&reference[1..]).unwrap()["properties"][common_field].is_object(), "{reference}");
        }
    }
}

#[test]
fn naming_variants_keeps_the_meaning_of_a_callers_own_types() {
    /// This type has the name that the variant `Circle` of `Shape` would get.
    #[derive(serde::Serialize, schemars::JsonSchema)]
    struct CircleShape {
        radius: u8,
    }

    #[derive(serde::Serialize, schemars::JsonSchema)]
    #[serde(tag = "type", rename_all = "kebab-case")]
    enum Outline {
        Circle(CircleShape),
        /// The name of this variant is also the one for the variants of later releases.
        Other {
            corners: u8,
        },
    }

    #[derive(serde::Serialize, schemars::JsonSchema)]
    struct Shape {
        id: u8,
        #[serde(flatten)]
        outline: Outline,
    }

    let validator = jsonschema::validator_for(&offshoot_sdk::schema::of::<Shape>()).unwrap();
    for outline in [Outline::Circle(CircleShape { radius: 1 }), Outline::Other { corners: 3 }] {
        assert!(validator.is_valid(&json!(Shape { id: 1, outline })));
    }
    assert!(validator.is_valid(&json!({"id": 1, "type": "star"})));
    assert!(!validator.is_valid(&json!({"type": "star"})));
    assert!(!validator.is_valid(&json!({"id": 1, "type": "circle"})));
    assert!(!validator.is_valid(&json!({"id": 1, "type": "other"})));
}
