//! `RolloutIndex`: finds the rollouts of a thread by their names, without opening any file.
//!
//! A thread's later rollouts can be in the folder of any day, and nothing in its first rollout points to them. Only a
//! listing of all folders finds them, so all sessions share one listing. To bring it up to date, the index compares
//! each folder's modification time, and lists again only the folders that have changed.

use std::collections::{BTreeSet, HashMap};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::file_names::{RolloutName, is_compressed, thread_id_of};
use super::layout::RolloutFolder;
use super::queries::Query;
use crate::harness::folder_cache::{FolderCache, FolderStamp, lock};
use crate::harness::inputs;
use crate::harness::kit::fast_hash;

/// Updates are limited to this many system calls a second, which is less than one percent of a core. Without a limit,
/// each session of a large home would check the folders of all days.
const CALLS_PER_SECOND: u32 = 2000;
/// How far updates may get ahead of that rate before they are skipped.
const MAX_BURST: Duration = Duration::from_secs(1);
/// An update that needs no more calls than this, as in a home with one day's folder, is never skipped.
const FREE_CALLS: u32 = 8;
/// About how many entries of a folder cost as much to list as one system call.
const ENTRIES_PER_CALL: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct RolloutIndex {
    trees: FolderCache<Listings>,
    /// Rises whenever a file is added or removed.
    version: Arc<AtomicU64>,
    /// The time by which the updates so far would have been made at the allowed rate.
    busy_until: Arc<Mutex<Option<Instant>>>,
}

/// The listings of one [`RolloutFolder`] and the folders below it. All sessions use the same ones, so they are never
/// locked while a folder is read.
#[derive(Debug, Default)]
struct Listings {
    folders: HashMap<PathBuf, Listing>,
    /// Each rollout with the hash of its thread's id.
    by_thread: BTreeSet<(u64, Arc<Path>)>,
    /// Whether every folder has been listed at least once.
    is_complete: bool,
}

#[derive(Debug, Default)]
struct Listing {
    stamp: FolderStamp,
    subfolders: BTreeSet<PathBuf>,
    files: Vec<Arc<Path>>,
}

impl RolloutIndex {
    /// Lists the folders anew and returns all their rollouts. Of several copies of one rollout, only one is returned.
    pub fn list(&self, folders: &[RolloutFolder]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for folder in folders {
            self.visit_tree(folder, Some(&mut files));
        }
        without_copies(&files)
    }

    /// Looks for new files in the folders, unless that has been done too often lately.
    pub fn update(&self, folders: &[RolloutFolder]) {
        let now = Instant::now();
        if lock(&self.busy_until).is_some_and(|until| until > now + MAX_BURST) {
            return;
        }
        let calls: u32 = folders.iter().map(|folder| self.visit_tree(folder, None)).sum();
        let cost = Duration::from_secs(calls.saturating_sub(FREE_CALLS).into()) / CALLS_PER_SECOND;
        let mut busy_until = lock(&self.busy_until);
        // However large the home is, a follower should not wait longer than this for a new file.
        let latest = now + 3 * MAX_BURST;
        *busy_until = Some((busy_until.unwrap_or(now).max(now) + cost).min(latest));
    }

