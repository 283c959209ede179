//! Asks for the rollouts of one session's children, each once, also those that are not there yet.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use offshoot_sdk::{AgentId, DiagnosticKind};

use crate::harness::codex::layout::RolloutFinder;
use crate::harness::{Decoder, Output};

pub(super) const MISSING_ROLLOUT: &str = "a subagent's rollout is gone";

/// Makes a child's decoder. It is given the family then, since a decoder that waited in it would keep it alive for ever.
type DecoderFactory<D> = Box<dyn FnOnce(ChildFiles<D>) -> D + Send>;

/// Shared by the decoders of a session.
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

    /// Takes the first file as the place to search from. Input from a pipe has none, and no other file is read.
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

    /// Looks for all the children that wait, and returns whether any still does.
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
