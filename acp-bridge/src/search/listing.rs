//! `Bridge::list`: one page of the sessions that a selection leaves, as `offshoot ls` shows it.

use offshoot_sdk::{Diagnostic, Scope, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Selection;
use super::session_reads::SessionReads;
use crate::{Bridge, SessionFile, SessionSummary};

/// One page of a list of sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Listing {
    /// The sessions, newest first.
    pub sessions: Vec<SessionSummary>,
    /// Whether another page follows.
    pub more: bool,
    /// What could not be read, and so may hide sessions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

impl Bridge {
    /// Up to `limit` of the selected sessions after the first `offset`, newest first.
    ///
    /// Only the sessions of the page are read, unless the selection has states or a file. With states, sessions are
    /// read until the page is full. With a file, the same holds for the sessions whose bytes have its name, and a child
    /// whose session is gone counts as a session of its own.
    ///
    /// This method needs the cargo feature `search`. [`sessions`](Self::sessions) lists the files without reading them.
    pub fn list(&self, selection: Selection, offset: usize, limit: usize) -> Listing {
        if !selection.needs_reading() {
            let mut files = selection.files(self).skip(offset);
            return Listing {
                sessions: self.summarize(files.by_ref().take(limit), &selection.catalog),
                more: files.next().is_some(),
                diagnostics: self.listing_problems(),
            };
        }
        let stops_early = offset.saturating_add(limit) < usize::MAX;
        let mut reads = match &selection.file {
            Some(file) => SessionReads::with_text(self, &file.required_text(), &selection, Scope::tree(), stops_early),
            None => SessionReads::listed(self, &selection),
        };
        let row = |file: &SessionFile, session: &Session| SessionSummary {
            changes: selection.file.as_ref().map(|wanted| wanted.changes_in(session)).unwrap_or_default(),
            ..SessionSummary::new(file, session)
        };
        let mut rows = std::iter::from_fn(|| reads.next_batch(row)).flatten().skip(offset);
        let sessions = rows.by_ref().take(limit).collect();
        let more = rows.next().is_some();
        Listing { sessions, more, diagnostics: reads.diagnostics() }
    }
}
