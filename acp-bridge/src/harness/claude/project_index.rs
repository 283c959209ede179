//! Finds the projects in which a session has files. A session that works in a worktree or changes its directory can
//! have its transcript in one project and its children in another, and no record says where.
//!
//! Each project is listed once and cached for all sessions, so the cost for a session does not grow with the home.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use super::layout;
use super::queries::Query;
use super::split_sessions::SplitSessions;
use crate::harness::folder_cache::{FolderCache, FolderStamp, lock};
use crate::harness::inputs;
use crate::harness::kit::fast_hash;

/// The shortest time between two checks of the same directories. Without it, each session would check them again.
pub(super) const RESCAN_INTERVAL: Duration = Duration::from_secs(1);

/// Which projects a search covers.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) enum Reach {
    /// The projects of one repository: its own, and those of the worktrees that Claude Code made in it.
    Repository,
    /// All projects. Use this only when a file is known to be missing.
    Everywhere,
}

/// The cached index of each `projects` directory. Clones share the cache.
#[derive(Clone, Default)]
pub(super) struct ProjectIndex {
    by_folder: FolderCache<Projects>,
    pub split: SplitSessions,
}

/// All sessions of a home use this one value, so it is never locked while a directory is read.
#[derive(Default)]
struct Projects {
    stamp: FolderStamp,
    listed_at: Option<Instant>,
    /// When all projects were last checked.
    scanned_at: Option<Instant>,
    repositories: HashMap<String, Repository>,
    /// For each hashed session id, the projects that have a file or a directory of that name.
    by_session: HashMap<u64, Vec<Arc<Path>>>,
}

#[derive(Default)]
struct Repository {
    scanned_at: Option<Instant>,
    projects: HashMap<Arc<Path>, Project>,
}

#[derive(Default)]
struct Project {
    stamp: FolderStamp,
    sessions: HashSet<u64>,
}

impl ProjectIndex {
    /// The paths that this transcript would have in each other project that has files of its session. Neither the
    /// transcript nor the results need exist.
    pub fn other_places(&self, transcript: &Path, reach: Reach) -> Vec<PathBuf> {
        let query = || Query::OtherPlaces(transcript.to_owned(), reach);
        inputs::query(query, || self.search(transcript, reach).unwrap_or_default())
    }

    /// The transcript itself if it has records, or else the one with the same name in another project.
    pub fn locate(&self, transcript: PathBuf) -> Option<PathBuf> {
        let has_records = |path: &PathBuf| inputs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
        if has_records(&transcript) {
            return Some(transcript);
        }
        self.other_places(&transcript, Reach::Everywhere).into_iter().find(has_records)
    }

    fn search(&self, transcript: &Path, reach: Reach) -> Option<Vec<PathBuf>> {
        let folder = layout::config_folder(transcript)?.join("projects");
        let own = transcript.parent()?;
        let repository = repository_of(own)?;
        let session = layout::stem(transcript)?;
        let projects = self.by_folder.entry(&folder);
        list_projects(&projects, &folder);
        if reach == Reach::Everywhere {
            scan_projects(&projects, None);
        } else if lock(&projects).repositories.get(repository)?.projects.keys().any(|project| **project != *own) {
            scan_projects(&projects, Some(repository));
        }
        let found = lock(&projects).by_session.get(&fast_hash(session.as_bytes()))?.clone();
        // An earlier, wider search must not change the result of this one.
        let is_in_reach = |project: &Path| reach == Reach::Everywhere || repository_of(project) == Some(repository);
        let others = found.into_iter().filter(|project| **project != *own && is_in_reach(project));
        let mut places: Vec<_> = others.map(|project| project.join(format!("{session}.jsonl"))).collect();
        places.sort();
        Some(places)
    }
}

fn repository_of(project: &Path) -> Option<&str> {
    Some(layout::repository_of(project.file_name()?.to_str()?))
}

fn is_recent(time: Option<Instant>) -> bool {
    time.is_some_and(|time| time.elapsed() < RESCAN_INTERVAL)
}

