//! Defines `Team`, a group of named agents, with its members, its tasks and the messages between members.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Status;
use crate::builder::is_false;
use crate::ids::AgentId;
use crate::time::Timestamp;

/// A group of named agents that share a task list and send messages to each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Team {
    /// The team's name, which is unique in the session.
    pub name: String,
    /// The team's purpose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The name of the member who leads the team.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
    /// False if the team was deleted, or if the session's root agent, which leads it, does not appear to be alive.
    pub active: bool,
    /// The members: the lead first, and then the others in the order in which they joined. Members who have left stay
    /// in the list.
    pub members: Vec<Member>,
    /// The tasks, in the numeric order of their ids.
    pub tasks: Vec<Task>,
    /// The messages in order of time. A message that several sources recorded is listed once.
    pub messages: Vec<TeamMessage>,
}

/// A member of a team.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Member {
    /// The member's name, which is unique in the team.
    pub name: String,
    /// The agent that holds the member's conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<AgentId>,
    /// The harness's name for the member's type or role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// The member's model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Where the member runs, such as `in-process` or `tmux`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// The status of the member's agent, if that agent is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// Whether the member has left, which means that it is missing from the team's current member list.
    #[serde(default, skip_serializing_if = "is_false")]
    pub left: bool,
}

/// An entry of a team's task list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Task {
    /// The task's id, which is unique in the team.
    pub id: String,
    /// A one-line summary of the task.
    pub subject: String,
    /// The full description of the task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The task's status: `pending`, `in_progress`, `completed`, or any other value that the harness wrote.
    pub status: String,
    /// The name of the member to whom the task is assigned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// The ids of the tasks that must be done before this one, including those that are already completed.
    pub blocked_by: Vec<String>,
}

impl Task {
    /// Creates a task that has no owner and depends on no other task.
    pub fn new(id: impl Into<String>, subject: impl Into<String>, status: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            subject: subject.into(),
            description: None,
            status: status.into(),
            owner: None,
            blocked_by: Vec::new(),
        }
    }
}

setters!(Task { description: String, owner: String });

/// A message from one team member to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TeamMessage {
    /// The sender's name.
    pub from: String,
    /// The recipient's name.
    pub to: String,
    /// The text of the message.
    pub text: String,
    /// When the message was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
}
