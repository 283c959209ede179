//! `HomeScanner`: finds out which sessions a home has and which of them are being written to, and records both in the
//! session table.
//!
//! It has three ways to look. A file event checks one path. The periodic scan checks the size and time of every
//! transcript. Only if one of these finds something that does not fit the index are that harness's sessions listed.

mod file_events;

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::quality::RandomState;
use offshoot_sdk::Timestamp;

use self::file_events::SharedFile;
use super::index::ChildId;
use super::shared_home::SharedHome;
use super::table::{MAX_RESTING_SESSIONS, RECENT};
use crate::SessionFile;
use crate::session::SessionKey;

/// Systems grant some thousands of watches to all of a user's programs together. Older folders are only polled.
const MAX_WATCHED_FOLDERS: usize = 2048;

pub(super) struct HomeScanner {
    home: Arc<SharedHome>,
    /// Every transcript that exists, by the hash of its path, which keeps a large home small in memory.
    seen: foldhash::HashMap<u64, ScannedFile>,
    hasher: RandomState,
    /// How many sessions this round has started to follow only for the time of a file. A restored home can have
    /// thousands of those, and they must not all be read at once. The others are read when they are shown or written to
    /// again.
    newly_followed: usize,
    /// For sessions that are not in the index yet, when a child of theirs was last written.
    early_children: HashMap<SessionKey, Timestamp>,
    /// The harnesses whose sessions must be listed.
    to_list: HashSet<String>,
    /// The harnesses to list again after the next periodic scan. Their last listing failed or had fewer sessions, and
    /// the cause may have been a passing error, such as a lack of file descriptors.
    to_confirm: HashSet<String>,
    /// The folders in which new sessions are likely to appear, as of the last listing that changed the index.
    watched: HashSet<PathBuf>,
    shared_files: HashMap<PathBuf, SharedFile>,
}

#[derive(Clone, Copy)]
struct ScannedFile {
    stamp: (Timestamp, u64),
    /// `None` for an old file that has not been opened. It is `Some(false)` for a child, and also for a root that has
    /// no conversation yet, because neither is listed.
    is_root: Option<bool>,
    /// For a child, the number by which the index knows it.
    child: Option<ChildId>,
}

impl HomeScanner {
    pub fn new(home: Arc<SharedHome>) -> Self {
        Self {
            home,
            seen: foldhash::HashMap::default(),
            hasher: RandomState::default(),
            newly_followed: 0,
            early_children: HashMap::new(),
            to_list: HashSet::new(),
            to_confirm: HashSet::new(),
            watched: HashSet::new(),
            shared_files: HashMap::new(),
        }
    }

    pub fn start_round(&mut self) {
        self.newly_followed = 0;
    }

    pub fn file_count(&self) -> usize {
        self.seen.len()
    }

    pub fn request_listing_of_all(&mut self) {
        self.to_list.extend(self.home.bridge.harness_names().map(str::to_owned));
    }

    pub fn must_list(&self) -> bool {
        !self.to_list.is_empty()
    }

    /// Makes the listings that were requested. Returns whether the [folders](Self::folders) may have changed.
    pub fn list_sessions(&mut self) -> bool {
        let mut has_changed = self.watched.is_empty();
        for harness in std::mem::take(&mut self.to_list) {
            has_changed |= self.list_harness(harness);
        }
        self.early_children.clear();
        if has_changed {
            self.watched = self.folders_of_newest_sessions();
        }
        has_changed
    }

