//! Scans all sessions of a home for their token use, as `offshoot usage` does.
//!
//! The scan uses the ordinary decoders with `Scope::usage()`, so they skip everything but the requests.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;
use std::vec;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::{
    AgentKind, Certainty, Diagnostic, DiagnosticKind, Event, EventKind, Reducer, RequestCost, Scope, Source, Timestamp,
    Tokens,
};
use rayon::prelude::*;

use crate::harness::catch_panic;
use crate::harness::{Harness, StoredSession};
use crate::{Bridge, Home, Reader, SessionFile};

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
    id: u64,
}

struct UsageScan {
    home: Home,
    hasher: RandomState,
    /// The sessions that are still to be read, as a stack: the next one is at the end.
    queued: Vec<SessionFile>,
    /// The results of the current batch, each with the paths of the transcripts that it was read from.
    read: vec::IntoIter<(Spending, Vec<PathBuf>)>,
    /// The transcripts with files of their own that have not been read as part of any session yet.
    unread: HashMap<PathBuf, (Arc<dyn Harness>, StoredSession)>,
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
        let queued: Vec<_> = self.sessions().collect();
        let mut unread = HashMap::default();
        for (harness, stored) in self.list_with_children().entries {
            if stored.version.is_none() {
                unread.insert(stored.path().to_owned(), (harness.clone(), stored));
            }
        }
        let files_in_all = unread.len() + queued.iter().filter(|file| !file.has_own_file()).count();
        UsageScan {
            home: self.home().clone(),
            hasher: RandomState::new(),
            queued,
            read: vec::IntoIter::default(),
            files_in_all,
            files_read: 0,
            unread,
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
        self.read = batch.par_iter().rev().map(|file| spending_of(file, &self.hasher)).collect::<Vec<_>>().into_iter();
    }

    /// Queues the transcripts that were not read as part of any session.
    fn queue_orphans(&mut self) {
        let files = self
            .unread
            .drain()
            .filter_map(|(_, (harness, stored))| SessionFile::of_stored(&harness, stored, &self.home).ok());
        self.queued = files.filter(|file| !file.is_empty()).collect();
        self.queued.sort_by(|a, b| (b.modified(), b.path()).cmp(&(a.modified(), a.path())));
    }
}

impl Iterator for UsageScan {
    type Item = Spending;

    fn next(&mut self) -> Option<Spending> {
        if self.read.len() == 0 {
            self.read_batch();
        }
        let (mut spending, transcripts) = self.read.next()?;
        self.files_read += transcripts.iter().filter_map(|path| self.unread.remove(path)).count().max(1);
        let request_count = spending.requests.len();
        spending.requests.retain(|request| self.counted.insert(request.id));
        if spending.requests.len() < request_count {
            // The session is a copy or a fork of one that has been counted, and its own total includes that one's.
            spending.unrecorded = None;
        }
        spending.files_read = self.files_read.min(self.files_in_all);
        spending.files_in_all = self.files_in_all;
        Some(spending)
    }
}

/// Records the kind that each agent declares. The reducer gives its first agent the kind `Root`, even when the file
/// says that this agent was the child of a session that is gone.
struct DeclaredKinds {
    reducer: Reducer,
    kinds: Vec<(offshoot_sdk::AgentId, AgentKind)>,
}

impl Extend<Event> for DeclaredKinds {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
        for event in events {
            if let EventKind::Agent(info) = &event.kind
                && let Some(kind) = info.kind
            {
                self.kinds.push((event.agent.clone(), kind));
            }
            self.reducer.apply(event);
        }
    }
}

fn spending_of(file: &SessionFile, hasher: &RandomState) -> (Spending, Vec<PathBuf>) {
    let mut sink = DeclaredKinds { reducer: Reducer::with_scope(Scope::usage()), kinds: Vec::new() };
    file.home.give_prices_to(&mut sink.reducer);
    let mut transcripts = vec![file.path().to_owned()];
    let read = || {
        let mut reader = Reader::new(file, Scope::usage());
        let outcome = reader.read_to_end(&mut sink);
        transcripts = reader.into_paths();
        outcome.err()
    };
    let failure = catch_panic(read).unwrap_or_else(|panic| {
        sink.extend(panic.events(Source::Transcript));
        None
    });
    let failure = failure.map(|error| Diagnostic::new(DiagnosticKind::Missing, error.to_string()));
    let session = sink.reducer.session();
    let root = session.root();
    let names_root = |id: &offshoot_sdk::AgentId| {
        *id == offshoot_sdk::AgentId::root() || *id == root.id || root.aliases.contains(id)
    };
    let root_kind = sink.kinds.iter().rfind(|(id, _)| names_root(id)).map_or(AgentKind::Root, |(_, kind)| *kind);
    let agents: HashMap<_, _> = session.agents.iter().map(|agent| (&agent.id, agent)).collect();
    let spent = |request: offshoot_sdk::Request<'_>| {
        let agent = agents.get(request.agent_id)?;
        Some(Spent {
            agent_kind: if agent.kind == AgentKind::Root { root_kind } else { agent.kind },
            agent_type: agent.agent_type.clone(),
            model: request.model.map(str::to_owned),
            at: request.at,
            tokens: request.tokens,
            exact: request.exact,
            cost: request.cost,
            id: hasher.hash_one((file.harness(), request.id)),
        })
    };
    let subagents_complete = failure.is_none()
        && session.agents.iter().all(|agent| {
            let kind = if agent.kind == AgentKind::Root { root_kind } else { agent.kind };
            !matches!(kind, AgentKind::Subagent | AgentKind::Teammate) || agent.usage.certainty == Certainty::Exact
        });
    let spending = Spending {
        subagents_complete,
        file: file.clone(),
        project: session.cwd.clone(),
        requests: sink.reducer.requests().filter_map(spent).collect(),
        complete: failure.is_none() && root.total_usage.certainty == Certainty::Exact,
        unrecorded: root.unrecorded_usage,
        diagnostics: session.diagnostics.iter().cloned().chain(failure).collect(),
        files_read: 0,
        files_in_all: 0,
    };
    (spending, transcripts)
}
