//! An agent's requests, and their running sum.

use std::sync::Arc;

use foldhash::HashMap;

use super::ranked::earliest;
use crate::model::{Certainty, Tokens, Usage};
use crate::time::Timestamp;

/// Far above any real request, and low enough that no sum overflows, so a charge can be taken out again exactly.
const MAX_COUNT: u64 = 1 << 36;

#[derive(Clone, Debug)]
pub(super) struct Charge {
    pub model: Option<Arc<str>>,
    pub at: Option<Timestamp>,
    pub tokens: Tokens,
    /// The part that lies before a checkpoint, which few readings have.
    pub accounted: Option<Box<Tokens>>,
    pub partial: bool,
    /// The request belongs to another agent.
    pub ceded: bool,
}

impl Charge {
    pub fn new(model: Option<Arc<str>>, at: Option<Timestamp>, tokens: Tokens, partial: bool, accounted: bool) -> Self {
        let tokens = tokens.zip(tokens, |count, _| count.min(MAX_COUNT));
        Self { model, at, tokens, accounted: accounted.then(|| Box::new(tokens)), partial, ceded: false }
    }

    /// What it adds to the agent's usage, if anything.
    pub fn due(&self) -> Option<Tokens> {
        Some(self.tokens.zip(self.accounted.as_deref().copied().unwrap_or_default(), u64::saturating_sub))
            .filter(|due| !self.ceded && *due != Tokens::default())
    }
}

#[derive(Debug, Default)]
pub(super) struct Account {
    pub charges: HashMap<Arc<str>, Charge>,
    pub last_model: Option<Arc<str>>,
    pub has_gap: bool,
    sums: HashMap<Option<Arc<str>>, Tokens>,
    partials: usize,
}

impl Account {
    pub fn charge(&mut self, request: Arc<str>, mut charge: Charge) {
        if let Some(known) = self.remove(&request) {
            charge = Charge {
                model: known.model.or(charge.model),
                at: earliest(known.at, charge.at),
                tokens: known.tokens.zip(charge.tokens, u64::max),
                accounted: known
                    .accounted
                    .into_iter()
                    .chain(charge.accounted)
                    .reduce(|a, b| Box::new(a.zip(*b, u64::max))),
                partial: known.partial && charge.partial,
                ceded: known.ceded,
            };
        }
        self.last_model = charge.model.clone().or(self.last_model.take());
        self.insert(request, charge);
    }

    /// Returns whether that changed anything.
    pub fn cede(&mut self, request: &Arc<str>, ceded: bool) -> bool {
        let differs = self.charges.get(request).is_some_and(|charge| charge.ceded != ceded);
        if differs && let Some(charge) = self.remove(request) {
            self.insert(request.clone(), Charge { ceded, ..charge });
        }
        differs
    }

    fn insert(&mut self, request: Arc<str>, charge: Charge) {
        if let Some(due) = charge.due() {
            *self.sums.entry(charge.model.clone()).or_default() += due;
            self.partials += usize::from(charge.partial);
        }
        self.charges.insert(request, charge);
    }

    fn remove(&mut self, request: &str) -> Option<Charge> {
        let charge = self.charges.remove(request)?;
        if let (Some(due), Some(sum)) = (charge.due(), self.sums.get_mut(&charge.model)) {
            *sum = sum.zip(due, u64::saturating_sub);
            self.partials -= usize::from(charge.partial);
        }
        Some(charge)
    }

    /// Requests that name no model are put under `model`.
    pub fn usage(&self, model: Option<&str>) -> Usage {
        let mut usage = Usage::default();
        for (named, sum) in self.sums.iter().filter(|(_, sum)| **sum != Tokens::default()) {
            usage.add_request(named.as_deref().or(model), *sum, true);
        }
        if self.has_gap && self.charges.is_empty() {
            usage.certainty = Certainty::Unknown;
        } else if self.has_gap || self.partials > 0 {
            usage.certainty = Certainty::LowerBound;
        }
        usage
    }
}
