//! Finds the transcript that a session continues. `/background` copies the conversation into a new session, and ends
//! the old transcript with a `continued-in` record. The new transcript does not say that it is a continuation, so the
//! ends of its neighbours must be read. They are cached for all sessions.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use offshoot_sdk::Timestamp;

use super::first_record::{FirstRecord, earliest_mtime, modified};
use super::last_records::conversation_end;
use super::layout;
use super::project_index::RESCAN_INTERVAL;
use super::queries::Query;
use crate::harness::folder_cache::FolderCache;
use crate::harness::inputs;

/// A continuation is normally marked as a background session. The origin of a session without that mark is looked for
/// only if its release can continue sessions and its project has at most this many entries, which keeps lists fast.
const MAX_ENTRIES_WITHOUT_MARK: usize = 256;
const FIRST_KNOWN_RELEASE: layout::Release = [2, 1, 300];

/// The cached index of each project's directory. Clones share the cache.
#[derive(Clone, Default)]
pub(super) struct OriginIndex(FolderCache<Project>);

#[derive(Default)]
struct Project {
    listed_at: Option<Instant>,
    is_large: bool,
    /// Each transcript's mtime.
    transcripts: HashMap<PathBuf, SystemTime>,
    /// The transcripts whose ends have not been read since they were last written, ordered by mtime.
    unread: BTreeSet<(Timestamp, PathBuf)>,
    /// The transcript that continues in each session.
    origins: HashMap<String, PathBuf>,
}

impl OriginIndex {
    /// The transcript whose conversation continues in the one that has this first record.
    pub fn origin_of(&self, first: &FirstRecord) -> Option<PathBuf> {
        if !first.is_background && first.release < Some(FIRST_KNOWN_RELEASE) {
            return None;
        }
        let own = first.path.parent()?;
        // A background session often moves into a worktree, and leaves its origin in the project where it began.
        let first_project = first.project.as_ref().map(|name| own.with_file_name(name));
        let first_project = first_project.filter(|folder| folder != own);
        let search = || self.search(own, first).or_else(|| self.search(&first_project?, first));
        inputs::query(|| Query::Origin(first.clone()), search)
    }

    fn search(&self, folder: &Path, first: &FirstRecord) -> Option<PathBuf> {
        let session = layout::stem(&first.path)?;
        let origin = self.0.with(folder, |project| {
            if !project.origins.contains_key(session) {
                project.scan(folder, first);
            }
            project.origins.get(session).filter(|origin| **origin != first.path).cloned()
        })?;
        // If the old session has been resumed since, the two have gone separate ways.
        (conversation_end(&origin).1.as_deref() == Some(session)).then_some(origin)
    }
}

impl Project {
    /// Reads the ends of the transcripts that may have been written since the session of `first` began.
    fn scan(&mut self, folder: &Path, first: &FirstRecord) {
        if !first.is_background && self.is_large {
            return;
        }
        let is_new = first.path.parent() == Some(folder) && !self.transcripts.contains_key(&first.path);
        if is_new || self.listed_at.is_none_or(|at| first.is_background && at.elapsed() >= RESCAN_INTERVAL) {
            self.list(folder, if first.is_background { usize::MAX } else { MAX_ENTRIES_WITHOUT_MARK });
        }
        // A background session that copied nothing can begin long after its origin was last written.
        let since = earliest_mtime(first.at.filter(|_| !first.is_background));
        for (written, path) in self.unread.split_off(&(since, PathBuf::new())) {
            if path == first.path {
                self.unread.insert((written, path));
            } else if let (_, Some(next)) = conversation_end(&path) {
                self.origins.insert(next, path);
            }
        }
    }

    fn list(&mut self, folder: &Path, max_entries: usize) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let paths: Vec<_> = entries.take(max_entries.saturating_add(1)).map(|entry| entry.path()).collect();
        self.is_large = paths.len() > MAX_ENTRIES_WITHOUT_MARK;
        if paths.len() > max_entries {
            return;
        }
        let mut transcripts = HashMap::new();
        for path in paths.into_iter().filter(|path| layout::stem(path).is_some() && layout::agent_of(path).is_none()) {
            let Some(written) = modified(&path) else { continue };
            if self.transcripts.get(&path) != Some(&written) {
                self.unread.insert((written.into(), path.clone()));
            }
            transcripts.insert(path, written);
        }
        self.unread
            .retain(|(written, path)| transcripts.get(path).is_some_and(|&time| *written == Timestamp::from(time)));
        self.origins.retain(|_, origin| transcripts.contains_key(origin));
        self.transcripts = transcripts;
        self.listed_at = Some(Instant::now());
    }
}
