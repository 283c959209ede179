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

/// The number of lanes. Different sources give the same conversation in different words, so mixing their blocks would
/// show each message twice. Each group of sources has a lane, and only the best lane with content is shown.
pub(in crate::reducer) const LANES: usize = 3;

impl EventOrigin {
    /// The lane of the event's source: 0 for hooks, 1 for live streams and 2 for files. A higher lane is better.
    pub fn lane(self) -> usize {
        match self.source {
            Source::Process | Source::Hook | Source::Unknown => 0,
            Source::Stream | Source::Acp => 1,
            Source::Parent | Source::Sidecar | Source::Transcript => 2,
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
