//! Finds the projects in which a session has files. A session that works in a worktree or changes its directory can
//! have its transcript in one project and its children in another, and no record says where.
//!
//! Each project is listed once and cached for all sessions, so the cost for a session does not grow with the home.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::first_record::entries_if_changed;
use super::layout;
use super::queries::Query;
use super::split_sessions::SplitSessions;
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
    by_folder: Arc<Mutex<HashMap<PathBuf, Projects>>>,
    pub split: SplitSessions,
}

#[derive(Default)]
struct Projects {
    listed_mtime: Option<SystemTime>,
    listed_at: Option<Instant>,
    names: HashSet<OsString>,
    all: Vec<Project>,
    /// The indexes in `all` of each repository's projects.
    by_repository: HashMap<String, Vec<usize>>,
    /// When each repository's projects were last checked. The key `None` stands for all projects.
    scanned_at: HashMap<Option<String>, Instant>,
    /// For each hashed session id, the indexes of the projects that have a file or a directory of that name.
    by_session: HashMap<u64, Vec<usize>>,
}

struct Project {
    path: PathBuf,
    listed_mtime: Option<SystemTime>,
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
        let repository = layout::repository_of(own.file_name()?.to_str()?);
        let session = layout::stem(transcript)?;
        let mut indexes = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        let projects = indexes.entry(folder.clone()).or_default();
        projects.list(&folder);
        if reach == Reach::Everywhere {
            projects.scan(None);
        } else if projects.by_repository.get(repository)?.iter().any(|&index| projects.all[index].path != own) {
            projects.scan(Some(repository.to_owned()));
        }
        let found = projects.by_session.get(&fast_hash(session.as_bytes()))?.iter();
        let found = found.map(|&index| &projects.all[index].path).filter(|project| *project != own);
        // An earlier, wider search must not change the result of this one.
        let is_in_reach = |project: &&PathBuf| {
            let name = project.file_name().and_then(|name| name.to_str());
            reach == Reach::Everywhere || name.map(layout::repository_of) == Some(repository)
        };
        let mut places: Vec<_> = found.filter(is_in_reach).map(|path| path.join(format!("{session}.jsonl"))).collect();
        places.sort();
        Some(places)
    }
}

impl Projects {
    fn list(&mut self, folder: &Path) {
        if self.listed_at.is_some_and(|at| at.elapsed() < RESCAN_INTERVAL) {
            return;
        }
        for entry in entries_if_changed(folder, &mut self.listed_mtime) {
            let is_new = self.names.insert(entry.file_name());
            if is_new {
                let repository = layout::repository_of(&entry.file_name().to_string_lossy()).to_owned();
                self.by_repository.entry(repository).or_default().push(self.all.len());
                self.all.push(Project { path: entry.path(), listed_mtime: None });
            }
        }
        self.listed_at = Some(Instant::now());
    }

    /// Indexes the sessions in one repository's projects, or in all projects.
    fn scan(&mut self, repository: Option<String>) {
        if self.scanned_at.get(&repository).is_some_and(|at| at.elapsed() < RESCAN_INTERVAL) {
            return;
        }
        let indexes = match &repository {
            Some(repository) => self.by_repository.get(repository).cloned().unwrap_or_default(),
            None => (0..self.all.len()).collect(),
        };
        for index in indexes {
            let project = &mut self.all[index];
            for name in entries_if_changed(&project.path, &mut project.listed_mtime).map(|entry| entry.file_name()) {
                let name = name.as_encoded_bytes();
                let holders = self.by_session.entry(fast_hash(name.strip_suffix(b".jsonl").unwrap_or(name)));
                let holders = holders.or_default();
                if !holders.contains(&index) {
                    holders.push(index);
                }
            }
        }
        self.scanned_at.insert(repository, Instant::now());
    }
}
