//! Collects the problems that were found in a session's input. Repeats of a problem are counted in one entry, and the
//! number of entries is limited.

use std::collections::BTreeMap;

use crate::limits::MAX_DIAGNOSTICS;
use crate::model::{Diagnostic, DiagnosticKind};
use crate::present::clip;

/// Messages are cut to this length, because they quote the input, which can be of any length.
const MAX_MESSAGE_BYTES: usize = 300;

#[derive(Debug, Default)]
pub(in crate::reducer) struct Diagnostics {
    /// The diagnostics by kind, file and message. The map is sorted, so the order of arrival does not decide which ones
    /// are dropped at the limit.
    kept: BTreeMap<(DiagnosticKind, Option<String>, String), Diagnostic>,
    /// The total count of the diagnostics that were dropped.
    dropped: u64,
}

impl Diagnostics {
    pub fn add(&mut self, mut diagnostic: Diagnostic) {
        clip(&mut diagnostic.message, MAX_MESSAGE_BYTES);
        let key = (diagnostic.kind, diagnostic.file.clone(), diagnostic.message.clone());
        let repeat = |known: &mut Diagnostic| {
            known.count = known.count.saturating_add(diagnostic.count);
            known.line = known.line.into_iter().chain(diagnostic.line).min();
        };
        self.kept.entry(key).and_modify(repeat).or_insert(diagnostic);
        if self.kept.len() > MAX_DIAGNOSTICS {
            let dropped = self.kept.pop_last().map_or(0, |(_, last)| last.count);
            self.dropped = self.dropped.saturating_add(dropped);
        }
    }

    pub fn list(&self) -> Vec<Diagnostic> {
        let mut list: Vec<_> = self.kept.values().cloned().collect();
        if self.dropped > 0 {
            let more = Diagnostic::new(DiagnosticKind::Limit, "further problems are not listed");
            list.push(Diagnostic { count: self.dropped, ..more });
        }
        list
    }
}
