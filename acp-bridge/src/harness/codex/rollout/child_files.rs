//! Finds the rollouts of a session's children and asks for each to be read once. While the session is followed, a
//! rollout that does not exist yet is searched for again on each read.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use offshoot_sdk::{AgentId, DiagnosticKind};

use crate::harness::codex::layout::RolloutFinder;
use crate::harness::{Decoder, Output};

pub(super) const MISSING_ROLLOUT: &str = "a subagent's rollout is gone";

/// Creates a child's decoder once its file is found. A pending decoder would hold the [`ChildFiles`] that holds it, and
/// this reference cycle would never be freed.
type DecoderFactory<D> = Box<dyn FnOnce(ChildFiles<D>) -> D + Send>;

/// A handle to the search state, which all decoders of a session share.
pub(super) struct ChildFiles<D>(Arc<Mutex<ChildFilesState<D>>>);

struct ChildFilesState<D> {
    finder: Option<RolloutFinder>,
    requested: HashSet<AgentId>,
    pending: Vec<(AgentId, DecoderFactory<D>)>,
}

impl<D: Decoder + 'static> ChildFiles<D> {
    pub fn new(root: Option<&str>) -> Self {
        let requested = root.map(AgentId::from).into_iter().collect();
        Self(Arc::new(Mutex::new(ChildFilesState { finder: None, requested, pending: Vec::new() })))
    }

    fn state(&self) -> MutexGuard<'_, ChildFilesState<D>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the session's first file the starting point of all searches. Input from a pipe has no path, so then no
    /// child's file is read.
    pub fn set_search_start(&self, out: &Output<'_>) {
        if !out.path().as_os_str().is_empty() {
            self.state().finder.get_or_insert_with(|| RolloutFinder::near(out.path(), out.home()));
        }
    }

    pub fn read(&self, child: AgentId, make_decoder: impl FnOnce(Self) -> D + Send + 'static, out: &mut Output<'_>) {
        let mut state = self.state();
        if state.finder.is_none() || !state.requested.insert(child.clone()) {
            return;
        }
        state.pending.push((child, Box::new(make_decoder)));
        if state.pending.len() == 1 {
            let child_files = Self(self.0.clone());
            out.probe(move |out| child_files.search(out));
        }
    }

    /// Searches for the rollouts of all pending children, and returns whether any child is still pending.
    fn search(&self, out: &mut Output<'_>) -> bool {
        let ChildFilesState { finder: Some(finder), pending, .. } = &mut *self.state() else { return false };
        for (child, make_decoder) in std::mem::take(pending) {
            match finder.find(&child) {
                Some(path) => out.read_lines(path, make_decoder(Self(self.0.clone()))),
                None if out.is_following() => pending.push((child, make_decoder)),
                None => out.report(DiagnosticKind::Missing, MISSING_ROLLOUT),
            }
        }
        if !pending.is_empty() {
            finder.clear_listings();
        }
        !pending.is_empty()
    }
}
