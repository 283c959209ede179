//! `ChangeTracker`: finds out which rows of a database, or which messages of a rewritten document, are new or changed.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::RandomState;

use crate::harness::Output;

/// Remembers a hash of each row, so that a decoder which sees the same rows again emits only the new and changed ones.
///
/// Events cannot be taken back. So when a row disappears, or a [frozen](Self::freeze) row changes, the tracker calls
/// [`Output::read_again`], and the session is read from its start. Any other changed row is simply emitted again. That
/// is right if its events replace their earlier selves: text with a key, a tool call, or a request's usage.
///
/// For example, a pass sees the rows `a` and `b`, and both are emitted. The next pass sees the same `a`, a longer `b`
/// and a new `c`, and emits `b` and `c`. If a third pass has no `b`, because the user undid it, the session is read
/// again.
#[derive(Debug, Default)]
#[doc(alias("diff", "dedup"))]
pub struct ChangeTracker {
    rows: HashMap<String, TrackedRow>,
    hasher: RandomState,
    pass: u64,
    /// How many different rows the current pass has seen.
    seen_in_pass: usize,
}

#[derive(Debug)]
struct TrackedRow {
    hash: u64,
    last_pass: u64,
    is_frozen: bool,
}

impl ChangeTracker {
    /// A tracker that has seen no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records a row, and returns whether its events should be emitted.
    pub fn is_new_or_changed(&mut self, id: &str, content: &[u8], out: &mut Output<'_>) -> bool {
        let hash = self.hasher.hash_one(content);
        let Some(row) = self.rows.get_mut(id) else {
            self.rows.insert(id.to_owned(), TrackedRow { hash, last_pass: self.pass, is_frozen: false });
            self.seen_in_pass += 1;
            return true;
        };
        let is_repeated_in_pass = row.last_pass == self.pass;
        if !is_repeated_in_pass {
            row.last_pass = self.pass;
            self.seen_in_pass += 1;
        }
        if row.hash == hash {
            return false;
        }
        row.hash = hash;
        // Starting again cannot help with an id that occurs twice in one pass, since the new read would meet it too.
        if row.is_frozen && !is_repeated_in_pass {
            out.read_again();
        }
        true
    }

    /// Says that a change to this row cannot be applied on top of later rows. Freeze the rows that start or end a turn
    /// once the next turn has begun: emitting an old turn's status again would override the status of the new one.
    pub fn freeze(&mut self, id: &str) {
        if let Some(row) = self.rows.get_mut(id) {
            row.is_frozen = true;
        }
    }

    /// Ends a pass that has seen all of the session's rows. If an earlier row was not among them, the session is read
    /// again.
    pub fn finish_pass(&mut self, out: &mut Output<'_>) {
        if self.seen_in_pass < self.rows.len() {
            out.read_again();
        }
        self.finish_partial_pass();
    }

    /// Ends a pass that has seen only some rows, such as those that were updated since the last pass. The caller must
    /// notice deleted rows in another way, and then call [`Output::read_again`].
    pub fn finish_partial_pass(&mut self) {
        self.pass += 1;
        self.seen_in_pass = 0;
    }
}
