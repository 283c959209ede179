//! Defines `Tool`, one tool call in a conversation, with its status, its locations, and the parameters of a
//! call that launches a child agent.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Attachment, Detail, Preview, QuestionField, RawJson, Readiness, Status};
use crate::builder::is_false;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// A tool call, with all its updates merged.
#[doc(alias = "ToolCall")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tool {
    /// The id of the call, which is unique within its agent.
    pub tool_call_id: ToolCallId,
    /// The name of the tool, such as `Bash`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A one-line description of what the call does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The tool's category in ACP: `read`, `edit`, `execute`, `search`, `fetch` and so on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_kind: Option<String>,
    /// The last status that was reported.
    pub status: ToolStatus,
    /// Whether to show the call as running. True while the call has no result, and its agent is alive and still in the
    /// turn that made the call.
    #[serde(default, skip_serializing_if = "is_false")]
    pub active: bool,
    /// Whether the call's child can be opened yet. Absent if the call is not a launch, or if the source does not give
    /// the flag.
    #[serde(default, skip_serializing_if = "Readiness::is_unset")]
    pub subagent_session_ready: Readiness,
    /// The parameters of the child, if the call launches one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<Launch>,
    /// The status of the work that the call started, according to the call's result. This can differ from `status`: a
    /// call can complete although its child failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Status>,
    /// The ids of the agents that the call launched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub child_ids: Vec<AgentId>,
    /// Whether the call's child can be opened, and the label for the control that opens it. Present on every launch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// The main part of the input, such as a command, a path or a diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
    /// The files that the call reads or changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locations: Vec<Location>,
    /// What the call asks the user, if the tool is a question tool. The agent waits until such a call has ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<QuestionField>,
    /// The terminal in which the call's command runs. What it prints is in `output`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terminal: Option<Terminal>,
    /// The images, links and files in the call's result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The call's output as untrusted text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The size in bytes of an output that is long enough to be cut. If `output` is shorter than this, it was cut. The
    /// size is exact once the call has ended, and a lower bound until then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<usize>,
    /// The call's input as the harness sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_input: Option<RawJson>,
    /// The call's output as the harness sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_output: Option<RawJson>,
    /// When the call's result arrived.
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
            locations: Vec::new(),
            questions: Vec::new(),
            terminal: None,
            attachments: Vec::new(),
            output: None,
            output_bytes: None,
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
    /// The call has not started.
    Pending,
    /// The call is running.
    InProgress,
    /// The call succeeded.
    Completed,
    /// The call ended in an error, or was refused.
    Failed,
    /// The call was stopped before it finished.
    Cancelled,
    /// Any other status, exactly as it was sent. The call counts as unfinished.
    Other(String),
}

impl ToolStatus {
    /// Whether the call has ended, which means that it is `Completed`, `Failed` or `Cancelled`.
    #[doc(alias = "is_finished")]
    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    /// The status as it is written in JSON.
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

/// The parameters of a launch, which is a tool call that starts a child agent.
#[doc(alias = "spawn")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Launch {
    /// The child's type or role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// A short description of the child's task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The prompt that is given to the child.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// Whether the call returns while its child continues to work. Once this is true, later updates cannot make it
    /// false.
    #[serde(default, skip_serializing_if = "is_false")]
    pub background: bool,
    /// The id of the step in the agent's plan that the child works on, if the call names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step_id: Option<String>,
}

impl Launch {
    /// Creates a launch with no known parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`background`](#structfield.background).
    #[must_use]
    pub fn background(mut self, background: bool) -> Self {
        self.background = background;
        self
    }

    /// Takes each text field that `later` has, and keeps the others. `background` is true if it is true in either.
    pub(crate) fn merge(&mut self, later: Self) {
        self.agent_type = later.agent_type.or(self.agent_type.take());
        self.description = later.description.or(self.description.take());
        self.prompt = later.prompt.or(self.prompt.take());
        self.step_id = later.step_id.or(self.step_id.take());
        self.background |= later.background;
    }
}

setters!(Launch { agent_type: String, description: String, prompt: String, step_id: String });

/// A place in a file that a tool call reads or changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Location {
    /// The path as the agent gave it.
    pub path: String,
    /// The number of the line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl Location {
    /// Creates a location with no line.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), line: None }
    }
}

setters!(Location { line: u64 });

/// The terminal of a call that runs a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Terminal {
    /// The terminal's id in ACP.
    pub id: String,
    /// The command's exit code, once it has exited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    /// The signal that ended the command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
}

impl Terminal {
    /// Creates a terminal whose command has not exited.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), exit_code: None, signal: None }
    }
}

setters!(Terminal { exit_code: i64, signal: String });
