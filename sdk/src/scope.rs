//! The level of detail that a reader asks for.

use std::collections::BTreeSet;

use crate::ids::AgentId;

/// How much of a session to decode, keep or send. Less is faster and smaller; what is there is the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    level: ScopeLevel,
    only: Option<BTreeSet<AgentId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum ScopeLevel {
    Usage,
    Tree,
    Conversation,
    Full,
}

impl Scope {
    /// Tokens, and the agents' kinds and types to group them by.
    pub fn usage() -> Self {
        Self { level: ScopeLevel::Usage, only: None }
    }

    /// Agents with their status, launches, tokens and files, and no blocks.
    pub fn tree() -> Self {
        Self { level: ScopeLevel::Tree, only: None }
    }

    /// The tree and the blocks, without raw JSON and with long tool output cut.
    pub fn conversation() -> Self {
        Self { level: ScopeLevel::Conversation, only: None }
    }

    /// Everything. This is the default.
    pub fn full() -> Self {
        Self { level: ScopeLevel::Full, only: None }
    }

    /// Keeps the blocks of these agents alone. [`AgentId::root`] names the root.
    #[must_use]
    pub fn only(mut self, agents: impl IntoIterator<Item = impl Into<AgentId>>) -> Self {
        self.only = Some(agents.into_iter().map(Into::into).collect());
        self
    }

    /// Whether more than tokens is wanted.
    pub fn wants_tree(&self) -> bool {
        self.level >= ScopeLevel::Tree
    }

    /// Whether this agent's blocks are wanted.
    pub fn wants_blocks(&self, agent: &AgentId) -> bool {
        self.level >= ScopeLevel::Conversation && self.only.as_ref().is_none_or(|only| only.contains(agent))
    }

    /// Whether this agent's raw tool input and output are wanted.
    pub fn wants_raw(&self, agent: &AgentId) -> bool {
        self.level == ScopeLevel::Full && self.wants_blocks(agent)
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self::full()
    }
}
