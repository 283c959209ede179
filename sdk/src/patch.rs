//! What changed, in a form that a client in any language can apply.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::AgentId;
use crate::model::{Agent, Block, Diagnostic, ModifiedFile, Session, Team};
use crate::time::Timestamp;

/// One numbered change. A snapshot and the patches after it give the later snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Patch {
    /// Rises with each change. A heartbeat repeats the number before it.
    pub seq: u64,
    /// The change.
    #[serde(flatten)]
    pub change: Change,
}

impl Patch {
    /// A change with its number.
    pub fn new(seq: u64, change: Change) -> Self {
        Self { seq, change }
    }
}

/// The kinds of change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Change {
    /// Replaces everything.
    #[non_exhaustive]
    Snapshot {
        /// The whole state.
        session: Box<Session>,
    },
    /// Adds an agent or replaces its fields. Its blocks stay.
    #[non_exhaustive]
    Agent {
        /// The agent, with `blocks` empty if its blocks follow and absent if they do not.
        agent: Box<Agent>,
    },
    /// Replaces a block, or appends one at the end.
    #[non_exhaustive]
    Block {
        /// Whose block.
        agent_id: AgentId,
        /// Its place in the agent's blocks.
        index: usize,
        /// The block.
        block: Block,
    },
    /// Extends a block's text.
    #[non_exhaustive]
    Text {
        /// Whose block.
        agent_id: AgentId,
        /// Its place in the agent's blocks.
        index: usize,
        /// The new end.
        append: String,
    },
    /// Replaces the session's own fields.
    #[non_exhaustive]
    Session {
        /// The harness's name.
        harness: String,
        /// The title.
        title: Option<String>,
        /// The working folder.
        cwd: Option<String>,
        /// The changed files.
        files: Vec<ModifiedFile>,
    },
    /// Adds or replaces the team of that name.
    #[non_exhaustive]
    Team {
        /// The whole team.
        team: Team,
    },
    /// Replaces the diagnostics.
    #[non_exhaustive]
    Diagnostic {
        /// All of them.
        diagnostics: Vec<Diagnostic>,
    },
    /// Shows that the stream is alive. It changes nothing.
    Heartbeat(Heartbeat),
    /// A type from a later release. It changes nothing.
    #[serde(other)]
    Unknown,
}

impl From<Session> for Change {
    fn from(session: Session) -> Self {
        Self::Snapshot { session: Box::new(session) }
    }
}

/// A sign that the stream is alive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Heartbeat {
    /// The sender's clock.
    pub at: Timestamp,
    /// How many children are at work.
    pub working: usize,
    /// What to show while children work. It differs from the text before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// One line for each child that has started since the heartbeat before, with its description.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// A patch that does not fit the session, because an earlier one was missed. Start again from a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("patch {seq} does not fit the session")]
#[non_exhaustive]
pub struct PatchError {
    /// The patch's number.
    pub seq: u64,
}

impl Session {
    /// Applies a patch. Changes to blocks that this session does not hold are ignored.
    pub fn apply(&mut self, patch: Patch) -> Result<(), PatchError> {
        self.apply_change(patch.change).ok_or(PatchError { seq: patch.seq })
    }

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
                (self.harness, self.title, self.cwd, self.files) = (harness, title, cwd, files);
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
                let moved = (&existing.parent_id, existing.order) != (&agent.parent_id, agent.order);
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

    /// Restores tree order. An agent that is between two parents for a moment stays at the end.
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
