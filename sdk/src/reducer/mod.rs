//! The reducer, which builds a session (a tree of agents with their conversations) from events.
//!
//! It has three stages, each in a folder. `input` stores each event and marks what changed. When a caller asks for a
//! result, `derive` computes the tree, the statuses and the public agents, and `publish` returns them as a session or
//! as patches. All three work on the nodes in `graph`, and a `Node` has one part for each stage.
//!
//! These terms are used throughout:
//!
//! - A *node* holds all that is known about one agent. Its *view* is the public `Agent` that is built from it.
//! - A *launch* is a tool call that starts one or more child agents.
//! - An *outcome* is a status that ends a turn: `completed`, `failed` or `cancelled`.
//! - A *lane* is an agent's conversation as one group of sources gives it: hooks, a live stream, or files. `merge`
//!   combines an agent's lanes into the list that is shown.
//! - A *placeholder* is a node with a provisional id, for a child whose real id is not known yet.

mod derive;
mod export;
mod graph;
mod input;
mod merge;
mod node;
mod publish;
mod synced_list;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

pub use derive::request_owners::Request;

use self::derive::refresh::SessionFields;
use self::derive::request_owners::RequestOwners;
use self::derive::team_view::TeamView;
use self::graph::{Extent, Graph};
use self::input::attachments::AttachmentStore;
use self::input::diagnostics::Diagnostics;
use self::input::ranked::Ranked;
use self::input::replay::ReplayState;
use self::input::teams::Teams;
use self::input::timeline::horizon_at;
use self::input::wake::WakeFacts;
use self::synced_list::SyncedList;
use crate::event::Rank;
use crate::ids::AgentId;
use crate::model::{Export, ExportedRequest, ModifiedFile};
use crate::patch::PatchVersion;
use crate::present::Catalog;
use crate::prices::Prices;
use crate::scope::Scope;
use crate::time::Timestamp;

/// The default time without activity after which an agent is `lost`.
pub(crate) const LOST_AFTER: Duration = Duration::from_secs(600);

/// Whether this is the build for `offshoot-client/acp`, whose events all come from ACP. Those never describe a team, an
/// export or a wake-up, and leaving out the code for them keeps the WebAssembly within its size. `packages/build` sets
/// the flag.
#[allow(unexpected_cfgs)]
const ACP_ONLY: bool = cfg!(offshoot_acp_only);

/// Builds a [`Session`](crate::Session) from [`Event`](crate::Event)s. A reducer does no I/O and reads no clock.
///
/// Repeat these three steps as often as you like:
///
/// 1. Add events with [`apply`](Self::apply) or `extend`. This is cheap, because it only stores them and marks what
///    changed.
/// 2. Pass the current time to [`set_now`](Self::set_now), if agents without activity should become `lost`.
/// 3. Get the whole [`session`](Self::session), or call [`drain`](Self::drain) to get the patches since the last drain.
///
/// The events of one file or stream must be applied in order. Events of different files may be interleaved in any way,
/// and the session will be the same. Apply each event once. The [`event`](crate::event) module says which repeats are
/// harmless.
///
/// ```
/// use offshoot_sdk::event::{Event, TextUpdate};
/// use offshoot_sdk::{AgentId, Change, Reducer};
///
/// let mut reducer = Reducer::new();
/// let Change::Snapshot { mut session, .. } = reducer.drain().remove(0).change else { unreachable!() };
/// reducer.apply(Event::new(AgentId::root(), TextUpdate::assistant("Hello")));
/// for patch in reducer.drain() {
///     session.apply(patch)?;
/// }
/// assert_eq!(*session, reducer.session());
/// # Ok::<(), offshoot_sdk::PatchError>(())
/// ```
#[derive(Debug)]
pub struct Reducer {
    state: ReducerState,
    catalog: Catalog,
    /// Whether the caller has chosen the prices, so that no default replaces them.
    has_own_prices: bool,
    /// The current time, if the caller has given one.
    now: Option<Timestamp>,
    lost_after: Duration,
    /// If set, events after this time are ignored.
    as_of: Option<Timestamp>,
    /// The sequence number of the last patch.
    seq: u64,
    patch_version: PatchVersion,
}

/// Everything that is built from events. [`Reducer::reset`] replaces this, and keeps the settings.
#[derive(Debug)]
struct ReducerState {
    graph: Graph,
    request_owners: RequestOwners,
    teams: Teams,
    wake: WakeFacts,
    diagnostics: Diagnostics,
    harness: Ranked<String>,
    title: Ranked<String>,
    /// The rank of the event that set the session's id. Only an event of a higher rank can change the id.
    id_rank: Option<Rank>,
    /// The agents that were moved under the root to break a cycle of parent links.
    in_cycles: Vec<AgentId>,
    /// The number of events so far. It gives an order to nodes and calls that have no timestamp.
    events: u64,
    /// The next time at which an agent can become `lost`, or a wake stops being expected, without any new event.
    deadline: Option<Timestamp>,
    /// The latest time of any event.
    latest_at: Option<Timestamp>,
    replay: ReplayState,
    attachments: AttachmentStore,
    files: SyncedList<ModifiedFile>,
    team_views: BTreeMap<String, TeamView>,
    fields: SessionFields,
    /// The value of `fields` at the last drain.
    sent_fields: SessionFields,
    /// The nodes that events or the clock have changed since the views were built.
    stale: Extent,
    /// Whether the session's own fields, its teams or its diagnostics may have changed since they were built.
    fields_stale: bool,
    /// What was rebuilt after the last drain, and may therefore need patches.
    unsent: Extent,
    /// A finished session that is shown instead of the graph, which then stays empty.
    export: Option<Box<Export>>,
}

