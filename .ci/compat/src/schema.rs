//! Lists the guarantees of a JSON Schema: each field's path and type, and whether the field is required.

use serde_json::Value;

use crate::Guarantees;

pub fn guarantees(name: &str, schema: &Value) -> Guarantees {
    let title = schema["title"].as_str().unwrap_or(name);
    let mut lines = Guarantees::from([format!("schema {name} is {title}")]);
    collect_guarantees(title, schema, &mut lines);
    for (name, definition) in schema["definitions"].as_object().into_iter().flatten() {
        collect_guarantees(name, definition, &mut lines);
    }
    lines
}

/// Adds the lines for the schema at `path`, and for every schema nested in it. Descriptions are ignored.
fn collect_guarantees(path: &str, schema: &Value, lines: &mut Guarantees) {
    let facts =
        ["type", "format", "const", "$ref"].into_iter().filter_map(|key| Some(format!(" {key}={}", schema.get(key)?)));
    let choices = schema["anyOf"].as_array().map(|choices| format!(" anyOf={}", choices.len()));
    lines.insert(format!("{path}:{}", facts.chain(choices).collect::<String>()));
    lines.extend(array_items(&schema["required"]).map(|field| format!("{path} always has {field}")));
    lines.extend(array_items(&schema["enum"]).map(|value| format!("{path} may be {value}")));
    for (field, inner) in schema["properties"].as_object().into_iter().flatten() {
        collect_guarantees(&format!("{path}.{field}"), inner, lines);
    }
    for (key, step) in [("items", "[]"), ("additionalProperties", "{}")] {
        if let Some(inner) = schema.get(key) {
            collect_guarantees(&format!("{path}{step}"), inner, lines);
        }
    }
    // A choice is identified by its tag and not by its index, so inserting a choice changes no other line.
    for choice in ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| array_items(&schema[key])) {
        let tag = choice["properties"].as_object().into_iter().flatten().find_map(|(_, field)| field["const"].as_str());
        collect_guarantees(&format!("{path}|{}", tag.unwrap_or_default()), choice, lines);
    }
}

fn array_items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