/// Finds out which projects there are, unless that was done a moment ago.
fn list_projects(shared: &Mutex<Projects>, folder: &Path) {
    let projects = lock(shared);
    if is_recent(projects.listed_at) {
        return;
    }
    let mut stamp = projects.stamp;
    drop(projects);
    let entries = stamp.entries_if_changed(folder);
    let mut projects = lock(shared);
    if let Some(entries) = entries {
        projects.set_projects(entries.iter().map(|entry| entry.path().into()).collect());
        projects.stamp = stamp;
    }
    projects.listed_at = Some(Instant::now());
}

/// Indexes the sessions in one repository's projects, or in all projects, unless that was done a moment ago.
fn scan_projects(shared: &Mutex<Projects>, repository: Option<&str>) {
    let mut projects = lock(shared);
    if projects.scanned_at(repository).is_none_or(|time| is_recent(*time)) {
        return;
    }
    let repositories: Vec<_> = match repository {
        Some(name) => projects.repositories.get(name).into_iter().collect(),
        None => projects.repositories.values().collect(),
    };
    let due = repositories.into_iter().flat_map(|repository| &repository.projects);
    let due: Vec<_> = due.map(|(path, project)| (path.clone(), project.stamp)).collect();
    drop(projects);
    for (path, mut stamp) in due {
        if let Some(entries) = stamp.entries_if_changed(&path) {
            let sessions = entries.iter().map(session_hash).collect();
            lock(shared).set_sessions(&path, Project { stamp, sessions });
        }
    }
    if let Some(time) = lock(shared).scanned_at(repository) {
        *time = Some(Instant::now());
    }
}

fn session_hash(entry: &DirEntry) -> u64 {
    let name = entry.file_name();
    let name = name.as_encoded_bytes();
    fast_hash(name.strip_suffix(b".jsonl").unwrap_or(name))
}

impl Projects {
    /// When a repository's projects, or all projects, were last checked. `None` if there is no such repository.
    fn scanned_at(&mut self, repository: Option<&str>) -> Option<&mut Option<Instant>> {
        match repository {
            Some(name) => Some(&mut self.repositories.get_mut(name)?.scanned_at),
            None => Some(&mut self.scanned_at),
        }
    }

    fn set_projects(&mut self, paths: HashSet<Arc<Path>>) {
        let known = self.repositories.values().flat_map(|repository| repository.projects.keys());
        for removed in known.filter(|path| !paths.contains(*path)).cloned().collect::<Vec<_>>() {
            self.set_sessions(&removed, Project::default());
        }
        self.repositories.retain(|_, repository| {
            repository.projects.retain(|path, _| paths.contains(path));
            !repository.projects.is_empty()
        });
        for path in paths {
            let Some(name) = repository_of(&path) else { continue };
            self.repositories.entry(name.to_owned()).or_default().projects.entry(path).or_default();
        }
    }

    fn set_sessions(&mut self, path: &Arc<Path>, new: Project) {
        let repository = repository_of(path).and_then(|name| self.repositories.get_mut(name));
        let Some(old) = repository.and_then(|repository| repository.projects.get_mut(path)) else { return };
        for removed in old.sessions.difference(&new.sessions) {
            let holders = self.by_session.entry(*removed).or_default();
            holders.retain(|holder| holder != path);
            if holders.is_empty() {
                self.by_session.remove(removed);
            }
        }
        for added in new.sessions.difference(&old.sessions) {
            self.by_session.entry(*added).or_default().push(path.clone());
        }
        *old = new;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sessions_and_projects_that_are_gone_are_forgotten() {
        let [first, second] = ["projects/a", "projects/b"].map(|path| Arc::<Path>::from(Path::new(path)));
        let with = |sessions: &[u64]| Project { sessions: sessions.iter().copied().collect(), ..Project::default() };
        let mut projects = Projects::default();
        projects.set_projects(HashSet::from_iter([first.clone(), second.clone()]));
        projects.set_sessions(&first, with(&[1, 2]));
        projects.set_sessions(&second, with(&[2, 3]));
        projects.set_sessions(&first, with(&[2]));
        projects.set_projects(HashSet::from_iter([first.clone()]));
        assert_eq!(projects.by_session, HashMap::from_iter([(2, vec![first])]));
        assert_eq!(projects.repositories.len(), 1);
    }
}
