//! Counts each request once in the whole session, though forks copy their parent's.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::graph::Graph;
use crate::ids::AgentId;
use crate::model::Tokens;
use crate::time::Timestamp;

/// One request to a model, as it is counted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The same wherever the request is copied, so that sums over sessions can skip repeats.
    pub id: &'a str,
    /// Who made it.
    pub agent_id: &'a AgentId,
    /// The model that answered.
    pub model: Option<&'a str>,
    /// When it was answered.
    pub at: Option<Timestamp>,
    /// What it cost.
    pub tokens: Tokens,
    /// False if the counts may be short.
    pub exact: bool,
}

type RequestKey = (usize, Arc<str>);

#[derive(Debug, Default)]
pub(super) struct RequestOwners {
    first_holder: HashMap<RequestKey, usize>,
    duplicates: HashMap<RequestKey, Vec<usize>>,
    pending: HashSet<RequestKey>,
    models: HashSet<Arc<str>>,
}

impl RequestOwners {
    pub fn intern_model(&mut self, name: &str) -> Arc<str> {
        self.models.get(name).cloned().unwrap_or_else(|| {
            let model: Arc<str> = name.into();
            self.models.insert(model.clone());
            model
        })
    }

    /// Notes who claims a request, and gives the one shared copy of its id.
    pub fn register(&mut self, lane: usize, request: String, node: usize) -> Arc<str> {
        match self.first_holder.entry((lane, request.into())) {
            Entry::Vacant(vacant) => vacant.insert_entry(node).key().1.clone(),
            Entry::Occupied(first) => {
                if *first.get() != node {
                    let holders = self.duplicates.entry(first.key().clone()).or_insert_with(|| vec![*first.get()]);
                    holders.extend((holders.last() != Some(&node)).then_some(node));
                    self.pending.insert(first.key().clone());
                }
                first.key().1.clone()
            }
        }
    }

    /// Gives each disputed request to the claimant nearest the root, and among those to the earliest.
    pub fn assign_owners(&mut self, graph: &mut Graph, tree_changed: bool) {
        let pending = std::mem::take(&mut self.pending);
        let keys: Vec<&RequestKey> =
            if tree_changed { self.duplicates.keys().collect() } else { pending.iter().collect() };
        for key @ (lane, request) in keys {
            let holders: Vec<usize> = self.duplicates[key].iter().map(|&node| graph.canonical(node)).collect();
            let precedence = |&index: &usize| {
                let node = &graph[index];
                (node.tree_position.as_ref().map_or(usize::MAX, |position| position.depth), node.first_at, &node.id)
            };
            let owner = holders.iter().copied().min_by_key(precedence);
            for index in holders {
                graph[index].dirty |= graph[index].usage_by_lane[*lane].set_duplicate(request, Some(index) != owner);
            }
        }
    }
}
