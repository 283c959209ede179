//! Builds the tree from the nodes' links: chooses each node's parent, sorts siblings in launch order, merges
//! placeholders and breaks cycles.
//!
//! Nothing here is recursive, so a very deep tree cannot overflow the stack.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::TreePosition;
use super::child_sum::ChildSum;
use crate::event::Link;
use crate::ids::{AgentId, ToolCallId};
use crate::reducer::graph::{Graph, ROOT};
use crate::reducer::input::call::Call;
use crate::reducer::node::Node;
use crate::time::Timestamp;

/// The sort key for the launches and children of one parent. Those with a timestamp come first, in order of time. The
/// others follow in order of arrival.
pub(super) type LaunchKey = (Timestamp, u64);

const UNTIMED: Timestamp = Timestamp::from_millis(i64::MAX);

pub(super) fn call_key(call: &Call, index: usize) -> LaunchKey {
    call.at.map_or((UNTIMED, call.arrival), |at| (at, index as u64))
}

/// A child sorts with its launch. If the launch is not known, the child sorts by its own start time.
pub(super) fn child_key(parent: &Node, child: &Node, call: Option<usize>) -> LaunchKey {
    match call {
        Some(index) => call_key(&parent.input.conversation.calls[index], index),
        None => child.input.started_at().map_or((UNTIMED, child.input.arrival), |at| (at, u64::MAX)),
    }
}

/// Sorts the indexes of nodes. The comparison is not generic, because each copy of the sorting code would add kilobytes
/// to the WebAssembly.
fn sort_nodes(nodes: &mut [usize], compare: &dyn Fn(usize, usize) -> Ordering) {
    nodes.sort_by(|&a, &b| compare(a, b));
}

impl Node {
    pub(super) fn move_to(&mut self, position: Option<TreePosition>) {
        self.derived.tree_position = position;
        self.derived.seen_by_launch = None;
        self.dirty = true;
    }
}

impl Graph {
    /// Recomputes the position and children of every node. Returns the agents that were moved under the root to break a
    /// cycle.
    pub fn lay_out(&mut self) -> Vec<AgentId> {
        let mut positions = self.linked_positions();
        while self.merge_placeholders(&positions) {
            positions = self.linked_positions();
        }
        let in_cycles = self.break_cycles(&mut positions);
        let mut children = vec![Vec::new(); positions.len()];
        let mut old_positions = Vec::with_capacity(positions.len());
        for (index, position) in positions.into_iter().enumerate() {
            if let Some(parent) = position.as_ref().and_then(|position| position.parent) {
                children[parent].push(index);
            }
            let derived = &mut self[index].derived;
            derived.launched.clear();
            old_positions.push(std::mem::replace(&mut derived.tree_position, position));
        }
        self.missing_parents.clear();
        let mut stack = vec![(ROOT, 0, 0)];
        while let Some((index, order, depth)) = stack.pop() {
            if let Some(position) = self[index].derived.tree_position.take() {
                self.add_to_launch(index, &position);
                self[index].derived.tree_position = Some(TreePosition { order, depth, ..position });
            }
            self.record_missing_parents(index);
            self.sort_siblings(index, &mut children[index]);
            stack.extend(children[index].iter().enumerate().map(|(order, &child)| (child, order, depth + 1)));
        }
        for ((node, old_position), children) in self.nodes.iter_mut().zip(old_positions).zip(children) {
            node.dirty |= node.derived.tree_position != old_position || node.derived.children != children;
            // No patch removes an agent, so a snapshot is needed when an agent that was sent leaves the tree.
            if node.derived.tree_position.is_none() && node.sent.is_known {
                node.sent.is_known = false;
                self.needs_snapshot = true;
            }
            let derived = &mut node.derived;
            derived.children = children;
            derived.child_activity = ChildSum::default();
            derived.child_totals = ChildSum::default();
            // Any launch may have gained or lost a child.
            derived.seen_by_launch = None;
            derived.unsettled_launches.clone_from(&node.input.conversation.launches);
        }
        self.tree_dirty = false;
        in_cycles
    }

