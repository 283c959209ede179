//! The searches among other sessions' files on which a cached result of a Codex session can depend.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::layout::RolloutFolder;
use super::{Codex, rollout};
use crate::harness::inputs::{Queries, fingerprint};
use crate::harness::kit::process::FileLocks;

/// Each variant holds the arguments of one function that [`Queries::rerun`] calls.
#[derive(Serialize, Deserialize)]
pub(super) enum Query {
    Rollouts(String, Vec<RolloutFolder>),
    Title(String, PathBuf),
    Lock(PathBuf, bool),
}

impl Queries for Codex {
    fn rerun(&self, query: &str) -> Option<u64> {
        Some(match serde_json::from_str(query).ok()? {
            Query::Rollouts(thread, folders) => {
                self.index.update(&folders);
                fingerprint(&self.index.rollouts_of(&thread, &folders))
            }
            Query::Title(thread, path) => fingerprint(&self.titles.title_of(&thread, &path)),
            Query::Lock(path, expects_file) => fingerprint(&rollout::is_held(&path, expects_file, &FileLocks::new())),
        })
    }
}
