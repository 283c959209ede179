//! Defines `Scope`, the level of detail at which a session is decoded, kept or sent.

use std::collections::BTreeSet;

use crate::ids::AgentId;

/// How much of a session to decode, keep or send.
///
/// A smaller scope is faster and uses less memory. From smallest to largest, the scopes are [`usage`](Self::usage),
/// [`tree`](Self::tree), [`conversation`](Self::conversation) and [`full`](Self::full). The last three give the same
/// tree, and differ only in the blocks. The result at `usage` can differ from theirs, as its documentation explains.
#[doc(alias("verbosity", "filter"))]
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
    /// Includes only token counts, and each agent's kind and type so that the counts can be grouped.
    ///
    /// Decoders skip most records at this scope, so the result can differ from that of a larger scope:
    ///
    /// - An agent's type may be missing, if only the call that launched the agent gives it.
    /// - The certainty of the counts may be lower, if an agent has made no request.
    /// - If a Claude Code child continues after `/clear`, the requests that it makes from then on are counted with the
    ///   session that `/clear` started, and not with the session that launched the child.
    pub fn usage() -> Self {
        Self { level: ScopeLevel::Usage, only: None }
    }

    /// Includes the agents with their status, launches, token counts and modified files, but no blocks.
    pub fn tree() -> Self {
        Self { level: ScopeLevel::Tree, only: None }
    }

    /// Includes the tree and the blocks. Raw JSON is left out, and long tool output is truncated.
    pub fn conversation() -> Self {
        Self { level: ScopeLevel::Conversation, only: None }
    }

    /// Includes everything. This is the default.
    pub fn full() -> Self {
        Self { level: ScopeLevel::Full, only: None }
    }

    /// Keeps the blocks of these agents only. Use [`AgentId::root`] for the root agent.
    #[must_use]
    pub fn only(mut self, agents: impl IntoIterator<Item = impl Into<AgentId>>) -> Self {
        self.only = Some(agents.into_iter().map(Into::into).collect());
        self
    }

    /// Whether the scope includes the tree, and not only token counts.
    pub fn wants_tree(&self) -> bool {
        self.level >= ScopeLevel::Tree
    }

    /// Whether the scope includes this agent's blocks.
    pub fn wants_blocks(&self, agent: &AgentId) -> bool {
        self.level >= ScopeLevel::Conversation && self.only.as_ref().is_none_or(|only| only.contains(agent))
    }

    /// Whether the scope can include the blocks of any agent.
    pub fn wants_any_blocks(&self) -> bool {
        self.level >= ScopeLevel::Conversation && self.only.as_ref().is_none_or(|only| !only.is_empty())
    }

    /// Whether the scope includes this agent's raw tool input and output.
    pub fn wants_raw(&self, agent: &AgentId) -> bool {
        self.level == ScopeLevel::Full && self.wants_blocks(agent)
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self::full()
    }
}