    /// Lists one harness's sessions, opening only files that are new or have changed. Returns whether the index has
    /// changed.
    fn list_harness(&mut self, harness: String) -> bool {
        let Some(bridge) = self.home.bridge.only(&harness) else { return false };
        let mut keys = HashSet::new();
        let mut has_changed = false;
        let mut listing = bridge.list_sessions();
        for file in listing.take_files(bridge.home(), |_| true) {
            if self.is_listed_root(&file) && keys.insert(file.key()) {
                has_changed |= self.update_root(file);
            }
        }
        // A store that could not be listed, such as a locked database, keeps the sessions that it had.
        if !listing.failures.is_empty() {
            self.to_confirm.insert(harness);
        } else if self.home.table().index.retain(|key| key.harness != harness || keys.contains(key)) {
            self.to_confirm.insert(harness);
            self.home.notifier.mark_changed();
            has_changed = true;
        }
        has_changed
    }

    /// Whether a file that its store lists as a session is a root with a conversation.
    fn is_listed_root(&mut self, file: &SessionFile) -> bool {
        let unchanged = self.scanned(file).filter(|scanned| scanned.stamp == file.stamp());
        unchanged.and_then(|scanned| scanned.is_root).unwrap_or_else(|| self.classify(file, true))
    }

    /// Checks every transcript, to find what no file event has reported: a child that works while its root's file does
    /// not change, and any change in a folder that is not watched. Transcripts that are gone are forgotten.
    ///
    /// In the first scan every child is new, so only the recently written ones are traced to their roots.
    pub fn scan_all_transcripts(&mut self, is_first: bool) {
        let home = self.home.clone();
        let now = home.now();
        self.to_list.extend(self.to_confirm.drain());
        let mut present = foldhash::HashSet::default();
        present.reserve(self.seen.len());
        for file in home.bridge.transcript_files() {
            let hash = self.hash_of_file(&file);
            present.insert(hash);
            match self.seen.get(&hash) {
                Some(scanned) if scanned.stamp == file.stamp() => {}
                None if is_first && now.since(file.modified()) > RECENT => self.remember(&file, None, None),
                _ => {
                    let harness = file.harness().to_owned();
                    if self.check_file(file) {
                        self.to_list.insert(harness);
                    }
                }
            }
        }
        let has_lost_root = self.seen.iter().any(|(hash, file)| file.is_root == Some(true) && !present.contains(hash));
        // The first scan has not opened old files, and some may be sessions that came before any folder was watched.
        if has_lost_root || is_first {
            self.request_listing_of_all();
        }
        self.seen.retain(|hash, _| present.contains(hash));
        let children = self.seen.values().filter_map(|scanned| scanned.child).collect();
        home.table().index.set_children(children);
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
            self.remember(file, Some(file.has_conversation()), None);
            return file.has_conversation();
        };
        // On Windows a file that its writer keeps open grows while its time stands still.
        let (modified, length) = file.stamp();
        let has_grown_at_same_time = |before: ScannedFile| before.stamp.0 == modified && before.stamp.1 < length;
        let is_time_stale = file.has_own_file() && self.scanned(file).is_some_and(has_grown_at_same_time);
        let written_at = if is_time_stale { self.home.now() } else { modified };

        let mut table = self.home.table();
        let child = (file.id() != root.id()).then(|| table.index.child_id(&file.key()));
        if child.is_some_and(|child| table.index.add_child(child)) {
            self.home.notifier.mark_changed();
        }
        let is_indexed = table.index.file(&root.key()).is_some_and(|listed| listed.path() == root.path());
        drop(table);
        self.remember(file, Some(false), child);
        if is_indexed {
            self.record_write(root, written_at);
        } else if self.home.now().since(written_at) < RECENT {
            self.early_children.entry(root.key()).or_insert(written_at);
            self.to_confirm.insert(root.harness().to_owned());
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

    fn remember(&mut self, file: &SessionFile, is_root: Option<bool>, child: Option<ChildId>) {
        self.seen.insert(self.hash_of_file(file), ScannedFile { stamp: file.stamp(), is_root, child });
    }

    /// The folders in which new sessions are likely to appear.
    pub fn folders(&self) -> &HashSet<PathBuf> {
        &self.watched
    }

    fn folders_of_newest_sessions(&self) -> HashSet<PathBuf> {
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
