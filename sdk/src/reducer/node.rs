//! `Node`, the reducer's record of one agent. It has one part for each stage of the reducer.

use super::derive::Derived;
use super::input::conversation::Retention;
use super::input::node_input::NodeInput;
use super::publish::Sent;
use crate::ids::AgentId;
use crate::model::AgentKind;

/// All that is known about one agent.
#[derive(Debug)]
pub(super) struct Node {
    pub id: AgentId,
    /// The node that replaced this one, after the two turned out to be the same agent.
    pub merged_into: Option<usize>,
    /// Whether the view must be built again.
    pub dirty: bool,
    pub input: NodeInput,
    pub derived: Derived,
    pub sent: Sent,
}

impl Node {
    pub fn new(id: AgentId, arrival: u64, retention: Retention) -> Self {
        Self {
            id,
            merged_into: None,
            dirty: true,
            input: NodeInput::new(arrival, retention),
            derived: Derived::new(),
            sent: Sent::default(),
        }
    }

    /// Whether the node belongs in the tree. It must be declared and not merged away, and it must not be an agent that
    /// starts only after the `as_of` time.
    pub fn is_visible(&self) -> bool {
        let starts_later = self.input.has_later_events && self.input.started_at().is_none();
        self.input.declared && self.merged_into.is_none() && !starts_later
    }

    /// The agent's kind. The top node of the tree is always the root, and no other node is, whatever events say.
    pub fn kind(&self) -> AgentKind {
        if self.derived.tree_position.as_ref().is_some_and(|position| position.parent.is_none()) {
            return AgentKind::Root;
        }
        match self.input.attributes.kind.get() {
            Some(AgentKind::Root) | None => AgentKind::Subagent,
            Some(kind) => *kind,
        }
    }

    /// Merges another node into this one, after the two turned out to be the same agent. The other node's id becomes an
    /// alias. Only its input is kept, because the rest is computed again.
    pub fn absorb(&mut self, other: Node) {
        self.input.aliases.insert(other.id);
        self.input.absorb(other.input);
        self.derived.turns.lane = None;
        self.dirty = true;
    }
}
