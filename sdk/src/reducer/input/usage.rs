//! The usage of one agent: each model request, and a running sum of tokens and cost for each model.
//!
//! Records with the same request id are merged, so a request is counted once. `request_owners` handles a request that
//! appears in several agents.

use std::sync::Arc;

use foldhash::HashMap;

use super::models::Models;
use super::ranked::EventOrigin;
use super::request::{Model, RequestRecord, StoredRequest};
use crate::event::RequestUsage;
use crate::model::{Certainty, Cost, RequestCost, Tokens, Usage, Usd};
use crate::reducer::ReducerState;

/// The requests of one agent in one lane.
#[derive(Debug, Default)]
pub(in crate::reducer) struct AgentUsage {
    pub requests: HashMap<Arc<str>, StoredRequest>,
    pub last_model: Option<Arc<str>>,
    /// Whether a source said that some of the agent's usage was never recorded.
    pub has_gap: bool,
    /// Whether usage has arrived outside a replay. What a replay then repeats is not counted.
    pub has_live_usage: bool,
    /// The cost that a source has stated for all of the requests together.
    pub stated_cost: Option<Box<StatedCost>>,
    /// The agent's own model, under which the requests that name none are counted and priced.
    pub agent_model: Option<Arc<Model>>,
    sums_by_model: HashMap<Option<Arc<str>>, Sum>,
    /// How many of the counted requests are partial.
    partial_requests: usize,
}

#[derive(Debug, Default)]
pub(in crate::reducer) struct StatedCost {
    latest: Cost,
    /// The last one before a checkpoint.
    accounted: Option<Cost>,
}

/// A sum from which a request can be subtracted again.
#[derive(Debug, Default)]
struct Sum {
    tokens: Tokens,
    usd: Usd,
    /// How many of the requests have a cost that is not exact, and how many of those have no price.
    inexact: usize,
    unpriced: usize,
}

impl AgentUsage {
    /// Adds a request, or merges it with an earlier record that has the same id.
    pub fn record(&mut self, request_id: Arc<str>, mut request: StoredRequest) {
        let mut is_used = true;
        if let Some(mut known) = self.remove(&request_id) {
            is_used = known.merge(request);
            request = known;
        }
        if let Some(model) = request.whole.model.as_ref().filter(|_| is_used) {
            self.last_model = Some(model.name.clone());
        }
        self.insert(request_id, request);
    }

    pub fn state_cost(&mut self, cost: Cost, accounted: bool) {
        let stated = self.stated_cost.get_or_insert_default();
        if accounted {
            stated.accounted = Some(cost.clone());
        }
        stated.latest = cost;
    }

    /// Sets whether another agent owns the request, and updates the sums. Returns whether the flag changed.
    pub fn set_duplicate(&mut self, request_id: &Arc<str>, duplicate: bool) -> bool {
        let differs = self.requests.get(request_id).is_some_and(|request| request.duplicate != duplicate);
        if differs && let Some(request) = self.remove(request_id) {
            self.insert(request_id.clone(), StoredRequest { duplicate, ..request });
        }
        differs
    }

    /// Sets the agent's own model. If it has changed, the requests that name no model get another price.
    pub fn set_agent_model(&mut self, name: Option<&str>, models: &mut Models) {
        if self.agent_model.as_ref().map(|model| &*model.name) != name {
            self.agent_model = name.map(|name| models.get(name));
            if self.sums_by_model.contains_key(&None) {
                self.price_again(models);
            }
        }
    }

    /// Looks up the prices of all models again, and adds the requests up anew.
    pub fn price_again(&mut self, models: &mut Models) {
        let mut look_up = |model: &mut Option<Arc<Model>>| *model = model.take().map(|old| models.get(&old.name));
        look_up(&mut self.agent_model);
        self.sums_by_model.clear();
        self.partial_requests = 0;
        for (request_id, mut request) in std::mem::take(&mut self.requests) {
            look_up(&mut request.whole.model);
            if let Some(accounted) = &mut request.accounted {
                look_up(&mut accounted.model);
            }
            self.insert(request_id, request);
        }
    }

    fn insert(&mut self, request_id: Arc<str>, request: StoredRequest) {
        self.count(&request, true);
        self.requests.insert(request_id, request);
    }

