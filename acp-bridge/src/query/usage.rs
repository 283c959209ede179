//! Scans all sessions of a home for their token use, as `offshoot usage` does.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::sync::Arc;
use std::vec;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::{AgentKind, Diagnostic, RequestCost, Timestamp, Tokens};
use rayon::prelude::*;

use super::cached_date::CachedDate;
use super::newest_first::Extent;
use super::session_usage::SessionUsage;
use crate::cache::ScanCache;
use crate::harness::{Harness, StoredSession};
use crate::{Bridge, Home, SessionFile};

/// Sessions that are read at once: enough to keep all cores busy, and few enough to hold their results.
const BATCH: usize = 256;

/// The requests of one session. A child's transcript whose session is gone counts as a session of its own.
#[doc(alias = "usage")]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spending {
    /// The root's transcript.
    pub file: SessionFile,
    /// The session's working folder.
    pub project: Option<String>,
    /// The session's requests. A request that was copied from an older session, as in a fork, is left out.
    pub requests: Vec<Spent>,
    /// False if some of the session's tokens are known to be missing.
    pub complete: bool,
    /// False if some of the tokens of a subagent or a teammate are known to be missing.
    pub subagents_complete: bool,
    /// The tokens that the harness's own total includes, but that are in none of the session's requests.
    pub unrecorded: Option<Tokens>,
    /// What could not be read.
    pub diagnostics: Vec<Diagnostic>,
    /// How many transcripts the scan has read so far.
    pub files_read: usize,
    /// How many transcripts the whole scan will read.
    pub files_in_all: usize,
}

/// One request to a model, with the tokens that it used.
#[doc(alias = "request")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spent {
    /// The kind of agent that made the request.
    pub agent_kind: AgentKind,
    /// That agent's type.
    pub agent_type: Option<String>,
    /// The model that answered.
    pub model: Option<String>,
    /// When the request was answered.
    pub at: Option<Timestamp>,
    /// The tokens that the request used.
    pub tokens: Tokens,
    /// False if the true counts may be higher.
    pub exact: bool,
    /// What the request cost.
    pub cost: RequestCost,
    /// A hash of the harness's name and the request's id. It keeps two requests with the same counts from being equal.
    pub(super) id: u64,
}

/// A [`Spending`] in the compact form, which has no strings for each request.
#[derive(Clone, Debug)]
pub(super) struct ScannedSession {
    pub file: SessionFile,
    pub usage: SessionUsage,
    pub files_read: usize,
    pub files_in_all: usize,
}

pub(super) struct UsageScan {
    home: Home,
    cache: ScanCache,
    /// The sessions that are still to be read, as a stack: the next one is at the end.
    queued: Vec<SessionFile>,
    /// The results of the current batch.
    read: vec::IntoIter<(SessionFile, SessionUsage)>,
    /// The transcripts with files of their own that have not been read as part of any session yet. The keys
    /// are paths, kept as strings because those are much quicker to hash.
    unread: HashMap<OsString, (Arc<dyn Harness>, StoredSession)>,
    has_reached_orphans: bool,
    files_in_all: usize,
    files_read: usize,
    counted: HashSet<u64>,
}

impl Bridge {
    /// Reads every transcript on all cores, and gives each session's spending, oldest first. Each request comes once.
    ///
    /// Sessions are read in batches as the iterator reaches them, so dropping it stops the scan.
    ///
    /// ```no_run
    /// let requests = offshoot_acp_bridge::Bridge::from_env().scan_usage().flat_map(|spending| spending.requests);
    /// println!("{} tokens of output", requests.map(|request| request.tokens.output).sum::<u64>());
    /// ```
    pub fn scan_usage(&self) -> impl Iterator<Item = Spending> + Send + use<> {
        self.scan_sessions()
            .map(|scanned| scanned.usage.into_spending(scanned.file, scanned.files_read, scanned.files_in_all))
    }

    pub(super) fn scan_sessions(&self) -> UsageScan {
        let queued: Vec<_> = self.newest_first(Extent::All).collect();
        let mut unread = HashMap::default();
        for (harness, stored) in self.list_with_children().entries {
            if stored.version.is_none() {
                unread.insert(stored.path().as_os_str().to_owned(), (harness.clone(), stored));
            }
        }
        let files_in_all = unread.len() + queued.iter().filter(|file| !file.has_own_file()).count();
        UsageScan {
            home: self.home().clone(),
            cache: ScanCache::new(self, "usage"),
            queued,
            read: vec::IntoIter::default(),
            files_in_all,
            files_read: 0,
            unread,
            has_reached_orphans: false,
            counted: HashSet::default(),
        }
    }
}

impl UsageScan {
    fn read_batch(&mut self) {
        if self.queued.is_empty() {
            self.queue_orphans();
        }
        let batch = self.queued.split_off(self.queued.len().saturating_sub(BATCH));
        if batch.is_empty() {
            self.cache.forget_unused();
        }
        let _scan = SessionFile::begin_scan(&batch);
        let read = |file: SessionFile| {
            // The list has already found the date of each session. It has not seen the children whose session is gone.
            let (usage, date) = self.cache.cached(&file, || {
                if self.has_reached_orphans {
                    file.keep_open(|| (SessionUsage::read(&file), Some(CachedDate::read(&file))))
                } else {
                    (SessionUsage::read(&file), None)
                }
            });
            date.inspect(|date| date.give_to(&file));
            (file, usage)
        };
        self.read = batch.into_par_iter().rev().map(read).collect::<Vec<_>>().into_iter();
    }

    /// Queues the transcripts that were not read as part of any session.
    fn queue_orphans(&mut self) {
        self.has_reached_orphans = true;
        let files = self
            .unread
            .drain()
            .filter_map(|(_, (harness, stored))| SessionFile::of_stored(&harness, stored, &self.home).ok());
        self.queued = files.filter(|file| !file.is_empty()).collect();
        self.queued.sort_by_cached_key(|file| Reverse((file.modified(), file.path().to_owned())));
    }
}

impl Iterator for UsageScan {
    type Item = ScannedSession;

    fn next(&mut self) -> Option<ScannedSession> {
        if self.read.len() == 0 {
            self.read_batch();
        }
        let (file, mut usage) = self.read.next()?;
        let transcripts = std::mem::take(&mut usage.transcripts);
        self.files_read += transcripts.iter().filter_map(|path| self.unread.remove(path.as_os_str())).count().max(1);
        let request_count = usage.requests.len();
        usage.requests.retain(|request| self.counted.insert(request.id));
        if usage.requests.len() < request_count {
            // The session is a copy or a fork of one that has been counted, and its own total includes that one's.
            usage.unrecorded = None;
        }
        let files_in_all = self.files_in_all;
        Some(ScannedSession { file, usage, files_read: self.files_read.min(files_in_all), files_in_all })
    }
}
