//! Defines patches, which describe the changes to a session in a form that a client in any language can apply.
//! `Session::apply` applies them in Rust.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::AgentId;
use crate::model::{Agent, Block, Diagnostic, ModifiedFile, Session, Team};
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
    /// Shows that the stream is still connected. The session does not change.
    Heartbeat(Heartbeat),
    /// A type of change that a later release added. The session does not change.
    #[serde(other)]
    Unknown,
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

impl Session {
    /// Applies a patch to this session.
    ///
    /// A `Block` or `Text` change is ignored if its agent's `blocks` is `None`, as in a session without conversations.
    ///
    /// # Errors
    ///
    /// Fails if a `Block` or `Text` change names an unknown agent or an index out of range, or if a `Text` change names
    /// a block that has no text. For example, an agent with three blocks accepts a new block at index 3, but not at
    /// index 4. Sequence numbers are not checked.
    pub fn apply(&mut self, patch: Patch) -> Result<(), PatchError> {
        self.apply_change(patch.change).ok_or(PatchError { seq: patch.seq })
    }

    /// Returns `None` if the change does not fit this session.
    fn apply_change(&mut self, change: Change) -> Option<()> {
        match change {
            Change::Snapshot { session } => *self = *session,
            Change::Agent { agent } => self.upsert_agent(*agent),
            Change::Block { agent_id, index, block } => match self.blocks_mut(&agent_id)? {
                Some(blocks) if index == blocks.len() => blocks.push(block),
                Some(blocks) => *blocks.get_mut(index)? = block,
                None => {}
            },
            Change::Text { agent_id, index, append } => {
                if let Some(blocks) = self.blocks_mut(&agent_id)? {
                    blocks.get_mut(index)?.text_mut()?.push_str(&append);
                }
            }
            Change::Session { harness, title, cwd, files } => {
                self.harness = harness;
                self.title = title;
                self.cwd = cwd;
                self.files = files;
            }
            Change::Team { team } => match self.teams.binary_search_by(|existing| existing.name.cmp(&team.name)) {
                Ok(index) => self.teams[index] = team,
                Err(index) => self.teams.insert(index, team),
            },
            Change::Diagnostic { diagnostics } => self.diagnostics = diagnostics,
            Change::Heartbeat(_) | Change::Unknown => {}
        }
        Some(())
    }

    fn blocks_mut(&mut self, id: &AgentId) -> Option<&mut Option<Vec<Block>>> {
        self.agents.iter_mut().find(|agent| agent.id == *id).map(|agent| &mut agent.blocks)
    }

    fn upsert_agent(&mut self, mut agent: Agent) {
        match self.agents.iter_mut().find(|existing| existing.id == agent.id) {
            Some(existing) => {
                let moved = existing.parent_id != agent.parent_id || existing.order != agent.order;
                agent.blocks = existing.blocks.take();
                *existing = agent;
                if !moved {
                    return;
                }
            }
            None => self.agents.push(agent),
        }
        self.sort_agents();
    }

    /// Sorts the agents into tree order: each parent before its children, and siblings by `order`.
    ///
    /// While a series of patches moves agents, an agent can be unreachable from the root for a moment. Such an agent
    /// goes to the end of the list.
    fn sort_agents(&mut self) {
        let mut children: HashMap<Option<&AgentId>, Vec<&Agent>> = HashMap::new();
        for agent in &self.agents {
            children.entry(agent.parent_id.as_ref()).or_default().push(agent);
        }
        let mut positions = HashMap::new();
        let mut stack = children.remove(&None).unwrap_or_default();
        while let Some(agent) = stack.pop() {
            positions.insert(agent.id.clone(), positions.len());
            let mut siblings = children.remove(&Some(&agent.id)).unwrap_or_default();
            siblings.sort_by_key(|child| child.order);
            stack.extend(siblings.into_iter().rev());
        }
        self.agents.sort_by_cached_key(|agent| positions.get(&agent.id).copied().unwrap_or(usize::MAX));
    }
}
