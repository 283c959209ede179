use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Block, Detail, Evidence, Status, Tool, Usage};
use crate::builder::is_false;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// One node of the tree. Times are milliseconds since the Unix epoch, and absent where the source has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Agent {
    /// Unique in the session.
    pub id: AgentId,
    /// Its other ids, such as an ACP session id or a team name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<AgentId>,
    /// Absent for the root alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_id: Option<AgentId>,
    /// The parent's call that launched it, where there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<ToolCallId>,
    /// Its place among its siblings, from 0.
    pub order: usize,
    /// Why it exists.
    pub kind: AgentKind,
    /// What to call it: its description or a teammate's name, else the start of its prompt, else its name or type.
    pub title: String,
    /// Its kind in the reader's language, such as "Subagent".
    pub badge: String,
    /// The harness's type or role, such as `Explore`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// The short description that it was launched with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A teammate's name or a nickname.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The model that it used last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Its working folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Whether its parent goes on while it works.
    #[serde(default, skip_serializing_if = "is_false")]
    pub background: bool,
    /// The state of its own latest turn.
    pub status: Status,
    /// The status in the reader's language.
    pub status_label: String,
    /// What the status rests on. Absent when nothing has reported one, or when silence made it `lost`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Whether it can be opened. Absent for the root alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// True when it is known only from what others say: its transcript is gone, or never reached this source.
    #[serde(default, skip_serializing_if = "is_false")]
    pub transcript_missing: bool,
    /// The title of the call that it is working on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    /// Its final answer, once it has completed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
    /// When it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// When its latest turn ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
    /// Its latest sign of life.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_activity_at: Option<Timestamp>,
    /// Its own prompts and replies.
    pub message_count: usize,
    /// Its own tool calls.
    pub tool_call_count: usize,
    /// What it spent itself.
    pub usage: Usage,
    /// What it and all its descendants spent.
    pub total_usage: Usage,
    /// What its own edits changed: sorted, and relative to its working folder where inside it.
    pub files_modified: Vec<String>,
    /// Its launches that have no child, yet or ever.
    pub launches: Vec<ChildlessLaunch>,
    /// What goes on beneath it.
    pub subtree: Subtree,
    /// Its conversation. Absent when that was not asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<Block>>,
}

impl Agent {
    /// Its conversation, which is empty when that was not asked for.
    pub fn blocks(&self) -> &[Block] {
        self.blocks.as_deref().unwrap_or_default()
    }

    /// Its tool blocks, in order.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.blocks().iter().filter_map(Block::tool)
    }

    /// Its tool block with this call id.
    pub fn tool(&self, call: &str) -> Option<&Tool> {
        self.tools().find(|tool| tool.tool_call_id == call)
    }
}

/// Why an agent exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum AgentKind {
    /// The agent that the user talks to.
    Root,
    /// Launched for a task.
    Subagent,
    /// A named member of a team.
    Teammate,
    /// Started by the harness itself: warm-up, compaction, titles.
    Housekeeping,
    /// A kind from a later release.
    #[serde(other)]
    Unknown,
}

/// A launch that has no child, so that a tree without blocks can show "Creating…".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChildlessLaunch {
    /// The launching call.
    pub tool_call_id: ToolCallId,
    /// It is drawn before the child with this `order`, or last if there is none.
    pub order: usize,
    /// What to call it: its description, else the start of its prompt, else its type or kind.
    pub title: String,
    /// The type that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
    /// The description that was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Why it cannot be opened.
    pub detail: Detail,
}

/// An agent's answers for its descendants. Housekeeping is not counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Subtree {
    /// Its descendants at any depth.
    pub agents: usize,
    /// Those of them that are running or waiting.
    pub working: usize,
    /// Who waits for a person, the agent itself included.
    pub needs_input: Vec<AgentId>,
}
