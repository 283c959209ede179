//! Collects the problems that were found in a session's input. Repeats of a problem are counted in one entry, and the
//! number of entries is limited.

use crate::limits::MAX_DIAGNOSTICS;
use crate::model::{Diagnostic, DiagnosticKind};
use crate::present::clip;

/// Messages are cut to this length, because they quote the input, which can be of any length.
const MAX_MESSAGE_BYTES: usize = 300;

#[derive(Debug, Default)]
pub(in crate::reducer) struct Diagnostics {
    /// Sorted by kind, file and message, so the order of arrival does not decide which ones are dropped at the limit.
    kept: Vec<Diagnostic>,
    /// The total count of the diagnostics that were dropped.
    dropped: u64,
}

impl Diagnostics {
    pub fn add(&mut self, mut diagnostic: Diagnostic) {
        clip(&mut diagnostic.message, MAX_MESSAGE_BYTES);
        let key = (diagnostic.kind, &diagnostic.file, &diagnostic.message);
        match self.kept.binary_search_by(|known| (known.kind, &known.file, &known.message).cmp(&key)) {
            Ok(position) => {
                let known = &mut self.kept[position];
                known.count = known.count.saturating_add(diagnostic.count);
                known.line = known.line.into_iter().chain(diagnostic.line).min();
            }
            Err(position) => self.kept.insert(position, diagnostic),
        }
        if self.kept.len() > MAX_DIAGNOSTICS {
            let dropped = self.kept.pop().map_or(0, |last| last.count);
            self.dropped = self.dropped.saturating_add(dropped);
        }
    }

    pub fn list(&self) -> Vec<Diagnostic> {
        let mut list = self.kept.clone();
        if self.dropped > 0 {
            let more = Diagnostic::new(DiagnosticKind::Limit, "further problems are not listed");
            list.push(Diagnostic { count: self.dropped, ..more });
        }
        list
    }
}
