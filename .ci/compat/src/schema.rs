//! Lists the guarantees of a JSON Schema: each field's path and type, and whether the field is required.

use serde_json::{Value, json};

use crate::Guarantees;

pub fn guarantees(name: &str, schema: &Value) -> Guarantees {
    let schema = &normalize(schema, schema);
    let title = schema["title"].as_str().unwrap_or(name);
    let mut lines = Guarantees::from([format!("schema {name} is {title}")]);
    collect_guarantees(title, schema, &mut lines);
    for (name, definition) in schema["definitions"].as_object().into_iter().flatten() {
        collect_guarantees(name, definition, &mut lines);
    }
    lines
}

/// Rewrites `value`, a part of the schema `root`, so that equivalent spellings of a schema give the same lines.
fn normalize(value: &Value, root: &Value) -> Value {
    let mut schema = match value {
        Value::Array(items) => return items.iter().map(|item| normalize(item, root)).collect(),
        Value::Object(_) => value.clone(),
        _ => return value.clone(),
    };
    remove_repeated_type(&mut schema, root);
    inline_variants(&mut schema, root);
    copy_common_fields(&mut schema);
    schema.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), normalize(inner, root))).collect()
}

fn target<'a>(reference: &Value, root: &'a Value) -> Option<&'a Value> {
    root.pointer(reference["$ref"].as_str()?.strip_prefix('#')?)
}

/// Removes a `type` beside a reference if every choice of the target has that type already. A reference that has a
/// description or a default goes into an `allOf`, which is how it is written when it has no type.
fn remove_repeated_type(schema: &mut Value, root: &Value) {
    let Some(choices) = target(schema, root).and_then(|target| target["oneOf"].as_array()) else { return };
    let Some(json_type) = schema.get("type") else { return };
    if !choices.iter().all(|choice| target(choice, root).unwrap_or(choice)["type"] == *json_type) {
        return;
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.remove("type");
    if keywords.len() > 1 {
        let reference = keywords.remove("$ref");
        keywords.insert("allOf".into(), json!([{"$ref": reference}]));
    }
}

/// Replaces each reference in a `oneOf` with its target, so that a variant is found by its tag wherever it is defined.
fn inline_variants(schema: &mut Value, root: &Value) {
    for choice in schema.get_mut("oneOf").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(variant) = target(choice, root) {
            *choice = variant.clone();
        }
    }
}

/// Copies to a union each field that is the same in all of its variants, and each field name that they all require.
/// If even one variant lacks the field, the union does not guarantee it.
fn copy_common_fields(schema: &mut Value) {
    let Some(variants) = schema["oneOf"].as_array().cloned() else { return };
    // The fields of a single variant are its own, and a second variant need not have them.
    let [first, _, ..] = &variants[..] else { return };
    for (name, field) in first["properties"].as_object().into_iter().flatten() {
        let is_common = variants.iter().all(|variant| variant["properties"][name] == *field);
        if is_common && schema["properties"].get(name).is_none() {
            schema["properties"][name] = field.clone();
        }
    }
    let always_required =
        |name: &&Value| variants.iter().all(|variant| array_items(&variant["required"]).any(|other| other == *name));
    let common = array_items(&first["required"]).filter(always_required);
    schema["required"] = array_items(&schema["required"]).chain(common).cloned().collect();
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
