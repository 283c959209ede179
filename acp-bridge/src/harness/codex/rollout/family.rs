//! Asks for the rollouts of one session's children, each once, also those that are not there yet.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use offshoot_sdk::{AgentId, DiagnosticKind};

use crate::harness::codex::layout::Finder;
use crate::harness::{Decoder, Output};

pub(super) const GONE: &str = "a subagent's rollout is gone";

/// Makes a child's decoder. It is given the family then, since a decoder that waited in it would keep it alive for ever.
type Recipe<D> = Box<dyn FnOnce(Family<D>) -> D + Send>;

/// Shared by the decoders of a session.
pub(super) struct Family<D>(Arc<Mutex<Members<D>>>);

struct Members<D> {
    finder: Option<Finder>,
    asked_for: HashSet<AgentId>,
    waiting: Vec<(AgentId, Recipe<D>)>,
}

impl<D: Decoder + 'static> Family<D> {
    pub fn new(root: Option<&str>) -> Self {
        let asked_for = root.map(AgentId::from).into_iter().collect();
        Self(Arc::new(Mutex::new(Members { finder: None, asked_for, waiting: Vec::new() })))
    }

    fn members(&self) -> MutexGuard<'_, Members<D>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the first file as the place to search from. Input from a pipe has none, and no other file is read.
    pub fn settle(&self, out: &Output<'_>) {
        if !out.path().as_os_str().is_empty() {
            self.members().finder.get_or_insert_with(|| Finder::near(out.path(), out.home()));
        }
    }

    pub fn read(&self, child: AgentId, recipe: impl FnOnce(Self) -> D + Send + 'static, out: &mut Output<'_>) {
        let mut members = self.members();
        if members.finder.is_none() || !members.asked_for.insert(child.clone()) {
            return;
        }
        members.waiting.push((child, Box::new(recipe)));
        if members.waiting.len() == 1 {
            let family = Self(self.0.clone());
            out.probe(move |out| family.search(out));
        }
    }

    /// Looks for all the children that wait, and returns whether any still does.
    fn search(&self, out: &mut Output<'_>) -> bool {
        let Members { finder: Some(finder), waiting, .. } = &mut *self.members() else { return false };
        for (child, recipe) in std::mem::take(waiting) {
            match finder.find(&child) {
                Some(path) => out.read_lines(path, recipe(Self(self.0.clone()))),
                None if out.is_following() => waiting.push((child, recipe)),
                None => out.report(DiagnosticKind::Missing, GONE),
            }
        }
        if !waiting.is_empty() {
            finder.look_again();
        }
        !waiting.is_empty()
    }
}
