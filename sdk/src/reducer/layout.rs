//! Hangs each node under its parent, in launch order. Nothing here recurses, so depth costs no stack.

use foldhash::HashMap;

use super::call::Call;
use super::graph::{Graph, ROOT};
use super::node::{Node, TreePosition};
use crate::event::Link;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// Sorts launches and children of one parent: by time where there is one, else as they arrived.
pub(super) type LaunchKey = (Timestamp, u64);

const UNTIMED: Timestamp = Timestamp::from_millis(i64::MAX);

pub(super) fn call_key(call: &Call, index: usize) -> LaunchKey {
    call.at.map_or((UNTIMED, call.arrival), |at| (at, index as u64))
}

pub(super) fn child_key(parent: &Node, child: &Node, call: Option<usize>) -> LaunchKey {
    match call {
        Some(index) => call_key(&parent.conversation.calls[index], index),
        None => child.started_at().map_or((UNTIMED, child.arrival), |at| (at, u64::MAX)),
    }
}

impl Graph {
    /// Returns the agents that were hung under the root to break a circle of parents.
    pub fn lay_out(&mut self) -> Vec<AgentId> {
        let mut positions = self.linked_positions();
        while self.merge_placeholders(&positions) {
            positions = self.linked_positions();
        }
        let in_cycles = self.break_cycles(&mut positions);
        let mut children = vec![Vec::new(); positions.len()];
        for (index, position) in positions.iter().enumerate() {
            if let Some(parent) = position.as_ref().and_then(|position| position.parent) {
                children[parent].push(index);
            }
        }
        self.order.clear();
        let mut stack = vec![(ROOT, 0, 0)];
        while let Some((index, order, depth)) = stack.pop() {
            self.order.push(index);
            positions[index].iter_mut().for_each(|position| (position.order, position.depth) = (order, depth));
            children[index].sort_by_key(|&child| {
                let (call, node) = (positions[child].as_ref().and_then(|position| position.call), &self[child]);
                (child_key(&self[index], node, call), node.attributes.position.get(), node.started_at(), &node.id)
            });
            stack.extend(children[index].iter().enumerate().rev().map(|(order, &child)| (child, order, depth + 1)));
        }
        for ((node, position), children) in self.nodes.iter_mut().zip(positions).zip(children) {
            node.dirty |= node.tree_position != position || node.children != children;
            self.needs_snapshot |= position.is_none() && node.sent_lane.take().is_some();
            (node.tree_position, node.children) = (position, children);
        }
        self.tree_dirty = false;
        in_cycles
    }

    /// Merges at once what a link shows to be one child, so that the order of its blocks does not depend on who looks when.
    pub fn merge_with_placeholder(&mut self, index: usize, link: Link) {
        let Some(launch) = self.find(&link.parent).zip(link.call) else { return };
        let first = *self.first_child.entry(launch).or_insert(index);
        let first = self.canonical(first);
        if first != index && (self[first].is_provisional() || self[index].is_provisional()) {
            self.merge_placeholders(&self.linked_positions());
        }
    }

    fn linked_positions(&self) -> Vec<Option<TreePosition>> {
        let position = |index: usize| {
            if index == ROOT {
                return TreePosition::default();
            }
            let links = || self[index].links.iter().map(|(.., link)| (self.find(&link.parent), link));
            let mut usable = links().filter(|(parent, _)| *parent != Some(index));
            let named = usable.next().map(|(parent, _)| parent);
            let call_id = links().filter(|(parent, _)| Some(*parent) == named).find_map(|(_, link)| link.call.clone());
            let parent = named.flatten().filter(|&parent| self[parent].is_visible());
            let calls = parent.map(|parent| &self[parent].conversation);
            let call = calls
                .zip(call_id.as_ref())
                .and_then(|(calls, id)| calls.find(id).filter(|&call| !calls.calls[call].inherited));
            TreePosition {
                parent: parent.or(Some(ROOT)),
                call_id,
                call,
                parent_unknown: parent.is_none(),
                order: 0,
                depth: 0,
            }
        };
        (0..self.nodes.len())
            .map(|index| (index == ROOT || self[index].is_visible()).then(|| position(index)))
            .collect()
    }

    /// Merges each provisional node into another child of the same launch. Returns whether there was any.
    fn merge_placeholders(&mut self, positions: &[Option<TreePosition>]) -> bool {
        let launch = |index: usize| {
            positions[index]
                .as_ref()
                .filter(|position| !position.parent_unknown)
                .and_then(|position| position.parent.zip(position.call_id.as_ref()))
        };
        let (placeholders, real): (Vec<usize>, Vec<usize>) =
            (0..positions.len()).partition(|&index| self[index].is_provisional());
        if placeholders.is_empty() {
            return false;
        }
        let mut launched: HashMap<(usize, &ToolCallId), usize> =
            real.into_iter().rev().filter_map(|index| Some((launch(index)?, index))).collect();
        let mut merged = false;
        for index in placeholders {
            let Some(launch) = launch(index) else { continue };
            let same_child = *launched.entry(launch).or_insert(index);
            if same_child != index {
                self.merge(same_child, index);
                merged = true;
            }
        }
        merged
    }

    fn break_cycles(&self, positions: &mut [Option<TreePosition>]) -> Vec<AgentId> {
        let parent = |positions: &[Option<TreePosition>], index: usize| {
            positions[index].as_ref().and_then(|position| position.parent)
        };
        let mut reached_from = vec![None; positions.len()];
        let mut broken = Vec::new();
        for start in 0..positions.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| reached_from[index].is_none()) {
                reached_from[index] = Some(start);
                next = parent(positions, index);
            }
            if let Some(entry) = next.filter(|&index| reached_from[index] == Some(start)) {
                let cycle =
                    std::iter::successors(Some(entry), |&index| parent(positions, index).filter(|&up| up != entry));
                let first = cycle.min_by_key(|&index| &self[index].id).unwrap_or(entry);
                positions[first] = Some(TreePosition { parent: Some(ROOT), ..TreePosition::default() });
                broken.push(self[first].id.clone());
            }
        }
        broken
    }

    /// The call that launched a node, once both are known.
    pub fn launch_of(&self, node: &Node) -> Option<&Call> {
        let position = node.tree_position.as_ref()?;
        self[position.parent?].conversation.calls.get(position.call?)
    }

    pub fn parent_of(&self, node: &Node) -> Option<&Node> {
        node.tree_position.as_ref()?.parent.map(|parent| &self[parent])
    }

    pub fn is_background(&self, node: &Node) -> bool {
        node.attributes.background.get() == Some(&true) || self.launch_of(node).is_some_and(Call::is_background)
    }
}
