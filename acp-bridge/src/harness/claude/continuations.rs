//! Finds the file in which a background child continues after `/clear` or `/branch`. That file has the same name as the
//! child's first transcript, but is in the new session's directory.
//!
//! No record of the old session points to it, so the project's session directories must be searched. The listing is
//! cached and shared by all children.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use offshoot_sdk::Timestamp;

use super::first_record::{FirstRecord, MAX_TIMESTAMP, earliest_mtime, modified};
use super::layout;
use super::queries::Query;
use crate::harness::folder_cache::{FolderCache, FolderStamp};
use crate::harness::inputs;

/// The shortest time between two scans of a project. Without it, every running child of a followed session would cause
/// a scan on each poll.
const RESCAN_INTERVAL: Duration = Duration::from_secs(1);
/// How long after its mtime a session's directory is still scanned again. The directory appears with the child's
/// sidecar, but the child's transcript appears only with its next record.
const RESCAN_PERIOD: Duration = Duration::from_secs(3600);

/// The cached index of each project, by the project's directory. Clones share the cache.
#[derive(Clone, Default)]
pub(super) struct ContinuationIndex(FolderCache<ProjectChildren>);

#[derive(Default)]
struct ProjectChildren {
    /// When the project was last listed, and the earliest mtime that scans have covered since then.
    last_scan: Option<(Instant, Timestamp)>,
    stamp: FolderStamp,
    sessions: BTreeSet<PathBuf>,
    /// The session directories that may contain children not yet indexed, ordered by mtime.
    unopened: BTreeSet<(Timestamp, PathBuf)>,
    /// The transcripts that were found for each agent id.
    by_agent: HashMap<String, BTreeSet<PathBuf>>,
}

impl ContinuationIndex {
    /// Finds the transcripts with the same name as `child` in other sessions that may have been written after `since`.
    pub fn same_agent_files(&self, child: &Path, since: Option<Timestamp>) -> Vec<PathBuf> {
        inputs::query(|| Query::SameAgentFiles(child.to_owned(), since), || self.search(child, since))
    }

    fn search(&self, child: &Path, since: Option<Timestamp>) -> Vec<PathBuf> {
        let Some((root, agent)) = layout::root_above(child).zip(layout::agent_of(child)) else { return Vec::new() };
        let Some(folder) = root.parent() else { return Vec::new() };
        self.0.with(folder, |project| {
            project.scan(folder, earliest_mtime(since));
            project.by_agent.get(agent).into_iter().flatten().filter(|path| *path != child).cloned().collect()
        })
    }
}

impl ProjectChildren {
    /// Indexes the children of the session directories whose mtime is `since` or later. Within [`RESCAN_INTERVAL`] of
    /// the last listing, only directories older than those already covered are opened.
    fn scan(&mut self, folder: &Path, since: Timestamp) {
        let recent_scan = self.last_scan.filter(|(at, _)| at.elapsed() < RESCAN_INTERVAL);
        if recent_scan.is_none() {
            self.list(folder);
        }
        let (at, until) = recent_scan.unwrap_or((Instant::now(), MAX_TIMESTAMP));
        self.last_scan = Some((at, since.min(until)));
        let due = self.unopened.range((since, PathBuf::new())..).take_while(|(written, _)| *written < until);
        for session in due.cloned().collect::<Vec<_>>() {
            let entries = session.1.join("subagents").read_dir().into_iter().flatten().flatten();
            for path in entries.map(|entry| entry.path()) {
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
        let Some(entries) = self.stamp.entries_if_changed(folder) else { return };
        let folders = entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let sessions: BTreeSet<_> = folders.map(|entry| entry.path()).collect();
        for session in sessions.difference(&self.sessions) {
            self.unopened.extend(modified(session).map(|written| (written.into(), session.clone())));
        }
        if !self.sessions.is_subset(&sessions) {
            self.unopened.retain(|(_, session)| sessions.contains(session));
            self.by_agent.retain(|_, files| {
                files.retain(|file| file.ancestors().nth(2).is_some_and(|session| sessions.contains(session)));
                !files.is_empty()
            });
        }
        self.sessions = sessions;
    }
}

/// The sort key for the transcripts of one child: start time, then length. After `/clear` the continuation starts
/// later. After `/branch` it is a copy, which starts at the same time but is longer.
pub(super) fn continuation_order(transcript: &Path) -> Option<(Option<Timestamp>, u64)> {
    Some((FirstRecord::of(transcript)?.at, transcript.metadata().ok()?.len()))
}
