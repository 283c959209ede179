//! `Worklist`: the nodes that one step of a refresh still has to visit, in order of their depth in the tree.

use std::collections::BinaryHeap;

use crate::reducer::graph::Graph;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    ParentsFirst,
    ChildrenFirst,
}

/// A step may add the relatives that come later in its direction while it runs. Each node is still visited once.
pub(super) struct Worklist {
    direction: Direction,
    /// The priority and the index of each node.
    heap: BinaryHeap<(usize, usize)>,
}

impl Worklist {
    pub fn new(direction: Direction, graph: &Graph, nodes: &[usize]) -> Self {
        let mut worklist = Self { direction, heap: BinaryHeap::with_capacity(nodes.len()) };
        for &index in nodes {
            worklist.push(graph, index);
        }
        worklist
    }

    /// Adds a node, unless it is not in the tree.
    pub fn push(&mut self, graph: &Graph, index: usize) {
        let Some(position) = &graph[index].derived.tree_position else { return };
        let priority = match self.direction {
            Direction::ChildrenFirst => position.depth,
            Direction::ParentsFirst => usize::MAX - position.depth,
        };
        self.heap.push((priority, index));
    }

    pub fn pop(&mut self) -> Option<usize> {
        let next = self.heap.pop()?;
        while self.heap.peek() == Some(&next) {
            self.heap.pop();
        }
        Some(next.1)
    }
}
