//! Formats the numbers and times of a Markdown document.

use super::{Document, escape, joined};
use crate::model::{Agent, Certainty, Cost, Usage};
use crate::time::Timestamp;

const PLACES_OF_A_PICODOLLAR: u32 = 12;

impl Document<'_> {
    /// The agent's type, status and duration, with `usage`.
    pub(super) fn figures(&self, agent: &Agent, usage: &Usage) -> String {
        let disabled = agent.detail.as_ref().filter(|detail| !detail.enabled);
        joined([
            agent.agent_type.as_deref().filter(|name| *name != agent.title).map(escape::code),
            Some(escape::text(disabled.map_or(&agent.status_label, |detail| &detail.label))),
            self.duration(agent),
            tokens(usage).map(|count| self.catalog.format("web.tokens", &[("count", &count)])),
            cost(&usage.cost),
        ])
    }

    pub(super) fn duration(&self, agent: &Agent) -> Option<String> {
        let now = self.as_of.or(agent.last_activity_at)?;
        let duration = agent.duration(now).filter(|duration| duration.as_secs() > 0)?;
        Some(self.catalog.duration(duration))
    }
}

/// The total, such as `12,345` or `≥12,345`. `None` if it is unknown.
pub(super) fn tokens(usage: &Usage) -> Option<String> {
    Some(format!("{}{}", bound_sign(usage.certainty)?, grouped(usage.tokens.total())))
}

/// The amount, such as `$1.23`. An amount below a cent keeps its first two digits, so that it does not look free.
pub(super) fn cost(cost: &Cost) -> Option<String> {
    let digits = cost.usd.picodollars().checked_ilog10().map_or(u32::MAX, |power| power + 1);
    let places = match PLACES_OF_A_PICODOLLAR.saturating_sub(digits) {
        0 | 1 => 2,
        leading_zeros => leading_zeros as usize + 2,
    };
    Some(format!("{}\\${:.places$}", bound_sign(cost.certainty)?, cost.usd))
}

fn bound_sign(certainty: Certainty) -> Option<&'static str> {
    match certainty {
        Certainty::Exact => Some(""),
        Certainty::LowerBound => Some("≥"),
        Certainty::Unknown => None,
    }
}

pub(super) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// A time in UTC, because the reader's time zone is not known.
pub(super) fn time(at: Timestamp) -> String {
    let time = jiff::Timestamp::from_millisecond(at.millis());
    time.map_or_else(|_| at.to_string(), |time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string())
}
