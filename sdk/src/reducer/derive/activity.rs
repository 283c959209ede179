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
    /// Whether any of them has a time from a clock that was ahead. Such a time is no sign of life.
    pub is_ahead: bool,
}

impl Summand for Activity {
    fn add(&mut self, other: &Self) {
        self.alive_at = self.alive_at.max(other.alive_at);
        self.awaits_answer |= other.awaits_answer;
        self.is_ahead |= other.is_ahead;
    }
}

impl Graph {
    /// Updates the activity of `nodes`, and of their ancestors as far as it changes. Returns all that were visited.
    ///
    /// Times after `horizon` are left out. Otherwise one record from the future would keep an agent alive until then.
    pub(super) fn update_activity(&mut self, nodes: &[usize], horizon: Timestamp) -> Vec<usize> {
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
            let mut own = Activity { awaits_answer: node.awaits_answer(), ..Activity::default() };
            let times = [input.last_at, input.mentioned_at, launched_at].into_iter().flatten();
            for at in times.chain(input.status_reports.reported_times()) {
                own.is_ahead |= at > horizon;
                if at <= horizon {
                    own.alive_at = own.alive_at.max(Some(at));
                }
            }
            if own.is_ahead {
                own.alive_at = own.alive_at.max(input.status_reports.latest_own_time(horizon));
            }
            activity.add(&own);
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
