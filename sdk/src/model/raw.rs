//! Defines `RawJson`, which holds a tool's raw input or output as unparsed JSON text.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// Any JSON value, stored as one line of text and parsed only on request.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct RawJson(
    // Without the box, the text would be copied into the `Arc`.
    Arc<Box<RawValue>>,
);

impl RawJson {
    pub(crate) fn new(raw: Box<RawValue>) -> Self {
        Self(Arc::new(raw))
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// Parses the text. Returns `Value::Null` if `serde_json` cannot represent it as a `Value`.
    pub fn to_value(&self) -> Value {
        serde_json::from_str(self.as_str()).unwrap_or_default()
    }
}

impl From<&Value> for RawJson {
    fn from(value: &Value) -> Self {
        Self::new(serde_json::value::to_raw_value(value).unwrap_or_default())
    }
}

impl PartialEq for RawJson {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str() || self.to_value() == other.to_value()
    }
}

// This goes through `Value`, because serde cannot pass raw text to a field inside a tagged enum.
impl<'de> Deserialize<'de> for RawJson {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self::from(&value))
    }
}

impl JsonSchema for RawJson {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "RawJson".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        true.into()
    }
}
