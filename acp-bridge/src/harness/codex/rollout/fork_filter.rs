//! Separates a thread's own records from those that were copied from its parent. The rollout of a forked thread begins
//! with such a copy.
//!
//! The copy has new timestamps, and in some files the markers for its end are missing or wrong. But ids contain their
//! creation time, so a turn whose id is older than the thread's id is known to be copied. That misleads if
//! the clock has jumped, so the markers and the parent's own turns are used first, where they can be trusted.

use super::parent_turns::{ParentTurns, TurnIds};
use crate::harness::codex::file_names::id_created_at;
use crate::harness::codex::records::{Payload, SessionMeta};

/// Whose records are being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordOwner {
    /// No turn so far has had an id that can be compared with the thread's.
    Undecided,
    Copied,
    Own,
}

pub(super) struct ForkFilter {
    thread: Option<String>,
    /// The oldest known thread from which this thread may have copied records.
    copied_from: Option<String>,
    owner: RecordOwner,
    turns: TurnIds,
    /// `None` for a thread that is not read through its parent.
    parent_turns: Option<ParentTurns>,
    /// The copy has reached the turn in which the parent launched this thread.
    has_copied_launch: bool,
    has_meta: bool,
    /// The thread's `session_meta` names a thread from which it was forked.
    is_fork: bool,
    /// A record other than a `session_meta` has been read.
    has_other_records: bool,
    /// The thread is a fork, written by a release that gives ids to turns. All records before the first turn with an id
    /// are then copied.
    begins_with_copy: bool,
    /// The ordinal of the thread's first own record, if its `session_meta` states one.
    start_ordinal: Option<u64>,
    /// The copy still has the parent's `session_meta`. A migration removes that record, and sets `start_ordinal` past
    /// the end of the file.
    has_copied_meta: bool,
    /// The thread's running token totals continue from a history that is stored in another file.
    pub continues_totals: bool,
}

impl ForkFilter {
    pub fn new(thread: Option<&str>) -> Self {
        Self {
            thread: thread.map(str::to_owned),
            copied_from: None,
            owner: RecordOwner::Undecided,
            turns: TurnIds::default(),
            parent_turns: None,
            has_copied_launch: false,
            has_meta: false,
            is_fork: false,
            has_other_records: false,
            begins_with_copy: false,
            start_ordinal: None,
            has_copied_meta: false,
            continues_totals: false,
        }
    }

    /// The filter for a child that this thread has just launched.
    pub fn of_child(&self, child: &str) -> Self {
        Self {
            copied_from: self.oldest_known_thread().map(str::to_owned),
            parent_turns: self.turns.at_launch(self.has_meta && !self.continues_totals),
            ..Self::new(Some(child))
        }
    }

    /// Returns whether this `session_meta` is the thread's own, and not a copy or a repeat.
    pub fn begin(&mut self, meta: &SessionMeta<'_>, line: Option<u64>) -> bool {
        let id = meta.id.filled().map(String::from);
        if self.has_meta || (self.thread.is_some() && self.thread != id && line != Some(1)) {
            if self.thread != id && !self.has_other_records {
                self.begin_copy(id);
            }
            return false;
        }
        self.has_meta = true;
        if id.is_some() {
            self.thread = id;
        }
        self.copied_from = self.copied_from.take().or(meta.forked_from_id.filled().or(meta.parent()).map(String::from));
        self.is_fork = meta.forked_from_id.is_some();
        self.begins_with_copy = self.is_fork && (meta.thread_source.is_some() || meta.history_mode.is_some());
        self.continues_totals = meta.history_base.is_some();
        self.start_ordinal = meta.subagent_history_start_ordinal.u64();
        // A thread that points to its earlier history has no copy of it.
        if self.copied_from.is_none() || self.continues_totals {
            self.end_copy();
        }
        true
    }

    /// Handles the `session_meta` with which a copy begins. In early releases it is the only sign of a fork.
    fn begin_copy(&mut self, origin: Option<String>) {
        self.has_copied_meta = true;
        self.owner = RecordOwner::Undecided;
        // The copy of a fork has several such records, and the last one names the oldest thread.
        self.copied_from = origin.or(self.copied_from.take());
    }

