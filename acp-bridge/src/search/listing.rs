//! `Bridge::list`: one page of the sessions that a selection leaves, as `offshoot ls` shows it.

use offshoot_sdk::{Diagnostic, Scope, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::session_reads::SessionReads;
use super::{FileChange, Selection};
use crate::{Bridge, SessionFile, SessionSummary};

/// One page of a list of sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Listing {
    /// The sessions, newest first.
    pub sessions: Vec<ListedSession>,
    /// Whether another page follows.
    pub more: bool,
    /// What could not be read, and so may hide sessions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

/// One row of a `Listing`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ListedSession {
    /// What every list says of a session.
    #[serde(flatten)]
    pub summary: SessionSummary,
    /// The agents that changed the file that was asked for. Absent if none was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FileChange>,
}

impl Bridge {
    /// Up to `limit` of the selected sessions after the first `offset`, newest first.
    ///
    /// Only the sessions of the page are read, unless the selection has states or a file. With states, sessions are
    /// read until the page is full. With a file, so are only those whose bytes have its name, and a child whose
    /// session is gone counts as a session of its own.
    pub fn list(&self, selection: Selection, offset: usize, limit: usize) -> Listing {
        if !selection.needs_reading() {
            let mut files = selection.files(self).skip(offset);
            let rows = self.summarize(files.by_ref().take(limit), &selection.catalog);
            return Listing {
                sessions: rows.into_iter().map(|summary| ListedSession { summary, changes: Vec::new() }).collect(),
                more: files.next().is_some(),
                diagnostics: self.listing_problems(),
            };
        }
        let stops_early = offset.saturating_add(limit) < usize::MAX;
        let mut reads = match &selection.file {
            Some(file) => SessionReads::with_text(self, &file.required_text(), &selection, Scope::tree(), stops_early),
            None => SessionReads::listed(self, &selection),
        };
        let row = |file: &SessionFile, session: &Session| ListedSession {
            summary: SessionSummary::new(file, session),
            changes: selection.file.as_ref().map(|wanted| wanted.changes_in(session)).unwrap_or_default(),
        };
        let mut rows = std::iter::from_fn(|| reads.next_batch(row)).flatten().skip(offset);
        let sessions = rows.by_ref().take(limit).collect();
        let more = rows.next().is_some();
        Listing { sessions, more, diagnostics: reads.diagnostics() }
    }
}
