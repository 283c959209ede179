//! Decides which source to trust when several give a value for the same field.
//!
//! `EventOrigin` orders events by rank, source and time, and `Ranked` keeps the value with the best origin. So the
//! result does not depend on the order in which files are read. This file also groups the sources into lanes.

use crate::event::Rank;
use crate::model::Source;
use crate::time::Timestamp;

/// The rank, source and time of an event. Origins are compared in that order, and the greater one is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::reducer) struct EventOrigin {
    pub rank: Rank,
    pub source: Source,
    pub at: Option<Timestamp>,
}

// Different sources give the same conversation in different words, so mixing their blocks would show each message
// twice. Each group of sources has a lane instead. Among the first three, a higher number is a better source.
pub(in crate::reducer) const HOOK_LANE: usize = 0;
pub(in crate::reducer) const LIVE_LANE: usize = 1;
pub(in crate::reducer) const FILE_LANE: usize = 2;
/// What the live lane held before its source began to replay the history. No event goes to this lane directly.
pub(in crate::reducer) const EARLIER_LANE: usize = 3;

/// The number of lanes that events go to.
pub(in crate::reducer) const SOURCE_LANES: usize = 3;
pub(in crate::reducer) const LANES: usize = 4;
pub(in crate::reducer) const LANES_BEST_FIRST: [usize; LANES] = [FILE_LANE, EARLIER_LANE, LIVE_LANE, HOOK_LANE];

impl EventOrigin {
    /// The lane of the event's source.
    pub fn lane(self) -> usize {
        match self.source {
            Source::Process | Source::Hook | Source::Unknown => HOOK_LANE,
            Source::Stream | Source::Acp => LIVE_LANE,
            Source::Parent | Source::Sidecar | Source::Transcript => FILE_LANE,
        }
    }

    /// Whether the event comes from the agent's own output. Such events arrive in the order in which they happened.
    pub fn is_first_hand(self) -> bool {
        matches!(self.source, Source::Transcript | Source::Stream | Source::Acp | Source::Hook)
    }
}

/// A value that keeps the best of all that were offered. If two origins are equal, the later offer wins.
#[derive(Clone, Debug)]
pub(in crate::reducer) struct Ranked<T>(Option<(EventOrigin, T)>);

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Ranked<T> {
    /// Takes `value` unless it is `None` or the stored value has a better origin. For example, a title of weak rank
    /// never replaces a title of normal rank, even if it is newer.
    pub fn offer(&mut self, origin: EventOrigin, value: Option<T>) {
        if let Some(value) = value
            && self.0.as_ref().is_none_or(|(best, _)| origin >= *best)
        {
            self.0 = Some((origin, value));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        if let Some((origin, value)) = other.0 {
            self.offer(origin, Some(value));
        }
    }

    pub fn get(&self) -> Option<&T> {
        self.0.as_ref().map(|(_, value)| value)
    }
}

/// The earlier of two times, ignoring a missing one. `Option::min` would return `None` instead.
pub(in crate::reducer) fn earliest(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
    a.into_iter().chain(b).min()
}