    /// Takes all further records for the thread's own.
    pub fn end_copy(&mut self) {
        self.owner = RecordOwner::Own;
    }

    /// Whether the thread's running totals must have begun at zero.
    pub fn starts_from_zero(&self) -> bool {
        self.has_meta && self.copied_from.is_none() && !self.continues_totals
    }

    /// Updates the state with the next record, and returns whether the record is the thread's own.
    ///
    /// The thread's own records begin at the stated ordinal, or where its own settings are applied. A record that names
    /// another thread is copied. Failing these, a record with a turn id decides for itself and for the records after
    /// it. For example, in a thread created at 10:05, a turn created at 10:00 is copied and one created at 10:06 is its
    /// own. After the thread's first own record, every record is its own.
    pub fn accept(&mut self, payload: &Payload<'_>, ordinal: Option<u64>) -> bool {
        self.has_other_records = true;
        let turn = payload.turn_id.filled();
        if let Some(turn) = &turn {
            self.turns.add(turn);
        }
        if self.owner == RecordOwner::Own {
            return true;
        }
        let is_past_start = self.start_ordinal.zip(ordinal).map(|(start, ordinal)| ordinal >= start);
        let thread = payload.thread_id.filled();
        let names_own_thread = thread.as_deref().map(|thread| Some(thread) == self.thread.as_deref());
        if is_past_start == Some(true)
            || (payload.r#type.is("thread_settings_applied") && names_own_thread == Some(true))
        {
            self.owner = RecordOwner::Own;
        } else if (is_past_start == Some(false) && self.has_copied_meta) || names_own_thread == Some(false) {
            self.owner = RecordOwner::Copied;
        } else if let Some(turn) = &turn {
            match id_created_at(turn).zip(self.thread.as_deref().and_then(id_created_at)) {
                Some((turn_time, thread_time)) => self.owner = self.owner_of_turn(turn, turn_time < thread_time),
                None if is_past_start == Some(false) && names_own_thread.is_none() => self.owner = RecordOwner::Copied,
                None => {
                    self.owner = RecordOwner::Undecided;
                    self.begins_with_copy = false;
                }
            }
        }
        self.has_copied_launch |=
            turn.zip(self.parent_turns.as_ref()).is_some_and(|(turn, parent)| parent.is_launch(&turn));
        self.is_own()
    }

    /// `is_older` says whether the turn's id is older than the thread's. The parent's turns overrule it. But a turn
    /// in the middle of a copy may be unknown only because the parent's rollout is damaged.
    fn owner_of_turn(&self, turn: &str, is_older: bool) -> RecordOwner {
        let is_copied = match &self.parent_turns {
            Some(parent) if parent.contains(turn) => is_older || self.is_fork || self.has_copied_meta,
            Some(parent) => {
                let may_be_in_copy = self.has_copied_meta || self.owner == RecordOwner::Copied || !parent.is_complete;
                is_older && may_be_in_copy && !self.has_copied_launch
            }
            None => is_older,
        };
        if is_copied { RecordOwner::Copied } else { RecordOwner::Own }
    }

    pub fn is_surely_own(&self) -> bool {
        self.owner == RecordOwner::Own
    }

    pub fn is_own(&self) -> bool {
        self.owner == RecordOwner::Own || (self.owner == RecordOwner::Undecided && !self.begins_with_copy)
    }

    /// The first known thread in this thread's chain of forks, which may be the thread itself.
    fn oldest_known_thread(&self) -> Option<&str> {
        self.copied_from.as_deref().or(self.thread.as_deref())
    }

    /// The thread id to use in the id of a request, or `None` for a copied request, which must not be counted.
    ///
    /// If no turn id shows whether the request is copied, this is the oldest known thread. For example, if B is a fork
    /// of A, a request in both files gets A's id in both, and so it is counted once.
    pub fn request_owner(&self) -> Option<&str> {
        match self.owner {
            RecordOwner::Copied => None,
            RecordOwner::Own => Some(self.thread.as_deref().unwrap_or_default()),
            RecordOwner::Undecided => Some(self.oldest_known_thread().unwrap_or_default()),
        }
    }
}
