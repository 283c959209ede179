//! Tells a thread's own records from the copy of its parent's that a fork begins with.
//!
//! The copy has fresh timestamps, and the markers for its end are absent or wrong in some files. But ids carry the
//! time at which they were made, so a turn that is older than the thread is not the thread's.

use crate::harness::codex::names::minted;
use crate::harness::codex::records::{Meta, Payload};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stretch {
    /// No turn has an id to go by, so far.
    Undecided,
    Copied,
    Own,
}

pub(super) struct History {
    thread: Option<String>,
    /// The oldest known thread that it may have copied from.
    origin: Option<String>,
    stretch: Stretch,
    introduced: bool,
    /// It is a fork by a release that gives turns ids, so all that comes before the first such turn is a copy.
    begins_with_copy: bool,
    /// Its running totals go on from those of a history that lies in another file.
    pub continues_totals: bool,
}

impl History {
    pub fn new(thread: Option<&str>, origin: Option<&str>) -> Self {
        Self {
            thread: thread.map(str::to_owned),
            origin: origin.map(str::to_owned),
            stretch: Stretch::Undecided,
            introduced: false,
            begins_with_copy: false,
            continues_totals: false,
        }
    }

    /// Returns whether this `session_meta` is the thread's own, and not a copy or a repeat.
    pub fn begin(&mut self, meta: &Meta<'_>, line: Option<u64>) -> bool {
        let id = meta.id.filled().map(String::from);
        if self.introduced || (self.thread.is_some() && self.thread != id && line != Some(1)) {
            return false;
        }
        (self.introduced, self.thread) = (true, id.or(self.thread.take()));
        self.origin = self.origin.take().or(meta.forked_from_id.filled().or(meta.parent()).map(String::from));
        self.begins_with_copy =
            meta.forked_from_id.is_some() && (meta.thread_source.is_some() || meta.history_mode.is_some());
        self.continues_totals = meta.history_base.is_some();
        if self.origin.is_none() {
            self.stretch = Stretch::Own;
        }
        true
    }

    /// Takes note of the next record, and returns whether it is the thread's own.
    pub fn admits(&mut self, payload: &Payload<'_>) -> bool {
        if self.stretch != Stretch::Own
            && let Some(turn) = payload.turn_id.filled()
        {
            match minted(&turn).zip(self.thread.as_deref().and_then(minted)) {
                Some((turn, thread)) => self.stretch = if turn < thread { Stretch::Copied } else { Stretch::Own },
                None => self.begins_with_copy = false,
            }
        }
        self.is_own()
    }

    pub fn is_own(&self) -> bool {
        self.stretch == Stretch::Own || (self.stretch == Stretch::Undecided && !self.begins_with_copy)
    }

    /// The thread at the head of its line of forks, as far as is known.
    pub fn line(&self) -> Option<&str> {
        self.origin.as_deref().or(self.thread.as_deref())
    }

    /// The thread to name a request after, or `None` in a copy.
    ///
    /// Where no turn tells, it is the origin. A copied request then has the same id as there, and is counted once.
    pub fn payer(&self) -> Option<&str> {
        match self.stretch {
            Stretch::Copied => None,
            Stretch::Own => Some(self.thread.as_deref().unwrap_or_default()),
            Stretch::Undecided => Some(self.line().unwrap_or_default()),
        }
    }
}
