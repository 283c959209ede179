//! Defines `Agent`, one node of a session's tree, with its kind, its launches that have no child, and the totals over
//! its descendants.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Block, ContextWindow, Detail, Evidence, Mode, Permission, Question, ReportedCost, Status, Tokens, Tool, Turn, Usage,
};
use crate::builder::is_false;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// One agent in a session's tree. Times are milliseconds since the Unix epoch, and are absent if the source gives none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Agent {
    /// The agent's id, which is unique in the session.
    pub id: AgentId,
    /// The agent's other ids, such as an ACP session id or its name in a team.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<AgentId>,
    /// The id of the agent's parent. Absent only for the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_id: Option<AgentId>,
    /// The parent's tool call that launched this agent, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<ToolCallId>,
    /// The agent's position among its siblings, starting at 0.
    pub order: usize,
    /// The kind of agent.
    pub kind: AgentKind,
    /// The title to display. This is the first of these that is known: the description, a teammate's name, the start of
    /// the prompt, the nickname, the type, and the badge.
    pub title: String,
    /// The localized name of the agent's kind, such as "Subagent".
    pub badge: String,
    /// The harness's name for the agent's type or role, such as `Explore`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// The short description of the task with which the agent was launched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A teammate's name or a nickname.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The model that the agent used most recently.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The agent's working directory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Whether the parent continues while this agent works.
    #[serde(default, skip_serializing_if = "is_false")]
    pub background: bool,
    /// The status of the agent's own latest turn. Its children may still be working after that turn has ended.
    pub status: Status,
    /// The localized name of the status.
    pub status_label: String,
    /// The source and time of the status. Absent if no source has reported a status, or if the agent became `lost`
    /// through inactivity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Whether the agent's conversation can be opened, and the label for the control that opens it. Absent only for the
    /// root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// True if the agent is not active and is known only from what other agents or files say about it. Its own
    /// transcript was deleted, or was never available to this source.
    #[serde(default, skip_serializing_if = "is_false")]
    pub transcript_missing: bool,
    /// The title of the tool call that the agent is working on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    /// The agent's final answer. Present only while the status is `completed`.
    #[doc(alias("result", "answer"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
    /// When the agent started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// When the agent's latest turn ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
    /// The time of the agent's latest activity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_activity_at: Option<Timestamp>,
    /// The agent's turns, oldest first. History that the agent inherited has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Turn>,
    /// How many milliseconds the agent worked in the turns that have ended. The idle time between turns is not
    /// included. Absent if no turn has times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worked_ms: Option<u64>,
    /// When the turn that is in progress started. Add the time since then to `workedMs` to get the duration so far.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub working_since: Option<Timestamp>,
    /// The agent's requests for permission that wait for an answer, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending_permissions: Vec<Permission>,
    /// The agent's questions that wait for an answer, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending_questions: Vec<Question>,
    /// How full the agent's context window is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_window: Option<ContextWindow>,
    /// The id of the mode in which the agent works.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// The modes that the agent offers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modes: Vec<Mode>,
    /// The cost that the agent itself has stated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reported_cost: Option<ReportedCost>,
    /// The number of the agent's own prompts and replies.
    pub message_count: usize,
    /// The number of the agent's own tool calls.
    pub tool_call_count: usize,
    /// The tokens that the agent itself used.
    pub usage: Usage,
    /// The tokens that the agent and all its descendants used.
    pub total_usage: Usage,
    /// The tokens that the harness's own total includes, but that are in no transcript, such as those for compaction.
    /// Only the root can have this. They are not part of `totalUsage`, which is then a lower bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrecorded_usage: Option<Tokens>,
    /// The sorted paths of the files that the agent's own edits changed. A path inside the agent's working directory is
    /// relative to that directory.
    pub files_modified: Vec<String>,
    /// The agent's launches that have no child, because the child does not exist yet or was never created.
    pub launches: Vec<ChildlessLaunch>,
    /// Totals over the agent's descendants.
    pub subtree: Subtree,
    /// The agent's conversation. Absent if the conversation was not requested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<Block>>,
}

impl Agent {
    /// Returns the agent's conversation, which is empty if the [`Scope`](crate::Scope) did not include it.
    pub fn blocks(&self) -> &[Block] {
        self.blocks.as_deref().unwrap_or_default()
    }

    /// How long the agent has worked as of `now`, without the idle time between its turns. `None` if its source gives
    /// no times.
    #[doc(alias = "elapsed")]
    pub fn duration(&self, now: Timestamp) -> Option<Duration> {
        let current_turn = self.working_since.map(|since| now.since(since));
        self.worked_ms.map(Duration::from_millis).into_iter().chain(current_turn).reduce(Duration::saturating_add)
    }

    /// Returns the tool calls in the agent's conversation, in order.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.blocks().iter().filter_map(Block::tool)
    }

    /// Returns the tool call with this id from the agent's conversation.
    pub fn tool(&self, call: &str) -> Option<&Tool> {
        self.tools().find(|tool| tool.tool_call_id == call)
    }
}

/// The kind of an agent, which says why the agent was started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum AgentKind {
    /// The agent that the user talks to.
    Root,
    /// An agent that another agent launched for a task.
    Subagent,
    /// A named member of a team.
    Teammate,
    /// An agent that the harness started for its own purposes, such as warm-up, compaction or writing a title.
    #[doc(alias = "internal")]
    Housekeeping,
    /// A kind that a later release added.
    #[serde(other)]
    Unknown,
}

/// A tool call that launches a child, but has no child in the tree. With this entry, a client can show "Creating…"
/// without loading any blocks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChildlessLaunch {
    /// The id of the launching tool call.
    pub tool_call_id: ToolCallId,
    /// The launch's position. Draw the launch before the child that has this `order`, or last if no child has it.
    pub order: usize,
    /// The title to display. This is the first of these that is known: the description, the start of the prompt, the
    /// type, and the localized word for a subagent.
    pub title: String,
    /// The agent type that the call requested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// The description that the call gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Whether the launch can be opened and, if not, the reason and the label to show.
    pub detail: Detail,
}

/// Totals over an agent's descendants. The two counts leave out housekeeping agents.
#[doc(alias = "descendants")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Subtree {
    /// The number of descendants at any depth.
    pub agents: usize,
    /// The number of descendants that are running or waiting.
    pub working: usize,
    /// The ids of the agents that wait for input from a person, including this agent itself.
    pub needs_input: Vec<AgentId>,
    /// Whether no agent works, but one is about to start a turn by itself, for example with a background child's
    /// result. The session is then not done. Only the root can have this.
    #[serde(default, skip_serializing_if = "is_false")]
    pub wake_pending: bool,
}
