//! The layout of Codex's folder: lists the rollouts in it, and finds a rollout by thread id without opening any file.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::file_names::{expected_location, id_created_at, thread_id_of, utc_offset_of};
use crate::Home;
use crate::harness::kit::{is_safe_name, transcripts_under};

const ACTIVE: &str = "sessions";
const ARCHIVED: &str = "archived_sessions";
/// The levels below `sessions`: year, month, day and file.
const MAX_DEPTH: usize = 4;
const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;

pub(super) fn folder(home: &Home) -> Option<PathBuf> {
    home.folder("CODEX_HOME", ".codex")
}

/// The Codex folder that contains a rollout. If the rollout was moved elsewhere, this is the user's Codex folder.
pub(super) fn folder_containing(rollout: &Path, home: &Home) -> Option<PathBuf> {
    let mut above = rollout.ancestors().skip(1).take(MAX_DEPTH);
    let store = above.find(|folder| folder.ends_with(ACTIVE) || folder.ends_with(ARCHIVED));
    store.and_then(Path::parent).map(Path::to_owned).or_else(|| folder(home))
}

/// Lists the active and archived rollouts, with one file for each thread.
pub(super) fn rollouts(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for store in [ACTIVE, ARCHIVED] {
        paths.extend(transcripts_under(&folder.join(store), MAX_DEPTH));
    }
    // Prefer a plain file to its `.zst` copy, because the plain file may have grown since it was compressed.
    paths.sort_by_key(|path| path.extension().is_some_and(|extension| extension == "zst"));
    let mut threads = HashSet::new();
    let mut unique = Vec::new();
    for path in paths {
        let is_first = match thread_id_of(&path) {
            Some(thread) => threads.insert(thread.to_owned()),
            None => true,
        };
        if is_first {
            unique.push(path);
        }
    }
    unique
}

/// Finds the ancestors and descendants of one rollout by thread id. Each folder is listed at most once, until
/// [`Self::clear_listings`] is called.
pub(super) struct RolloutFinder {
    folder: Option<PathBuf>,
    rollout_folder: PathBuf,
    /// The time zone of the first rollout's file name, in milliseconds ahead of UTC.
    utc_offset: i64,
    listed: HashSet<PathBuf>,
    searched_all: bool,
    by_thread: HashMap<String, PathBuf>,
}

impl RolloutFinder {
    pub fn near(rollout: &Path, home: &Home) -> Self {
        Self {
            folder: folder_containing(rollout, home),
            rollout_folder: rollout.parent().unwrap_or(rollout).to_owned(),
            utc_offset: utc_offset_of(rollout).unwrap_or(0),
            listed: HashSet::new(),
            searched_all: false,
            by_thread: HashMap::new(),
        }
    }

    /// Allows the likely folders to be listed again, to find new files. The search of all folders is not repeated.
    pub fn clear_listings(&mut self) {
        self.listed.clear();
    }

    pub fn find(&mut self, thread: &str) -> Option<PathBuf> {
        if !is_safe_name(thread) {
            return None;
        }
        self.cached(thread).or_else(|| self.guess(thread)).or_else(|| self.search(thread))
    }

    fn cached(&self, thread: &str) -> Option<PathBuf> {
        self.by_thread.get(thread).cloned()
    }

    fn day_folder(&self, day: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(ACTIVE).join(day))
    }

    /// Computes the file name from the time in the id, and checks whether that file exists. This nearly always works,
    /// and avoids listing thousands of files. The name's time may be one second later than the id's.
    fn guess(&self, thread: &str) -> Option<PathBuf> {
        let began = id_created_at(thread)? + self.utc_offset;
        [began, began + 1000].into_iter().filter_map(|time| expected_location(thread, time)).find_map(|(day, name)| {
            let folders = [self.rollout_folder.clone()].into_iter().chain(self.day_folder(&day));
            let mut paths = folders.flat_map(|folder| [folder.join(&name), folder.join(format!("{name}.zst"))]);
            paths.find(|path| path.exists())
        })
    }

    /// Lists the likely folders: that of the first rollout, and those of the thread's day and of the days before and
    /// after. If the thread is in none of them, lists all of Codex's rollouts, but only once.
    fn search(&mut self, thread: &str) -> Option<PathBuf> {
        let days = [0, -DAY_MILLIS, DAY_MILLIS].into_iter();
        let days = days.filter_map(|shift| {
            self.day_folder(&expected_location(thread, id_created_at(thread)? + self.utc_offset + shift)?.0)
        });
        for folder in [self.rollout_folder.clone()].into_iter().chain(days).collect::<Vec<_>>() {
            if self.listed.insert(folder.clone()) {
                let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|e| e.path()).collect();
                // A plain file sorts before its `.zst` copy, so the plain file is the one that is cached.
                paths.sort();
                self.add_to_cache(paths);
            }
            if let Some(path) = self.cached(thread) {
                return Some(path);
            }
        }
        if !self.searched_all {
            self.searched_all = true;
            self.add_to_cache(rollouts(self.folder.as_ref()?));
        }
        self.cached(thread)
    }

    fn add_to_cache(&mut self, paths: Vec<PathBuf>) {
        for path in paths {
            if let Some(thread) = thread_id_of(&path).filter(|thread| !self.by_thread.contains_key(*thread)) {
                self.by_thread.insert(thread.to_owned(), path);
            }
        }
    }
}
