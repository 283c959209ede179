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

type Key = (usize, Arc<str>);

#[derive(Debug, Default)]
pub(super) struct Ledger {
    first_claimant: HashMap<Key, usize>,
    disputes: HashMap<Key, Vec<usize>>,
    unsettled: HashSet<Key>,
    models: HashSet<Arc<str>>,
}

impl Ledger {
    pub fn model(&mut self, name: &str) -> Arc<str> {
        self.models.get(name).cloned().unwrap_or_else(|| {
            let model: Arc<str> = name.into();
            self.models.insert(model.clone());
            model
        })
    }

    /// Notes who claims a request, and gives the one shared copy of its id.
    pub fn claim(&mut self, lane: usize, request: String, node: usize) -> Arc<str> {
        match self.first_claimant.entry((lane, request.into())) {
            Entry::Vacant(vacant) => vacant.insert_entry(node).key().1.clone(),
            Entry::Occupied(first) => {
                if *first.get() != node {
                    let claimants = self.disputes.entry(first.key().clone()).or_insert_with(|| vec![*first.get()]);
                    claimants.extend((claimants.last() != Some(&node)).then_some(node));
                    self.unsettled.insert(first.key().clone());
                }
                first.key().1.clone()
            }
        }
    }

    /// Gives each disputed request to the claimant nearest the root, and among those to the earliest.
    pub fn settle(&mut self, graph: &mut Graph, tree_changed: bool) {
        let unsettled = std::mem::take(&mut self.unsettled);
        let keys: Vec<&Key> = if tree_changed { self.disputes.keys().collect() } else { unsettled.iter().collect() };
        for key @ (lane, request) in keys {
            let claimants: Vec<usize> = self.disputes[key].iter().map(|&node| graph.survivor(node)).collect();
            let precedence = |&index: &usize| {
                let node = &graph[index];
                (node.place.as_ref().map_or(usize::MAX, |place| place.depth), node.first_at, &node.id)
            };
            let owner = claimants.iter().copied().min_by_key(precedence);
            for index in claimants {
                graph[index].dirty |= graph[index].accounts[*lane].cede(request, Some(index) != owner);
            }
        }
    }
}
