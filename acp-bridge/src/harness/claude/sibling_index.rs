//! An index of the transcripts in a project's directory, by their first records. It finds the files whose paths do not
//! show which session they belong to: the children of Claude Code 2.0, and teammates in tmux panes.
//!
//! Only files that were written around the relevant time are opened. Each first record is read once and cached for all
//! sessions.

use std::collections::{BTreeSet, BinaryHeap};
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};
use offshoot_sdk::Timestamp;
use offshoot_sdk::limits::MAX_LINE_BYTES;

use super::continuations::ContinuationIndex;
use super::first_record::{FirstRecord, MAX_TIMESTAMP, MTIME_MARGIN, earliest_mtime, modified};
use super::layout;
use super::origin_index::OriginIndex;
use super::project_index::ProjectIndex;
use super::queries::Query;
use super::session_state::{CLOCK_TOLERANCE, TeammateName};
use crate::harness::folder_cache::{FolderCache, FolderStamp};
use crate::harness::inputs;

/// The longest expected delay between a launch and the start of its pane's session. It is long because a person may
/// have to answer a dialog in the pane first.
const PANE_START_TIMEOUT: Duration = Duration::from_secs(3600);

/// The cached indexes of all project directories. Clones share the cache.
#[derive(Clone, Default)]
pub(super) struct SiblingIndex {
    agents: FolderCache<DirectoryIndex>,
    sessions: FolderCache<DirectoryIndex>,
    pub continuations: ContinuationIndex,
    pub origins: OriginIndex,
    pub projects: ProjectIndex,
}

/// Which files an index covers: those named `agent-<id>.jsonl`, or the transcripts of sessions.
#[derive(Clone, Copy, PartialEq)]
enum SiblingKind {
    Agents,
    Sessions,
}

#[derive(Default)]
struct DirectoryIndex {
    stamp: FolderStamp,
    names: HashSet<OsString>,
    /// The fingerprint of each child's file as it was first listed, and their sum.
    fingerprints: HashMap<OsString, u64>,
    fingerprint: u64,
    /// The files whose first record has not been read yet, ordered by mtime.
    unopened: BTreeSet<(Timestamp, OsString)>,
    /// The first records that have been read. The key is the session id for a child's file, the teammate's id for a
    /// teammate's session, and the empty string for any other session.
    first_records: HashMap<String, Vec<Arc<FirstRecord>>>,
}

/// The earliest mtime of a sibling of `transcript` that has a record with time `at`. A restore can give files a time
/// before that of their records, and the transcript's own time shows that.
fn earliest_mtime_beside(transcript: &Path, at: Option<Timestamp>) -> Timestamp {
    earliest_mtime(at.min(Some(modified(transcript).map_or(MAX_TIMESTAMP, Timestamp::from))))
}

impl SiblingIndex {
    /// Finds the children's files beside the transcript of a session that started at `since`, in order of start time.
    /// If the session is `growing`, there is no upper limit on their mtimes.
    pub fn flat_children(
        &self,
        transcript: &Path,
        session: &str,
        since: Option<Timestamp>,
        growing: bool,
    ) -> Vec<FirstRecord> {
        if let Some(folder) = transcript.parent().filter(|_| inputs::is_recording()) {
            self.agent_files_fingerprint(folder);
        }
        inputs::unrecorded(|| {
            let written = modified(transcript).map_or(MAX_TIMESTAMP, Timestamp::from);
            let until = if growing { MAX_TIMESTAMP } else { written.plus(MTIME_MARGIN) };
            let period = earliest_mtime(since.min(Some(written)))..=until;
            let mut children = self.first_records(transcript, SiblingKind::Agents, period, session);
            children.sort_by(|a, b| (a.at, &a.path).cmp(&(b.at, &b.path)));
            children
        })
    }

    /// Differs once any child's file directly in this folder has changed. A cached result depends on this, and not on
    /// [`flat_children`](Self::flat_children), because checking it opens no file. Only old releases write such files, so
    /// it seldom changes.
    pub fn agent_files_fingerprint(&self, folder: &Path) -> u64 {
        let fingerprint = |index: &mut DirectoryIndex| {
            index.list(folder, SiblingKind::Agents);
            index.fingerprint
        };
        inputs::query(|| Query::AgentFiles(folder.to_owned()), || self.agents.with(folder, fingerprint))
    }

    /// Finds the session of a teammate that was launched in a tmux pane.
    ///
    /// A name can be used again, so this takes the earliest session of that teammate which started after the launch and
    /// within [`PANE_START_TIMEOUT`]. For example, if `tester@red` has sessions from 09:00 and 10:01, a launch at 10:00
    /// gets the second.
    pub fn pane_session(
        &self,
        lead: &Path,
        member: &TeammateName,
        launched_at: Option<Timestamp>,
    ) -> Option<FirstRecord> {
        let follows_launch = |first: &FirstRecord| {
            first
                .at
                .zip(launched_at)
                .is_none_or(|(at, launch)| launch <= at.plus(CLOCK_TOLERANCE) && at <= launch.plus(PANE_START_TIMEOUT))
        };
        let query = || Query::PaneSession(lead.to_owned(), member.clone(), launched_at);
        inputs::query(query, || {
            let period = earliest_mtime_beside(lead, launched_at)..=MAX_TIMESTAMP;
            let first_records = self.first_records(lead, SiblingKind::Sessions, period, &member.id());
            first_records.into_iter().filter(follows_launch).min_by_key(|first| first.at)
        })
    }

