//! Decides which agent owns each model request, so that its tokens are counted once in the whole session.
//!
//! A forked agent starts with a copy of its parent's conversation, so the same request can appear in several agents.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::ids::AgentId;
use crate::model::Tokens;
use crate::reducer::graph::Graph;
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
    /// The duplicated requests that were registered since owners were last assigned.
    pending: HashSet<RequestKey>,
    models: HashSet<Arc<str>>,
}

impl RequestOwners {
    /// Returns a shared copy of a model's name, so that each request does not need its own.
    pub fn intern_model(&mut self, name: &str) -> Arc<str> {
        if let Some(model) = self.models.get(name) {
            return model.clone();
        }
        let model: Arc<str> = name.into();
        self.models.insert(model.clone());
        model
    }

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
    /// A change to the tree can change depths, so then all duplicates are assigned again. Otherwise only the pending
    /// ones are.
    pub fn assign_owners(&mut self, graph: &mut Graph, tree_changed: bool) {
        let pending = std::mem::take(&mut self.pending);
        let keys: Vec<&RequestKey> =
            if tree_changed { self.duplicates.keys().collect() } else { pending.iter().collect() };
        for key @ (lane, request) in keys {
            let holders: Vec<usize> = self.duplicates[key].iter().map(|&node| graph.canonical(node)).collect();
            let precedence = |&index: &usize| {
                let node = &graph[index];
                let depth = node.derived.tree_position.as_ref().map_or(usize::MAX, |position| position.depth);
                (depth, node.input.first_at, &node.id)
            };
            let owner = holders.iter().copied().min_by_key(precedence);
            for index in holders {
                let node = &mut graph[index];
                let changed = node.input.usage_by_lane[*lane].set_duplicate(request, Some(index) != owner);
                node.dirty |= changed;
            }
        }
    }
}
