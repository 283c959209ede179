use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Status;
use crate::builder::is_false;
use crate::ids::AgentId;
use crate::time::Timestamp;

/// Named agents that share a task list and write to each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Team {
    /// Unique in the session.
    pub name: String,
    /// What it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The name of the member who leads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
    /// False once it is disbanded or its lead is gone.
    pub active: bool,
    /// The lead first, then the others as they joined. Those who left stay listed.
    pub members: Vec<Member>,
    /// In numeric order of their ids.
    pub tasks: Vec<Task>,
    /// In order of time, each once.
    pub messages: Vec<TeamMessage>,
}

/// One of a team.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Member {
    /// Unique in the team.
    pub name: String,
    /// The agent that has its conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<AgentId>,
    /// The harness's type or role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// Its model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Where it runs, such as `in-process` or `tmux`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// Its agent's status, where that agent is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// Whether the team's own list no longer has it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub left: bool,
}

/// An entry of a team's task list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Task {
    /// Unique in the team.
    pub id: String,
    /// What is to be done, in a line.
    pub subject: String,
    /// The longer text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// `pending`, `in_progress`, `completed`, or another value as the harness wrote it.
    pub status: String,
    /// The name of the member who has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// The ids of the tasks that must come first, completed ones included.
    pub blocked_by: Vec<String>,
}

impl Task {
    /// A task with no owner and no blockers.
    pub fn new(id: impl Into<String>, subject: impl Into<String>, status: impl Into<String>) -> Self {
        let (id, subject, status) = (id.into(), subject.into(), status.into());
        Self { id, subject, description: None, status, owner: None, blocked_by: Vec::new() }
    }
}

setters!(Task { description: String, owner: String });

/// What one member wrote to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TeamMessage {
    /// The sender's name.
    pub from: String,
    /// The recipient's name.
    pub to: String,
    /// The message.
    pub text: String,
    /// When it was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
}
