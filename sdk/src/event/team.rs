//! The payloads of the events that describe a team of agents: its members, its tasks and the messages between members.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::AgentId;
use crate::model::Task;

/// Facts about a team. An absent field leaves the known value unchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TeamInfo {
    /// The team's name.
    pub team: String,
    /// The team's purpose.
    pub description: Option<String>,
    /// The name of the member who leads the team.
    pub lead: Option<String>,
    /// The names in the team's current member list. Any other known member, except the lead, has left the team.
    #[doc(alias = "members")]
    pub roster: Option<Vec<String>>,
    /// Whether the team was deleted.
    pub disbanded: Option<bool>,
}

impl TeamInfo {
    /// Creates a value that has only the team's name.
    pub fn new(team: impl Into<String>) -> Self {
        Self { team: team.into(), ..Self::default() }
    }
}

setters!(TeamInfo { description: String, lead: String, roster: Vec<String>, disbanded: bool });

/// Facts about a team member. An absent field leaves the known value unchanged. The time of the earliest such event is
/// used as the time at which the member joined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MemberInfo {
    /// The team's name.
    pub team: String,
    /// The member's name.
    pub name: String,
    /// The id or an alias of the agent that holds the member's conversation.
    pub agent_id: Option<AgentId>,
    /// The harness's name for the member's type or role.
    pub agent_type: Option<String>,
    /// The member's model.
    pub model: Option<String>,
    /// Where the member runs, such as `in-process` or `tmux`.
    pub backend: Option<String>,
}

impl MemberInfo {
    /// Creates a value that has only the names of the team and the member.
    pub fn new(team: impl Into<String>, name: impl Into<String>) -> Self {
        Self { team: team.into(), name: name.into(), ..Self::default() }
    }
}

setters!(MemberInfo { agent_id: AgentId, agent_type: String, model: String, backend: String });

/// The current state of one of a team's tasks. A task with the status `deleted` is left out of the team's task list.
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
    /// Creates a value for a task of this team.
    pub fn new(team: impl Into<String>, task: Task) -> Self {
        Self { team: team.into(), task }
    }
}

/// A message between team members, as one source recorded it.
///
/// The sender's transcript, the inbox file and the recipient's transcript may all record the same message. To avoid
/// duplicates, the reducer counts the different times at which each pair of agent and source recorded the message, and
/// uses the highest count. For example, if the sender recorded "done" twice and the recipient recorded it once, the
/// message is listed twice.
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
    /// The text of the message.
    pub text: String,
}

impl MessageInfo {
    /// Creates a message within this team.
    pub fn new(
        team: impl Into<String>,
        from: impl Into<String>,
        to: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self { team: team.into(), from: from.into(), to: to.into(), text: text.into() }
    }
}
