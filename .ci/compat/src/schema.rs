//! What a JSON Schema promises: each field's place and type, and whether it is always there.

use serde_json::Value;

use crate::Promises;

pub fn promises(name: &str, schema: &Value) -> Promises {
    let title = schema["title"].as_str().unwrap_or(name);
    let mut lines = Promises::from([format!("schema {name} is {title}")]);
    walk(title, schema, &mut lines);
    for (name, definition) in schema["definitions"].as_object().into_iter().flatten() {
        walk(name, definition, &mut lines);
    }
    lines
}

fn walk(place: &str, schema: &Value, lines: &mut Promises) {
    let facts =
        ["type", "format", "const", "$ref"].into_iter().filter_map(|key| Some(format!(" {key}={}", schema.get(key)?)));
    let choices = schema["anyOf"].as_array().map(|choices| format!(" anyOf={}", choices.len()));
    lines.insert(format!("{place}:{}", facts.chain(choices).collect::<String>()));
    lines.extend(list(&schema["required"]).map(|field| format!("{place} always has {field}")));
    lines.extend(list(&schema["enum"]).map(|value| format!("{place} may be {value}")));
    for (field, inner) in schema["properties"].as_object().into_iter().flatten() {
        walk(&format!("{place}.{field}"), inner, lines);
    }
    for (key, step) in [("items", "[]"), ("additionalProperties", "{}")] {
        schema.get(key).into_iter().for_each(|inner| walk(&format!("{place}{step}"), inner, lines));
    }
    // Choices go by their tag, so that a new one in the middle moves no other.
    for choice in ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| list(&schema[key])) {
        let tag = choice["properties"].as_object().into_iter().flatten().find_map(|(_, field)| field["const"].as_str());
        walk(&format!("{place}|{}", tag.unwrap_or_default()), choice, lines);
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