    /// Finds the transcript of the lead that launched this teammate.
    ///
    /// The candidates are the sessions that are not a teammate's and did not start after this one. The first that
    /// contains the result of the teammate's launch is the lead. They are searched newest first, except that a session
    /// which matches the team's name goes before all others: for the team `session-1f3a`, that is a session whose id
    /// starts with `1f3a`.
    pub fn lead_transcript(&self, teammate: &FirstRecord) -> Option<PathBuf> {
        let member = teammate.member.as_ref()?;
        // The answer depends on the contents of any number of sessions, and few files are a teammate's.
        inputs::note_volatile();
        let since = earliest_mtime_beside(&teammate.path, teammate.at);
        let sessions = self.indexed(&teammate.path, SiblingKind::Sessions, since..=MAX_TIMESTAMP, "");
        // A team that was created without `TeamCreate` is usually named after its lead's session.
        let prefix = member.team.strip_prefix("session-");
        let mut candidates = BinaryHeap::new();
        for first in sessions.iter().filter(|session| session.at <= teammate.at) {
            let matches_team_name = first.session.as_ref().zip(prefix).is_some_and(|(id, start)| id.starts_with(start));
            candidates.push((matches_team_name, first.at, &first.path));
        }
        // The index also has older sessions, which were opened for other teammates.
        let may_be_lead = |path: &Path| {
            let metadata = path.metadata().ok().filter(|metadata| metadata.is_file());
            metadata.and_then(|file| file.modified().ok()).is_some_and(|written| Timestamp::from(written) >= since)
        };
        let mut paths = std::iter::from_fn(|| candidates.pop()).map(|(.., path)| path);
        paths.find(|path| may_be_lead(path) && has_spawned(path, member)).cloned()
    }

    /// Like [`indexed`](Self::indexed), but only the entries whose files still exist.
    fn first_records(
        &self,
        beside: &Path,
        kind: SiblingKind,
        written: RangeInclusive<Timestamp>,
        key: &str,
    ) -> Vec<FirstRecord> {
        let indexed = self.indexed(beside, kind, written, key).into_iter();
        indexed.filter(|first| first.path.is_file()).map(Arc::unwrap_or_clone).collect()
    }

    /// Updates the index of the directory that contains `beside`, and returns the entries for `key`. Only files with an
    /// mtime in `written` are newly opened.
    fn indexed(
        &self,
        beside: &Path,
        kind: SiblingKind,
        written: RangeInclusive<Timestamp>,
        key: &str,
    ) -> Vec<Arc<FirstRecord>> {
        let Some(folder) = beside.parent() else { return Vec::new() };
        let indexes = if kind == SiblingKind::Agents { &self.agents } else { &self.sessions };
        indexes.with(folder, |index| {
            index.list(folder, kind);
            index.read_first_records(kind, written);
            index.first_records.get(key).cloned().unwrap_or_default()
        })
    }
}

impl DirectoryIndex {
    fn list(&mut self, folder: &Path, kind: SiblingKind) {
        let Some(entries) = self.stamp.entries_if_changed(folder) else { return };
        let names: HashSet<_> = entries.iter().map(|entry| entry.file_name()).collect();
        if !self.names.is_subset(&names) {
            let exists = |path: &Path| path.file_name().is_some_and(|name| names.contains(name));
            self.fingerprints.retain(|name, _| names.contains(name));
            self.unopened.retain(|(_, path)| exists(Path::new(path)));
            self.first_records.retain(|_, records| {
                records.retain(|first| exists(&first.path));
                !records.is_empty()
            });
        }
        for name in names.difference(&self.names) {
            if layout::stem(name.as_ref()).is_some()
                && layout::agent_of(name.as_ref()).is_some() == (kind == SiblingKind::Agents)
                && let path = folder.join(name)
                && let Ok(metadata) = path.metadata()
                && let Ok(mtime) = metadata.modified()
            {
                if kind == SiblingKind::Agents {
                    self.fingerprints.insert(name.clone(), inputs::file_fingerprint(Some((&metadata).into())));
                }
                self.unopened.insert((mtime.into(), path.into()));
            }
        }
        self.fingerprint = self.fingerprints.values().copied().fold(0, u64::wrapping_add);
        self.names = names;
    }

    fn read_first_records(&mut self, kind: SiblingKind, written: RangeInclusive<Timestamp>) {
        let from_start = self.unopened.range((*written.start(), OsString::new())..);
        for file in from_start.take_while(|(time, _)| written.contains(time)).cloned().collect::<Vec<_>>() {
            let first = FirstRecord::of(Path::new(&file.1));
            // A new file may not have its first record yet, so it stays in `unopened` to be tried again.
            if first.is_some() || file.0.plus(PANE_START_TIMEOUT) < SystemTime::now().into() {
                self.unopened.remove(&file);
            }
            let Some(first) = first else { continue };
            let key = match kind {
                SiblingKind::Agents => first.session.clone(),
                SiblingKind::Sessions => first.member.as_ref().map(|member| member.id().to_string()),
            };
            self.first_records.entry(key.unwrap_or_default()).or_default().push(Arc::new(first));
        }
    }
}

/// Whether the transcript has a `teammate_spawned` result for this teammate. A byte search is enough: quotes inside a
/// JSON string are escaped, so text that only quotes such a result does not match.
fn has_spawned(transcript: &Path, member: &TeammateName) -> bool {
    let Ok(mut file) = File::open(transcript).map(BufReader::new) else { return false };
    let id = format!("\"{}\"", member.id());
    let mut line = Vec::new();
    loop {
        let read = file.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line);
        if !read.is_ok_and(|count| count > 0) {
            return false;
        }
        let contains = |text: &str| memchr::memmem::find(&line, text.as_bytes()).is_some();
        if contains("\"teammate_spawned\"") && contains(&id) {
            return true;
        }
        line.clear();
    }
}
