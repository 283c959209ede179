use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Detail, RawJson, Readiness, Status};
use crate::builder::is_false;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// A tool call, with all its updates merged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tool {
    /// Unique within its agent.
    pub tool_call_id: ToolCallId,
    /// The tool's own name, such as `Bash`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What the call does, in a line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// ACP's category: `read`, `edit`, `execute`, `search`, `fetch` and so on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_kind: Option<String>,
    /// The last status that was reported.
    pub status: ToolStatus,
    /// Whether to show it as at work: it has no result, and its agent is alive and still in that turn.
    #[serde(default, skip_serializing_if = "is_false")]
    pub active: bool,
    /// Whether its child can be opened yet. Absent for other calls, and where the source never says.
    #[serde(default, skip_serializing_if = "Readiness::is_unset")]
    pub subagent_session_ready: Readiness,
    /// What it launches, if it is a launch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<Launch>,
    /// What its result says of the work that it started. A call can complete while its child fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Status>,
    /// The agents that it launched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub child_ids: Vec<AgentId>,
    /// Whether its child can be opened. Present on every launch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// The gist of its input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
    /// Its output as untrusted text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Its input as the harness sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_input: Option<RawJson>,
    /// Its output as the harness sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_output: Option<RawJson>,
    /// When its result came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
}

impl Tool {
    pub(crate) fn new(tool_call_id: ToolCallId) -> Self {
        Self {
            tool_call_id,
            name: None,
            title: None,
            tool_kind: None,
            status: ToolStatus::Pending,
            active: false,
            subagent_session_ready: Readiness::UNSET,
            launch: None,
            outcome: None,
            child_ids: Vec::new(),
            detail: None,
            preview: None,
            output: None,
            raw_input: None,
            raw_output: None,
            ended_at: None,
        }
    }

    /// Whether the call starts a child, or tried to.
    pub fn is_launch(&self) -> bool {
        self.launch.is_some() || !self.subagent_session_ready.is_unset() || !self.child_ids.is_empty()
    }
}

/// The status of a tool call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToolStatus {
    /// Not started.
    Pending,
    /// Started.
    InProgress,
    /// Ended well.
    Completed,
    /// Ended in an error, or was refused.
    Failed,
    /// Stopped by someone.
    Cancelled,
    /// Any other value, as sent. It counts as not ended.
    Other(String),
}

impl ToolStatus {
    /// Whether the call has its result.
    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    /// The name that it has in JSON.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Pending => "pending",
            Self::InProgress => "in_progress",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Other(status) => status,
        }
    }
}

impl From<&str> for ToolStatus {
    fn from(status: &str) -> Self {
        match status {
            "pending" => Self::Pending,
            "in_progress" => Self::InProgress,
            "completed" => Self::Completed,
            "failed" => Self::Failed,
            "cancelled" | "canceled" => Self::Cancelled,
            other => Self::Other(other.to_owned()),
        }
    }
}

impl Serialize for ToolStatus {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for ToolStatus {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|status| status.as_str().into())
    }
}

impl JsonSchema for ToolStatus {
    fn schema_name() -> Cow<'static, str> {
        "ToolStatus".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let known = [Self::Pending, Self::InProgress, Self::Completed, Self::Failed, Self::Cancelled];
        let known: Vec<_> = known.iter().map(|status| serde_json::json!({"type": "string", "const": status})).collect();
        schemars::json_schema!({"description": "The status of a tool call.", "oneOf": known})
    }
}

/// What a launch asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Launch {
    /// The child's type or role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// The short description.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// Whether the call returns while its child goes on. Once true it stays true.
    #[serde(default, skip_serializing_if = "is_false")]
    pub background: bool,
}

impl Launch {
    /// A launch of which nothing more is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`background`](#structfield.background).
    #[must_use]
    pub fn background(mut self, background: bool) -> Self {
        self.background = background;
        self
    }

    pub(crate) fn merge(&mut self, later: Self) {
        self.agent_type = later.agent_type.or(self.agent_type.take());
        self.description = later.description.or(self.description.take());
        self.prompt = later.prompt.or(self.prompt.take());
        self.background |= later.background;
    }
}

setters!(Launch { agent_type: String, description: String, prompt: String });

/// The gist of a call's input, which survives when the raw input is dropped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Preview {
    /// It runs a command.
    Command {
        /// The command line or script.
        command: String,
    },
    /// It concerns one file or folder.
    Path {
        /// The path as the agent gave it.
        path: String,
    },
    /// It changes files.
    Diff {
        /// One entry for each change.
        diffs: Vec<Diff>,
    },
    /// A type from a later release.
    #[serde(other)]
    Unknown,
}

/// A change to one file, as old and new text or as a patch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    /// The file.
    pub path: String,
    /// The text that is replaced. Absent for a new file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_text: Option<String>,
    /// The text that replaces it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_text: Option<String>,
    /// The change as a unified diff, where the harness gives that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

impl Diff {
    /// A change to this file, of unknown content.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), old_text: None, new_text: None, patch: None }
    }
}

setters!(Diff { old_text: String, new_text: String, patch: String });
