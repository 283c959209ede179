//! A session of the home that is being followed.

use std::time::Duration;

use offshoot_sdk::{Event, Reducer, Scope, Timestamp};

use super::board::Board;
use super::rows::Digest;
use crate::follow::bell::Look;
use crate::follow::tail::Tail;
use crate::follow::{lock, now};
use crate::{SessionFile, SessionSummary};

/// A session stays followed for this long after its last write, or each turn of a long one would read it from the start.
const LINGER: Duration = Duration::from_secs(600);

pub(super) struct Active {
    pub tail: Tail,
    reducer: Reducer,
    pub stirred_at: Timestamp,
    pub is_at_work: bool,
    /// Whether events were injected. It is then followed although the index may not have it.
    pub was_told: bool,
}

impl Active {
    pub fn open(board: &Board, file: SessionFile, stirred_at: Timestamp) -> Option<Self> {
        let mut reducer = Reducer::with_scope(Scope::tree()).catalog(board.catalog.clone());
        let id = file.id().to_owned();
        board.in_turn(&id, || {
            let tail = Tail::open(&board.bridge, file, Scope::tree(), &mut |event| reducer.apply(event)).ok()?;
            let mut opened = Self { tail, reducer, stirred_at, is_at_work: true, was_told: false };
            if opened.post(&id, board) {
                board.announce();
            }
            Some(opened)
        })
    }

    /// A session whose files do not exist yet, and may never.
    pub fn awaiting(board: &Board, id: &str) -> Self {
        let reducer = Reducer::with_scope(Scope::tree()).catalog(board.catalog.clone());
        Self {
            tail: Tail::awaiting(&board.bridge, id, None, Scope::tree()),
            reducer,
            stirred_at: now(),
            is_at_work: true,
            was_told: false,
        }
    }

    pub fn inject(&mut self, events: Vec<Event>) {
        self.reducer.extend(events);
        (self.stirred_at, self.was_told) = (now(), true);
    }

    /// Returns whether its files had anything new.
    pub fn look(&mut self, look: &Look) -> bool {
        let found = self.tail.look(look, &mut |event| self.reducer.apply(event));
        if found {
            self.stirred_at = now();
        }
        found
    }

    /// Puts its digest on the board. Returns whether that differs from the one before.
    pub fn post(&mut self, id: &str, board: &Board) -> bool {
        self.reducer.set_now(now());
        if self.reducer.drain().is_empty() {
            return false;
        }
        let session = self.reducer.session();
        let summary = match self.tail.file() {
            Some(file) => SessionSummary::new(file, &session),
            None => SessionSummary::without_file(id, self.stirred_at, &session),
        };
        let digest = Digest::new(summary, session);
        self.is_at_work = digest.is_at_work();
        let live = &mut lock(&board.index).live;
        let differs = live.get(id).is_none_or(|posted| **posted != digest);
        live.insert(id.to_owned(), digest.into());
        differs
    }

    /// One with no file stays until its place is needed, since it could not be read again.
    pub fn has_settled(&self) -> bool {
        self.tail.file().is_some() && !self.is_at_work && now().since(self.stirred_at) > LINGER
    }
}
