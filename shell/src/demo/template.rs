//! Replaces `{{name}}` placeholders in the JSON of the demo's scripts with the values of variables.

use serde_json::{Map, Value};

pub type Variables = Map<String, Value>;

/// Replaces the placeholders in `template`. A variable's value may contain further placeholders, and unknown names are
/// kept for a later pass.
///
/// A string that consists of one placeholder takes the value's JSON type: with `n = 2`, `"{{n}}"` becomes the number 2.
/// If that value is null, the object's field is omitted.
pub fn fill(template: &Value, variables: &Variables) -> Value {
    match template {
        Value::String(text) => fill_text(text, variables),
        Value::Array(items) => items.iter().map(|item| fill(item, variables)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key, field, fill(field, variables)))
            .filter(|(_, field, filled)| field.is_null() || !filled.is_null())
            .map(|(key, _, filled)| (key.clone(), filled))
            .collect(),
        other => other.clone(),
    }
}

fn fill_text(text: &str, variables: &Variables) -> Value {
    let value = |name: &str| variables.get(name).map(|value| fill(value, variables));
    if let Some(whole) = text.strip_prefix("{{").and_then(|rest| value(rest.strip_suffix("}}")?)) {
        return whole;
    }
    let mut pieces = text.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once("}}").and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((Value::String(value), rest)) => filled.extend([&value, rest]),
            Some((value, rest)) => filled.extend([&value.to_string(), rest]),
            None => filled.extend(["{{", piece]),
        }
    }
    filled.into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fills_what_it_knows_and_keeps_the_rest() {
        let variables = json!({"n": 2, "file": "{{n}}.json", "none": null});
        let template = json!({"a": "{{n}}", "b": ["{{file}} at {{now}}"], "c": "{{none}}", "d": null});
        let expected = json!({"a": 2, "b": ["2.json at {{now}}"], "d": null});
        assert_eq!(fill(&template, variables.as_object().unwrap()), expected);
    }
}
