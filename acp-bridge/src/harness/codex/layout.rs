//! The layout of Codex's folder: where rollouts and writer locks are kept.

use std::path::{Path, PathBuf};

use crate::Home;

const ACTIVE: &str = "sessions";
const ARCHIVED: &str = "archived_sessions";
/// The levels below `sessions`: year, month, day and file.
const MAX_DEPTH: usize = 4;

/// A folder that holds rollouts, and how many levels below it they may be.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct RolloutFolder {
    pub path: PathBuf,
    pub depth: usize,
}

pub(super) fn folder(home: &Home) -> Option<PathBuf> {
    home.folder("CODEX_HOME", ".codex")
}

fn folder_above(rollout: &Path) -> Option<&Path> {
    let mut above = rollout.ancestors().skip(1).take(MAX_DEPTH);
    above.find(|folder| folder.ends_with(ACTIVE) || folder.ends_with(ARCHIVED))?.parent()
}

/// The Codex folder that contains a rollout. If the rollout was moved elsewhere, this is the user's Codex folder.
pub(super) fn folder_containing(rollout: &Path, home: &Home) -> Option<PathBuf> {
    folder_above(rollout).map(Path::to_owned).or_else(|| folder(home))
}

/// The folders of active and of archived rollouts, in this order.
pub(super) fn rollout_folders(codex_folder: &Path) -> Vec<RolloutFolder> {
    [ACTIVE, ARCHIVED].map(|name| RolloutFolder { path: codex_folder.join(name), depth: MAX_DEPTH }).into()
}

/// The folders in which to look for the other files of a rollout's session. For a rollout that was moved elsewhere,
/// these are the folder that it is in and then, if a home is given, the user's folders.
pub(super) fn rollout_folders_near(rollout: &Path, home: Option<&Home>) -> Vec<RolloutFolder> {
    if let Some(codex_folder) = folder_above(rollout) {
        return rollout_folders(codex_folder);
    }
    let mut folders = vec![RolloutFolder { path: rollout.parent().unwrap_or(rollout).to_owned(), depth: 1 }];
    if let Some(codex_folder) = home.and_then(folder) {
        folders.extend(rollout_folders(&codex_folder));
    }
    folders
}

/// The file that Codex keeps locked while it has a thread loaded.
pub(super) fn writer_lock(codex_folder: &Path, thread: &str) -> PathBuf {
    codex_folder.join("thread-writer-locks").join(format!("{thread}.lock"))
}
