//! Adds new agents to the tree and sorts siblings again, without visiting the rest of the tree.
//!
//! This covers the changes that nearly every launch brings. For rarer ones, such as an agent that gets another parent,
//! `layout` builds the whole tree again. Both must give the same tree.

use super::TreePosition;
use crate::reducer::graph::{Graph, ROOT};

/// What [`Graph::place_moved`] has changed.
#[derive(Default)]
pub(super) struct Placement {
    /// The nodes whose position or list of children changed.
    pub changed: Vec<usize>,
    /// Whether an agent that was already in the tree has another index among its siblings.
    pub is_reordered: bool,
}

impl Graph {
    /// Brings the positions of the `moved` nodes up to date. Returns `None` if that takes a whole layout, which then
    /// also completes what was begun here.
    pub(super) fn place_moved(&mut self, moved: &[usize]) -> Option<Placement> {
        let mut placement = Placement::default();
        // Each parent with the first index among its children from which they may be out of order.
        let mut unsorted: Vec<(usize, usize)> = Vec::new();
        for &index in moved {
            // An agent with events after the `as_of` time may have just become visible. Others may then move under it.
            if self[index].input.has_later_events {
                return None;
            }
            if index == ROOT || !self[index].is_visible() {
                continue;
            }
            let (parent, order) = self.attach(index)?;
            placement.changed.extend([index, parent]);
            match unsorted.iter_mut().find(|(known, _)| *known == parent) {
                Some((_, first)) => *first = order.min(*first),
                None => unsorted.push((parent, order)),
            }
        }
        for (parent, first) in unsorted {
            self.sort_children_from(parent, first, &mut placement);
        }
        Some(placement)
    }

    /// Puts a new node at the end of its parent's children, or updates the launch of a node that keeps its parent.
    /// Returns the parent and the node's index among its siblings.
    fn attach(&mut self, index: usize) -> Option<(usize, usize)> {
        let linked = self.linked_position(index);
        let parent = linked.parent?;
        let depth = self[parent].derived.tree_position.as_ref()?.depth + 1;
        let (order, had_launch) = match &self[index].derived.tree_position {
            None => {
                self[parent].derived.children.push(index);
                (self[parent].derived.children.len() - 1, false)
            }
            Some(old)
                if (old.parent, old.parent_unknown) == (linked.parent, linked.parent_unknown)
                    && (old.call_id.is_none() || old.call_id == linked.call_id) =>
            {
                (old.order, old.call_id.is_some())
            }
            Some(_) => return None,
        };
        let position = TreePosition { order, depth, ..linked };
        if !had_launch {
            self.add_to_launch(index, &position);
        }
        let same_launch = position.call_id.as_ref().map_or(&[][..], |id| self[parent].derived.launched_by(id));
        if same_launch.len() > 1 && same_launch.iter().any(|&child| self[child].input.is_provisional()) {
            return None;
        }
        self.record_missing_parents(index);
        self[index].move_to(Some(position));
        self[parent].dirty = true;
        Some((parent, order))
    }

    /// Sorts a node's children, given that those before `first` are in order.
    fn sort_children_from(&mut self, parent: usize, first: usize, placement: &mut Placement) {
        let mut children = std::mem::take(&mut self[parent].derived.children);
        let first = {
            let smallest = children[first..].iter().map(|&child| self.sibling_key(parent, child)).min();
            children[..first].partition_point(|&child| Some(self.sibling_key(parent, child)) < smallest)
        };
        self.sort_siblings(parent, &mut children[first..]);
        for (order, &child) in children.iter().enumerate().skip(first) {
            let node = &mut self[child];
            let is_new = node.derived.view.is_none();
            if let Some(old) = node.derived.tree_position.as_ref().filter(|old| is_new || old.order != order) {
                node.move_to(Some(TreePosition { order, ..old.clone() }));
                placement.changed.push(child);
                placement.is_reordered |= !is_new;
                self[parent].derived.child_activity.invalidate(order);
                self[parent].derived.child_totals.invalidate(order);
            }
        }
        self[parent].derived.children = children;
    }
}
