//! Token use over all sessions, from the same decoders at their lightest.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::{AgentKind, Certainty, Event, EventKind, Reducer, Scope, Timestamp, Tokens};
use rayon::prelude::*;

use crate::harness::Format;
use crate::sniff::Kind;
use crate::{Bridge, Reader, SessionFile};

/// Sessions that are read at once: enough to keep all cores busy, and few enough to hold their results.
const BATCH: usize = 256;

/// What one session spent. A transcript whose session is gone counts as a session of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spending {
    /// Its root's transcript.
    pub file: SessionFile,
    /// The folder that it worked in.
    pub project: Option<String>,
    /// Its requests, without those that an older session has too.
    pub requests: Vec<Spent>,
    /// False if some of its cost is known to be missing.
    pub complete: bool,
    /// How many problems were met in reading it.
    pub problems: u64,
    /// How many transcripts the scan has read so far.
    pub files_read: usize,
    /// How many it will read.
    pub files_in_all: usize,
}

/// One request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spent {
    /// The kind of agent that made it.
    pub agent_kind: AgentKind,
    /// That agent's type.
    pub agent_type: Option<String>,
    /// The model that answered.
    pub model: Option<String>,
    /// When it was answered.
    pub at: Option<Timestamp>,
    /// What it cost.
    pub tokens: Tokens,
    /// False if the counts may be short.
    pub exact: bool,
    id: u64,
}

#[derive(Default)]
struct Scan {
    hasher: RandomState,
    unread: HashMap<PathBuf, Kind>,
    counted: HashSet<u64>,
    files_in_all: usize,
}

impl Bridge {
    /// Reads every transcript on all cores, and gives each session's spending, oldest first. Each request comes once.
    ///
    /// ```no_run
    /// let mut output = 0;
    /// offshoot_acp_bridge::Bridge::from_env().scan_usage(|spending| {
    ///     output += spending.requests.iter().map(|request| request.tokens.output).sum::<u64>();
    /// });
    /// ```
    pub fn scan_usage(&self, mut each: impl FnMut(Spending)) {
        let mut scan = Scan::default();
        for (harness, folder) in self.harness_folders() {
            let kind = Kind::Harness(harness.clone(), Format::Transcript);
            scan.unread.extend(harness.transcripts(&folder).into_iter().map(|path| (path, kind.clone())));
        }
        scan.files_in_all = scan.unread.len();
        let mut sessions: Vec<_> = self.sessions().collect();
        sessions.reverse();
        scan.read(&sessions, &mut each);
        let mut strays: Vec<_> = scan
            .unread
            .iter()
            .filter_map(|(path, kind)| SessionFile::new(kind.clone(), path.clone(), self.home()).ok())
            .collect();
        strays.retain(|file| !file.is_empty());
        strays.sort_by(|a, b| (a.modified(), a.path()).cmp(&(b.modified(), b.path())));
        scan.read(&strays, &mut each);
    }
}

impl Scan {
    fn read(&mut self, files: &[SessionFile], each: &mut impl FnMut(Spending)) {
        for batch in files.chunks(BATCH) {
            let results: Vec<_> = batch.par_iter().map(|file| spending_of(file, &self.hasher)).collect();
            for (mut spending, transcripts) in results {
                transcripts.iter().for_each(|path| drop(self.unread.remove(path)));
                spending.requests.retain(|request| self.counted.insert(request.id));
                (spending.files_read, spending.files_in_all) =
                    (self.files_in_all - self.unread.len(), self.files_in_all);
                each(spending);
            }
        }
    }
}

/// The reducer calls its first agent the root, even if the file says that it was some lost session's child.
struct RootWatcher {
    reducer: Reducer,
    kinds: Vec<(offshoot_sdk::AgentId, AgentKind)>,
}

impl Extend<Event> for RootWatcher {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
        for event in events {
            if let EventKind::Agent(info) = &event.kind {
                self.kinds.extend(info.kind.map(|kind| (event.agent.clone(), kind)));
            }
            self.reducer.apply(event);
        }
    }
}

fn spending_of(file: &SessionFile, hasher: &RandomState) -> (Spending, Vec<PathBuf>) {
    let mut reader = Reader::new(file, Scope::usage());
    let mut watcher = RootWatcher { reducer: Reducer::with_scope(Scope::usage()), kinds: Vec::new() };
    let failed = reader.read_to_end(&mut watcher).is_err();
    let session = watcher.reducer.session();
    let root = session.root();
    let names_root = |id: &offshoot_sdk::AgentId| {
        *id == offshoot_sdk::AgentId::root() || *id == root.id || root.aliases.contains(id)
    };
    let root_kind = watcher.kinds.iter().rfind(|(id, _)| names_root(id)).map_or(AgentKind::Root, |(_, kind)| *kind);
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
            id: hasher.hash_one(request.id),
        })
    };
    let spending = Spending {
        file: file.clone(),
        project: session.cwd.clone(),
        requests: watcher.reducer.requests().filter_map(spent).collect(),
        complete: !failed && root.total_usage.certainty == Certainty::Exact,
        problems: session.diagnostics.iter().map(|problem| problem.count).sum::<u64>() + u64::from(failed),
        files_read: 0,
        files_in_all: 0,
    };
    (spending, reader.transcripts().map(Into::into).collect())
}
