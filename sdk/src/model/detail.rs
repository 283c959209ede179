use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to draw any control that opens a child. It never concerns an approval or inline rendering.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Detail {
    /// Whether the control opens anything.
    pub enabled: bool,
    /// Why it does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<DisabledReason>,
    /// The control's text or tooltip, in the reader's language.
    pub label: String,
}

/// Why a child cannot be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DisabledReason {
    /// Its session is being set up.
    Creating,
    /// The launch failed before there was a session.
    Failed,
    /// The launch was cancelled before there was a session.
    Cancelled,
    /// Whoever was setting it up is gone.
    Lost,
    /// A reason from a later release.
    #[serde(other)]
    Unknown,
}
