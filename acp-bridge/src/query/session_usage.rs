//! Reads the requests of one session, into a compact form that reports use and the cache can store.
//!
//! It uses the ordinary decoders with `Scope::usage()`, so they skip everything but the requests.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use foldhash::HashMap;
use offshoot_sdk::{
    AgentId, AgentKind, Certainty, Diagnostic, DiagnosticKind, Event, EventKind, Reducer, RequestCost, Scope, Source,
    Timestamp, Tokens, Usd,
};
use serde::{Deserialize, Serialize};

use super::{Spending, Spent};
use crate::cache::Json;
use crate::harness::catch_panic;
use crate::{Reader, SessionFile};

/// More than nearly any session has.
const MAX_RESERVED_REQUESTS: u64 = 1 << 14;

/// The fields mean the same as those of [`Spending`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SessionUsage {
    pub project: Option<String>,
    pub makers: Vec<RequestMaker>,
    pub requests: Vec<CompactRequest>,
    pub complete: bool,
    pub subagents_complete: bool,
    pub unrecorded: Option<Tokens>,
    pub diagnostics: Json<Vec<Diagnostic>>,
    /// The files that were read.
    pub transcripts: Vec<PathBuf>,
}

/// The kind of agent, its type and the model. Many requests have the same.
pub(super) type RequestMaker = (AgentKind, Option<String>, Option<String>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CompactRequest {
    /// A hash of the harness's name and the request's id.
    pub id: u64,
    /// An index in `makers`.
    pub maker: usize,
    at: Option<i64>,
    pub tokens: Tokens,
    pub exact: bool,
    /// The cost in picodollars, and whether that is exact. `None` if the model has no price.
    cost: Option<(u128, bool)>,
}

impl CompactRequest {
    pub fn at(&self) -> Option<Timestamp> {
        self.at.map(Timestamp::from_millis)
    }

    pub fn cost(&self) -> RequestCost {
        match self.cost {
            Some((amount, true)) => RequestCost::Exact(Usd::from_picodollars(amount)),
            Some((amount, false)) => RequestCost::LowerBound(Usd::from_picodollars(amount)),
            None => RequestCost::Unpriced,
        }
    }
}

/// Records the kind that each agent declares. The reducer gives its first agent the kind `Root`, even when the file
/// says that this agent was the child of a session that is gone.
struct DeclaredKinds {
    reducer: Reducer,
    kinds: Vec<(AgentId, AgentKind)>,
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

impl SessionUsage {
    pub fn read(file: &SessionFile) -> Self {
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
        let names_root = |id: &AgentId| *id == AgentId::root() || *id == root.id || root.aliases.contains(id);
        let root_kind = sink.kinds.iter().rfind(|(id, _)| names_root(id)).map_or(AgentKind::Root, |(_, kind)| *kind);
        let true_kind = |kind: AgentKind| if kind == AgentKind::Root { root_kind } else { kind };
        let agents: HashMap<_, _> = session.agents.iter().map(|agent| (&agent.id, agent)).collect();
        let mut makers = Vec::new();
        let mut maker_indexes = HashMap::default();
        let compact = |request| {
            let offshoot_sdk::Request { agent_id, model, id, at, tokens, exact, cost, .. } = request;
            let agent = agents.get(agent_id)?;
            let (kind, agent_type) = (true_kind(agent.kind), agent.agent_type.as_deref());
            let maker = *maker_indexes.entry((kind, agent_type, model)).or_insert_with(|| {
                makers.push((kind, agent_type.map(str::to_owned), model.map(str::to_owned)));
                makers.len() - 1
            });
            let id = BuildHasherDefault::<DefaultHasher>::new().hash_one((file.harness(), id));
            let is_exact = matches!(cost, RequestCost::Exact(_));
            let cost = (cost != RequestCost::Unpriced).then(|| (cost.usd().picodollars(), is_exact));
            Some(CompactRequest { id, maker, at: at.map(Timestamp::millis), tokens, exact, cost })
        };
        // One request can stand for any number of calls, so their sum is only a hint.
        let mut requests = Vec::with_capacity(root.total_usage.tokens.api_calls.min(MAX_RESERVED_REQUESTS) as usize);
        requests.extend(sink.reducer.requests().filter_map(compact));
        let subagents_complete = failure.is_none()
            && session.agents.iter().all(|agent| {
                !matches!(true_kind(agent.kind), AgentKind::Subagent | AgentKind::Teammate)
                    || agent.usage.certainty == Certainty::Exact
            });
        Self {
            project: session.cwd.clone(),
            makers,
            requests,
            complete: failure.is_none() && root.total_usage.certainty == Certainty::Exact,
            subagents_complete,
            unrecorded: root.unrecorded_usage,
            diagnostics: Json(session.diagnostics.iter().cloned().chain(failure).collect()),
            transcripts,
        }
    }

    /// The public form.
    pub fn into_spending(self, file: SessionFile, files_read: usize, files_in_all: usize) -> Spending {
        let expand = |request: &CompactRequest| {
            let (agent_kind, agent_type, model) = self.makers.get(request.maker)?.clone();
            let CompactRequest { id, tokens, exact, .. } = *request;
            Some(Spent { agent_kind, agent_type, model, at: request.at(), tokens, exact, cost: request.cost(), id })
        };
        let mut requests = Vec::with_capacity(self.requests.len());
        requests.extend(self.requests.iter().filter_map(expand));
        Spending {
            file,
            project: self.project,
            requests,
            complete: self.complete,
            subagents_complete: self.subagents_complete,
            unrecorded: self.unrecorded,
            diagnostics: self.diagnostics.0,
            files_read,
            files_in_all,
        }
    }
}
