//! Formats the numbers and times of a Markdown document.

use super::{Document, escape, joined};
use crate::model::{Agent, Certainty, Cost, Usage};
use crate::time::Timestamp;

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

/// The amount, with its dollar sign escaped, since that could begin a formula. `None` if it is unknown.
pub(super) fn cost(cost: &Cost) -> Option<String> {
    (cost.certainty != Certainty::Unknown).then(|| cost.to_string().replace('$', "\\$"))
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
