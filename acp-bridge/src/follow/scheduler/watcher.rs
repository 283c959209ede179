//! `FolderWatch`: the folders that one polling thread watches.
//!
//! All threads of a process share one watcher. On Linux each watcher takes an inotify instance and a thread, and a user
//! has only 128 instances by default, for all programs together.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::follow::lock;
use crate::follow::wake::WakeSignal;

/// Wakes a signal when something changes in a set of folders. The watches end when this value is dropped.
pub(super) struct FolderWatch {
    signal: Arc<WakeSignal>,
    /// `None` until a folder must be watched, and when the operating system refuses to create a watcher.
    shared: Option<Arc<SharedWatcher>>,
    /// The canonical path of each watched folder, by the path that the owner uses.
    folders: HashMap<PathBuf, PathBuf>,
}

struct SharedWatcher {
    /// Adding a watch waits for the watcher's thread, and that thread locks `routes`. So take this lock first, and
    /// never call the watcher while `routes` is locked.
    watcher: Mutex<RecommendedWatcher>,
    routes: Arc<Mutex<Routes>>,
}

/// The watched folders by their canonical paths, because the system has one watch for all paths to a folder.
#[derive(Default)]
struct Routes(BTreeMap<PathBuf, Route>);

#[derive(Default)]
struct Route {
    /// Each signal, with the path by which its owner knows the folder.
    receivers: Vec<(Arc<WakeSignal>, PathBuf)>,
    /// False if the system has refused the watch, or has ended it because the folder was deleted or renamed.
    is_active: bool,
}

impl FolderWatch {
    pub fn new(signal: Arc<WakeSignal>) -> Self {
        Self { signal, shared: None, folders: HashMap::new() }
    }

    /// Watches exactly these folders. For a folder that does not exist yet, its nearest existing ancestor is watched.
    pub fn set(&mut self, folders: &HashSet<PathBuf>) {
        if self.shared.is_none() && !folders.is_empty() {
            self.shared = SharedWatcher::get();
        }
        let Some(shared) = self.shared.clone() else { return };
        let wanted = self.resolve(folders, &shared);
        let mut watcher = lock(&shared.watcher);
        let mut routes = lock(&shared.routes);
        let mut unused = Vec::new();
        for (folder, canonical) in &self.folders {
            if wanted.get(folder) != Some(canonical) && routes.remove(canonical, folder, &self.signal) {
                unused.push(canonical);
            }
        }
        let mut inactive = Vec::new();
        let mut has_new_watch = false;
        for (folder, canonical) in &wanted {
            let route = routes.0.entry(canonical.clone()).or_default();
            if self.folders.get(folder) != Some(canonical) {
                route.receivers.push((self.signal.clone(), folder.clone()));
                has_new_watch = true;
            }
            if !std::mem::replace(&mut route.is_active, true) {
                inactive.push(canonical);
            }
        }
        drop(routes);

        if !unused.is_empty() || !inactive.is_empty() {
            // A folder that cannot be watched is still polled, so errors cost nothing but time.
            let mut batch = watcher.paths_mut();
            for canonical in unused {
                batch.remove(canonical).ok();
            }
            for canonical in inactive {
                if batch.add(canonical, RecursiveMode::NonRecursive).is_ok() {
                    has_new_watch = true;
                } else if let Some(route) = lock(&shared.routes).0.get_mut(canonical) {
                    route.is_active = false;
                }
            }
            batch.commit().ok();
        }
        self.folders = wanted;
        if has_new_watch {
            // The folder may have changed after the last poll and before the watch began.
            self.signal.notify(|request| request.poll_all = true);
        }
    }

    /// The existing folders to watch in place of `folders`, each with its canonical path. A folder whose watch is
    /// active is known to exist, so a large home costs no system calls here.
    fn resolve(&self, folders: &HashSet<PathBuf>, shared: &SharedWatcher) -> HashMap<PathBuf, PathBuf> {
        let canonical = |folder: &Path| match self.folders.get(folder) {
            Some(known) if lock(&shared.routes).0.get(known).is_some_and(|route| route.is_active) => {
                Some(known.clone())
            }
            _ if folder.is_dir() => folder.canonicalize().ok(),
            _ => None,
        };
        let nearest = |folder: &PathBuf| folder.ancestors().find_map(|above| Some((above.into(), canonical(above)?)));
        folders.iter().filter_map(nearest).collect()
    }
}

impl Drop for FolderWatch {
    fn drop(&mut self) {
        self.set(&HashSet::new());
    }
}

