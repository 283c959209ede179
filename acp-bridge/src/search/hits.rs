//! `Bridge::search`, and `Hits`, the iterator that it returns.

use std::{fmt, vec};

use offshoot_sdk::{Diagnostic, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::session_reads::SessionReads;
use super::{Hit, Query, Selection};
use crate::Bridge;

/// The hits of a search: those of the newest session first, and in a session agent by agent.
///
/// Sessions are read as the iterator reaches them, a few at a time and on all cores. So the memory does not grow with
/// the number of hits, and dropping the iterator ends the search. While [`size_hint`](Iterator::size_hint) is above
/// zero, the next hit comes without waiting.
pub struct Hits {
    bridge: Bridge,
    query: Query,
    selection: Selection,
    stops_early: bool,
    /// `None` until the first hit is asked for.
    sessions: Option<SessionReads>,
    ready: vec::IntoIter<Hit>,
}

/// One page of the hits of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SearchResults {
    /// The hits: those of the newest session first, and in a session agent by agent.
    pub hits: Vec<Hit>,
    /// Whether another page follows.
    pub more: bool,
    /// What could not be read, and so may hide hits.
    pub diagnostics: Vec<Diagnostic>,
}

impl Bridge {
    /// Looks for a text in the prompts, replies, thoughts and tool calls of every agent of the selected sessions. A
    /// child whose session is gone counts as a session of its own. This method needs the cargo feature `search`.
    #[doc(alias("grep", "find_text"))]
    pub fn search(&self, query: Query, selection: Selection) -> Hits {
        Hits { bridge: self.clone(), query, selection, stops_early: false, sessions: None, ready: Default::default() }
    }
}

impl Hits {
    /// Says that only the first hits are likely to be taken. This changes no result. Older sessions are then not
    /// searched until they are reached, while a search to the end takes somewhat longer.
    #[must_use]
    pub fn stops_early(mut self, stops_early: bool) -> Self {
        self.stops_early = stops_early;
        self
    }

    /// Up to `limit` hits after the first `offset`. The search stops once it knows whether more follow.
    pub fn page(mut self, offset: usize, limit: usize) -> SearchResults {
        self.stops_early = offset.saturating_add(limit) < usize::MAX;
        let mut rest = self.by_ref().skip(offset);
        let hits = rest.by_ref().take(limit).collect();
        let more = rest.next().is_some();
        SearchResults { hits, more, diagnostics: self.diagnostics() }
    }

    /// What could not be read so far, and so may hide hits.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.sessions.as_ref().map(SessionReads::diagnostics).unwrap_or_default()
    }
}

impl Iterator for Hits {
    type Item = Hit;

    fn next(&mut self) -> Option<Hit> {
        let sessions = self.sessions.get_or_insert_with(|| {
            SessionReads::with_text(&self.bridge, self.query.text(), &self.selection, Scope::full(), self.stops_early)
        });
        while self.ready.len() == 0 {
            let batch = sessions.next_batch(|file, session| {
                // A child whose session is gone is opened by its own id, and not by the one in its records.
                let with_id = |hit| Hit { session_id: file.id().to_owned(), ..hit };
                self.query.hits_in(session).into_iter().map(with_id).collect::<Vec<_>>()
            })?;
            self.ready = batch.into_iter().flatten().collect::<Vec<_>>().into_iter();
        }
        self.ready.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.ready.len(), None)
    }
}

impl fmt::Debug for Hits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hits").field("query", &self.query.text()).finish_non_exhaustive()
    }
}
