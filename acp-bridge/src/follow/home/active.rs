//! A session of the home that is being followed.

use std::time::Duration;

use offshoot_sdk::{Reducer, Scope, Timestamp};

use super::board::Board;
use super::rows::Digest;
use crate::SessionFile;
use crate::follow::bell::Look;
use crate::follow::tail::Tail;
use crate::follow::{lock, now};

/// A session stays followed for this long after its last write, or each turn of a long one would read it from the start.
const LINGER: Duration = Duration::from_secs(600);

pub(super) struct Active {
    pub tail: Tail,
    reducer: Reducer,
    pub stirred_at: Timestamp,
    pub is_at_work: bool,
}

impl Active {
    pub fn open(board: &Board, file: SessionFile, stirred_at: Timestamp) -> Option<Self> {
        let mut reducer = Reducer::with_scope(Scope::tree()).catalog(board.catalog.clone());
        let tail = Tail::open(&board.bridge, file, Scope::tree(), &mut |event| reducer.apply(event)).ok()?;
        Some(Self { tail, reducer, stirred_at, is_at_work: true })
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
    pub fn post(&mut self, board: &Board) -> bool {
        self.reducer.set_now(now());
        let Some(file) = self.tail.file().filter(|_| !self.reducer.drain().is_empty()) else { return false };
        let digest = Digest::new(file, self.reducer.session());
        self.is_at_work = digest.is_at_work();
        let live = &mut lock(&board.index).live;
        let differs = live.get(file.id()).is_none_or(|posted| **posted != digest);
        live.insert(file.id().to_owned(), digest.into());
        differs
    }

    pub fn has_settled(&self) -> bool {
        !self.is_at_work && now().since(self.stirred_at) > LINGER
    }
}
