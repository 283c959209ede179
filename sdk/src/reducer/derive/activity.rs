//! Finds the latest activity of each agent, which decides whether it is `lost`.
//!
//! A descendant's activity counts for its ancestors, because an agent that waits for a busy child writes nothing but is
//! still alive.

use super::child_sum::Summand;
use super::worklist::{Direction, Worklist};
use crate::reducer::graph::Graph;
use crate::time::Timestamp;

/// The signs of life of an agent and its descendants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::reducer) struct Activity {
    pub alive_at: Option<Timestamp>,
    /// Whether any of them has an open request on a connection.
    pub awaits_answer: bool,
}

impl Summand for Activity {
    fn add(&mut self, other: &Self) {
        self.alive_at = self.alive_at.max(other.alive_at);
        self.awaits_answer |= other.awaits_answer;
    }
}

impl Graph {
    /// Updates the activity of `nodes`, and of their ancestors as far as it changes. Returns all that were visited.
    pub(super) fn update_activity(&mut self, nodes: &[usize]) -> Vec<usize> {
        let mut worklist = Worklist::new(Direction::ChildrenFirst, self, nodes);
        let mut visited = Vec::new();
        while let Some(index) = worklist.pop() {
            visited.push(index);
            let mut child_sum = std::mem::take(&mut self[index].derived.child_activity);
            let node = &self[index];
            let mut activity = child_sum
                .total(&node.derived.children, &|sum: &mut Activity, child| sum.add(&self[child].derived.activity));
            let launched_at = self.launch_of(node).and_then(|call| call.at);
            let input = &node.input;
            let own =
                input.last_at.max(input.mentioned_at).max(launched_at).max(input.status_reports.last_reported_at());
            activity.add(&Activity { alive_at: own, awaits_answer: node.awaits_answer() });
            let derived = &mut self[index].derived;
            derived.child_activity = child_sum;
            if std::mem::replace(&mut derived.activity, activity) != activity
                && let Some((parent, order)) = derived.parent_and_order()
            {
                self[parent].derived.child_activity.invalidate(order);
                worklist.push(self, parent);
            }
        }
        visited
    }
}
