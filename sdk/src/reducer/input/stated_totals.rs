//! Compares the token totals that a harness states with the requests that the session has.
//!
//! A harness makes requests that it writes into no transcript, for example to compact a conversation or to name a
//! session. Its own total includes them, so the difference shows how much is missing.

use super::ranked::EventOrigin;
use super::request::StoredRequest;
use super::usage::AgentUsage;
use crate::event::StatedUsage;
use crate::model::Tokens;
use crate::time::Timestamp;

/// The most periods that are kept. Each is one run of the harness. Leaving out the oldest can only lower the result.
const MAX_PERIODS: usize = 1024;

/// The stated totals of a session.
#[derive(Debug, Default)]
pub(in crate::reducer) struct StatedTotals {
    /// The comparison over all events, and the one over only the events from before a checkpoint.
    comparisons: [Comparison; 2],
    /// The lane of the totals. Only those of the best lane are used, because lanes describe the same requests.
    lane: usize,
    /// Whether the requests must be added up again.
    pub is_stale: bool,
}

#[derive(Debug, Default)]
struct Comparison {
    /// Sorted by `since`.
    periods: Vec<Period>,
    /// The sum of the periods' totals.
    stated: Tokens,
    /// The sum of the requests that are in any of the periods.
    recorded: Tokens,
}

#[derive(Debug)]
struct Period {
    since: Option<Timestamp>,
    /// The start of the root's next turn. The time of the statement is not used, because it is often not recorded, and
    /// a request that the total includes can be written after it.
    until: Option<Timestamp>,
    tokens: Tokens,
}

impl Comparison {
    /// Whether a stated total includes a request. One without a time is assumed to be included, so that in doubt fewer
    /// tokens are reported as missing.
    fn includes(&self, at: Option<Timestamp>) -> bool {
        let started = self.periods.partition_point(|period| at.is_none() || period.since <= at);
        self.periods[..started].last().is_some_and(|period| period.until.is_none() || at < period.until)
    }

    fn missing(&self) -> Tokens {
        if self.stated.total() > self.recorded.total() {
            self.stated.zip(self.recorded, u64::saturating_sub)
        } else {
            Tokens::default()
        }
    }
}

impl StatedTotals {
    /// Stores a total. It replaces the earlier totals whose periods it includes.
    pub fn state(&mut self, usage: StatedUsage, origin: EventOrigin, accounted: bool) {
        if origin.lane() > self.lane {
            *self = Self { lane: origin.lane(), ..Self::default() };
        }
        for comparison in self.comparisons_for(origin, accounted) {
            let periods = &mut comparison.periods;
            periods.truncate(periods.partition_point(|period| period.since < usage.since));
            if periods.len() == MAX_PERIODS {
                periods.remove(0);
            }
            periods.push(Period { since: usage.since, until: None, tokens: usage.tokens });
        }
        self.is_stale = true;
    }

    /// Ends the latest period, because the root has started another turn.
    pub fn start_turn(&mut self, origin: EventOrigin, accounted: bool) {
        let mut has_ended = false;
        for comparison in self.comparisons_for(origin, accounted) {
            if let Some(period) = comparison.periods.last_mut()
                && period.until.is_none()
                && origin.at > period.since
            {
                period.until = origin.at;
                has_ended = true;
            }
        }
        self.is_stale |= has_ended;
    }

    fn comparisons_for(&mut self, origin: EventOrigin, accounted: bool) -> &mut [Comparison] {
        let count = if origin.lane() == self.lane { 1 + usize::from(accounted) } else { 0 };
        &mut self.comparisons[..count]
    }

    pub fn is_empty(&self) -> bool {
        self.comparisons[0].periods.is_empty()
    }

    /// Adds a request to the sums, or subtracts it, depending on `combine`.
    pub fn count(&mut self, request: Option<&StoredRequest>, combine: fn(u64, u64) -> u64) {
        let Some(request) = request.filter(|request| !request.duplicate) else { return };
        let parts = [request.whole.tokens, request.accounted_tokens()];
        for (comparison, tokens) in self.comparisons.iter_mut().zip(parts) {
            if comparison.includes(request.whole.at) {
                comparison.recorded = comparison.recorded.zip(tokens, combine);
            }
        }
    }

    /// Adds up the requests of all agents again.
    pub fn recount<'a>(&mut self, agents: impl Iterator<Item = &'a AgentUsage>) {
        for comparison in &mut self.comparisons {
            comparison.recorded = Tokens::default();
            comparison.stated = Tokens::default();
            for period in &comparison.periods {
                comparison.stated += period.tokens;
            }
        }
        for usage in agents {
            for request in usage.requests.values() {
                self.count(Some(request), u64::saturating_add);
            }
        }
        self.is_stale = false;
    }

    /// The stated tokens that no request accounts for, without those that were already missing at the checkpoint.
    pub fn unrecorded(&self) -> Option<Tokens> {
        let [now, at_checkpoint] = &self.comparisons;
        Some(now.missing().zip(at_checkpoint.missing(), u64::saturating_sub)).filter(|tokens| tokens.total() > 0)
    }
}