    fn remove(&mut self, request_id: &str) -> Option<StoredRequest> {
        let request = self.requests.remove(request_id)?;
        self.count(&request, false);
        Some(request)
    }

    /// Adds a request to the sums, or subtracts it.
    fn count(&mut self, request: &StoredRequest, adds: bool) {
        let Some((tokens, cost)) = request.countable(self.agent_model.as_deref()) else { return };
        let sum = self.sums_by_model.entry(request.whole.model.as_ref().map(|model| model.name.clone())).or_default();
        sum.tokens = sum.tokens.zip(tokens, if adds { u64::saturating_add } else { u64::saturating_sub });
        sum.usd = if adds { sum.usd + cost.usd() } else { sum.usd.saturating_sub(cost.usd()) };
        let step = |count: &mut usize, applies: bool| {
            *count = if adds { *count + usize::from(applies) } else { *count - usize::from(applies) };
        };
        step(&mut sum.inexact, !cost.is_exact());
        step(&mut sum.unpriced, cost == RequestCost::Unpriced);
        step(&mut self.partial_requests, request.whole.partial);
    }

    /// The agent's usage.
    ///
    /// The result is a lower bound if there is a gap or a partial request. It is unknown if there is a gap and no
    /// request at all.
    pub fn total(&self) -> Usage {
        if self.has_gap && self.requests.is_empty() {
            return Usage::unknown();
        }
        let mut usage = Usage::default();
        for (named, sum) in &self.sums_by_model {
            let model = named.as_deref().or(self.agent_model.as_ref().map(|model| &*model.name));
            if sum.tokens != Tokens::default() {
                usage.add_tokens(model, sum.tokens);
            }
            usage.cost.add_amount(sum.usd, sum.inexact == 0);
            if sum.unpriced > 0 {
                usage.cost.add_request(model, RequestCost::Unpriced);
            }
        }
        if let Some(stated) = &self.stated_cost {
            usage.cost = stated.since_checkpoint(&usage);
        }
        if self.has_gap || self.partial_requests > 0 {
            usage.mark_incomplete();
        }
        usage
    }
}

impl StatedCost {
    /// What the stated cost has grown by since the checkpoint, in which time the agent had `usage`.
    fn since_checkpoint(&self, usage: &Usage) -> Cost {
        let Some(accounted) = &self.accounted else { return self.latest.clone() };
        let mut cost = Cost::default();
        let is_unchanged = self.latest == *accounted && usage.by_model.is_empty();
        let is_exact = self.latest.certainty == Certainty::Exact && self.latest.usd >= accounted.usd;
        cost.add_amount(self.latest.usd.saturating_sub(accounted.usd), is_unchanged || is_exact);
        for model in self.latest.unpriced.iter().filter(|model| usage.by_model.contains_key(*model)) {
            cost.add_request(Some(model), RequestCost::Unpriced);
        }
        cost
    }
}

impl ReducerState {
    /// Stores a request on the node at `index`, and keeps the comparison with the stated totals up to date.
    pub(super) fn record_usage(&mut self, index: usize, mut usage: RequestUsage, origin: EventOrigin, accounted: bool) {
        let lane = origin.lane();
        let input = &mut self.graph.nodes[index].input;
        let totals = &mut self.graph.stated_totals;
        let model = usage.model.as_deref().map(|model| self.graph.models.get(model));
        let id = self.request_owners.register(lane, std::mem::take(&mut usage.request_id), index);
        let request = StoredRequest::new(RequestRecord::new(usage, model, origin.at), accounted);
        input.usage_by_lane[lane].has_live_usage |= !self.replay.is_replaying;
        let counted_lane = input.usage_lane();
        let requests = &mut input.usage_by_lane[lane];
        if totals.is_empty() || counted_lane > Some(lane) {
            return requests.record(id, request);
        }
        // The first request of a better lane replaces all those of the lane that counted so far.
        totals.is_stale |= counted_lane.is_some_and(|counted_lane| counted_lane < lane);
        totals.count(requests.requests.get(&id), u64::saturating_sub);
        requests.record(id.clone(), request);
        totals.count(requests.requests.get(&id), u64::saturating_add);
    }
}
