//! Finds out which sessions a home has, and which of them are being written to.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use offshoot_sdk::Timestamp;

use super::index::SessionIndex;
use crate::detect::FileFormat;
use crate::follow::lock;
use crate::harness::Format;
use crate::{Bridge, SessionFile};

/// Systems grant some thousands of watches to all of a user's programs. Older folders are left to polling.
const MAX_WATCHED_FOLDERS: usize = 512;

pub(super) struct HomeScanner {
    bridge: Bridge,
    /// Every transcript that was seen, by the hash of its path, which keeps a large home small in memory.
    seen: HashMap<u64, ScannedFile>,
    /// The hashes of the ids of transcripts that belong to another session.
    children: HashSet<u64>,
    hasher: RandomState,
    /// The sessions that were written to, each with the time of its latest write.
    pub recently_written: HashMap<String, Timestamp>,
    /// Whether the index has changed.
    pub changed: bool,
}

#[derive(Clone, Copy)]
struct ScannedFile {
    stamp: (Timestamp, u64),
    /// Absent for an old file that has not been looked into.
    is_root: Option<bool>,
}

impl HomeScanner {
    pub fn new(bridge: Bridge) -> Self {
        let (seen, children, hasher, recently_written) = Default::default();
        Self { bridge, seen, children, hasher, recently_written, changed: false }
    }

    /// Whether this id was seen to be a child's. The hooks of a teammate in a pane give its id as their session's.
    pub fn is_child(&self, id: &str) -> bool {
        self.children.contains(&self.hasher.hash_one(id))
    }

    /// Lists the sessions, opening only files that are new or have changed.
    pub fn list(&mut self, index: &Mutex<SessionIndex>) {
        let mut ids = HashSet::new();
        for file in self.bridge.candidates(|_| true) {
            let key = self.hasher.hash_one(file.path());
            let known = self.seen.get(&key).filter(|seen| seen.stamp == file.stamp());
            let is_root = known.and_then(|seen| seen.is_root).unwrap_or_else(|| self.record_file(&file, true, index));
            if is_root && !file.is_empty() && ids.insert(file.id().to_owned()) {
                self.put(file, index);
            }
        }
        self.changed |= lock(index).retain(|id| ids.contains(id));
    }

    /// Looks at every transcript, to find children that work while their root's file stands still.
    pub fn scan_all_transcripts(&mut self, index: &Mutex<SessionIndex>, since: Timestamp) {
        let bridge = self.bridge.clone();
        for (harness, folder) in bridge.harness_folders() {
            let kind = FileFormat::Harness(harness.clone(), Format::Transcript);
            let paths = harness.transcripts(&folder).into_iter();
            for file in paths.filter_map(|path| SessionFile::new(kind.clone(), path, bridge.home()).ok()) {
                let key = self.hasher.hash_one(file.path());
                if self.seen.contains_key(&key) || file.modified() >= since {
                    self.rescan_file(file, index);
                } else {
                    self.seen.insert(key, ScannedFile { stamp: file.stamp(), is_root: None });
                }
            }
        }
    }

    /// Looks at a path that may have changed. Returns whether the sessions must be listed anew to make sense of it.
    pub fn check(&mut self, path: &Path, index: &Mutex<SessionIndex>) -> bool {
        let name = path.as_os_str().as_encoded_bytes();
        if !name.ends_with(b".jsonl") && !name.ends_with(b".jsonl.zst") {
            return path.is_dir();
        }
        let Some((harness, _)) = self.bridge.harness_folders().find(|(_, folder)| path.starts_with(folder)) else {
            return false;
        };
        let (kind, key) = (FileFormat::Harness(harness.clone(), Format::Transcript), self.hasher.hash_one(path));
        match SessionFile::new(kind, path.to_owned(), self.bridge.home()) {
            Ok(file) => self.rescan_file(file, index),
            Err(_) => self.seen.remove(&key).is_some_and(|seen| seen.is_root == Some(true)),
        }
    }

    /// Returns whether it may be a session that is not listed, or a listed one that has turned out to be a child.
    fn rescan_file(&mut self, file: SessionFile, index: &Mutex<SessionIndex>) -> bool {
        let key = self.hasher.hash_one(file.path());
        let before = self.seen.get(&key).copied();
        if before.is_some_and(|seen| seen.stamp == file.stamp()) {
            return false;
        }
        let was_root = before.is_some_and(|seen| seen.is_root == Some(true));
        let has_no_parent = self.record_file(&file, was_root, index);
        if was_root && has_no_parent && !file.is_empty() {
            self.put(file, index);
        }
        has_no_parent != was_root
    }

    /// Takes note of a transcript that is new or has changed. Returns whether it is nobody's child.
    fn record_file(&mut self, file: &SessionFile, may_be_root: bool, index: &Mutex<SessionIndex>) -> bool {
        let (key, root) = (self.hasher.hash_one(file.path()), self.bridge.root_of(file));
        let has_no_parent = root.is_none();
        // Only the harness's own list tells a session from its other files, so a stranger stays unseen until then.
        if may_be_root || !has_no_parent {
            self.seen.insert(key, ScannedFile { stamp: file.stamp(), is_root: Some(has_no_parent) });
        }
        if let Some(root) = root {
            self.children.extend((file.id() != root.id()).then(|| self.hasher.hash_one(file.id())));
            self.record_write(root.id(), file.modified());
            let mut index = lock(index);
            if index.file(root.id()).is_some_and(|listed| listed.path() == root.path()) {
                index.put(root);
                self.changed = true;
            }
        }
        has_no_parent
    }

    fn put(&mut self, file: SessionFile, index: &Mutex<SessionIndex>) {
        let mut index = lock(index);
        if index.file(file.id()).is_none_or(|listed| (listed.path(), listed.stamp()) != (file.path(), file.stamp())) {
            self.record_write(file.id(), file.modified());
            index.put(file);
            self.changed = true;
        }
    }

    fn record_write(&mut self, id: &str, at: Timestamp) {
        self.recently_written.entry(id.to_owned()).and_modify(|latest| *latest = at.max(*latest)).or_insert(at);
    }

    /// The folders in which new sessions and teams are likely to appear.
    pub fn folders(&self, index: &Mutex<SessionIndex>) -> HashSet<PathBuf> {
        let (tops, files) = (self.bridge.folders(), lock(index).newest_first());
        let mut folders: HashSet<_> = tops.iter().flat_map(|top| [top.clone(), top.join("teams")]).collect();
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
