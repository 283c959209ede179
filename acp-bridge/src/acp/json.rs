//! Small functions that build the JSON of outgoing ACP messages.

use serde_json::{Value, json};

/// Removes an object's null fields, because in an update a null can mean "clear this field".
pub(super) fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// Maps `false` to `None`, so that [`without_nulls`] omits the field.
pub(super) fn true_or_none(set: bool) -> Option<bool> {
    set.then_some(true)
}

pub(super) fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub(super) fn notification(session: &str, update: Value) -> Value {
    let mut message = json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": session}});
    message["params"]["update"] = update;
    message
}
