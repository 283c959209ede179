//! Adds up what an agent's descendants contribute to its view: their number, who needs input, and their usage.

use super::child_sum::Summand;
use crate::limits::MAX_NEEDS_INPUT;
use crate::model::{Agent, AgentKind, Status, Subtree, Usage};
use crate::reducer::graph::{Graph, ROOT};
use crate::reducer::input::models::Models;
use crate::reducer::node::Node;

#[derive(Debug, Default)]
pub(in crate::reducer) struct Totals {
    pub subtree: Subtree,
    /// `None` for a sum of no agents. Zero usage would not do, because its certainty would affect the sum's.
    pub usage: Option<Usage>,
}

impl Summand for Totals {
    fn add(&mut self, other: &Self) {
        self.add_parts(&other.subtree, other.usage.as_ref());
    }
}

impl Totals {
    fn add_parts(&mut self, subtree: &Subtree, usage: Option<&Usage>) {
        self.subtree.agents += subtree.agents;
        self.subtree.working += subtree.working;
        let room = MAX_NEEDS_INPUT - self.subtree.needs_input.len();
        self.subtree.needs_input.extend(subtree.needs_input.iter().take(room).cloned());
        match (&mut self.usage, usage) {
            (Some(sum), Some(usage)) => *sum += usage,
            (sum @ None, usage) => *sum = usage.cloned(),
            (_, None) => {}
        }
    }

    /// Adds a child and its descendants. Housekeeping agents are not counted, but their usage is.
    fn add_child(&mut self, child: &Agent) {
        self.add_parts(&child.subtree, Some(&child.total_usage));
        if child.kind != AgentKind::Housekeeping {
            self.subtree.agents += 1;
            self.subtree.working += usize::from(child.status.is_active());
        }
    }
}

/// Whether two views of an agent contribute the same to its parent's totals.
pub(super) fn contribute_the_same(old: &Agent, new: &Agent) -> bool {
    (old.kind, old.status, &old.subtree, &old.total_usage) == (new.kind, new.status, &new.subtree, &new.total_usage)
}

impl Graph {
    /// Brings the comparison with the harness's own totals up to date. Adds the root to `changed` if its view differs.
    pub(super) fn compare_stated_totals(&mut self, changed: &mut Vec<usize>) {
        if self.stated_totals.is_stale && !self.stated_totals.is_empty() {
            self.stated_totals.recount(self.nodes.iter().filter_map(|node| node.input.usage()));
        }
        let unrecorded = self.stated_totals.unrecorded();
        if self[ROOT].derived.view.as_ref().is_some_and(|view| view.unrecorded_usage != unrecorded) {
            self[ROOT].dirty = true;
            changed.push(ROOT);
        }
    }

    /// Computes a node's totals from the views of its children. The usage and the list of agents that need input
    /// include the node itself.
    pub(super) fn totals(&mut self, index: usize, own_usage: &Usage) -> Totals {
        let mut child_sum = std::mem::take(&mut self[index].derived.child_totals);
        let node = &self[index];
        let mut totals = Totals { subtree: Subtree::default(), usage: Some(own_usage.clone()) };
        if node.derived.state.status == Status::Waiting {
            totals.subtree.needs_input.push(node.id.clone());
        }
        totals.add(&child_sum.total(&node.derived.children, &|sum: &mut Totals, child| {
            if let Some(view) = &self[child].derived.view {
                sum.add_child(view);
            }
        }));
        self[index].derived.child_totals = child_sum;
        totals.subtree.wake_pending = index == ROOT && self.wake_pending;
        totals
    }
}

/// An agent's usage without its descendants. With no usage events, the usage is exactly zero if the agent has a
/// transcript, because a transcript records every request. Without a transcript it is unknown.
pub(super) fn own_usage(node: &mut Node, models: &mut Models) -> Usage {
    if let Some(lane) = node.input.usage_lane() {
        let usage = &mut node.input.usage_by_lane[lane];
        usage.set_agent_model(node.input.attributes.model.get().map(String::as_str), models);
        return usage.total();
    }
    if node.input.has_transcript { Usage::default() } else { Usage::unknown() }
}
