//! What the scanner does with a file event. It looks at that one file, and asks for a listing only if that is not
//! enough.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::HomeScanner;
use crate::SessionFile;
use crate::harness::{Harness, with_store};

/// A database's commit can be read only some time after its file was written, and no further event tells of that. So
/// the file is checked again for this long.
const COMMIT_TIME: Duration = Duration::from_secs(1);

/// A file that several sessions share, and whose store can list those that have changed.
pub(super) struct SharedFile {
    harness: Arc<dyn Harness>,
    /// See [`Store::list_changed`](crate::harness::Store::list_changed).
    position: Vec<u64>,
    /// When the last event came, for as long as the file must be checked again.
    written_at: Option<Instant>,
}

impl HomeScanner {
    /// Checks a path that may have changed, and requests a listing if only that can make sense of it.
    pub fn check_path(&mut self, path: &Path, entries_changed: bool) {
        let home = self.home.clone();
        let Some(harness) = home.bridge.harness_around(path) else {
            // This may be a new folder above a harness's own.
            if entries_changed && path.is_dir() {
                self.request_listing_of_all();
            }
            return;
        };
        let must_list = if with_store(harness.as_ref(), |store| store.is_storage(path)) {
            self.check_storage(harness, path, entries_changed)
        } else {
            // A folder that was renamed or deleted takes its sessions with it, and no event names them.
            entries_changed && (path.is_dir() || self.watched.contains(path))
        };
        if must_list {
            self.to_list.insert(harness.name().to_owned());
        }
    }

    /// Checks a file that can hold sessions. Returns whether they must be listed again.
    fn check_storage(&mut self, harness: &Arc<dyn Harness>, path: &Path, entries_changed: bool) -> bool {
        match self.home.bridge.session_at(harness, path) {
            Some(file) => {
                let is_known = self.scanned(&file).is_some();
                // A file that is no session, such as a history of prompts, must not cause a listing with each write.
                self.check_file(file) && (is_known || entries_changed)
            }
            None if path.exists() => {
                let new = || SharedFile { harness: harness.clone(), position: Vec::new(), written_at: None };
                self.shared_files.entry(path.to_owned()).or_insert_with(new).written_at = Some(Instant::now());
                false
            }
            None => {
                let was_root =
                    self.seen.remove(&self.hash_of(path, None)).is_some_and(|file| file.is_root == Some(true));
                // Closing a database moves its log into the main file, and deletes the log.
                self.shared_files.remove(path).is_some() || was_root
            }
        }
    }

    /// Whether a shared file was written a moment ago, so that the next round should come soon.
    pub fn is_awaiting_commit(&self) -> bool {
        self.shared_files.values().any(|file| file.written_at.is_some())
    }

    /// Finds the changed sessions in the shared files that were written lately.
    pub fn check_shared_files(&mut self) {
        for (path, mut file) in std::mem::take(&mut self.shared_files) {
            if let Some(written_at) = file.written_at {
                file.written_at = Some(written_at).filter(|at| at.elapsed() < COMMIT_TIME);
                if !self.update_changed_sessions(&path, &mut file) {
                    self.to_list.insert(file.harness.name().to_owned());
                }
            }
            if !file.position.is_empty() {
                self.shared_files.insert(path, file);
            }
        }
    }

    /// Returns false if only a listing can show what has changed.
    fn update_changed_sessions(&mut self, path: &Path, shared: &mut SharedFile) -> bool {
        let changed = with_store(shared.harness.as_ref(), |store| store.list_changed(path, &mut shared.position));
        let Some(changed) = changed else { return false };
        let mut is_index_right = true;
        for stored in changed {
            let Ok(file) = SessionFile::of_stored(&shared.harness, stored, self.home.bridge.home()) else { continue };
            if self.is_listed_root(&file) {
                self.update_root(file);
            } else if self.home.table().index.file(&file.key()).is_some() {
                is_index_right = false;
            }
        }
        is_index_right
    }
}
