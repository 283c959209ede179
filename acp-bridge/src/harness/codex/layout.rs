//! Where rollouts lie, and finding one by its thread's id without opening any.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::names::{minted, place, thread_of, zone_of};
use crate::Home;
use crate::harness::{is_safe_name, transcripts_under};

const ACTIVE: &str = "sessions";
const ARCHIVED: &str = "archived_sessions";
/// Year, month, day and file.
const DEPTH: usize = 4;
const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;

pub(super) fn folder(home: &Home) -> Option<PathBuf> {
    home.folder("CODEX_HOME", ".codex")
}

/// Codex's folder around a rollout. For one that was moved out of it, the user's.
pub(super) fn folder_around(rollout: &Path, home: &Home) -> Option<PathBuf> {
    let mut above = rollout.ancestors().skip(1).take(DEPTH);
    let store = above.find(|folder| folder.ends_with(ACTIVE) || folder.ends_with(ARCHIVED));
    store.and_then(Path::parent).map(Path::to_owned).or_else(|| folder(home))
}

/// One file for each thread.
pub(super) fn rollouts(folder: &Path) -> Vec<PathBuf> {
    let (mut paths, mut threads) = (Vec::new(), HashSet::new());
    for store in [ACTIVE, ARCHIVED] {
        paths.extend(transcripts_under(&folder.join(store), DEPTH));
    }
    // A plain file can have grown since its twin was made.
    paths.sort_by_key(|path| path.extension().is_some_and(|ending| ending == "zst"));
    paths.retain(|path| thread_of(path).is_none_or(|thread| threads.insert(thread.to_owned())));
    paths
}

/// Finds the relatives of one rollout. It lists no folder twice, until it is told to look again.
pub(super) struct Finder {
    folder: Option<PathBuf>,
    beside: PathBuf,
    zone: i64,
    listed: HashSet<PathBuf>,
    searched_all: bool,
    by_thread: HashMap<String, PathBuf>,
}

impl Finder {
    pub fn near(rollout: &Path, home: &Home) -> Self {
        Self {
            folder: folder_around(rollout, home),
            beside: rollout.parent().unwrap_or(rollout).to_owned(),
            zone: zone_of(rollout).unwrap_or(0),
            listed: HashSet::new(),
            searched_all: false,
            by_thread: HashMap::new(),
        }
    }

    /// Lets the likely folders be listed once more, for files that have appeared since.
    pub fn look_again(&mut self) {
        self.listed.clear();
    }

    pub fn find(&mut self, thread: &str) -> Option<PathBuf> {
        if !is_safe_name(thread) {
            return None;
        }
        self.known(thread).or_else(|| self.guess(thread)).or_else(|| self.search(thread))
    }

    fn known(&self, thread: &str) -> Option<PathBuf> {
        self.by_thread.get(thread).cloned()
    }

    fn day(&self, day: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(ACTIVE).join(day))
    }

    /// The name nearly always follows from the id, which spares listing an archive of thousands.
    fn guess(&self, thread: &str) -> Option<PathBuf> {
        let began = minted(thread)? + self.zone;
        [began, began + 1000].into_iter().filter_map(|time| place(thread, time)).find_map(|(day, name)| {
            let folders = [self.beside.clone()].into_iter().chain(self.day(&day));
            let mut paths = folders.flat_map(|folder| [folder.join(&name), folder.join(format!("{name}.zst"))]);
            paths.find(|path| path.exists())
        })
    }

    fn search(&mut self, thread: &str) -> Option<PathBuf> {
        let days = [0, -DAY_MILLIS, DAY_MILLIS].into_iter();
        let days = days.filter_map(|shift| self.day(&place(thread, minted(thread)? + self.zone + shift)?.0));
        for folder in [self.beside.clone()].into_iter().chain(days).collect::<Vec<_>>() {
            if self.listed.insert(folder.clone()) {
                let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|e| e.path()).collect();
                // Of twins, the plain one sorts first.
                paths.sort();
                self.note(paths);
            }
            if let Some(path) = self.known(thread) {
                return Some(path);
            }
        }
        if !std::mem::replace(&mut self.searched_all, true) {
            self.note(rollouts(self.folder.as_ref()?));
        }
        self.known(thread)
    }

    fn note(&mut self, paths: Vec<PathBuf>) {
        for path in paths {
            if let Some(thread) = thread_of(&path).filter(|thread| !self.by_thread.contains_key(*thread)) {
                self.by_thread.insert(thread.to_owned(), path);
            }
        }
    }
}
