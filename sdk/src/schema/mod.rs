//! Generates JSON Schemas (draft 7) for the SDK's JSON from the Rust types.
//!
//! Later releases add fields, values and variants, so every schema also accepts those that it does not list.
//!
//! The schemas are written for code generators as well as for validators. Each variant of a tagged union is a
//! definition of its own, named after its tag and its union, such as `SnapshotPatch`.

mod generators;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use crate::{Event, Patch, Session};

/// Returns the schemas named `event`, `session` and `patch`, each with its name.
///
/// ```
/// let (name, schema) = &offshoot_sdk::schema::all()[1];
/// assert_eq!((*name, schema["title"].as_str()), ("session", Some("Session")));
/// ```
pub fn all() -> Vec<(&'static str, Value)> {
    vec![("event", of::<Event>()), ("session", of::<Session>()), ("patch", of::<Patch>())]
}

/// Returns the schema of any type, generated in the same way as those of [`all`]. Use this function for your own types
/// that contain the SDK's types.
pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(allow_unknown_variants));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    generators::add_types_to_references(&mut schema);
    generators::name_variants(&mut schema);
    schema.to_value()
}

/// Adds a final `oneOf` choice to an enum's schema, which accepts every value or tag that the other choices do not
/// list.
///
/// For example, the schema of `Status` then accepts `"paused"`, so a client with this schema can validate the output of
/// a later release.
fn allow_unknown_variants(schema: &mut Schema) {
    let Some(Value::Array(choices)) = schema.get_mut("oneOf") else { return };
    let tag = choices.first().and_then(tag_field);
    let value_of = |choice: &Value| match &tag {
        Some(tag) => choice["properties"][tag].get("const").cloned(),
        None => choice.get("const").cloned(),
    };
    let Some(known) = choices.iter().map(value_of).collect::<Option<Vec<_>>>() else { return };
    let other = json!({"type": "string", "not": {"enum": known}});
    let mut choice = match tag {
        Some(tag) => json!({"type": "object", "properties": {&tag: other}, "required": [tag]}),
        None => other,
    };
    choice["description"] = "Any other, from a later release.".into();
    choices.push(choice);
}

/// Returns the name of the field that identifies a variant of a tagged union, such as `type` or `kind`.
fn tag_field(variant: &Value) -> Option<String> {
    let mut properties = variant.get("properties")?.as_object()?.iter();
    properties.find(|(_, property)| property.get("const").is_some()).map(|(name, _)| name.clone())
}
