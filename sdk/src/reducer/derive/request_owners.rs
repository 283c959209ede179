//! Decides which agent owns each model request, so that its tokens are counted once in the whole session.
//!
//! A forked agent starts with a copy of its parent's conversation, so the same request can appear in several agents.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::ids::AgentId;
use crate::model::{RequestCost, Tokens};
use crate::reducer::graph::Graph;
use crate::reducer::node::Node;
use crate::time::Timestamp;

/// One request to a model that counts toward a session's usage. See [`Reducer::requests`](crate::Reducer::requests).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The request's id. Every copy of the request has the same id, so a sum over several sessions can skip duplicates.
    pub id: &'a str,
    /// The agent that made the request.
    pub agent_id: &'a AgentId,
    /// The model that answered.
    pub model: Option<&'a str>,
    /// When the model answered.
    pub at: Option<Timestamp>,
    /// The tokens that the request used.
    pub tokens: Tokens,
    /// False if the token counts may be too low.
    pub exact: bool,
    /// What the request cost.
    pub cost: RequestCost,
}

/// A lane and a request id. Each lane has its own owners, because usage from different lanes is never combined.
type RequestKey = (usize, Arc<str>);

/// Tracks which nodes hold each request. A node holds a request if it has a usage event with the request's id.
#[derive(Debug, Default)]
pub(in crate::reducer) struct RequestOwners {
    /// The first node that each request was seen in.
    first_holder: HashMap<RequestKey, usize>,
    /// All holders of each request that was seen in more than one node.
    duplicates: HashMap<RequestKey, Vec<usize>>,
    /// The duplicated requests whose owner must be chosen again.
    pending: HashSet<RequestKey>,
}

impl RequestOwners {
    /// Records that `node` holds a request. Returns a shared copy of the request's id.
    pub fn register(&mut self, lane: usize, request: String, node: usize) -> Arc<str> {
        match self.first_holder.entry((lane, request.into())) {
            Entry::Vacant(vacant) => vacant.insert_entry(node).key().1.clone(),
            Entry::Occupied(first) => {
                if *first.get() != node {
                    let holders = self.duplicates.entry(first.key().clone()).or_insert_with(|| vec![*first.get()]);
                    if holders.last() != Some(&node) {
                        holders.push(node);
                    }
                    self.pending.insert(first.key().clone());
                }
                first.key().1.clone()
            }
        }
    }

    /// Marks every request for a new choice of owner, because any node's depth or start time may have changed.
    pub fn mark_all(&mut self) {
        self.pending.extend(self.duplicates.keys().cloned());
    }

    /// Marks a node's requests for a new choice of owner, because its depth or start time may have changed.
    pub fn mark_requests_of(&mut self, node: &Node) {
        if self.duplicates.is_empty() {
            return;
        }
        for (lane, usage) in node.input.usage_by_lane.iter().enumerate() {
            let keys = usage.requests.keys().map(|request| (lane, request.clone()));
            self.pending.extend(keys.filter(|key| self.duplicates.contains_key(key)));
        }
    }

    /// Chooses one owner for each request that several agents hold, and marks the other copies as duplicates.
    ///
    /// The holder nearest the root owns the request, because conversations are copied from parent to child. At equal
    /// depth, the agent with the earliest first event wins (an agent without timestamps sorts first), and then the
    /// smallest id. A holder that is not in the tree comes last. The order of reading plays no part.
    ///
    /// For example, the root makes request `r1` and then forks two children, whose transcripts both repeat `r1`. Only
    /// the root counts its tokens. If a child's file is read first, that child counts them until the root's record
    /// arrives.
    ///
    /// Only the requests that were registered or [marked](Self::mark_all) since the last call are assigned. Nodes whose
    /// usage changes are marked dirty and added to `changed`.
    pub fn assign_owners(&mut self, graph: &mut Graph, changed: &mut Vec<usize>) {
        for key @ (lane, request) in &std::mem::take(&mut self.pending) {
            let holders: Vec<usize> = self.duplicates[key].iter().map(|&node| graph.canonical(node)).collect();
            let precedence = |&index: &usize| {
                let node = &graph[index];
                let depth = node.derived.tree_position.as_ref().map_or(usize::MAX, |position| position.depth);
                (depth, node.input.first_at, &node.id)
            };
            let owner = holders.iter().copied().min_by_key(precedence);
            for index in holders {
                let node = &mut graph.nodes[index];
                let is_counted = node.input.usage_lane() == Some(*lane);
                let usage = &mut node.input.usage_by_lane[*lane];
                graph.stated_totals.count(usage.requests.get(request).filter(|_| is_counted), u64::saturating_sub);
                if usage.set_duplicate(request, Some(index) != owner) {
                    node.dirty = true;
                    changed.push(index);
                }
                graph.stated_totals.count(usage.requests.get(request).filter(|_| is_counted), u64::saturating_add);
            }
        }
    }
}
