//! `HomeScanner`: finds out which sessions a home has and which of them are being written to, and records both in the
//! session table.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use offshoot_sdk::Timestamp;

use super::shared_home::SharedHome;
use super::table::{MAX_RESTING_SESSIONS, RECENT};
use crate::SessionFile;
use crate::harness::{Harness, with_store};
use crate::session::SessionKey;

/// Systems grant some thousands of watches to all of a user's programs together. Older folders are only polled.
const MAX_WATCHED_FOLDERS: usize = 512;

pub(super) struct HomeScanner {
    home: Arc<SharedHome>,
    /// Every transcript that was seen, by the hash of its path, which keeps a large home small in memory.
    seen: HashMap<u64, ScannedFile>,
    hasher: RandomState,
    /// How many sessions this round has started to follow only for the time of a file. A restored home can have
    /// thousands of those, and they must not all be read at once. The others are read when they are shown or written to
    /// again.
    newly_followed: usize,
    /// For sessions that are not in the index yet, when a child of theirs was last written.
    early_children: HashMap<SessionKey, Timestamp>,
}

#[derive(Clone, Copy)]
struct ScannedFile {
    stamp: (Timestamp, u64),
    /// `None` for an old file that has not been opened. It is `Some(false)` for a child, and also for a root that has
    /// no conversation yet, because neither is listed.
    is_root: Option<bool>,
}

impl HomeScanner {
    pub fn new(home: Arc<SharedHome>) -> Self {
        Self {
            home,
            seen: HashMap::new(),
            hasher: RandomState::new(),
            newly_followed: 0,
            early_children: HashMap::new(),
        }
    }

    pub fn start_round(&mut self) {
        self.newly_followed = 0;
    }

    /// Lists the sessions, opening only files that are new or have changed. Returns whether the index has changed.
    pub fn list_sessions(&mut self) -> bool {
        let mut keys = HashSet::new();
        let mut has_changed = false;
        let home = self.home.clone();
        let mut listing = home.bridge.list_sessions();
        for file in listing.take_files(home.bridge.home(), |_| true) {
            let unchanged = self.scanned(&file).filter(|scanned| scanned.stamp == file.stamp());
            let is_root = match unchanged.and_then(|scanned| scanned.is_root) {
                Some(is_root) => is_root,
                None => self.classify(&file, true),
            };
            if is_root && keys.insert(file.key()) {
                has_changed |= self.update_root(file);
            }
        }
        self.early_children.clear();
        // A store that could not be listed, such as a locked database, keeps the sessions that it had.
        let has_failed = |key: &SessionKey| listing.failures.iter().any(|(harness, _)| harness.name() == key.harness);
        if self.home.table().index.retain(|key| keys.contains(key) || has_failed(key)) {
            self.home.notifier.mark_changed();
            has_changed = true;
        }
        has_changed
    }

    /// Checks every transcript, to find children that work while their root's file does not change.
    ///
    /// In the first scan every child is new, so only the recently written ones are traced to their roots.
    pub fn scan_all_transcripts(&mut self, is_first: bool) {
        let home = self.home.clone();
        let now = home.now();
        for file in home.bridge.transcript_files() {
            if is_first && now.since(file.modified()) > RECENT && self.scanned(&file).is_none() {
                self.remember(&file, None);
            } else {
                self.check_file(file);
            }
        }
    }

    /// Checks a path that may have changed. Returns whether the sessions must be listed again to make sense of it.
    pub fn check_path(&mut self, path: &Path, entries_changed: bool) -> bool {
        let bridge = &self.home.bridge;
        let is_storage = |harness: &&Arc<dyn Harness>| with_store(harness.as_ref(), |store| store.is_storage(path));
        let Some(harness) = bridge.harness_around(path).filter(is_storage) else {
            return entries_changed && path.is_dir();
        };
        match bridge.session_at(harness, path) {
            Some(file) => {
                let is_known = self.scanned(&file).is_some();
                // A file that is no session, such as a history of prompts, must not cause a listing with each write.
                self.check_file(file) && (is_known || entries_changed)
            }
            // Only a listing shows which of the sessions in a shared file has changed.
            None if path.exists() => true,
            None => self.seen.remove(&self.hash_of(path, None)).is_some_and(|scanned| scanned.is_root == Some(true)),
        }
    }

