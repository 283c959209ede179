//! Tests of leaving out content. The session is generated from its schema, with a marker in every string, so that a
//! field which is added later is tested too.

use std::collections::BTreeSet;

use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::event::{AgentInfo, Link, RequestUsage};
use offshoot_sdk::{AgentId, Event, Export, Reducer, Session, Tokens};
use serde_json::{Map, Value, json};

use crate::support::fixture_folder;

/// Returns enough values to use every field and variant of `schema`. A string is `marker` and its field's name.
fn instances(schema: &Value, definitions: &Value, field: &str, marker: &str) -> Vec<Value> {
    let of = |schema: &Value, field: &str| instances(schema, definitions, field, marker);
    let text = || json!(format!("{marker}{field}"));
    if let Some(name) = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next()) {
        // The status of a tool call is the one enum that keeps a value which it does not know.
        return if name == "ToolStatus" { vec![text()] } else { of(&definitions[name], field) };
    }
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return choices.iter().flat_map(|choice| of(choice, field)).collect();
    }
    if let Some(constant) = schema.get("const") {
        return vec![constant.clone()];
    }
    let parts = schema["allOf"].as_array().into_iter().flatten().map(|part| of(part, field));
    let properties = schema["properties"].as_object().into_iter().flatten();
    let with_name = |(name, schema): (&String, &Value)| of(schema, name).iter().map(|v| json!({name: v})).collect();
    let parts: Vec<Vec<Value>> = parts.chain(properties.map(with_name)).collect();
    match (parts.as_slice(), schema["type"][0].as_str().or(schema["type"].as_str())) {
        ([only], _) => only.clone(),
        ([_, ..], _) => combine(&parts),
        _ if schema.get("not").is_some() => Vec::new(),
        (_, Some("null")) => Vec::new(),
        (_, Some("array")) => vec![of(&schema["items"], field).into()],
        (_, Some("object")) => vec![json!({format!("{marker}{field}"): of(&schema["additionalProperties"], field)[0]})],
        (_, Some("integer" | "number")) => vec![json!(1)],
        (_, Some("boolean")) => vec![json!(true)],
        _ => vec![text()],
    }
}

/// Merges objects, one from each part, until every object has been used. A part that has none rules them all out.
fn combine(parts: &[Vec<Value>]) -> Vec<Value> {
    let count = if parts.iter().any(Vec::is_empty) { 0 } else { parts.iter().map(Vec::len).max().unwrap() };
    let merged = |index: usize| {
        let fields = parts.iter().flat_map(|part| part[index % part.len()].as_object().unwrap().clone());
        Value::Object(Map::from_iter(fields))
    };
    (0..count).map(merged).collect()
}

/// The names of the fields whose marker is in the session's JSON.
fn marked_fields(session: &Session, marker: &str) -> BTreeSet<String> {
    let json = serde_json::to_string(session).unwrap();
    json.split(marker).skip(1).map(|rest| rest.chars().take_while(char::is_ascii_alphabetic).collect()).collect()
}

fn fields_that_stay(marker: &str) -> Vec<String> {
    let schema = offshoot_sdk::schema::of::<Session>();
    let planted = instances(&schema, &schema["definitions"], "", marker).remove(0);
    let session: Session = serde_json::from_value(planted).unwrap();
    let planted_fields = marked_fields(&session, marker);
    for field in ["text", "newText", "rawInput", "command", "answer", "subject", "data", "aliases", "label"] {
        assert!(planted_fields.contains(field), "{field} has no marker");
    }
    marked_fields(&session.without_content(), marker).into_iter().collect()
}

#[test]
fn of_sentences_and_paths_only_the_names_of_models_stay() {
    for marker in ["a secret ", "/secret/"] {
        assert_eq!(fields_that_stay(marker), ["byModel", "model", "unpriced"]);
    }
}

#[test]
fn of_single_words_only_ids_and_the_documented_names_stay() {
    let ids = ["agentId", "agentIds", "childIds", "id", "needsInput", "parentId", "toolCallId"];
    let names = ["agentType", "byModel", "harness", "mode", "model", "name", "signal", "unpriced"];
    let stay = fields_that_stay("SECRET_");
    assert_eq!(BTreeSet::from_iter(stay.iter().map(String::as_str)), ids.into_iter().chain(names).collect());
}

#[test]
fn an_id_that_is_made_from_a_name_is_replaced_everywhere() {
    let mut reducer = Reducer::new();
    reducer.apply(Event::new("aMerger-12", Link::new(AgentId::root()).call("spawn-merger")));
    reducer.apply(Event::new("aMerger-12", AgentInfo::new().name("merger")));
    reducer.apply(Event::new("aMerger-12", RequestUsage::new("/work/merger:1", Tokens::new(1, 0, 0, 2))));
    let export = reducer.into_export().without_content();
    assert!(!serde_json::to_string(&export).unwrap().to_lowercase().contains("merger"));
    assert_eq!(export.requests[0].agent_id, export.session.agents[1].id);
}

#[test]
fn the_structure_and_the_numbers_stay() {
    let structure = |export: &Export| {
        let agents = export.session.agents.iter().map(|agent| {
            let blocks: Vec<_> = agent.blocks().iter().map(|block| (block.at, json!(block)["kind"].clone())).collect();
            let launched: Vec<_> = agent.tools().map(|tool| (&tool.name, &tool.status, tool.targets())).collect();
            let place = (&agent.id, &agent.parent_id, agent.status, &agent.turns, agent.files_modified.len());
            json!([place, agent.usage, agent.total_usage, blocks, launched])
        });
        (agents.collect::<Vec<_>>(), export.session.files.len(), export.requests.clone())
    };
    for fixture in ["claude/nested", "claude/edits", "qwen/edits"] {
        let export = Bridge::new(Home::at(fixture_folder(fixture))).sessions().next().unwrap().export().unwrap();
        let without = export.without_content();
        assert_eq!(structure(&without), structure(&export), "{fixture}");
        assert!(export.has_content && !without.has_content);
        assert_eq!(without.without_content(), without);
    }
}
