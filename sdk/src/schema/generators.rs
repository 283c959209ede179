//! Rewrites a schema so that code generators make convenient types from it. No step changes which documents are valid.
//!
//! `tests/python` checks the result with datamodel-code-generator.

use std::collections::BTreeMap;

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Map, Value, json};

use super::tag_field;

type Object = Map<String, Value>;

/// Repeats the JSON type of an enum beside each reference to it: `{"$ref": "#/definitions/Status", "type": "string"}`.
///
/// For a bare reference, datamodel-code-generator wraps the value in a class, and `agent.status == "running"` is then
/// always false. With a type beside the reference, it gives the field the enum's choices directly. The reference stays,
/// so that other generators still make one shared `Status` type.
pub(super) fn add_types_to_references(root: &mut Schema) {
    let definitions = root.get("definitions").and_then(Value::as_object).into_iter().flatten();
    let types: BTreeMap<String, Value> =
        definitions.filter_map(|(name, schema)| Some((reference_to(name), type_of_choices(schema)?.clone()))).collect();
    let mut add_types = RecursiveTransform(|schema: &mut Schema| {
        let Some(reference) = only_reference(schema).map(str::to_owned) else { return };
        let Some(json_type) = types.get(&reference) else { return };
        schema.remove("allOf");
        schema.insert("$ref".into(), reference.into());
        schema.insert("type".into(), json_type.clone());
    });
    add_types.transform(root);
}

/// Returns the JSON type that all choices of an enum have, or `None` if they differ or the schema is not an enum.
fn type_of_choices(schema: &Value) -> Option<&Value> {
    let choices = schema.get("oneOf")?.as_array()?;
    let json_type = choices.first()?.get("type")?;
    choices.iter().all(|choice| choice["type"] == *json_type).then_some(json_type)
}

/// Returns the target of a schema that is a reference and has no rules of its own.
///
/// Draft 7 ignores keywords beside `$ref`, so schemars puts a reference that has a description into an `allOf`.
fn only_reference(schema: &Schema) -> Option<&str> {
    let is_annotation = |keyword: &str| matches!(keyword, "description" | "default");
    let rules: Vec<_> = schema.as_object()?.iter().filter(|(keyword, _)| !is_annotation(keyword)).collect();
    match rules[..] {
        [(keyword, target)] if keyword == "$ref" => target.as_str(),
        [(keyword, Value::Array(parts))] if keyword == "allOf" && parts.len() == 1 => parts[0]["$ref"].as_str(),
        _ => None,
    }
}

/// Moves each variant of each tagged union into a definition of its own.
///
/// Generators name a type after its definition, and give numbers to types that have none. The variant of `Patch` with
/// the tag `snapshot` becomes `SnapshotPatch`, and the variant for the tags of later releases becomes `OtherPatch`.
pub(super) fn name_variants(root: &mut Schema) {
    let Some(root) = root.as_object_mut() else { return };
    let mut definitions = root.get("definitions").and_then(Value::as_object).cloned().unwrap_or_default();
    for (name, mut schema) in definitions.clone() {
        if let Some(union) = schema.as_object_mut() {
            extract_variants(&name, union, &mut definitions);
            definitions.insert(name, schema);
        }
    }
    if let Some(Value::String(name)) = root.get("title").cloned() {
        extract_variants(&name, root, &mut definitions);
    }
    if !definitions.is_empty() {
        root.insert("definitions".into(), definitions.into());
    }
}

/// Replaces the variants of `union` with references to new definitions. Does nothing if it is not a tagged union.
fn extract_variants(union_name: &str, union: &mut Object, definitions: &mut Object) {
    let Some(mut variants) = union.get("oneOf").and_then(Value::as_array).cloned() else { return };
    let Some(tag) = variants.first().and_then(tag_field) else { return };
    if !variants.iter().all(|variant| variant["properties"][&tag].is_object()) {
        return;
    }
    move_common_fields(union, &mut variants);
    let mut references = Vec::new();
    for mut variant in variants {
        let known_tag = variant["properties"][&tag]["const"].as_str();
        let mut name = pascal_case(known_tag.unwrap_or("other")) + &pascal_case(union_name);
        if known_tag.is_none() && variant.get("additionalProperties").is_none() {
            // This is the default for a validator, but a generated class drops unlisted fields unless it is stated.
            variant["additionalProperties"] = true.into();
        }
        // A type of the caller may already have this name.
        while definitions.contains_key(&name) {
            name.push_str("Variant");
        }
        variant["title"] = name.as_str().into();
        references.push(json!({"$ref": reference_to(&name)}));
        definitions.insert(name, variant);
    }
    union.insert("oneOf".into(), references.into());
}

/// Moves the fields that all variants have, such as a patch's `seq`, from the union into each variant.
///
/// If they stayed, a generator would combine them with each variant in a further class that has a number for a name.
/// They do stay if moving them could change what is valid: if a variant has a field of the same name, or if there is a
/// rule for unlisted fields.
fn move_common_fields(union: &mut Object, variants: &mut [Value]) {
    let Some(fields) = union.get("properties").and_then(Value::as_object).cloned() else { return };
    let conflicts = |variant: &Value| {
        variant.get("additionalProperties").is_some()
            || fields.keys().any(|field| variant["properties"].get(field).is_some())
    };
    if union.contains_key("additionalProperties") || variants.iter().any(conflicts) {
        return;
    }
    union.remove("properties");
    let required = union.remove("required").unwrap_or_default();
    for variant in variants {
        for (field, schema) in &fields {
            variant["properties"][field] = schema.clone();
        }
        let lists = [&variant["required"], &required];
        variant["required"] = lists.into_iter().filter_map(Value::as_array).flatten().cloned().collect();
    }
}

fn reference_to(definition: &str) -> String {
    format!("#/definitions/{definition}")
}

/// Converts `agentUpdate` or `agent_update` to `AgentUpdate`. Only ASCII letters and digits are kept, because other
/// characters would have to be escaped in a reference.
fn pascal_case(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}
