//! The token usage of one agent: the tokens of each model request, and a running sum for each model.
//!
//! Records with the same request id are merged, so a request is counted once. `request_owners` handles a request that
//! appears in several agents.

use std::sync::Arc;

use foldhash::HashMap;

use super::ranked::{EventOrigin, earliest};
use crate::event::RequestUsage;
use crate::model::{Tokens, Usage};
use crate::reducer::ReducerState;
use crate::time::Timestamp;

/// The cap on each token count of a request. It is far above any real count. It is also low enough that sums do not
/// overflow, so a request can be subtracted from a sum exactly.
const MAX_COUNT: u64 = 1 << 36;

/// The tokens of one model request.
#[derive(Clone, Debug)]
pub(in crate::reducer) struct RequestTokens {
    pub model: Option<Arc<str>>,
    pub at: Option<Timestamp>,
    pub tokens: Tokens,
    /// The part of `tokens` that was recorded before a checkpoint, and so was counted by an earlier read. It is boxed
    /// because most requests have none.
    pub accounted: Option<Box<Tokens>>,
    /// Whether the counts may be too low.
    pub partial: bool,
    /// Whether this is a copy of a request that another agent owns.
    pub duplicate: bool,
}

impl RequestTokens {
    pub fn new(model: Option<Arc<str>>, at: Option<Timestamp>, tokens: Tokens, partial: bool, accounted: bool) -> Self {
        let tokens = tokens.zip(tokens, |count, _| count.min(MAX_COUNT));
        Self { model, at, tokens, accounted: accounted.then(|| Box::new(tokens)), partial, duplicate: false }
    }

    /// The tokens that this request adds to the agent's usage. `None` if it is a duplicate, or if no tokens are left
    /// after the accounted part is subtracted.
    pub fn countable(&self) -> Option<Tokens> {
        let accounted = self.accounted.as_deref().copied().unwrap_or_default();
        let countable = self.tokens.zip(accounted, u64::saturating_sub);
        if self.duplicate || countable == Tokens::default() {
            return None;
        }
        Some(countable)
    }
}

/// The requests of one agent in one lane.
#[derive(Debug, Default)]
pub(in crate::reducer) struct AgentUsage {
    pub requests: HashMap<Arc<str>, RequestTokens>,
    pub last_model: Option<Arc<str>>,
    /// Whether a source said that some of the agent's usage was never recorded.
    pub has_gap: bool,
    /// Whether usage has arrived outside a replay. What a replay then repeats is not counted.
    pub has_live_usage: bool,
    sums_by_model: HashMap<Option<Arc<str>>, Tokens>,
    /// How many of the counted requests are partial.
    partial_requests: usize,
}

impl AgentUsage {
    /// Adds a request, or merges it with an earlier record that has the same id.
    ///
    /// A harness can write one request several times while the reply streams, each time with the counts so far. So the
    /// merge takes the maximum of each count, not the sum. For example, records with 10 and then 250 output tokens
    /// count as 250. The request is exact as soon as one of its records is.
    ///
    /// Records that name different models are not merged, because each model counts for itself. That happens when a
    /// reply falls back to another model. The later record is used, unless only the earlier one is exact.
    pub fn record(&mut self, request_id: Arc<str>, mut request: RequestTokens) {
        if let Some(mut known) = self.remove(&request_id) {
            if known.model.is_some() && request.model.is_some() && known.model != request.model {
                if request.partial && !known.partial {
                    return self.insert(request_id, known);
                }
                known = RequestTokens { at: known.at, duplicate: known.duplicate, ..request.clone() };
            }
            let accounted = match (known.accounted, request.accounted) {
                (Some(old), Some(new)) => Some(Box::new(old.zip(*new, u64::max))),
                (old, new) => old.or(new),
            };
            request = RequestTokens {
                model: known.model.or(request.model),
                at: earliest(known.at, request.at),
                tokens: known.tokens.zip(request.tokens, u64::max),
                accounted,
                partial: known.partial && request.partial,
                duplicate: known.duplicate,
            };
        }
        self.last_model = request.model.clone().or(self.last_model.take());
        self.insert(request_id, request);
    }

    /// Sets whether another agent owns the request, and updates the sums. Returns whether the flag changed.
    pub fn set_duplicate(&mut self, request_id: &Arc<str>, duplicate: bool) -> bool {
        let differs = self.requests.get(request_id).is_some_and(|request| request.duplicate != duplicate);
        if differs && let Some(request) = self.remove(request_id) {
            self.insert(request_id.clone(), RequestTokens { duplicate, ..request });
        }
        differs
    }

    fn insert(&mut self, request_id: Arc<str>, request: RequestTokens) {
        if let Some(countable) = request.countable() {
            *self.sums_by_model.entry(request.model.clone()).or_default() += countable;
            self.partial_requests += usize::from(request.partial);
        }
        self.requests.insert(request_id, request);
    }

    fn remove(&mut self, request_id: &str) -> Option<RequestTokens> {
        let request = self.requests.remove(request_id)?;
        if let (Some(countable), Some(sum)) = (request.countable(), self.sums_by_model.get_mut(&request.model)) {
            *sum = sum.zip(countable, u64::saturating_sub);
            self.partial_requests -= usize::from(request.partial);
        }
        Some(request)
    }

    /// The agent's usage. Requests that name no model are counted under `model`.
    ///
    /// The result is a lower bound if there is a gap or a partial request. It is unknown if there is a gap and no
    /// request at all.
    pub fn total(&self, model: Option<&str>) -> Usage {
        let mut usage = Usage::default();
        for (named, sum) in self.sums_by_model.iter().filter(|(_, sum)| **sum != Tokens::default()) {
            usage.add_request(named.as_deref().or(model), *sum, true);
        }
        if self.has_gap && self.requests.is_empty() {
            usage = Usage::unknown();
        } else if self.has_gap || self.partial_requests > 0 {
            usage.mark_incomplete();
        }
        usage
    }
}

impl ReducerState {
    /// Stores a request on the node at `index`, and keeps the comparison with the stated totals up to date.
    pub(super) fn record_usage(&mut self, index: usize, usage: RequestUsage, origin: EventOrigin, accounted: bool) {
        let lane = origin.lane();
        let input = &mut self.graph.nodes[index].input;
        let totals = &mut self.graph.stated_totals;
        let model = usage.model.map(|model| self.request_owners.intern_model(&model));
        let id = self.request_owners.register(lane, usage.request_id, index);
        let request = RequestTokens::new(model, origin.at, usage.tokens, usage.partial, accounted);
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
