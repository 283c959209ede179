//! Finds where a background child went on after `/clear` or `/branch`: under its own name, in the new session's folder.
//!
//! No record of the old session says so. A project's folders are listed once, however many children ask.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use offshoot_sdk::Timestamp;

use super::first_record::{FirstRecord, MAX_TIMESTAMP, earliest_mtime, entries_if_changed, modified};
use super::layout;

/// Every running child of a followed session asks on each poll.
const RESCAN_INTERVAL: Duration = Duration::from_secs(1);
/// A session's folder comes with the child's sidecar, and its transcript only with the next record.
const RESCAN_PERIOD: Duration = Duration::from_secs(3600);

/// By the project's folder.
#[derive(Clone, Default)]
pub(super) struct ContinuationIndex(Arc<Mutex<HashMap<PathBuf, ProjectIndex>>>);

#[derive(Default)]
struct ProjectIndex {
    /// When it was last looked at, and how far back.
    last_scan: Option<(Instant, Timestamp)>,
    listed_mtime: Option<SystemTime>,
    sessions: BTreeSet<PathBuf>,
    /// The sessions' folders that may have children not yet seen, by when they were written.
    unopened: BTreeSet<(Timestamp, PathBuf)>,
    by_agent: HashMap<String, BTreeSet<PathBuf>>,
}

impl ContinuationIndex {
    /// Other sessions' transcripts of the same name, which may have been written after `since`.
    pub fn same_agent_files(&self, child: &Path, since: Option<Timestamp>) -> Vec<PathBuf> {
        let Some((root, agent)) = layout::root_above(child).zip(layout::agent_of(child)) else { return Vec::new() };
        let Some(folder) = root.parent() else { return Vec::new() };
        let mut projects = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let project = projects.entry(folder.to_owned()).or_default();
        project.scan(folder, earliest_mtime(since));
        project.by_agent.get(agent).into_iter().flatten().filter(|path| *path != child).cloned().collect()
    }
}

impl ProjectIndex {
    fn scan(&mut self, folder: &Path, since: Timestamp) {
        let recent_scan = self.last_scan.filter(|(at, _)| at.elapsed() < RESCAN_INTERVAL);
        if recent_scan.is_none() {
            self.list(folder);
        }
        let (at, until) = recent_scan.unwrap_or((Instant::now(), MAX_TIMESTAMP));
        self.last_scan = Some((at, since.min(until)));
        let due = self.unopened.range((since, PathBuf::new())..).take_while(|(written, _)| *written < until);
        for session in due.cloned().collect::<Vec<_>>() {
            for path in session.1.join("subagents").read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
            {
                if let Some(agent) = layout::agent_of(&path) {
                    self.by_agent.entry(agent.to_owned()).or_default().insert(path);
                }
            }
            if session.0.plus(RESCAN_PERIOD) < SystemTime::now().into() {
                self.unopened.remove(&session);
            }
        }
    }

    fn list(&mut self, folder: &Path) {
        for entry in entries_if_changed(folder, &mut self.listed_mtime) {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && self.sessions.insert(entry.path()) {
                self.unopened.extend(modified(&entry.path()).map(|written| (written.into(), entry.path())));
            }
        }
    }
}

/// Puts a child's transcripts in order. After `/clear` the next begins later, and after `/branch` it is a longer copy.
pub(super) fn continuation_order(transcript: &Path) -> Option<(Option<Timestamp>, u64)> {
    Some((FirstRecord::of(transcript)?.at, transcript.metadata().ok()?.len()))
}
