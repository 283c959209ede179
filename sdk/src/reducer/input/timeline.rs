//! Puts the times of one agent's own events in order, even if the clock has jumped.
//!
//! The events of one source arrive in the order in which they happened, whatever their times say. So their times are
//! kept as a list of spans, and a new span begins wherever the clock may have jumped. A time from another source is
//! taken to belong to the nearest span.
//!
//! For example, a child works from 10:00 to 10:02, the clock is set back by an hour, and the child works on from 09:02
//! to 09:05. Its parent's report of 09:05 then comes after the child's start at 10:00.

use std::time::Duration;

use super::status_reports::MAX_WRITE_DELAY;
use crate::time::Timestamp;

/// How far two clocks may differ. A time that is further ahead of the current time comes from a wrong clock. A longer
/// pause between two events may be a jump forward.
const MAX_CLOCK_SKEW: Duration = Duration::from_secs(300);

/// The first span and the latest ones are kept. Only the latest turn decides a status, so a few are enough.
const MAX_SPANS: usize = 16;

/// A time together with the index of its span. Unlike bare times, moments sort in the order in which they happened.
pub(in crate::reducer) type Moment = Option<(usize, Timestamp)>;

#[derive(Debug, Default)]
pub(in crate::reducer) struct Timeline {
    /// The first and the latest time of each span.
    spans: Vec<(Timestamp, Timestamp)>,
}

impl Timeline {
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn record(&mut self, at: Timestamp) {
        if let Some((_, latest)) = self.spans.last_mut()
            && latest.since(at) <= MAX_WRITE_DELAY
            && at.since(*latest) <= MAX_CLOCK_SKEW
        {
            *latest = at.max(*latest);
            return;
        }
        if self.spans.len() == MAX_SPANS {
            self.spans.remove(1);
        }
        self.spans.reserve_exact(1);
        self.spans.push((at, at));
    }

    /// Adds the spans of another node that turned out to be the same agent. The node that began first comes first.
    pub fn absorb(&mut self, mut other: Self) {
        if other.spans.first() < self.spans.first() {
            std::mem::swap(self, &mut other);
        }
        self.spans.append(&mut other.spans);
        self.spans.drain(..self.spans.len().saturating_sub(MAX_SPANS));
    }

    /// Places a time in the nearest span. Of several that are equally near, the latest is taken.
    pub fn moment(&self, at: Option<Timestamp>) -> Moment {
        let at = at?;
        let distance = |&index: &usize| self.spans[index].0.since(at).max(at.since(self.spans[index].1));
        Some(((0..self.spans.len()).rev().min_by_key(distance).unwrap_or(0), at))
    }

    /// Like [`moment`](Self::moment), for something that cannot have happened before the agent's first event. If its
    /// time says so, the clock was set back after the agent's last event.
    pub fn moment_after_start(&self, at: Option<Timestamp>) -> Moment {
        let (index, at) = self.moment(at)?;
        let is_before_start = self.spans.first().is_some_and(|(start, _)| start.since(at) > MAX_WRITE_DELAY);
        Some((if index == 0 && is_before_start { usize::MAX } else { index }, at))
    }

    /// The moment of the latest event.
    pub fn end(&self) -> Moment {
        Some((self.spans.len().checked_sub(1)?, self.spans.last()?.1))
    }

    /// The latest time that is not from a clock that was ahead. `horizon` is the latest time that is believed.
    ///
    /// The last span counts in full if it began by then, because the agent has been writing without a pause.
    pub fn latest(&self, horizon: Timestamp) -> Option<Timestamp> {
        let last = self.spans.last().filter(|(first, _)| *first <= horizon).map(|(_, latest)| *latest);
        self.spans.iter().map(|(_, latest)| *latest).filter(|&latest| latest <= horizon).max().max(last)
    }
}

/// The latest time that is believed at `now`. A later one comes from a clock that was ahead.
///
/// The result moves in steps of a minute, so that a session with such times is derived again only that often.
pub(in crate::reducer) fn horizon_at(now: Option<Timestamp>) -> Timestamp {
    const STEP_MILLIS: i64 = 60_000;
    let millis = now.map_or(i64::MAX, |now| now.plus(MAX_CLOCK_SKEW).millis());
    Timestamp::from_millis(millis.saturating_add(STEP_MILLIS - millis.rem_euclid(STEP_MILLIS)))
}

/// The moment that is `duration` later, in the same span.
pub(in crate::reducer) fn later_by(moment: Moment, duration: Duration) -> Moment {
    moment.map(|(index, at)| (index, at.plus(duration)))
}
