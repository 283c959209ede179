//! The payloads of the events that describe a session, an agent, an agent's parent, its status and its process.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{AgentId, ToolCallId};
use crate::model::{AgentKind, ContextWindow, Mode, ReportedCost, Status, Turn};
use crate::time::Timestamp;

/// Facts about the session. An absent field leaves the known value unchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionInfo {
    /// The harness's id of the session. If events of equal rank give different ids, the first id is kept.
    pub id: Option<String>,
    /// The harness's name.
    pub harness: Option<String>,
    /// The title that the harness gave the session.
    pub title: Option<String>,
}

impl SessionInfo {
    /// Creates a value with every field absent.
    pub fn new() -> Self {
        Self::default()
    }
}

setters!(SessionInfo { id: String, harness: String, title: String });

/// Facts about an agent. An absent field leaves the known value unchanged. If no source gives the type or the
/// description, the value comes from the tool call that launched the agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentInfo {
    /// The kind of agent. The default for a child is `subagent`.
    pub kind: Option<AgentKind>,
    /// The harness's name for the agent's type or role, such as `Explore`.
    pub agent_type: Option<String>,
    /// A short description of the agent's task.
    pub description: Option<String>,
    /// A teammate's name or a nickname.
    pub name: Option<String>,
    /// The agent's model. This value is shown until one of the agent's requests names a model.
    pub model: Option<String>,
    /// The agent's working directory.
    pub cwd: Option<String>,
    /// Whether the parent continues while this agent works. The child of a background launch is always in the
    /// background. A foreground subagent is cancelled when its parent is cancelled.
    pub background: Option<bool>,
    /// The agent's position among the children that the same tool call launched.
    pub position: Option<u64>,
    /// Whether the agent's id is a placeholder, used because the real id is not known. Such an agent is merged with any
    /// other child of the same launch.
    #[doc(alias = "placeholder")]
    pub provisional: Option<bool>,
}

impl AgentInfo {
    /// Creates a value with every field absent.
    pub fn new() -> Self {
        Self::default()
    }
}

setters!(AgentInfo {
    kind: AgentKind,
    agent_type: String,
    description: String,
    name: String,
    model: String,
    cwd: String,
    background: bool,
    position: u64,
    provisional: bool,
});

/// Names an agent's parent, and the tool call that launched the agent.
///
/// If several links disagree, the one with the highest rank wins, and among those the earliest. For example, a later
/// call that sends the child a follow-up message does not replace the call that launched it.
#[doc(alias = "parent")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Link {
    /// The parent's id. Until that agent is known, the child is shown under the root.
    pub parent: AgentId,
    /// The parent's tool call that launched the agent.
    #[serde(default)]
    pub call: Option<ToolCallId>,
}

impl Link {
    /// Creates a link to `parent`, with no launching call.
    pub fn new(parent: impl Into<AgentId>) -> Self {
        Self { parent: parent.into(), call: None }
    }
}

setters!(Link { call: ToolCallId });

/// The status of an agent's turn, as one source reports it.
///
/// Only the latest report of each source is used. An outcome (`completed`, `failed` or `cancelled`) is out of date if
/// it is older than the start of the latest turn, or older than activity that another source reported. Among the
/// remaining outcomes, the highest rank wins. At equal rank, `cancelled` wins over `failed`, and `failed` wins over
/// `completed`. A clock that jumps does not change the result, as far as the order of the agent's own events shows it.
///
/// For example, if a hook reports `completed` and the transcript reports `failed` for the same turn, both at normal
/// rank, the agent's status is `failed`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StatusReport {
    /// The reported status.
    pub status: Status,
    /// The error message, or a description of what the agent waits for.
    #[serde(default)]
    pub message: Option<String>,
}

impl StatusReport {
    /// Creates a report with no message.
    pub fn new(status: Status) -> Self {
        Self { status, message: None }
    }
}

impl From<Status> for StatusReport {
    fn from(status: Status) -> Self {
        Self::new(status)
    }
}

setters!(StatusReport { message: String });

/// Whether the process that runs an agent is alive. For each `id`, the event that was applied last is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProcessInfo {
    /// While the process is alive, its agents do not become `lost` through inactivity. Once the process has exited,
    /// unfinished agents with no activity after this event are `lost`.
    pub alive: bool,
    /// When the process started. An unfinished agent whose last activity is earlier ran in another process, so it is
    /// `lost`.
    #[serde(default)]
    pub since: Option<Timestamp>,
    /// Tells apart several processes or connections that serve one session. The agent is alive while any of them is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
}

impl ProcessInfo {
    /// Creates a value for a process that is alive or has exited.
    pub fn new(alive: bool) -> Self {
        Self { alive, since: None, id: None }
    }
}

setters!(ProcessInfo { since: Timestamp, id: u64 });

/// The values of an agent that change while it works. An absent field leaves the known value unchanged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentState {
    /// How full the context window is.
    pub context_window: Option<ContextWindow>,
    /// The id of the current mode.
    pub mode: Option<String>,
    /// The modes that the agent offers.
    pub modes: Option<Vec<Mode>>,
    /// The cost so far, as the agent states it.
    pub reported_cost: Option<ReportedCost>,
}

impl AgentState {
    /// Creates a value with every field absent.
    pub fn new() -> Self {
        Self::default()
    }
}

setters!(AgentState { context_window: ContextWindow, mode: String, modes: Vec<Mode>, reported_cost: ReportedCost });

/// One of an agent's turns, from a source that states turns exactly. Such turns are shown instead of those that the
/// reducer infers from other events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TurnInfo {
    /// The turn's position, starting at 0. A later event with the same index replaces the turn.
    pub index: usize,
    /// The turn.
    pub turn: Turn,
}

impl TurnInfo {
    /// Creates a value for the turn at this position.
    pub fn new(index: usize, turn: Turn) -> Self {
        Self { index, turn }
    }
}
