//! The payload of the event that gives the token counts of one request to a model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::builder::is_false;
use crate::model::Tokens;

/// The token counts of one request to a model.
///
/// Events with the same `requestId` describe one request, and the largest value of each count is used. If two agents
/// have the same request, it belongs to the agent nearer the root. For example, a forked child's transcript repeats its
/// parent's requests, and those count only for the parent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestUsage {
    /// The request's id. Every copy of the request must have the same id, and no other request may have it, even in
    /// another session.
    pub request_id: String,
    /// The model that answered.
    #[serde(default)]
    pub model: Option<String>,
    /// The token counts.
    pub tokens: Tokens,
    /// Whether the counts may be too low. The agent's usage is then a lower bound, unless another event for the same
    /// request is not partial.
    #[serde(default, skip_serializing_if = "is_false")]
    pub partial: bool,
}

impl RequestUsage {
    /// Creates a value with a request's final counts.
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
