//! Defines an agent's `Status`, the kinds of `Source` that facts come from, and the `Evidence` that says which source
//! gave a status.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Timestamp;

/// The status of an agent's latest turn. No status is final, because a finished agent can be resumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Status {
    /// The agent is working.
    Running,
    /// The agent waits for input from a person.
    Waiting,
    /// The turn ended successfully.
    Completed,
    /// The turn ended in an error.
    Failed,
    /// The turn was stopped before it finished.
    Cancelled,
    /// The turn has no recorded end, and the agent does not appear to be alive. For example, its process has exited, or
    /// it has been inactive for too long. New activity clears this status.
    Lost,
    /// A status that a later release added.
    #[serde(other)]
    Unknown,
}

impl Status {
    /// Whether the agent is running or waiting.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }

    /// Whether the status is `Completed`, `Failed` or `Cancelled`, which are the known ways for a turn to end.
    #[doc(alias = "is_finished")]
    pub fn is_outcome(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    /// Whether the status is `Failed` or `Cancelled`, which end a turn before its work is done.
    pub(crate) fn is_cut_short(self) -> bool {
        matches!(self, Self::Failed | Self::Cancelled)
    }

    /// The status as it is written in JSON.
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

/// The kind of source that a fact about an agent comes from. If two facts of equal rank disagree, the source that is
/// listed later here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Source {
    /// The operating system, or a file that describes a live process.
    Process,
    /// A hook's payload.
    Hook,
    /// The output of a harness that runs in headless (non-interactive) mode.
    Stream,
    /// An ACP connection.
    Acp,
    /// The transcript of another agent, usually the parent.
    Parent,
    /// A file that the harness keeps next to its transcripts, such as an agent's metadata, a workflow's journal or a
    /// team's files.
    Sidecar,
    /// The agent's own transcript.
    #[default]
    Transcript,
    /// A source that a later release added.
    #[serde(other)]
    Unknown,
}

/// The origin of an agent's status: which source reported it, when, and with what message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evidence {
    /// The source that reported the status.
    pub source: Source,
    /// The time of the status, if the source gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// The error message, or a description of what the agent waits for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}
