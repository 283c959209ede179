//! The nodes by id and alias. One child is one node, however many names it has.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;

use super::conversation::Retention;
use super::node::Node;
use crate::ids::{AgentId, ToolCallId};
use crate::limits::MAX_AGENTS;
use crate::scope::Scope;

pub(super) const ROOT: usize = 0;

#[derive(Debug)]
pub(super) struct Graph {
    #[expect(clippy::vec_box, reason = "a node is large, and growing the list would copy them all")]
    pub nodes: Vec<Box<Node>>,
    /// The visible nodes, in the order in which a tree is drawn.
    pub order: Vec<usize>,
    /// Parents or the order of siblings may have changed.
    pub tree_dirty: bool,
    /// A client holds something that no patch can take back.
    pub needs_snapshot: bool,
    pub waiting_events: usize,
    pub scope: Scope,
    /// The first node that was linked to each launch.
    pub first_child: HashMap<(usize, ToolCallId), usize>,
    by_id: HashMap<AgentId, usize>,
}

impl Graph {
    pub fn new(scope: Scope) -> Self {
        let (nodes, order, first_child, by_id) = Default::default();
        let mut graph =
            Self { nodes, order, tree_dirty: true, needs_snapshot: true, waiting_events: 0, scope, first_child, by_id };
        graph.find_or_add(&AgentId::root(), 0);
        graph.declare(ROOT);
        graph
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).map(|&index| self.canonical(index))
    }

    /// The node that stands for this one after any merges.
    pub fn canonical(&self, mut index: usize) -> usize {
        while let Some(next) = self.nodes[index].merged_into {
            index = next;
        }
        index
    }

    /// `None` if the session has no room for another agent.
    pub fn find_or_add(&mut self, id: &AgentId, arrival: u64) -> Option<usize> {
        self.find(id).or_else(|| {
            (self.nodes.len() < MAX_AGENTS).then(|| {
                self.by_id.insert(id.clone(), self.nodes.len());
                self.nodes.push(Box::new(Node::new(id.clone(), arrival, self.retention_for(id))));
                self.nodes.len() - 1
            })
        })
    }

    fn retention_for(&self, id: &AgentId) -> Retention {
        match (self.scope.wants_blocks(id), self.scope.wants_raw(id)) {
            (_, true) => Retention::Raw,
            (true, false) => Retention::Blocks,
            (false, false) => Retention::Outline,
        }
    }

    pub fn declare(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        self.tree_dirty |= !std::mem::replace(&mut node.declared, true);
        self.waiting_events -= std::mem::take(&mut node.waiting_events);
    }

    pub fn alias(&mut self, index: usize, alias: AgentId) {
        match self.find(&alias) {
            Some(same) if same == index => {}
            Some(other) => self.merge(index, other),
            None => {
                self.by_id.insert(alias.clone(), index);
                self.nodes[index].retention = self.nodes[index].retention.max(self.retention_for(&alias));
                self.nodes[index].aliases.insert(alias);
                self.tree_dirty = true;
            }
        }
    }

    /// Gives the root its real id. Its earlier ones keep resolving.
    pub fn set_root_id(&mut self, id: AgentId) {
        self.alias(ROOT, id.clone());
        let root = &mut self.nodes[ROOT];
        if root.aliases.remove(&id) {
            let earlier = std::mem::replace(&mut root.id, id);
            root.aliases.extend((earlier != AgentId::root()).then_some(earlier));
            self.nodes.iter_mut().for_each(|node| node.dirty = true);
            self.needs_snapshot = true;
        }
    }

    /// Makes two nodes one, under the first's id unless the second is the root.
    pub fn merge(&mut self, kept: usize, absorbed: usize) {
        let (kept, absorbed) = if absorbed == ROOT { (absorbed, kept) } else { (kept, absorbed) };
        if self.nodes[kept].declared || self.nodes[absorbed].declared {
            self.declare(kept);
        }
        let mut tombstone = Node::new(self.nodes[absorbed].id.clone(), 0, Retention::Outline);
        tombstone.merged_into = Some(kept);
        let absorbed = std::mem::replace(&mut *self.nodes[absorbed], tombstone);
        self.waiting_events -= absorbed.waiting_events;
        self.needs_snapshot |= absorbed.sent_lane.is_some();
        // Indexes of calls and ids of parents may both have changed for its children.
        for &child in &absorbed.children {
            self.nodes[child].dirty = true;
        }
        self.nodes[kept].absorb(absorbed);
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
