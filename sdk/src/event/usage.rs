//! The payloads of the events that give token counts: those of one request to a model, and a harness's own total.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::billing::Billing;
use crate::builder::is_false;
use crate::model::Tokens;
use crate::time::Timestamp;

/// The token counts of one request to a model.
///
/// Events with the same `requestId` describe one request, and the largest value of each count is used. If they name
/// different models, the request fell back to another model, and only the counts of the last model are used.
///
/// If two agents have the same request, it belongs to the agent nearer the root. For example, a forked child's
/// transcript repeats its parent's requests, and those count only for the parent.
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
    /// What else the request's cost depends on.
    #[serde(default, skip_serializing_if = "Billing::is_ordinary")]
    pub billing: Billing,
}

impl RequestUsage {
    /// Creates a value with a request's final counts.
    pub fn new(request_id: impl Into<String>, tokens: Tokens) -> Self {
        Self { request_id: request_id.into(), model: None, tokens, partial: false, billing: Billing::new() }
    }

    /// Sets [`partial`](#structfield.partial).
    #[must_use]
    pub fn partial(mut self, partial: bool) -> Self {
        self.partial = partial;
        self
    }

    /// Sets [`billing`](#structfield.billing).
    #[must_use]
    pub fn billing(mut self, billing: Billing) -> Self {
        self.billing = billing;
        self
    }

    /// Marks the counts as a sum over several requests. See [`Billing::summed`](Billing#structfield.summed).
    #[must_use]
    pub fn summed(mut self) -> Self {
        self.billing.summed = true;
        self
    }
}

setters!(RequestUsage { model: String });

/// The total that the harness itself states for a session: all agents, all models, and its own side calls.
///
/// The reducer compares the total with the requests from `since` up to the root's next turn. What the requests do not
/// explain becomes the root's `unrecordedUsage`. A later total replaces the earlier ones that start at the same time or
/// later, and is added to those that start earlier.
///
/// Do not give a total that includes another session's tokens, as that of a fork may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StatedUsage {
    /// The token counts. `apiCalls` is 0 if the harness does not state it.
    pub tokens: Tokens,
    /// When the harness began to count, such as the start of its process. Absent for a total of the whole session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
}

impl StatedUsage {
    /// Creates a total of the whole session so far, with no number of requests. The `api_calls` of `tokens` is ignored.
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens: Tokens { api_calls: 0, ..tokens }, since: None }
    }

    /// Sets the number of requests, if the harness states it.
    #[must_use]
    pub fn api_calls(mut self, api_calls: u64) -> Self {
        self.tokens.api_calls = api_calls;
        self
    }
}

setters!(StatedUsage { since: Timestamp });