    /// Records a change to a transcript. Returns true if the index may be wrong about it: it may be a session that is
    /// not listed yet, or it is a listed session that has turned out to be a child.
    fn check_file(&mut self, file: SessionFile) -> bool {
        let before = self.scanned(&file);
        if before.is_some_and(|scanned| scanned.stamp == file.stamp()) {
            return false;
        }
        let was_root = before.is_some_and(|scanned| scanned.is_root == Some(true));
        let has_no_parent = self.classify(&file, was_root);
        if was_root && has_no_parent {
            self.update_root(file);
        }
        has_no_parent != was_root
    }

    /// Finds out whose child a new or changed transcript is, and returns true if it is nobody's and has a
    /// conversation. A write to a child counts as a write to its root's session.
    ///
    /// `is_listed` says whether the harness lists the file as a session. A file that is neither listed nor a child is
    /// not remembered, so that the next listing decides what it is.
    fn classify(&mut self, file: &SessionFile, is_listed: bool) -> bool {
        let Some(root) = file.root() else {
            if !is_listed {
                return true;
            }
            self.remember(file, Some(file.has_conversation()));
            return file.has_conversation();
        };
        self.remember(file, Some(false));
        let mut table = self.home.table();
        if file.id() != root.id() && table.index.add_child(&file.key()) {
            self.home.notifier.mark_changed();
        }
        let is_indexed = table.index.file(&root.key()).is_some_and(|listed| listed.path() == root.path());
        drop(table);
        if is_indexed {
            self.record_write(root, file.modified());
        } else if self.home.now().since(file.modified()) < RECENT {
            self.early_children.entry(root.key()).or_insert(file.modified());
        }
        false
    }

    /// Puts a root's file in the index, and returns whether it was new or had changed.
    fn update_root(&mut self, file: SessionFile) -> bool {
        let is_same = |listed: &Arc<SessionFile>| listed.path() == file.path() && listed.stamp() == file.stamp();
        if self.home.table().index.file(&file.key()).is_some_and(is_same) {
            return false;
        }
        let written_at = self.early_children.remove(&file.key()).map_or(file.modified(), |at| at.max(file.modified()));
        self.record_write(file, written_at);
        true
    }

    fn record_write(&mut self, root: SessionFile, written_at: Timestamp) {
        // This reads the file's date, which must not happen under the table's lock.
        let updated_at = root.updated_at();
        let written_at = written_at.max(updated_at);
        let now = self.home.now();
        // Restoring a home changes the times of its files, but not the dates in them.
        let has_gone_on = updated_at <= now && now.since(updated_at) < RECENT;
        let follow = has_gone_on || (now.since(written_at) < RECENT && self.newly_followed < MAX_RESTING_SESSIONS);
        let mut table = self.home.table();
        if follow && !has_gone_on && !table.held.contains_key(&root.key()) {
            self.newly_followed += 1;
        }
        table.record_write(root, written_at, follow);
    }

    fn hash_of_file(&self, file: &SessionFile) -> u64 {
        self.hash_of(file.path(), if file.has_own_file() { None } else { Some(file.id()) })
    }

    /// The key in `seen`. Only sessions that share a file need their `id` in it.
    fn hash_of(&self, path: &Path, id: Option<&str>) -> u64 {
        self.hasher.hash_one((path, id))
    }

    fn scanned(&self, file: &SessionFile) -> Option<ScannedFile> {
        self.seen.get(&self.hash_of_file(file)).copied()
    }

    fn remember(&mut self, file: &SessionFile, is_root: Option<bool>) {
        self.seen.insert(self.hash_of_file(file), ScannedFile { stamp: file.stamp(), is_root });
    }

    /// The folders in which new sessions are likely to appear.
    pub fn folders(&self) -> HashSet<PathBuf> {
        let files = self.home.table().index.newest_first();
        let mut folders: HashSet<_> = self.home.bridge.folders().into_iter().collect();
        for file in files.iter() {
            for folder in file.path().ancestors().skip(1) {
                if folders.len() >= MAX_WATCHED_FOLDERS || folders.contains(folder) {
                    break;
                }
                folders.insert(folder.to_owned());
            }
        }
        folders
    }
}
