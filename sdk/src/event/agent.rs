use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{AgentId, ToolCallId};
use crate::model::{AgentKind, Status};
use crate::time::Timestamp;

/// Facts about the session. An absent field says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionInfo {
    /// The harness's id of the session. Among equal ranks the first one stays.
    pub id: Option<String>,
    /// The harness's name.
    pub harness: Option<String>,
    /// The harness's title.
    pub title: Option<String>,
}

impl SessionInfo {
    /// No facts yet.
    pub fn new() -> Self {
        Self::default()
    }
}

setters!(SessionInfo { id: String, harness: String, title: String });

/// Facts about an agent. An absent field says nothing; the launch fills what no source says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentInfo {
    /// Why it exists. A child is a subagent unless told otherwise.
    pub kind: Option<AgentKind>,
    /// The harness's type or role.
    pub agent_type: Option<String>,
    /// The short description.
    pub description: Option<String>,
    /// A teammate's name or a nickname.
    pub name: Option<String>,
    /// Its model, which is shown until a request names one.
    pub model: Option<String>,
    /// Its working folder.
    pub cwd: Option<String>,
    /// Whether its parent goes on while it works. A foreground child ends with a cancelled parent.
    pub background: Option<bool>,
    /// Its place among the children of one launch.
    pub position: Option<u64>,
    /// Whether its id is a stand-in. It then becomes one node with any other child of the same launch.
    pub provisional: Option<bool>,
}

impl AgentInfo {
    /// No facts yet.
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

/// Who launched an agent. The highest rank wins, and then the earliest launcher.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Link {
    /// The parent. Until it is known, the child hangs under the root.
    pub parent: AgentId,
    /// The parent's launching call.
    #[serde(default)]
    pub call: Option<ToolCallId>,
}

impl Link {
    /// A link with no launching call.
    pub fn new(parent: impl Into<AgentId>) -> Self {
        Self { parent: parent.into(), call: None }
    }
}

setters!(Link { call: ToolCallId });

/// One source's word on an agent's turn.
///
/// Each source's latest word counts. An outcome stands unless it is older than the latest turn, or than work that
/// another source saw. Among outcomes the highest rank wins, then `cancelled` over `failed` over `completed`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StatusReport {
    /// The state.
    pub status: Status,
    /// The error, or what the agent waits for.
    #[serde(default)]
    pub message: Option<String>,
}

impl StatusReport {
    /// A state with no message.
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

/// The state of a process. The latest one applied counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProcessInfo {
    /// If alive, it keeps quiet agents from being `lost`. If not, those with no activity after the event are `lost`.
    pub alive: bool,
    /// When it started. It does not vouch for agents that fell silent before then.
    #[serde(default)]
    pub since: Option<Timestamp>,
}

impl ProcessInfo {
    /// A process that is alive or gone.
    pub fn new(alive: bool) -> Self {
        Self { alive, since: None }
    }
}

setters!(ProcessInfo { since: Timestamp });
