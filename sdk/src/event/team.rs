use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::AgentId;
use crate::model::Task;

/// Facts about a team. An absent field says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TeamInfo {
    /// The team's name.
    pub team: String,
    /// What it is for.
    pub description: Option<String>,
    /// The name of the member who leads it.
    pub lead: Option<String>,
    /// The names on the team's own list at present. Any other member has left.
    pub roster: Option<Vec<String>>,
    /// Whether it was deleted.
    pub disbanded: Option<bool>,
}

impl TeamInfo {
    /// A team of which only the name is known.
    pub fn new(team: impl Into<String>) -> Self {
        Self { team: team.into(), ..Self::default() }
    }
}

setters!(TeamInfo { description: String, lead: String, roster: Vec<String>, disbanded: bool });

/// Facts about a member. An absent field says nothing. The earliest event's time is when it joined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MemberInfo {
    /// The team's name.
    pub team: String,
    /// The member's name.
    pub name: String,
    /// The id or an alias of the agent that has its conversation.
    pub agent_id: Option<AgentId>,
    /// The harness's type or role.
    pub agent_type: Option<String>,
    /// Its model.
    pub model: Option<String>,
    /// Where it runs.
    pub backend: Option<String>,
}

impl MemberInfo {
    /// A member of which only the name is known.
    pub fn new(team: impl Into<String>, name: impl Into<String>) -> Self {
        Self { team: team.into(), name: name.into(), ..Self::default() }
    }
}

setters!(MemberInfo { agent_id: AgentId, agent_type: String, model: String, backend: String });

/// A task as it stands. One with the status `deleted` is not listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TaskInfo {
    /// The team's name.
    pub team: String,
    /// The whole task.
    pub task: Task,
}

impl TaskInfo {
    /// A task of this team.
    pub fn new(team: impl Into<String>, task: Task) -> Self {
        Self { team: team.into(), task }
    }
}

/// One sighting of a message.
///
/// Sender, inbox and recipient may each report it. It is listed as often as any one agent and source saw it, at
/// different times.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MessageInfo {
    /// The team's name.
    pub team: String,
    /// The sender's name.
    pub from: String,
    /// The recipient's name.
    pub to: String,
    /// The message.
    pub text: String,
}

impl MessageInfo {
    /// A message within this team.
    pub fn new(
        team: impl Into<String>,
        from: impl Into<String>,
        to: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self { team: team.into(), from: from.into(), to: to.into(), text: text.into() }
    }
}