    pub(super) fn sibling_key(&self, parent: usize, child: usize) -> impl Ord + '_ {
        let node = &self[child];
        let call = node.derived.tree_position.as_ref().and_then(|position| position.call);
        (child_key(&self[parent], node, call), node.input.attributes.position.get(), node.input.started_at(), &node.id)
    }

    pub(super) fn sort_siblings(&self, parent: usize, children: &mut [usize]) {
        sort_nodes(children, &|a, b| self.sibling_key(parent, a).cmp(&self.sibling_key(parent, b)));
    }

    /// Sorts nodes by depth, and siblings by their order. Repeats of a node end up next to each other.
    pub fn sort_parents_first(&self, nodes: &mut [usize]) {
        let key =
            |index: usize| self[index].derived.tree_position.as_ref().map(|position| (position.depth, position.order));
        sort_nodes(nodes, &|a, b| (key(a), a).cmp(&(key(b), b)));
    }

    /// Lists a node among the children of the launch that `position` names.
    pub(super) fn add_to_launch(&mut self, index: usize, position: &TreePosition) {
        if let (Some(parent), Some(call_id), false) = (position.parent, &position.call_id, position.parent_unknown) {
            self[parent].derived.launched.entry(call_id.clone()).or_default().push(index);
        }
    }

    pub(super) fn record_missing_parents(&mut self, index: usize) {
        for (.., link) in &self.nodes[index].input.links {
            if !self.find(&link.parent).is_some_and(|parent| self[parent].is_visible()) {
                self.missing_parents.insert(link.parent.clone());
            }
        }
    }

    /// Merges placeholders at once if a new link shows that a placeholder and another node share a launch.
    ///
    /// A merge appends one node's blocks to the other's. If it waited for the next layout, the order of the blocks
    /// would depend on when the caller asked for the session.
    pub fn merge_with_placeholder(&mut self, index: usize, link: Link) {
        let Some(launch) = self.find(&link.parent).zip(link.call) else { return };
        let first = *self.first_child.entry(launch).or_insert(index);
        let first = self.canonical(first);
        if first != index && (self[first].input.is_provisional() || self[index].input.is_provisional()) {
            self.merge_placeholders(&self.linked_positions());
        }
    }

    fn linked_positions(&self) -> Vec<Option<TreePosition>> {
        (0..self.nodes.len())
            .map(|index| (index == ROOT || self[index].is_visible()).then(|| self.linked_position(index)))
            .collect()
    }

    /// Finds a visible node's parent and launch from its links. Cycles, order and depth are handled later.
    ///
    /// The best link names the parent, ignoring links from a node to itself. The launch is the first call that any link
    /// to that same parent names. A node whose parent is missing or not visible goes under the root for the time being.
    ///
    /// For example, a weak link names the root, and a normal link names agent `a` and call `c1`. The node goes under
    /// `a` with the launch `c1`. Until `a` is declared, it is shown under the root.
    pub(super) fn linked_position(&self, index: usize) -> TreePosition {
        if index == ROOT {
            return TreePosition::default();
        }
        let links = || self[index].input.links.iter().map(|(.., link)| (self.find(&link.parent), link));
        let mut usable = links().filter(|(parent, _)| *parent != Some(index));
        let named = usable.next().map(|(parent, _)| parent);
        let call_id = links().filter(|(parent, _)| Some(*parent) == named).find_map(|(_, link)| link.call.clone());
        let parent = named.flatten().filter(|&parent| self[parent].is_visible());
        let mut call = None;
        if let Some(parent) = parent
            && let Some(call_id) = &call_id
        {
            let conversation = &self[parent].input.conversation;
            call = conversation.find(call_id).filter(|&call| !conversation.calls[call].inherited);
        }
        TreePosition {
            parent: parent.or(Some(ROOT)),
            call_id,
            call,
            parent_unknown: parent.is_none(),
            order: 0,
            depth: 0,
        }
    }

    /// Merges each placeholder into another child of the same launch. Returns whether anything was merged.
    ///
    /// For example, a stream knows a child only by the id of its launch `c1`, and makes a placeholder for it. Later a
    /// file links the agent `a7` to `c1`. The two become one node with the id `a7`. If a launch has only placeholders,
    /// they merge into the first one.
    fn merge_placeholders(&mut self, positions: &[Option<TreePosition>]) -> bool {
        let launch = |index: usize| {
            positions[index]
                .as_ref()
                .filter(|position| !position.parent_unknown)
                .and_then(|position| position.parent.zip(position.call_id.as_ref()))
        };
        let (placeholders, real): (Vec<usize>, Vec<usize>) =
            (0..positions.len()).partition(|&index| self[index].input.is_provisional());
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

    /// Breaks each cycle of parent links by moving the agent with the smallest id under the root. Returns those agents.
    ///
    /// For example, if `a` and `b` name each other as parent, `a` goes under the root and `b` stays under `a`. Choosing
    /// by id makes the result independent of the order of events.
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

    /// The call that launched a node, if the node is linked to a call and that call has arrived.
    pub fn launch_of(&self, node: &Node) -> Option<&Call> {
        let position = node.derived.tree_position.as_ref()?;
        self[position.parent?].input.conversation.calls.get(position.call?)
    }

    pub fn parent_of(&self, node: &Node) -> Option<&Node> {
        node.derived.tree_position.as_ref()?.parent.map(|parent| &self[parent])
    }

    pub fn is_background(&self, node: &Node) -> bool {
        node.input.attributes.background.get() == Some(&true) || self.launch_of(node).is_some_and(Call::is_background)
    }
}
