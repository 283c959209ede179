//! `FolderCache`: what a harness has found out about a folder, shared by all sessions. Without it, each session would
//! search the same folder again, and reading a home would take time that grows with the square of its size.

use std::fmt;
use std::fs::DirEntry;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use lru::LruCache;

use crate::disk::inputs::distance_from_now;
use crate::disk::is_absence;

/// More folders than most homes have projects. A folder that was dropped is listed again when it is next needed.
const MAX_FOLDERS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// A value for each of the most recently used paths. Clones share the values.
///
/// Each value has a lock of its own, so a thread that reads a folder holds up only those that need the same folder.
/// A value must forget the files that have left its folder, or it would grow for as long as a host runs.
pub(crate) struct FolderCache<V>(Arc<Mutex<LruCache<PathBuf, Arc<Mutex<V>>>>>);

impl<V: Default> FolderCache<V> {
    /// The folder's value, for a caller that reads files between its uses of it.
    pub fn entry(&self, folder: &Path) -> Arc<Mutex<V>> {
        lock(&self.0).get_or_insert_ref(folder, Arc::default).clone()
    }

    /// Runs `work` with the folder's value locked.
    pub fn with<T>(&self, folder: &Path, work: impl FnOnce(&mut V) -> T) -> T {
        work(&mut lock(&self.entry(folder)))
    }
}

impl<V> Default for FolderCache<V> {
    fn default() -> Self {
        // `LruCache::new` would allocate for all folders at once, and most programs use few.
        let mut cache = LruCache::unbounded();
        cache.resize(MAX_FOLDERS);
        Self(Arc::new(Mutex::new(cache)))
    }
}

impl<V> Clone for FolderCache<V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<V> fmt::Debug for FolderCache<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FolderCache")
    }
}

/// Locks a mutex even if it is poisoned, so that a panic in one session does not spread to the others.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows whether a folder's entries have changed since it was last listed. The default is for a folder that never was.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FolderStamp {
    /// `None` if the folder must be listed again whatever its time is.
    modified: Option<SystemTime>,
}

impl FolderStamp {
    /// Lists the folder, unless it has not changed. A folder that is absent has no entries.
    ///
    /// Any other error may pass, so it also gives `None`, and the next call tries again.
    pub fn entries_if_changed(&mut self, folder: &Path) -> Option<Vec<DirEntry>> {
        let modified = folder.metadata().and_then(|metadata| metadata.modified()).ok();
        if modified.is_some() && modified == self.modified {
            return None;
        }
        let settled = modified.filter(|time| is_settled(*time));
        let entries = match folder.read_dir() {
            Ok(entries) => entries.flatten().collect(),
            Err(error) if is_absence(&error) => Vec::new(),
            Err(_) => return None,
        };
        self.modified = settled;
        Some(entries)
    }
}

/// Whether the next change to a folder is sure to give it another time than this.
///
/// Times advance in steps: of two seconds on some file systems, and of milliseconds on those that keep fractions of a
/// second. A time in the future comes from another clock, and cannot be that of the next change.
fn is_settled(time: SystemTime) -> bool {
    let has_fraction = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() > 0);
    let step = if has_fraction { Duration::from_millis(100) } else { Duration::from_secs(2) };
    distance_from_now(time) > step
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_folder_is_dropped() {
        let cache = FolderCache::<usize>::default();
        for number in 0..=MAX_FOLDERS.get() {
            cache.with(Path::new("busy"), |uses| *uses += 1);
            cache.with(Path::new(&number.to_string()), |uses| *uses += 1);
        }
        assert_eq!(lock(&cache.0).len(), MAX_FOLDERS.get());
        assert_eq!(["busy", "0"].map(|name| cache.with(Path::new(name), |uses| *uses)), [MAX_FOLDERS.get() + 1, 0]);
    }

    #[test]
    fn one_folder_can_be_used_while_another_is_being_read() {
        let cache = FolderCache::<usize>::default();
        assert_eq!(cache.with(Path::new("slow"), |_| cache.with(Path::new("other"), |uses| *uses + 1)), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_folder_is_listed_again_only_after_a_change_also_if_its_time_is_in_the_future() {
        let hour = Duration::from_secs(3600);
        for time in [SystemTime::now() - hour, SystemTime::now() + hour] {
            let folder = tempfile::tempdir().unwrap();
            std::fs::File::open(&folder).unwrap().set_modified(time).unwrap();
            let mut stamp = FolderStamp::default();
            let mut count = || stamp.entries_if_changed(folder.path()).map(|entries| entries.len());
            assert_eq!([count(), count()], [Some(0), None]);
            std::fs::write(folder.path().join("new"), "").unwrap();
            assert_eq!(count(), Some(1));
        }
    }
}
