//! Defines patches, which describe the changes to a session in a form that a client in any language can apply.

mod apply;
pub(crate) mod list_edit;
mod tree_order;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::list_edit::ListEdit;
use crate::ids::AgentId;
use crate::model::{
    Agent, Attachment, Block, ChildlessLaunch, Diagnostic, Diff, Member, ModifiedFile, Session, Task, Team,
    TeamMessage, Turn, Usage,
};
use crate::time::Timestamp;

/// One numbered change to a session. Applying the patches that follow a snapshot gives the same session as a later
/// snapshot.
#[doc(alias = "delta")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Patch {
    /// The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
    pub seq: u64,
    /// The change.
    #[serde(flatten)]
    pub change: Change,
}

impl Patch {
    /// Creates a patch from a sequence number and a change.
    pub fn new(seq: u64, change: Change) -> Self {
        Self { seq, change }
    }
}

/// The kinds of change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Change {
    /// Replaces the whole session.
    #[non_exhaustive]
    Snapshot {
        /// The new session.
        session: Box<Session>,
    },
    /// Adds an agent, or replaces the fields of a known agent. A known agent keeps its blocks.
    #[non_exhaustive]
    Agent {
        /// The agent. Its `blocks` is an empty list if its blocks are sent in later patches, and absent if they are not
        /// sent.
        agent: Box<Agent>,
    },
    /// Replaces the block at `index`, or appends a block if `index` equals the number of blocks.
    #[non_exhaustive]
    Block {
        /// The agent that has the block.
        agent_id: AgentId,
        /// The index of the block in the agent's `blocks`.
        index: usize,
        /// The block.
        block: Block,
    },
    /// Appends to the text of a block.
    #[non_exhaustive]
    Text {
        /// The agent that has the block.
        agent_id: AgentId,
        /// The index of the block in the agent's `blocks`.
        index: usize,
        /// The text to append.
        append: String,
    },
    /// Replaces the session's own fields.
    #[non_exhaustive]
    Session {
        /// The harness's name.
        harness: String,
        /// The session's title.
        title: Option<String>,
        /// The root agent's working directory.
        cwd: Option<String>,
        /// The files that any agent changed.
        files: Vec<ModifiedFile>,
    },
    /// Adds a team, or replaces the team that has the same name.
    #[non_exhaustive]
    Team {
        /// The whole team.
        team: Team,
    },
    /// Replaces the diagnostics.
    #[non_exhaustive]
    Diagnostic {
        /// The complete list of diagnostics.
        diagnostics: Vec<Diagnostic>,
    },
    /// Version 2: replaces the fields of a known agent, without repeating its long lists and texts.
    #[non_exhaustive]
    AgentUpdate {
        /// The agent. Its `filesModified`, `turns` and `launches` are empty here, and change only by the edits below.
        /// Its blocks stay.
        agent: Box<Agent>,
        /// The fields that are left out of `agent` because they keep their values.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        keep: Vec<KeptField>,
        /// The edits to the agent's `filesModified`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        files_modified: Vec<ListEdit<String>>,
        /// The edits to the agent's `turns`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        turns: Vec<ListEdit<Turn>>,
        /// The edits to the agent's `launches`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        launches: Vec<ListEdit<ChildlessLaunch>>,
    },
    /// Version 2: replaces the few fields of a known agent that change with almost every step of its work.
    #[non_exhaustive]
    AgentProgress {
        /// The agent.
        agent_id: AgentId,
        /// The agent's `activity`. If this is absent, the agent has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        activity: Option<String>,
        /// The agent's `lastActivityAt`. If this is absent, the agent has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        last_activity_at: Option<Timestamp>,
        /// The agent's `messageCount`.
        message_count: usize,
        /// The agent's `toolCallCount`.
        tool_call_count: usize,
        /// The agent's `usage`, if it has changed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        usage: Option<Box<Usage>>,
        /// The agent's `totalUsage`, if it has changed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        total_usage: Option<Box<Usage>>,
    },
    /// Version 2: appends to the output of a tool call.
    #[non_exhaustive]
    Output {
        /// The agent that has the block.
        agent_id: AgentId,
        /// The index of the tool call in the agent's `blocks`.
        index: usize,
        /// The text to append.
        append: String,
        /// The length of the output before this patch, in bytes of UTF-8. It is not needed to apply the patch.
        offset: usize,
    },
    /// Version 2: replaces a tool call's block, without repeating its long fields.
    #[non_exhaustive]
    ToolUpdate {
        /// The agent that has the block.
        agent_id: AgentId,
        /// The index of the tool call in the agent's `blocks`.
        index: usize,
        /// The block.
        block: Block,
        /// The fields that are left out of `block` because they keep their values.
        keep: Vec<KeptField>,
        /// The end of the kept output, which is removed before `append` is added. For example, an output that grows
        /// inside a code fence loses the closing fence, and gets it back at the end of `append`.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        retract: String,
        /// Text to append to the output that was kept.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        append: String,
        /// The position in the output at which `append` goes, in bytes of UTF-8. It is not needed to apply the patch.
        #[serde(default)]
        offset: usize,
        /// Attachments to append to those that were kept.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<Attachment>,
        /// Diffs to append to those of the preview that was kept.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        diffs: Vec<Diff>,
    },
    /// Version 2: appends to the text and to the attachments of a prompt, reply or thought.
    #[non_exhaustive]
    TextUpdate {
        /// The agent that has the block.
        agent_id: AgentId,
        /// The index of the block in the agent's `blocks`.
        index: usize,
        /// The text to append.
        append: String,
        /// The attachments to append.
        attachments: Vec<Attachment>,
    },
    /// Version 2: replaces the session's own fields, without repeating its files.
    #[non_exhaustive]
    SessionUpdate {
        /// The harness's name.
        harness: String,
        /// The session's title.
        title: Option<String>,
        /// The root agent's working directory.
        cwd: Option<String>,
        /// The edits to the session's `files`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        files: Vec<ListEdit<ModifiedFile>>,
    },
    /// Version 2: replaces the fields of a known team, without repeating its lists.
    #[non_exhaustive]
    TeamUpdate {
        /// The team. Its `members`, `tasks` and `messages` are empty here, and change only by the edits below.
        team: Team,
        /// The edits to the team's `members`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        members: Vec<ListEdit<Member>>,
        /// The edits to the team's `tasks`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tasks: Vec<ListEdit<Task>>,
        /// The edits to the team's `messages`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        messages: Vec<ListEdit<TeamMessage>>,
    },
    /// Shows that the stream is still connected. The session does not change.
    Heartbeat(Heartbeat),
    /// A type of change that a later release added. The session does not change.
    #[serde(other)]
    Unknown,
}