impl SharedWatcher {
    /// The process's watcher. It is started when the first thread needs it, and stops when the last one has ended.
    fn get() -> Option<Arc<Self>> {
        static CURRENT: Mutex<Weak<SharedWatcher>> = Mutex::new(Weak::new());
        let mut current = lock(&CURRENT);
        if let Some(shared) = current.upgrade() {
            return Some(shared);
        }
        let routes = Arc::<Mutex<Routes>>::default();
        let handler_routes = routes.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            lock(&handler_routes).send(&event.unwrap_or_default());
        });
        let shared = Arc::new(Self { watcher: Mutex::new(watcher.ok()?), routes });
        *current = Arc::downgrade(&shared);
        Some(shared)
    }
}

impl Routes {
    /// Removes one receiver of a folder, and returns whether it was the last.
    fn remove(&mut self, canonical: &Path, folder: &Path, signal: &Arc<WakeSignal>) -> bool {
        let Some(route) = self.0.get_mut(canonical) else { return false };
        route.receivers.retain(|(other, known_as)| !Arc::ptr_eq(other, signal) || known_as != folder);
        route.receivers.is_empty() && self.0.remove(canonical).is_some()
    }

    fn send(&mut self, event: &notify::Event) {
        let (entries_changed, is_removal) = match event.kind {
            // Our own reads cause these events.
            EventKind::Access(_) => return,
            EventKind::Modify(ModifyKind::Name(_)) | EventKind::Remove(_) => (true, true),
            EventKind::Modify(_) => (false, false),
            _ => (true, false),
        };
        if event.paths.is_empty() || event.need_rescan() {
            // This is an error or an overflow of the system's queue, so any folder may have changed.
            for (signal, _) in self.0.values().flat_map(|route| &route.receivers) {
                signal.notify(|request| request.entries_changed = true);
            }
        }
        for path in &event.paths {
            if let Some((folder, name)) = path.parent().zip(path.file_name()) {
                for (signal, known_as) in self.0.get(folder).iter().flat_map(|route| &route.receivers) {
                    signal.path_changed(known_as.join(name), entries_changed);
                }
            }
            if is_removal {
                self.end_watches_from(path);
            }
        }
    }

    /// Records that the watches of a folder and of all below it have ended, and tells their receivers.
    fn end_watches_from(&mut self, removed: &Path) {
        let from_removed = self.0.range_mut::<Path, _>((Bound::Included(removed), Bound::Unbounded));
        for (_, route) in from_removed.take_while(|(folder, _)| folder.starts_with(removed)) {
            route.is_active = false;
            for (signal, known_as) in &route.receivers {
                signal.path_changed(known_as.clone(), true);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    fn watch(folder: &Path) -> FolderWatch {
        let mut watch = FolderWatch::new(Arc::default());
        watch.set(&HashSet::from([folder.to_owned()]));
        watch
    }

    #[track_caller]
    fn wait_for_event(watch: &FolderWatch, path: &Path) {
        let began = Instant::now();
        while !watch.signal.wait(Duration::from_secs(1)).unwrap().paths.contains(path) {
            assert!(began.elapsed() < Duration::from_secs(30), "no event came for {}", path.display());
        }
    }

    #[test]
    #[cfg(unix)]
    fn two_threads_share_a_watch_by_different_paths_and_it_outlasts_the_first() {
        let top = tempfile::tempdir().unwrap();
        let [folder, link] = ["folder", "link"].map(|name| top.path().join(name));
        std::fs::create_dir(&folder).unwrap();
        std::os::unix::fs::symlink(&folder, &link).unwrap();
        let direct = watch(&folder);
        let linked = watch(&link);
        assert!(Arc::ptr_eq(direct.shared.as_ref().unwrap(), linked.shared.as_ref().unwrap()));

        std::fs::write(folder.join("a"), "").unwrap();
        wait_for_event(&direct, &folder.join("a"));
        wait_for_event(&linked, &link.join("a"));
        drop(direct);
        std::fs::write(folder.join("b"), "").unwrap();
        wait_for_event(&linked, &link.join("b"));
    }

    #[test]
    #[cfg(unix)]
    fn a_folder_that_is_deleted_and_made_again_is_watched_again() {
        let top = tempfile::tempdir().unwrap();
        let folder = top.path().join("folder");
        std::fs::create_dir(&folder).unwrap();
        let mut watch = watch(&folder);
        std::fs::remove_dir(&folder).unwrap();
        std::fs::create_dir(&folder).unwrap();
        wait_for_event(&watch, &folder);

        watch.set(&HashSet::from([folder.clone()]));
        std::fs::write(folder.join("a"), "").unwrap();
        wait_for_event(&watch, &folder.join("a"));
    }
}
