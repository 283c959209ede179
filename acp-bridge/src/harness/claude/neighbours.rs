//! Finds the files in a project's folder that only their first records tie to a session.
//!
//! Those are the children of 2.0, and teammates in tmux panes. Only files that were written around the time in question
//! are opened, and each only once however many sessions ask.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use offshoot_sdk::Timestamp;
use offshoot_sdk::limits::MAX_LINE_BYTES;

use super::head::{Head, LATEST, MARGIN, earliest, entries_if_changed, modified};
use super::layout;
use super::shared::{Member, SLACK};
use super::successors::Successors;

/// A pane's session begins within this time of its launch, even if someone must first answer a dialog in it.
const PANE_START: Duration = Duration::from_secs(3600);

#[derive(Clone, Default)]
pub(super) struct Neighbours {
    indexes: Arc<Mutex<HashMap<(PathBuf, Kind), Index>>>,
    pub successors: Successors,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Agents,
    Sessions,
}

#[derive(Default)]
struct Index {
    listed_as: Option<SystemTime>,
    names: HashSet<OsString>,
    /// By when they were last written.
    unopened: BTreeSet<(Timestamp, PathBuf)>,
    /// Agents by their session, teammates by their id, and other sessions under the empty key.
    heads: HashMap<String, Vec<Head>>,
}

impl Neighbours {
    /// The children's files beside the transcript of a session that began at `since`.
    pub fn agents(&self, transcript: &Path, session: &str, since: Option<Timestamp>, growing: bool) -> Vec<Head> {
        let written = modified(transcript).map_or(LATEST, Timestamp::from);
        let until = if growing { LATEST } else { written.plus(MARGIN) };
        self.heads(transcript, Kind::Agents, earliest(since.min(Some(written)))..=until, session)
    }

    /// The session of a teammate that was launched into a pane.
    pub fn pane(&self, lead: &Path, member: &Member, launched_at: Option<Timestamp>) -> Option<Head> {
        let follows = |head: &Head| {
            head.at
                .zip(launched_at)
                .is_none_or(|(at, launch)| launch <= at.plus(SLACK) && at <= launch.plus(PANE_START))
        };
        let heads = self.heads(lead, Kind::Sessions, earliest(launched_at)..=LATEST, &member.id());
        heads.into_iter().filter(follows).min_by_key(|head| head.at)
    }

    /// The transcript that launched this teammate.
    pub fn lead(&self, teammate: &Head) -> Option<PathBuf> {
        let member = teammate.member.as_ref()?;
        let mut sessions = self.heads(&teammate.path, Kind::Sessions, earliest(teammate.at)..=LATEST, "");
        sessions.retain(|session| session.at <= teammate.at);
        // An implicit team is mostly named after its lead's session.
        let prefix = member.team.strip_prefix("session-");
        sessions.sort_by_key(|head| {
            (head.session.as_ref().zip(prefix).is_some_and(|(id, start)| id.starts_with(start)), head.at)
        });
        sessions.into_iter().rev().map(|head| head.path).find(|path| has_spawned(path, member))
    }

    fn heads(&self, beside: &Path, kind: Kind, written: RangeInclusive<Timestamp>, key: &str) -> Vec<Head> {
        let Some(folder) = beside.parent() else { return Vec::new() };
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry((folder.to_owned(), kind)).or_default();
        index.list(folder, kind);
        index.open(kind, written);
        index.heads.get(key).into_iter().flatten().filter(|head| head.path.is_file()).cloned().collect()
    }
}

impl Index {
    fn list(&mut self, folder: &Path, kind: Kind) {
        for entry in
            entries_if_changed(folder, &mut self.listed_as).filter(|entry| self.names.insert(entry.file_name()))
        {
            let path = entry.path();
            if layout::stem(&path).is_some() && layout::agent_of(&path).is_some() == (kind == Kind::Agents) {
                self.unopened.extend(modified(&path).map(|time| (time.into(), path)));
            }
        }
    }

    fn open(&mut self, kind: Kind, written: RangeInclusive<Timestamp>) {
        let from_start = self.unopened.range((*written.start(), PathBuf::new())..);
        for file in from_start.take_while(|(time, _)| written.contains(time)).cloned().collect::<Vec<_>>() {
            let head = Head::of(&file.1);
            // A new file may not have its first record yet.
            if head.is_some() || file.0.plus(PANE_START) < SystemTime::now().into() {
                self.unopened.remove(&file);
            }
            let Some(head) = head else { continue };
            let key = match kind {
                Kind::Agents => head.session.clone(),
                Kind::Sessions => head.member.as_ref().map(|member| member.id().to_string()),
            };
            self.heads.entry(key.unwrap_or_default()).or_default().push(head);
        }
    }
}

/// Quotes within a JSON string are escaped, so no text can pass for the field of the launch's result.
fn has_spawned(transcript: &Path, member: &Member) -> bool {
    let Ok(mut file) = File::open(transcript).map(BufReader::new) else { return false };
    let (id, mut line) = (format!("\"{}\"", member.id()), Vec::new());
    while file.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        if ["\"teammate_spawned\"", &id]
            .into_iter()
            .all(|field| memchr::memmem::find(&line, field.as_bytes()).is_some())
        {
            return true;
        }
        line.clear();
    }
    false
}
