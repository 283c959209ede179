//! One model request as the reducer stores it: its tokens, its cost, and the part that a checkpoint has counted.

use std::sync::Arc;

use super::ranked::earliest;
use crate::event::{Billing, RequestUsage};
use crate::model::{RequestCost, Tokens, Usd};
use crate::prices::ModelPrices;
use crate::time::Timestamp;

/// The cap on each count of a request. It is far above any real count. It is also low enough that sums do not overflow,
/// so a request can be subtracted from a sum exactly.
const MAX_COUNT: u64 = 1 << 36;
/// The cap on a stated cost, for the same reason. It is a billion dollars.
const MAX_COST: Usd = Usd::from_picodollars(10u128.pow(21));

/// A model's name and its prices. All requests to the model share one, so its prices are looked up once.
#[derive(Debug)]
pub(in crate::reducer) struct Model {
    pub name: Arc<str>,
    pub prices: Option<ModelPrices>,
}

/// What the records of one request have said.
#[derive(Clone, Debug)]
pub(in crate::reducer) struct RequestRecord {
    pub model: Option<Arc<Model>>,
    pub at: Option<Timestamp>,
    pub tokens: Tokens,
    /// `None` for an ordinary request.
    billing: Option<Box<Billing>>,
    /// Whether the counts may be too low.
    pub partial: bool,
}

impl RequestRecord {
    pub fn new(usage: RequestUsage, model: Option<Arc<Model>>, at: Option<Timestamp>) -> Self {
        let RequestUsage { tokens: stated, mut billing, partial, .. } = usage;
        let tokens = stated.zip(stated, |count, _| count.min(MAX_COUNT));
        let partial = partial || tokens != stated || billing.web_searches > MAX_COUNT;
        billing.web_searches = billing.web_searches.min(MAX_COUNT);
        if billing.stated_cost.is_some_and(|cost| cost.usd() > MAX_COST) {
            billing.stated_cost = Some(RequestCost::LowerBound(MAX_COST));
        }
        Self { model, at, tokens, billing: (!billing.is_ordinary()).then(|| Box::new(billing)), partial }
    }

    fn names_other_model(&self, other: &Self) -> bool {
        matches!((&self.model, &other.model), (Some(ours), Some(theirs)) if ours.name != theirs.name)
    }

    /// Adds a later record of the same request.
    ///
    /// A harness can write one request several times while the reply streams, each time with the counts so far. So the
    /// merge takes the maximum of each count, not the sum. For example, records with 10 and then 250 output tokens
    /// count as 250. The request is exact as soon as one of its records is.
    ///
    /// Records that name different models are not merged, because each model counts for itself. That happens when a
    /// reply falls back to another model. The later record is used, unless only the earlier one is exact. Returns
    /// whether it was used.
    fn merge(&mut self, later: Self) -> bool {
        let at = earliest(self.at, later.at);
        if self.names_other_model(&later) {
            if later.partial && !self.partial {
                return false;
            }
            *self = later;
        } else {
            self.model = self.model.take().or(later.model);
            self.tokens = self.tokens.zip(later.tokens, u64::max);
            self.partial &= later.partial;
            match (&mut self.billing, later.billing) {
                (Some(ours), Some(theirs)) => ours.merge(*theirs),
                (ours @ None, theirs) => *ours = theirs,
                (Some(_), None) => {}
            }
        }
        self.at = at;
        true
    }

    /// The cost of the whole request. If it names no model, it is priced as one to `agent_model`.
    fn cost(&self, agent_model: Option<&Model>) -> RequestCost {
        let ordinary = Billing::new();
        let billing = self.billing.as_deref().unwrap_or(&ordinary);
        let prices = self.model.as_deref().or(agent_model).and_then(|model| model.prices.as_ref());
        let cost = match (billing.stated_cost, prices) {
            (Some(stated), _) => stated,
            (None, Some(prices)) => prices.cost(self.at, self.tokens, billing),
            (None, None) if self.tokens.total() == 0 && billing.web_searches == 0 => RequestCost::Exact(Usd::ZERO),
            (None, None) => RequestCost::Unpriced,
        };
        cost.exact_if(!self.partial)
    }
}

/// One request of an agent.
#[derive(Clone, Debug)]
pub(in crate::reducer) struct StoredRequest {
    pub whole: RequestRecord,
    /// What was recorded before a checkpoint, and so was counted by an earlier read. It is boxed because most requests
    /// have none.
    pub accounted: Option<Box<RequestRecord>>,
    /// Whether this is a copy of a request that another agent owns.
    pub duplicate: bool,
}

impl StoredRequest {
    pub fn new(record: RequestRecord, accounted: bool) -> Self {
        Self { accounted: accounted.then(|| Box::new(record.clone())), whole: record, duplicate: false }
    }

    /// Adds later records of the same request. Returns false if they were not used.
    pub fn merge(&mut self, later: Self) -> bool {
        match (&mut self.accounted, later.accounted) {
            (Some(ours), Some(theirs)) => drop(ours.merge(*theirs)),
            (ours @ None, theirs) => *ours = theirs,
            (Some(_), None) => {}
        }
        self.whole.merge(later.whole)
    }

    /// The part of the tokens that an earlier read has counted. Tokens that it counted for another model are not part.
    pub fn accounted_tokens(&self) -> Tokens {
        let accounted = self.accounted.as_ref().filter(|accounted| !accounted.names_other_model(&self.whole));
        accounted.map_or_else(Tokens::default, |accounted| accounted.tokens)
    }

    /// The tokens and the cost that this request adds to the agent's usage. `None` if it is a duplicate, or if nothing
    /// is left after the accounted part is subtracted.
    ///
    /// The tokens that are left have no price of their own, since that depends on the size of the whole request. So
    /// the cost is that of the whole, less what the earlier read gave for its part.
    pub fn countable(&self, agent_model: Option<&Model>) -> Option<(Tokens, RequestCost)> {
        if self.duplicate {
            return None;
        }
        let tokens = self.whole.tokens.zip(self.accounted_tokens(), u64::saturating_sub);
        let mut cost = self.whole.cost(agent_model);
        if let Some(accounted) = &self.accounted {
            cost = cost.minus(accounted.cost(agent_model).usd());
        }
        (tokens != Tokens::default() || cost.usd() > Usd::ZERO).then_some((tokens, cost))
    }
}
