//! `RolloutIndex`: finds the rollouts of a thread by their names, without opening any file.
//!
//! A thread's later rollouts can be in the folder of any day, and nothing in its first rollout points to them. Only a
//! listing of all folders finds them, so all sessions share one listing. To bring it up to date, the index compares
//! each folder's modification time, and lists again only the folders that have changed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::file_names::{RolloutName, is_compressed, thread_id_of};
use super::layout::RolloutFolder;
use super::queries::Query;
use crate::harness::inputs;
use crate::harness::kit::fast_hash;

/// Some file systems keep times in steps of two seconds. A folder that was listed this soon after a change can change
/// again and keep its time.
const TIME_RESOLUTION: Duration = Duration::from_secs(2);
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
pub(super) struct RolloutIndex(Arc<Mutex<Listings>>);

#[derive(Debug, Default)]
struct Listings {
    folders: HashMap<PathBuf, Listing>,
    /// Each rollout with the hash of its thread's id.
    by_thread: BTreeSet<(u64, Arc<Path>)>,
    /// Rises whenever a file is added or removed.
    version: u64,
    /// The time by which the updates so far would have been made at the allowed rate.
    busy_until: Option<Instant>,
}

#[derive(Debug, Default)]
struct Listing {
    /// The folder's modification time. `None` if the folder must be listed again whatever its time is.
    modified: Option<SystemTime>,
    entry_count: usize,
    subfolders: BTreeSet<PathBuf>,
    files: Vec<Arc<Path>>,
}

impl RolloutIndex {
    fn lock(&self) -> MutexGuard<'_, Listings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lists the folders anew and returns all their rollouts. Of several copies of one rollout, only one is returned.
    pub fn list(&self, folders: &[RolloutFolder]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut listings = self.lock();
        for folder in folders {
            listings.visit(&folder.path, folder.depth, Some(&mut files));
        }
        drop(listings);
        without_copies(&files)
    }

    /// Looks for new files in the folders, unless that has been done too often lately.
    pub fn update(&self, folders: &[RolloutFolder]) {
        let mut listings = self.lock();
        let now = Instant::now();
        let busy_until = listings.busy_until.unwrap_or(now).max(now);
        if busy_until <= now + MAX_BURST {
            let calls: u32 = folders.iter().map(|folder| listings.visit(&folder.path, folder.depth, None)).sum();
            let cost = Duration::from_secs(calls.saturating_sub(FREE_CALLS).into()) / CALLS_PER_SECOND;
            // However large the home is, a follower should not wait longer than this for a new file.
            listings.busy_until = Some(busy_until + cost.min(2 * MAX_BURST));
        }
    }

    /// A number that stays the same as long as no file is added or removed.
    pub fn version(&self) -> u64 {
        self.lock().version
    }

    /// The rollouts of a thread, in no particular order. A folder that has never been listed is listed first.
    pub fn rollouts_of(&self, thread: &str, folders: &[RolloutFolder]) -> Vec<PathBuf> {
        inputs::query(|| Query::Rollouts(thread.to_owned(), folders.to_vec()), || self.search(thread, folders))
    }

    fn search(&self, thread: &str, folders: &[RolloutFolder]) -> Vec<PathBuf> {
        let mut listings = self.lock();
        let mut files = Vec::new();
        for folder in folders {
            let is_listed = listings.folders.contains_key(&folder.path);
            if !is_listed || listings.files_of(thread, folder).any(|file| !file.is_file()) {
                listings.visit(&folder.path, folder.depth, None);
            }
            files.extend(listings.files_of(thread, folder).cloned());
        }
        without_copies(&files)
    }
}

impl Listings {
    fn files_of<'a>(&'a self, thread: &'a str, folder: &'a RolloutFolder) -> impl Iterator<Item = &'a Arc<Path>> {
        let hash = fast_hash(thread.as_bytes());
        let files = self.by_thread.range((hash, Arc::from(Path::new("")))..).take_while(move |(own, _)| *own == hash);
        let is_inside = |file: &Path| file.ancestors().skip(1).take(folder.depth).any(|above| above == folder.path);
        files.map(|(_, file)| file).filter(move |file| thread_id_of(file) == Some(thread) && is_inside(file))
    }

    /// Brings a folder and those below it up to date, and returns about how many system calls that took. If `all_files`
    /// is given, every folder is listed anew and its files are added there.
    fn visit(&mut self, folder: &Path, depth: usize, mut all_files: Option<&mut Vec<Arc<Path>>>) -> u32 {
        let mut calls = 1;
        let modified = folder.metadata().and_then(|metadata| metadata.modified()).ok();
        let is_current = self.folders.get(folder).is_some_and(|listing| match modified {
            Some(_) => listing.modified == modified,
            None => listing.files.is_empty() && listing.subfolders.is_empty(),
        });
        if !is_current || all_files.is_some() {
            let listing = Listing::read(folder, modified);
            calls += u32::try_from(listing.entry_count / ENTRIES_PER_CALL).unwrap_or(CALLS_PER_SECOND);
            self.replace(folder, listing);
        }
        let listing = &self.folders[folder];
        if let Some(files) = &mut all_files {
            files.extend_from_slice(&listing.files);
        }
        if depth > 1 {
            for subfolder in listing.subfolders.clone() {
                calls += self.visit(&subfolder, depth - 1, all_files.as_deref_mut());
            }
        }
        calls
    }

    fn replace(&mut self, folder: &Path, mut new: Listing) {
        let old = self.folders.remove(folder).unwrap_or_default();
        let key = |file: &Arc<Path>| Some((fast_hash(thread_id_of(file)?.as_bytes()), file.clone()));
        if old.files.iter().map(|file| file.as_os_str()).eq(new.files.iter().map(|file| file.as_os_str())) {
            // `by_thread` shares the memory of the old paths.
            new.files = old.files;
        } else {
            for entry in old.files.iter().filter_map(key) {
                self.by_thread.remove(&entry);
            }
            self.by_thread.extend(new.files.iter().filter_map(key));
            self.version += 1;
        }
        for removed in old.subfolders.difference(&new.subfolders) {
            self.replace(removed, Listing::default());
            self.folders.remove(removed);
        }
        self.folders.insert(folder.to_owned(), new);
    }
}

impl Listing {
    fn read(folder: &Path, modified: Option<SystemTime>) -> Self {
        // A time in the future comes from another clock, and cannot be that of the next change.
        let is_settled = |time: &SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > TIME_RESOLUTION;
        let mut listing = Self { modified: modified.filter(is_settled), ..Self::default() };
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            listing.entry_count += 1;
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
