//! Tests that today's schemas accept and reject the same documents as those of release 0.1.
//!
//! `release-0.1.json` holds the schemas of that release without their descriptions, and must not change. `roots` gives
//! the definition for each schema's name.

use serde_json::{Map, Value, json};

use super::committed_schema;

#[test]
fn what_release_0_1_accepted_stays_accepted_and_what_it_rejected_stays_rejected() {
    let release: Value = serde_json::from_str(include_str!("release-0.1.json")).unwrap();
    for (name, root) in release["roots"].as_object().unwrap() {
        let mut schema = release["definitions"][root.as_str().unwrap()].clone();
        schema["definitions"] = release["definitions"].clone();
        let released = jsonschema::draft7::new(&schema).unwrap();
        let current = jsonschema::draft7::new(&committed_schema(name)).unwrap();

        let documents = documents(&schema, &schema);
        assert!(released.is_valid(&documents[0]), "{name}: the other documents must be changes to a valid one");
        assert!(documents.iter().any(|document| !released.is_valid(document)), "{name}");
        for document in documents {
            assert_eq!(current.is_valid(&document), released.is_valid(&document), "{name}: {document}");
        }
    }
}

/// Returns documents that try each variant, field and value of `schema`, at every depth.
///
/// The first document is the smallest valid one. The others have one field missing, added, or set to another value,
/// which is often of the wrong type.
fn documents(schema: &Value, root: &Value) -> Vec<Value> {
    let mut all = typed_documents(schema, root);
    all.extend([json!(null), json!(true), json!(-1), json!(0.5), json!("later"), json!([]), json!({})]);
    all
}

fn typed_documents(schema: &Value, root: &Value) -> Vec<Value> {
    let schema = merge_references(schema, root);
    if let Some(choices) = schema.get("oneOf").or(schema.get("anyOf")).and_then(Value::as_array) {
        let mut common = schema.clone();
        common.as_object_mut().unwrap().retain(|keyword, _| keyword != "oneOf" && keyword != "anyOf");
        return choices.iter().flat_map(|choice| typed_documents(&json!({"allOf": [common, choice]}), root)).collect();
    }
    if let Some(value) = schema.get("const") {
        return vec![value.clone()];
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("object") => objects(&schema, root),
        Some("array") => documents(&schema["items"], root).into_iter().map(|item| json!([item])).collect(),
        Some("integer" | "number") => vec![json!(1)],
        Some("boolean") => vec![json!(false)],
        Some("null") => vec![json!(null)],
        _ => vec![json!("text")],
    }
}

fn objects(schema: &Value, root: &Value) -> Vec<Value> {
    let mut fields = schema["properties"].as_object().cloned().unwrap_or_default();
    fields.insert("laterField".into(), schema["additionalProperties"].clone());
    let values: Vec<_> = fields.iter().map(|(name, field)| (name, documents(field, root))).collect();
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
    let required = values.iter().filter(|(name, _)| is_required(name));
    let smallest: Map<_, _> = required.map(|(name, values)| (name.to_string(), values[0].clone())).collect();

    let mut all = vec![smallest.clone()];
    for (name, values) in values {
        let mut without_field = smallest.clone();
        without_field.remove(name);
        for value in values {
            let mut changed = without_field.clone();
            changed.insert(name.clone(), value);
            all.push(changed);
        }
        all.push(without_field);
    }
    all.into_iter().map(Value::Object).collect()
}

/// Returns one schema that has the keywords of `schema`, of its `$ref` and of the parts of its `allOf`.
fn merge_references(schema: &Value, root: &Value) -> Value {
    if let Some(reference) = schema["$ref"].as_str() {
        return merge_references(root.pointer(&reference[1..]).unwrap(), root);
    }
    let mut merged = schema.as_object().cloned().unwrap_or_default();
    let parts = merged.remove("allOf").unwrap_or_default();
    for part in parts.as_array().into_iter().flatten() {
        for (keyword, value) in merge_references(part, root).as_object().unwrap() {
            match (merged.get_mut(keyword), value.clone()) {
                (Some(Value::Object(fields)), Value::Object(more)) => fields.extend(more),
                (Some(Value::Array(required)), Value::Array(more)) => required.extend(more),
                (_, value) => {
                    merged.insert(keyword.clone(), value);
                }
            }
        }
    }
    merged.into()
}
