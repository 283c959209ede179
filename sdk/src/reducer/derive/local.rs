//! Refreshes only the agents that changed, for the changes that arrive most often.
//!
//! A full refresh visits every agent, which is too slow to do for each chunk of streamed text in a large session. Most
//! such events are *local*: they change their own agent's blocks and view, and nothing that another agent depends on.
//! Whenever that is in doubt, the reducer does a full refresh instead.

use std::collections::BTreeSet;

use super::status::Clock;
use super::view::Totals;
use crate::event::EventKind;
use crate::present::Catalog;
use crate::reducer::graph::Graph;
use crate::reducer::node::Node;
use crate::time::Timestamp;

/// The facts about a node that launches and diagnostics depend on. An event that changes one of them is not local.
#[derive(PartialEq, Eq)]
pub(in crate::reducer) struct SharedFacts {
    has_content: bool,
    has_transcript: bool,
    known_to_exist: bool,
    best_lane: usize,
    launches: usize,
    replays: u32,
}

impl Node {
    /// Whether an event can be local. The caller must also check that it changes neither [`SharedFacts`] nor the tree.
    pub(in crate::reducer) fn may_be_local(&self, kind: &EventKind) -> bool {
        let conversation = &self.input.conversation;
        let has_local_kind = match kind {
            EventKind::Text(_) | EventKind::Plan(_) | EventKind::State(_) => true,
            EventKind::Tool(update) => {
                conversation.find(&update.tool_call_id).is_none_or(|call| !conversation.launches.contains(&call))
            }
            _ => false,
        };
        has_local_kind && self.derived.tree_position.is_some() && conversation.waits.unanswered.is_empty()
    }

    pub(in crate::reducer) fn shared_facts(&self) -> SharedFacts {
        let input = &self.input;
        SharedFacts {
            has_content: input.has_content,
            has_transcript: input.has_transcript,
            known_to_exist: input.known_to_exist,
            best_lane: input.conversation.best_lane(),
            launches: input.conversation.launches.len(),
            replays: input.conversation.replay.replays,
        }
    }
}

impl Graph {
    /// Rebuilds the views of nodes that have had only local events. `deadline` is the next time at which an agent can
    /// become `lost`, and may be moved earlier.
    ///
    /// If an agent's status has changed, this rebuilds nothing and returns false. For example, new text makes a `lost`
    /// agent and its ancestors `running` again.
    pub fn refresh_locally(
        &mut self,
        nodes: &BTreeSet<usize>,
        clock: Clock,
        deadline: &mut Option<Timestamp>,
        catalog: &Catalog,
    ) -> bool {
        if !nodes.iter().all(|&index| self.record_activity(index, clock, deadline)) {
            return false;
        }
        for &index in nodes {
            let Some(view) = &self[index].derived.view else { continue };
            let totals = Totals {
                usage: view.usage.clone(),
                total_usage: view.total_usage.clone(),
                launches: view.launches.clone(),
            };
            self[index].refresh_open_calls();
            self.rebuild_view(index, totals, catalog);
            self[index].dirty = false;
        }
        true
    }

    /// Passes a node's latest activity up to its ancestors. Returns whether all of them keep their status.
    fn record_activity(&mut self, index: usize, clock: Clock, deadline: &mut Option<Timestamp>) -> bool {
        let active_at = self[index].input.last_at;
        let mut next = Some(index);
        while let Some(index) = next {
            let derived = &mut self[index].derived;
            let is_later = active_at > derived.alive_at;
            derived.alive_at = derived.alive_at.max(active_at);
            let node = &self[index];
            if self.derive_status(node, clock) != node.derived.state {
                return false;
            }
            *deadline = deadline.iter().copied().chain(clock.deadline(node)).min();
            if !is_later {
                // The ancestors already have an activity that is at least as late.
                break;
            }
            next = node.derived.tree_position.as_ref().and_then(|position| position.parent);
        }
        true
    }
}
