use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::builder::is_false;
use crate::model::Tokens;

/// What one request cost.
///
/// Reports with the same id are one request, with the largest of each count. If two agents report it, it belongs to
/// the one nearer the root.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestUsage {
    /// The same wherever the request is copied, and unique otherwise, across sessions too.
    pub request_id: String,
    /// The model that answered.
    #[serde(default)]
    pub model: Option<String>,
    /// The counts.
    pub tokens: Tokens,
    /// The counts may be short. The agent's usage is a lower bound unless another report of the request is not.
    #[serde(default, skip_serializing_if = "is_false")]
    pub partial: bool,
}

impl RequestUsage {
    /// A request's final counts.
    pub fn new(request_id: impl Into<String>, tokens: Tokens) -> Self {
        Self { request_id: request_id.into(), model: None, tokens, partial: false }
    }

    /// Sets [`partial`](#structfield.partial).
    #[must_use]
    pub fn partial(mut self, partial: bool) -> Self {
        self.partial = partial;
        self
    }
}

setters!(RequestUsage { model: String });
