//! `Selection`: which sessions a search or a list is about, and how it runs.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use offshoot_sdk::liveness::SessionState;
use offshoot_sdk::{Catalog, Session};

use super::changed_file::WantedFile;
use crate::{Bridge, SessionFile, SessionFilter};

/// Says which sessions to search or list. The default selects all, and each method narrows that. To select one harness,
/// ask [`Bridge::only`](crate::Bridge::only).
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub(super) filter: SessionFilter,
    pub(super) file: Option<WantedFile>,
    states: Vec<SessionState>,
    pub(super) catalog: Catalog,
    cancelled: Arc<AtomicBool>,
}

impl Selection {
    /// Selects all sessions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Selects sessions by their project and by the time at which they last went on.
    #[must_use]
    pub fn filter(mut self, filter: SessionFilter) -> Self {
        self.filter = filter;
        self
    }

    /// Selects the sessions in which an agent changed this file. The path is absolute, relative to the current folder,
    /// or the end of a path: `src/main.rs` selects `/work/shop/src/main.rs`, but `ain.rs` does not. A path that begins
    /// with `.` or `..` is only taken as relative.
    #[must_use]
    pub fn changed_file(mut self, path: impl AsRef<Path>) -> Self {
        self.file = Some(WantedFile::new(path.as_ref()));
        self
    }

    /// Selects the sessions that are in one of these states. With none, any state is selected.
    #[must_use]
    pub fn states(mut self, states: impl IntoIterator<Item = SessionState>) -> Self {
        self.states = states.into_iter().collect();
        self
    }

    /// Sets the language of the results' labels.
    #[must_use]
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.catalog = catalog;
        self
    }

    /// Lets another thread end the work early by setting this flag. The results are then incomplete. The files that are
    /// being read at that moment are still read to their end.
    #[must_use]
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancelled = flag;
        self
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The listed sessions whose project and time are selected, newest first.
    pub(super) fn files(&self, bridge: &Bridge) -> impl Iterator<Item = SessionFile> + Send + use<> {
        let selection = self.clone();
        let filter = self.filter.clone();
        let may_go_on =
            move |file: &SessionFile| !selection.is_cancelled() && selection.filter.may_match_until(file.updated_at());
        bridge.sessions().take_while(may_go_on).filter(move |file| filter.matches(file))
    }

    /// Whether a session must be read in order to know whether it is selected.
    pub(super) fn needs_reading(&self) -> bool {
        self.file.is_some() || !self.states.is_empty()
    }

    /// Whether the session's state and changed files are selected.
    pub(super) fn matches(&self, session: &Session) -> bool {
        (self.states.is_empty() || self.states.contains(&session.state()))
            && self.file.as_ref().is_none_or(|file| !file.changes_in(session).is_empty())
    }
}
