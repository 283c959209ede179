//! `AttentionEvent`: says that a session needs input, is done or has failed.

use offshoot_sdk::Timestamp;
use offshoot_sdk::liveness::SessionState;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::InputRequest;
use crate::SessionSummary;

/// A session needs input, is done or has failed. Its texts come from the conversation, and are untrusted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AttentionEvent {
    /// What has happened.
    #[serde(rename = "type")]
    pub kind: AttentionKind,
    /// When it was noticed.
    pub at: Timestamp,
    /// The session's id.
    pub session_id: String,
    /// What to open the session by, in place of its id: `HARNESS:ID`. Present only if another harness has a session
    /// with the same id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The session's state. For a `failed` event it is `failed`, `cancelled` or `lost`.
    pub state: SessionState,
    /// Who asks, and what for. Present in a `needsInput` event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<InputRequest>,
    /// The root's answer in a `done` event, or its error in a `failed` event. It is cut after 500 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The session's row in a list.
    pub session: SessionSummary,
}

/// The kinds of [`AttentionEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum AttentionKind {
    /// An agent has asked for permission or for an answer. Each request gives one event.
    NeedsInput,
    /// No agent works any more, and the root completed.
    Done,
    /// No agent works any more, and the root failed, was cancelled or is lost.
    Failed,
    /// A kind that a later release added.
    #[serde(other)]
    Unknown,
}

impl AttentionKind {
    /// The kind as it is written in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NeedsInput => "needsInput",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }

    /// The kind of event with which a session enters this state, if there is one.
    pub(super) fn of(state: SessionState) -> Option<Self> {
        match state {
            SessionState::NeedsInput => Some(Self::NeedsInput),
            SessionState::Done => Some(Self::Done),
            SessionState::Failed | SessionState::Cancelled | SessionState::Lost => Some(Self::Failed),
            _ => None,
        }
    }
}