/// Which types of patch a client understands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PatchVersion {
    /// The types of release 0.1. A patch repeats the whole agent, block or team that has changed.
    #[default]
    V1,
    /// Also the types that hold only what has changed. A client that does not know them would go stale.
    V2,
}

/// A field that a patch leaves out because it has not changed. In JSON, this is the field's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum KeptField {
    /// An agent's `report`.
    Report,
    /// An agent's `modes`.
    Modes,
    /// An agent's `description`.
    Description,
    /// An agent's `evidence`.
    Evidence,
    /// An agent's `pendingPermissions`.
    PendingPermissions,
    /// An agent's `pendingQuestions`.
    PendingQuestions,
    /// A tool call's `launch`.
    Launch,
    /// A tool call's `preview`.
    Preview,
    /// A tool call's `attachments`.
    Attachments,
    /// A tool call's `output`.
    Output,
    /// A tool call's `rawInput`.
    RawInput,
    /// A tool call's `rawOutput`.
    RawOutput,
    /// A field that a later release added.
    #[serde(other)]
    Unknown,
}

impl Change {
    /// The agent and the index of the block that this change adds or changes. `None` if it is about no single block.
    pub fn changed_block(&self) -> Option<(&AgentId, usize)> {
        match self {
            Self::Block { agent_id, index, .. }
            | Self::Text { agent_id, index, .. }
            | Self::TextUpdate { agent_id, index, .. }
            | Self::Output { agent_id, index, .. }
            | Self::ToolUpdate { agent_id, index, .. } => Some((agent_id, *index)),
            _ => None,
        }
    }
}

impl From<Session> for Change {
    fn from(session: Session) -> Self {
        Self::Snapshot { session: Box::new(session) }
    }
}

/// A periodic message that shows that the stream is still connected.
#[doc(alias = "keepalive")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Heartbeat {
    /// The current time on the sender's clock.
    pub at: Timestamp,
    /// The number of children that are working.
    pub working: usize,
    /// A progress text to show while children work. The text always differs from the previous text that was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// One line for each child that has started since the previous heartbeat, with the child's description.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// The error for a patch that cannot be applied because an earlier patch was missed. To recover, start again from a
/// snapshot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("patch {seq} does not fit the session")]
#[non_exhaustive]
pub struct PatchError {
    /// The sequence number of the patch.
    pub seq: u64,
}
