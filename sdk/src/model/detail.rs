//! Defines `Detail`, the state of a button or link that opens a child agent's conversation. The rules that compute the
//! state are in `present/detail.rs`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The state of any control, such as a button or a link, that opens a child agent's conversation.
///
/// The state applies only to opening the child. A disabled control must never block a permission request, or the
/// display of the child's output inside its parent's conversation.
#[doc(alias("OpenState", "OpenButton"))]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Detail {
    /// Whether the control is enabled.
    pub enabled: bool,
    /// Why the control is disabled. Absent if it is enabled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<DisabledReason>,
    /// The localized text or tooltip of the control.
    pub label: String,
}

/// Why a child cannot be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DisabledReason {
    /// The child's session is still being created.
    Creating,
    /// The launch failed before the child's session existed.
    Failed,
    /// The launch was cancelled before the child's session existed.
    Cancelled,
    /// No session was found for the child, and none is expected. For example, the launching agent is lost or has ended
    /// its turn.
    Lost,
    /// A reason that a later release added.
    #[serde(other)]
    Unknown,
}
