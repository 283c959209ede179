//! Values that several sources state, merged so that the order of arrival does not decide.

use crate::event::Rank;
use crate::model::Source;
use crate::time::Timestamp;

/// Where and when an event comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EventOrigin {
    pub rank: Rank,
    pub source: Source,
    pub at: Option<Timestamp>,
}

/// Sources that tell the same conversation in different words never mix; the best lane that has anything is shown.
pub(super) const LANES: usize = 3;

impl EventOrigin {
    pub fn lane(self) -> usize {
        match self.source {
            Source::Process | Source::Hook | Source::Unknown => 0,
            Source::Stream | Source::Acp => 1,
            Source::Parent | Source::Sidecar | Source::Transcript => 2,
        }
    }

    /// Whether the agent itself speaks, in an order that can be relied on.
    pub fn is_first_hand(self) -> bool {
        matches!(self.source, Source::Transcript | Source::Stream | Source::Acp | Source::Hook)
    }
}

/// The value from the best origin so far. Among equals the later one wins.
#[derive(Clone, Debug)]
pub(super) struct Ranked<T>(Option<(EventOrigin, T)>);

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Ranked<T> {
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

pub(super) fn earliest(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
    a.into_iter().chain(b).min()
}