impl ReducerState {
    fn new(scope: Scope, prices: Prices) -> Self {
        Self {
            graph: Graph::new(scope, prices),
            request_owners: RequestOwners::default(),
            teams: Teams::default(),
            wake: WakeFacts::default(),
            diagnostics: Diagnostics::default(),
            harness: Ranked::default(),
            title: Ranked::default(),
            id_rank: None,
            in_cycles: Vec::new(),
            events: 0,
            deadline: None,
            latest_at: None,
            replay: ReplayState::default(),
            attachments: AttachmentStore::default(),
            files: SyncedList::default(),
            team_views: BTreeMap::new(),
            fields: SessionFields::default(),
            sent_fields: SessionFields::default(),
            stale: Extent::All,
            fields_stale: true,
            unsent: Extent::All,
            export: None,
        }
    }
}

impl Reducer {
    /// Creates a reducer that keeps all detail and uses English labels.
    pub fn new() -> Self {
        Self::with_scope(Scope::full())
    }

    /// Creates a reducer that keeps only the detail that `scope` asks for.
    pub fn with_scope(scope: Scope) -> Self {
        Self { has_own_prices: false, ..Self::from_parts(scope, Catalog::english(), Prices::built_in()) }
    }

    /// Creates a reducer with the given labels and prices. A program that makes its reducers only in this way does not
    /// contain the built-in ones, which matters for the size of WebAssembly.
    pub fn from_parts(scope: Scope, catalog: Catalog, prices: Prices) -> Self {
        Self {
            state: ReducerState::new(scope, prices),
            catalog,
            has_own_prices: true,
            now: None,
            lost_after: LOST_AFTER,
            as_of: None,
            seq: 0,
            patch_version: PatchVersion::V1,
        }
    }

    /// Sets the language of labels. Call this before you apply the first event.
    #[must_use]
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.catalog = catalog;
        self
    }

    /// Sets the types of patch that [`drain`](Self::drain) returns. The default is version 1. Choose version 2 if the
    /// patches go to [`Session::apply`](crate::Session::apply) or to a client that knows them, because they are far
    /// smaller for streamed output and for long sessions.
    #[must_use]
    pub fn patch_version(mut self, version: PatchVersion) -> Self {
        self.patch_version = version;
        self
    }

    /// Sets how long an agent may have no activity before it is `lost`. The default is ten minutes.
    #[doc(alias = "timeout")]
    #[must_use]
    pub fn lost_after(mut self, silence: Duration) -> Self {
        self.lost_after = silence;
        self
    }

    /// Shows the session as it was at `time`. The clock is fixed at that time, and events with a later timestamp are
    /// ignored.
    #[must_use]
    pub fn as_of(mut self, time: Timestamp) -> Self {
        self.as_of = Some(time);
        self.now = Some(time);
        self
    }

    /// Returns the level of detail that the reducer keeps. Decoders use it to skip data that would be dropped.
    pub fn scope(&self) -> &Scope {
        &self.state.graph.scope
    }

    /// Returns the catalog that the reducer takes its labels from.
    pub fn labels(&self) -> &Catalog {
        &self.catalog
    }

    /// Sets the current time. Before the first call, no agent becomes `lost` for lack of activity.
    ///
    /// You can call this often. It causes new work only when an agent's timeout has passed or the clock went back, and
    /// once a minute if an event's time is in the future.
    pub fn set_now(&mut self, now: Timestamp) {
        if self.as_of.is_none() {
            let deadline_passed = self.state.deadline.is_some_and(|deadline| now >= deadline);
            let is_first_or_earlier = self.now.is_none_or(|before| now < before);
            let horizon = horizon_at(self.now);
            let believes_more = self.state.latest_at > Some(horizon) && horizon_at(Some(now)) != horizon;
            if deadline_passed || is_first_or_earlier || believes_more {
                self.state.stale = Extent::All;
            }
            self.now = Some(now);
        }
    }

    /// Whether a later [`set_now`](Self::set_now) could change the session even without a new event, for example
    /// because a silent agent has yet to become `lost`. If not, the session can be stored as it is.
    pub fn changes_with_time(&mut self) -> bool {
        self.refresh();
        self.now.is_none() || self.state.deadline.is_some() || self.state.latest_at > Some(horizon_at(self.now))
    }

    /// Forgets all events, for example because a file was replaced and must be read again.
    ///
    /// The next patch is a snapshot. Sequence numbers continue from the last patch.
    pub fn reset(&mut self) {
        self.state = ReducerState::new(self.scope().clone(), self.state.graph.models.prices.clone());
    }

    /// Returns every model request that counts toward the session's usage, in no particular order.
    pub fn requests(&mut self) -> impl Iterator<Item = Request<'_>> {
        self.refresh();
        let graph = &self.state.graph;
        let exported = self.state.export.iter().flat_map(|export| &export.requests).map(ExportedRequest::as_request);
        exported.chain(graph.drawing_order().into_iter().map(|index| &graph[index]).flat_map(|node| {
            node.input.usage().into_iter().flat_map(move |usage| {
                let agent_model = usage.agent_model.as_deref();
                usage.requests.iter().filter_map(move |(id, request)| {
                    let (tokens, cost) = request.countable(agent_model)?;
                    let whole = &request.whole;
                    let model = whole.model.as_deref().or(agent_model).map(|model| &*model.name);
                    Some(Request { id, agent_id: &node.id, model, at: whole.at, tokens, exact: !whole.partial, cost })
                })
            })
        }))
    }
}

impl Default for Reducer {
    fn default() -> Self {
        Self::new()
    }
}
