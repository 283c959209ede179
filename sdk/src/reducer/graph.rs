//! Stores the nodes of a session, and finds them by id or alias.
//!
//! One agent is one node, however many ids it has. When two nodes turn out to be the same agent, they are merged here.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use foldhash::{HashMap, HashSet};

use super::input::conversation::Retention;
use super::input::models::Models;
use super::input::stated_totals::StatedTotals;
use super::node::Node;
use crate::ids::{AgentId, ToolCallId};
use crate::limits::MAX_AGENTS;
use crate::prices::Prices;
use crate::scope::Scope;

/// The index of the root's node.
pub(super) const ROOT: usize = 0;

/// If more nodes than this have moved, laying out the whole tree is faster than placing them one by one.
const MAX_MOVED: usize = 256;

/// Which nodes of a session have changed.
#[derive(Debug)]
pub(super) enum Extent {
    Nodes(BTreeSet<usize>),
    All,
}

impl Default for Extent {
    fn default() -> Self {
        Self::Nodes(BTreeSet::new())
    }
}

impl Extent {
    pub fn add(&mut self, more: impl IntoIterator<Item = usize>) {
        if let Self::Nodes(nodes) = self {
            nodes.extend(more);
        }
    }
}

/// All nodes of a session. Nodes refer to each other by index, and are never removed, so indexes stay valid.
#[derive(Debug)]
pub(super) struct Graph {
    #[expect(clippy::vec_box, reason = "a node is large, and growing the list would copy them all")]
    pub nodes: Vec<Box<Node>>,
    /// Whether the whole tree must be laid out again.
    pub tree_dirty: bool,
    /// The nodes whose parent, launch or place among their siblings may have changed since the last refresh.
    pub moved: Vec<usize>,
    /// The ids that links name as a parent, but that are not in the tree. When one appears, other agents move under it.
    pub missing_parents: HashSet<AgentId>,
    /// Whether the next drain must be a snapshot, because the client has nothing yet or has data that no patch can
    /// remove.
    pub needs_snapshot: bool,
    /// The number of stored events for agents that are not declared yet.
    pub waiting_events: usize,
    pub scope: Scope,
    /// The first node that was linked to each launch. The key is the parent's index and the call's id.
    pub first_child: HashMap<(usize, ToolCallId), usize>,
    pub stated_totals: StatedTotals,
    pub models: Models,
    /// The value of the root's `subtree.wake_pending`.
    pub wake_pending: bool,
    by_id: HashMap<AgentId, usize>,
}

impl Graph {
    pub fn new(scope: Scope, prices: Prices) -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            tree_dirty: true,
            moved: Vec::new(),
            missing_parents: HashSet::default(),
            needs_snapshot: true,
            waiting_events: 0,
            scope,
            first_child: HashMap::default(),
            models: Models::new(prices),
            stated_totals: StatedTotals::default(),
            wake_pending: false,
            by_id: HashMap::default(),
        };
        graph.find_or_add(&AgentId::root(), 0);
        graph.declare(ROOT);
        graph
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).map(|&index| self.canonical(index))
    }

    /// Follows merges from `index` to the node that holds the agent's data.
    pub fn canonical(&self, mut index: usize) -> usize {
        while let Some(next) = self.nodes[index].merged_into {
            index = next;
        }
        index
    }

    /// Finds the node with this id, or creates it. Returns `None` if a new node would exceed [`MAX_AGENTS`].
    pub fn find_or_add(&mut self, id: &AgentId, arrival: u64) -> Option<usize> {
        if let Some(index) = self.find(id) {
            return Some(index);
        }
        let index = self.nodes.len();
        if index >= MAX_AGENTS {
            return None;
        }
        self.by_id.insert(id.clone(), index);
        self.nodes.push(Box::new(Node::new(id.clone(), arrival, self.retention_for(id))));
        Some(index)
    }

    fn retention_for(&self, id: &AgentId) -> Retention {
        match (self.scope.wants_blocks(id), self.scope.wants_raw(id)) {
            (_, true) => Retention::Raw,
            (true, false) => Retention::Blocks,
            (false, false) => Retention::Outline,
        }
    }

    /// Marks an agent as announced, so that it can appear in the tree.
    pub fn declare(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        self.waiting_events -= std::mem::take(&mut node.input.waiting_events);
        if !node.input.declared {
            node.input.declared = true;
            self.tree_dirty |= node.input.aliases.iter().chain([&node.id]).any(|id| self.missing_parents.contains(id));
            self.mark_moved(index);
        }
    }

    /// Records that a node's parent, launch or place among its siblings may have changed.
    pub fn mark_moved(&mut self, index: usize) {
        self.tree_dirty |= self.moved.len() == MAX_MOVED;
        if !self.tree_dirty && self.moved.last() != Some(&index) {
            self.moved.push(index);
        }
    }

    /// The nodes in the tree, in drawing order: depth first, with each parent before its children.
    pub fn drawing_order(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut stack = vec![ROOT];
        while let Some(index) = stack.pop() {
            order.push(index);
            stack.extend(self[index].derived.children.iter().rev());
        }
        order
    }

    /// Gives a node another id. If a different node already has that id, the two are merged.
    pub fn alias(&mut self, index: usize, alias: AgentId) {
        match self.find(&alias) {
            Some(same) if same == index => {}
            Some(other) => self.merge(index, other),
            None => {
                self.by_id.insert(alias.clone(), index);
                self.nodes[index].input.retention = self.nodes[index].input.retention.max(self.retention_for(&alias));
                self.tree_dirty |= self.missing_parents.contains(&alias);
                self.nodes[index].input.aliases.insert(alias);
            }
        }
    }

    /// Gives the root its real id. The root can still be found by its earlier ids.
    pub fn set_root_id(&mut self, id: AgentId) {
        self.alias(ROOT, id.clone());
        let root = &mut self.nodes[ROOT];
        let was_alias = root.input.aliases.remove(&id);
        if was_alias {
            let earlier = std::mem::replace(&mut root.id, id);
            if earlier != AgentId::root() {
                root.input.aliases.insert(earlier);
            }
            for node in &mut self.nodes {
                node.dirty = true;
            }
            self.needs_snapshot = true;
            self.tree_dirty = true;
        }
    }

    /// Merges `absorbed` into `kept`, which keeps its id. If `absorbed` is the root, the roles are swapped, so that the
    /// root always stays at [`ROOT`].
    pub fn merge(&mut self, kept: usize, absorbed: usize) {
        let (kept, absorbed) = if absorbed == ROOT { (absorbed, kept) } else { (kept, absorbed) };
        if self.nodes[kept].input.declared || self.nodes[absorbed].input.declared {
            self.declare(kept);
        }
        let mut tombstone = Node::new(self.nodes[absorbed].id.clone(), 0, Retention::Outline);
        tombstone.merged_into = Some(kept);
        let absorbed = std::mem::replace(&mut *self.nodes[absorbed], tombstone);
        self.waiting_events -= absorbed.input.waiting_events;
        self.needs_snapshot |= absorbed.sent.is_known;
        // The children of the absorbed node may get a different parent id and different call indexes.
        for &child in &absorbed.derived.children {
            self.nodes[child].dirty = true;
        }
        self.nodes[kept].absorb(absorbed);
        self.stated_totals.is_stale = true;
        self.tree_dirty = true;
    }
}

impl Index<usize> for Graph {
    type Output = Node;

    fn index(&self, index: usize) -> &Node {
        &self.nodes[index]
    }
}

impl IndexMut<usize> for Graph {
    fn index_mut(&mut self, index: usize) -> &mut Node {
        &mut self.nodes[index]
    }
}
