use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Timestamp;

/// The state of an agent's latest turn. No value is final, since a finished agent can be woken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Status {
    /// At work.
    Running,
    /// A person is needed.
    Waiting,
    /// The turn ended well.
    Completed,
    /// The turn ended in an error.
    Failed,
    /// Someone stopped it.
    Cancelled,
    /// No outcome and no sign of life. New activity revokes it.
    Lost,
    /// A status from a later release.
    #[serde(other)]
    Unknown,
}

impl Status {
    /// Whether the agent is running or waiting.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }

    /// Whether the turn has ended in a known way.
    pub fn is_outcome(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    /// The name that it has in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Lost => "lost",
            Self::Unknown => "unknown",
        }
    }
}

/// Where a fact about an agent comes from. Between facts of equal rank, a source listed later wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Source {
    /// The operating system, or a file that describes a live process.
    Process,
    /// A hook's payload.
    Hook,
    /// A harness's headless output.
    Stream,
    /// An ACP connection.
    Acp,
    /// Another agent's transcript, usually its parent's.
    Parent,
    /// A file beside the transcripts: a sidecar, a journal, a team's files.
    Sidecar,
    /// The agent's own transcript.
    #[default]
    Transcript,
    /// A source from a later release.
    #[serde(other)]
    Unknown,
}

/// What a status rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evidence {
    /// Who said so.
    pub source: Source,
    /// When.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// The error, or what the agent waits for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}
