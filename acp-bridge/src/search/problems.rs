//! `Problems`: collects what the threads of a search could not read.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use offshoot_sdk::limits::MAX_DIAGNOSTICS;
use offshoot_sdk::{Diagnostic, DiagnosticKind};

use crate::Bridge;

pub(super) struct Problems(Mutex<Vec<Diagnostic>>);

impl Problems {
    /// Begins with the reasons why sessions cannot be listed.
    pub fn of_listing(bridge: &Bridge) -> Self {
        Self(Mutex::new(bridge.listing_problems()))
    }

    /// Adds a problem, unless it is known already or the list is full.
    pub fn add(&self, problem: Diagnostic) {
        let mut problems = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if problems.len() < MAX_DIAGNOSTICS && !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    pub fn add_unreadable(&self, path: &Path, cause: impl Display) {
        let name = path.file_name().unwrap_or_default().display();
        let problem = Diagnostic::new(DiagnosticKind::Missing, format!("{name} cannot be read: {cause}"));
        self.add(problem.file(path.display().to_string()));
    }

    /// The problems, in an order that does not depend on the threads.
    pub fn to_vec(&self) -> Vec<Diagnostic> {
        let mut problems = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        problems.sort_by(|a, b| (&a.file, a.line, &a.message).cmp(&(&b.file, b.line, &b.message)));
        problems
    }
}
