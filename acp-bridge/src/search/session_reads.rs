//! `SessionReads`: decodes sessions a batch at a time, newest first, and keeps those that a selection wants.

use offshoot_sdk::{Diagnostic, DiagnosticKind, Reducer, Scope, Session};
use rayon::prelude::*;

use super::Selection;
use super::candidates::Candidates;
use super::problems::Problems;
use crate::{Bridge, SessionFile};

/// The first batch is small, so that the first results come soon.
const FIRST_BATCH: usize = 2;
/// Later batches double up to this size, which keeps all cores busy although sessions differ in length.
const MAX_BATCH: usize = 64;

pub(super) struct SessionReads {
    source: Source,
    selection: Selection,
    problems: Problems,
    scope: Scope,
    batch_size: usize,
}

enum Source {
    /// The sessions that pass the raw filter.
    Candidates(Box<Candidates>),
    /// The sessions of the plain list.
    Listed(Box<dyn Iterator<Item = SessionFile> + Send>),
}

impl SessionReads {
    /// Reads the selected sessions that may have this text. `stops_early` says whether only the first are wanted.
    pub fn with_text(bridge: &Bridge, text: &str, selection: &Selection, scope: Scope, stops_early: bool) -> Self {
        let problems = Problems::of_listing(bridge);
        let source = Source::Candidates(Box::new(Candidates::new(bridge, text, selection, stops_early, &problems)));
        Self { source, selection: selection.clone(), problems, scope, batch_size: FIRST_BATCH }
    }

    /// Reads the trees of the selected sessions in the plain list.
    pub fn listed(bridge: &Bridge, selection: &Selection) -> Self {
        Self {
            source: Source::Listed(Box::new(selection.files(bridge))),
            selection: selection.clone(),
            problems: Problems::of_listing(bridge),
            scope: Scope::tree(),
            batch_size: FIRST_BATCH,
        }
    }

    /// Reads the next sessions, and returns what `extract` takes from those that are selected. Only one session for
    /// each core is in memory at a time. `None` after the last session.
    pub fn next_batch<T: Send>(&mut self, extract: impl Fn(&SessionFile, &Session) -> T + Sync) -> Option<Vec<T>> {
        let files = match &mut self.source {
            Source::Candidates(candidates) => candidates.take(self.batch_size, &self.problems),
            Source::Listed(files) => files.take(self.batch_size).collect(),
        };
        self.batch_size = MAX_BATCH.min(2 * self.batch_size);
        let _scan = SessionFile::begin_scan(&files);
        let Self { scope, selection, problems, .. } = self;
        let read = |file| read_if_selected(file, scope, selection, problems).map(|session| extract(file, &session));
        (!files.is_empty()).then(|| files.par_iter().with_max_len(1).filter_map(read).collect())
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.problems.to_vec()
    }
}

fn read_if_selected(file: &SessionFile, scope: &Scope, selection: &Selection, problems: &Problems) -> Option<Session> {
    if selection.is_cancelled() {
        return None;
    }
    let mut reducer = Reducer::with_scope(scope.clone()).catalog(selection.catalog.clone());
    if let Err(error) = file.read_isolated(&mut reducer) {
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        problems.add_unreadable(file.path(), cause);
        return None;
    }
    let session = reducer.into_session();
    // A list does not report damaged records, but in a search they may be the ones that have the text.
    if *scope == Scope::full() {
        let hides_text = |kind| matches!(kind, DiagnosticKind::Damaged | DiagnosticKind::Limit);
        for diagnostic in session.diagnostics.iter().filter(|diagnostic| hides_text(diagnostic.kind)) {
            problems.add(diagnostic.clone());
        }
    }
    selection.matches(&session).then_some(session)
}
