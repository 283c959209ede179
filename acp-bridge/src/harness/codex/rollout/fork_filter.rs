//! Tells a thread's own records from the copy of its parent's that a fork begins with.
//!
//! The copy has fresh timestamps, and the markers for its end are absent or wrong in some files. But ids carry the
//! time at which they were made, so a turn that is older than the thread is not the thread's.

use crate::harness::codex::file_names::id_created_at;
use crate::harness::codex::records::{Payload, SessionMeta};

#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordOwner {
    /// No turn has an id to go by, so far.
    Undecided,
    Copied,
    Own,
}

pub(super) struct ForkFilter {
    thread: Option<String>,
    /// The oldest known thread that it may have copied from.
    copied_from: Option<String>,
    owner: RecordOwner,
    has_meta: bool,
    /// It is a fork by a release that gives turns ids, so all that comes before the first such turn is a copy.
    begins_with_copy: bool,
    /// Its running totals go on from those of a history that lies in another file.
    pub continues_totals: bool,
}

impl ForkFilter {
    pub fn new(thread: Option<&str>, copied_from: Option<&str>) -> Self {
        Self {
            thread: thread.map(str::to_owned),
            copied_from: copied_from.map(str::to_owned),
            owner: RecordOwner::Undecided,
            has_meta: false,
            begins_with_copy: false,
            continues_totals: false,
        }
    }

    /// Returns whether this `session_meta` is the thread's own, and not a copy or a repeat.
    pub fn begin(&mut self, meta: &SessionMeta<'_>, line: Option<u64>) -> bool {
        let id = meta.id.filled().map(String::from);
        if self.has_meta || (self.thread.is_some() && self.thread != id && line != Some(1)) {
            return false;
        }
        (self.has_meta, self.thread) = (true, id.or(self.thread.take()));
        self.copied_from = self.copied_from.take().or(meta.forked_from_id.filled().or(meta.parent()).map(String::from));
        self.begins_with_copy =
            meta.forked_from_id.is_some() && (meta.thread_source.is_some() || meta.history_mode.is_some());
        self.continues_totals = meta.history_base.is_some();
        if self.copied_from.is_none() {
            self.owner = RecordOwner::Own;
        }
        true
    }

    /// Takes note of the next record, and returns whether it is the thread's own.
    pub fn accept(&mut self, payload: &Payload<'_>) -> bool {
        if self.owner != RecordOwner::Own
            && let Some(turn) = payload.turn_id.filled()
        {
            match id_created_at(&turn).zip(self.thread.as_deref().and_then(id_created_at)) {
                Some((turn, thread)) => self.owner = if turn < thread { RecordOwner::Copied } else { RecordOwner::Own },
                None => self.begins_with_copy = false,
            }
        }
        self.is_own()
    }

    pub fn is_own(&self) -> bool {
        self.owner == RecordOwner::Own || (self.owner == RecordOwner::Undecided && !self.begins_with_copy)
    }

    /// The thread at the head of its line of forks, as far as is known.
    pub fn oldest_known_thread(&self) -> Option<&str> {
        self.copied_from.as_deref().or(self.thread.as_deref())
    }

    /// The thread to name a request after, or `None` in a copy.
    ///
    /// Where no turn tells, it is the origin. A copied request then has the same id as there, and is counted once.
    pub fn request_owner(&self) -> Option<&str> {
        match self.owner {
            RecordOwner::Copied => None,
            RecordOwner::Own => Some(self.thread.as_deref().unwrap_or_default()),
            RecordOwner::Undecided => Some(self.oldest_known_thread().unwrap_or_default()),
        }
    }
}