    /// A number that stays the same as long as no file is added or removed.
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::SeqCst)
    }

    /// The rollouts of a thread, in no particular order. A folder that has never been listed is listed first.
    pub fn rollouts_of(&self, thread: &str, folders: &[RolloutFolder]) -> Vec<PathBuf> {
        inputs::query(|| Query::Rollouts(thread.to_owned(), folders.to_vec()), || self.search(thread, folders))
    }

    fn search(&self, thread: &str, folders: &[RolloutFolder]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for folder in folders {
            let look_up = || self.trees.with(&folder.path, |listings| listings.files_of(thread));
            let found = look_up().filter(|found| found.iter().all(|file| file.is_file())).or_else(|| {
                self.visit_tree(folder, None);
                look_up()
            });
            files.extend(found.unwrap_or_default());
        }
        without_copies(&files)
    }

    /// Brings a folder and those below it up to date, and returns about how many system calls that took. If `all_files`
    /// is given, every folder is listed anew and its files are added there.
    fn visit_tree(&self, top: &RolloutFolder, mut all_files: Option<&mut Vec<Arc<Path>>>) -> u32 {
        let listings = self.trees.entry(&top.path);
        let mut calls = 0;
        let mut stack = vec![(top.path.clone(), top.depth)];
        while let Some((folder, depth)) = stack.pop() {
            let known = lock(&listings).folders.get(&folder).map(|listing| listing.stamp);
            let mut stamp = if all_files.is_some() { FolderStamp::default() } else { known.unwrap_or_default() };
            let entries = stamp.entries_if_changed(&folder);
            calls += 1 + entries.as_ref().map_or(0, Vec::len) / ENTRIES_PER_CALL;
            let new = entries.map(|entries| Listing::new(stamp, entries));

            let mut listings = lock(&listings);
            if new.is_some_and(|new| listings.replace(&folder, new)) {
                self.version.fetch_add(1, Ordering::SeqCst);
            }
            let Some(listing) = listings.folders.get(&folder) else { continue };
            if let Some(files) = &mut all_files {
                files.extend_from_slice(&listing.files);
            }
            if depth > 1 {
                stack.extend(listing.subfolders.iter().rev().map(|subfolder| (subfolder.clone(), depth - 1)));
            }
        }
        lock(&listings).is_complete = true;
        calls.try_into().unwrap_or(u32::MAX)
    }
}

impl Listings {
    /// `None` if some folder has never been listed.
    fn files_of(&self, thread: &str) -> Option<Vec<Arc<Path>>> {
        let hash = fast_hash(thread.as_bytes());
        let files = self.by_thread.range((hash, Arc::from(Path::new("")))..).take_while(|(own, _)| *own == hash);
        let files = files.map(|(_, file)| file).filter(|file| thread_id_of(file) == Some(thread));
        self.is_complete.then(|| files.cloned().collect())
    }

    /// Returns whether any file was added or removed.
    fn replace(&mut self, folder: &Path, mut new: Listing) -> bool {
        let old = self.folders.remove(folder).unwrap_or_default();
        let key = |file: &Arc<Path>| Some((fast_hash(thread_id_of(file)?.as_bytes()), file.clone()));
        let mut has_changed =
            old.files.iter().map(|file| file.as_os_str()).ne(new.files.iter().map(|file| file.as_os_str()));
        if !has_changed {
            // `by_thread` shares the memory of the old paths.
            new.files = old.files;
        } else {
            for entry in old.files.iter().filter_map(key) {
                self.by_thread.remove(&entry);
            }
            self.by_thread.extend(new.files.iter().filter_map(key));
        }
        for removed in old.subfolders.difference(&new.subfolders) {
            has_changed |= self.replace(removed, Listing::default());
            self.folders.remove(removed);
        }
        self.folders.insert(folder.to_owned(), new);
        has_changed
    }
}

impl Listing {
    fn new(stamp: FolderStamp, entries: Vec<DirEntry>) -> Self {
        let mut listing = Self { stamp, ..Self::default() };
        for entry in entries {
            let path = entry.path();
            let kind = match entry.file_type() {
                Ok(kind) if kind.is_symlink() => path.metadata().map(|metadata| metadata.file_type()),
                kind => kind,
            };
            let name = path.as_os_str().as_encoded_bytes();
            let is_transcript = name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst");
            match kind {
                Ok(kind) if kind.is_dir() => {
                    listing.subfolders.insert(path);
                }
                Ok(kind) if kind.is_file() && is_transcript => listing.files.push(path.into()),
                _ => {}
            }
        }
        listing
    }
}

/// Keeps the first copy of each rollout. A plain file is preferred to a compressed one, because it may have grown since
/// it was compressed.
fn without_copies(files: &[Arc<Path>]) -> Vec<PathBuf> {
    let plain = files.iter().filter(|file| !is_compressed(file));
    let compressed = files.iter().filter(|file| is_compressed(file));
    let mut seen = foldhash::HashSet::default();
    let mut unique = Vec::new();
    for file in plain.chain(compressed) {
        if RolloutName::of(file).is_none_or(|name| seen.insert((name.thread, name.rollout))) {
            unique.push(file.to_path_buf());
        }
    }
    unique
}
