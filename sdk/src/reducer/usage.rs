//! An agent's requests, and their running sum.

use std::sync::Arc;

use foldhash::HashMap;

use super::ranked::earliest;
use crate::model::{Certainty, Tokens, Usage};
use crate::time::Timestamp;

/// Far above any real request, and low enough that no sum overflows, so a charge can be taken out again exactly.
const MAX_COUNT: u64 = 1 << 36;

#[derive(Clone, Debug)]
pub(super) struct RequestTokens {
    pub model: Option<Arc<str>>,
    pub at: Option<Timestamp>,
    pub tokens: Tokens,
    /// The part that lies before a checkpoint, which few readings have.
    pub accounted: Option<Box<Tokens>>,
    pub partial: bool,
    /// The request belongs to another agent.
    pub duplicate: bool,
}

impl RequestTokens {
    pub fn new(model: Option<Arc<str>>, at: Option<Timestamp>, tokens: Tokens, partial: bool, accounted: bool) -> Self {
        let tokens = tokens.zip(tokens, |count, _| count.min(MAX_COUNT));
        Self { model, at, tokens, accounted: accounted.then(|| Box::new(tokens)), partial, duplicate: false }
    }

    /// What it adds to the agent's usage, if anything.
    pub fn countable(&self) -> Option<Tokens> {
        Some(self.tokens.zip(self.accounted.as_deref().copied().unwrap_or_default(), u64::saturating_sub))
            .filter(|countable| !self.duplicate && *countable != Tokens::default())
    }
}

#[derive(Debug, Default)]
pub(super) struct AgentUsage {
    pub requests: HashMap<Arc<str>, RequestTokens>,
    pub last_model: Option<Arc<str>>,
    pub has_gap: bool,
    sums_by_model: HashMap<Option<Arc<str>>, Tokens>,
    partial_requests: usize,
}

impl AgentUsage {
    pub fn record(&mut self, request_id: Arc<str>, mut request: RequestTokens) {
        if let Some(known) = self.remove(&request_id) {
            request = RequestTokens {
                model: known.model.or(request.model),
                at: earliest(known.at, request.at),
                tokens: known.tokens.zip(request.tokens, u64::max),
                accounted: known
                    .accounted
                    .into_iter()
                    .chain(request.accounted)
                    .reduce(|a, b| Box::new(a.zip(*b, u64::max))),
                partial: known.partial && request.partial,
                duplicate: known.duplicate,
            };
        }
        self.last_model = request.model.clone().or(self.last_model.take());
        self.insert(request_id, request);
    }

    /// Returns whether that changed anything.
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

    /// Requests that name no model are put under `model`.
    pub fn total(&self, model: Option<&str>) -> Usage {
        let mut usage = Usage::default();
        for (named, sum) in self.sums_by_model.iter().filter(|(_, sum)| **sum != Tokens::default()) {
            usage.add_request(named.as_deref().or(model), *sum, true);
        }
        if self.has_gap && self.requests.is_empty() {
            usage.certainty = Certainty::Unknown;
        } else if self.has_gap || self.partial_requests > 0 {
            usage.certainty = Certainty::LowerBound;
        }
        usage
    }
}
