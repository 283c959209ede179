//! Folds events into a session.

mod apply;
mod call;
mod conversation;
mod diagnostics;
mod graph;
mod lane;
mod launches;
mod layout;
mod node;
mod paths;
mod publish;
mod ranked;
mod request_owners;
mod status;
mod status_reports;
mod teams;
mod usage;
mod view;

use std::time::Duration;

pub use request_owners::Request;

use foldhash::HashSet;

use self::diagnostics::Diagnostics;
use self::graph::Graph;
use self::publish::SessionFields;
use self::ranked::Ranked;
use self::request_owners::RequestOwners;
use self::status::Clock;
use self::teams::Teams;
use crate::event::Rank;
use crate::ids::{AgentId, ToolCallId};
use crate::present::Catalog;
use crate::scope::Scope;
use crate::time::Timestamp;

pub(crate) const LOST_AFTER: Duration = Duration::from_secs(600);

/// Folds [`Event`](crate::Event)s into a [`Session`](crate::Session). It is a plain value, with no I/O and no clock.
///
/// Drive it in three steps, as often as you like:
///
/// 1. Give it events with [`apply`](Self::apply) or `extend`. That only marks what changed.
/// 2. Tell it the time with [`set_now`](Self::set_now), if silent agents should become `lost`.
/// 3. Take the [`session`](Self::session), or [`drain`](Self::drain) the patches since the last drain.
///
/// Events of one file or stream must come in order. How files interleave does not change the session, and neither does
/// a repeated event, unless it is a chunk of text or a diagnostic.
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
    clock: Clock,
    as_of: Option<Timestamp>,
    seq: u64,
}

/// All that events have built, and that [`Reducer::reset`] forgets.
#[derive(Debug)]
struct ReducerState {
    graph: Graph,
    request_owners: RequestOwners,
    teams: Teams,
    diagnostics: Diagnostics,
    harness: Ranked<String>,
    title: Ranked<String>,
    id_rank: Option<Rank>,
    /// Calls that some link names, whose arrival can move a child.
    linked_calls: HashSet<ToolCallId>,
    in_cycles: Vec<AgentId>,
    events: u64,
    deadline: Option<Timestamp>,
    fields: SessionFields,
    sent_fields: SessionFields,
    /// The views are behind the events or the clock.
    stale: bool,
    /// The views may be ahead of the patches.
    unsent: bool,
}

impl ReducerState {
    fn new(scope: Scope) -> Self {
        Self {
            graph: Graph::new(scope),
            request_owners: RequestOwners::default(),
            teams: Teams::default(),
            diagnostics: Diagnostics::default(),
            harness: Ranked::default(),
            title: Ranked::default(),
            id_rank: None,
            linked_calls: HashSet::default(),
            in_cycles: Vec::new(),
            events: 0,
            deadline: None,
            fields: SessionFields::default(),
            sent_fields: SessionFields::default(),
            stale: true,
            unsent: true,
        }
    }
}

impl Reducer {
    /// A reducer that keeps everything, with English labels.
    pub fn new() -> Self {
        Self::with_scope(Scope::full())
    }

    /// A reducer that keeps no more than `scope` asks for.
    pub fn with_scope(scope: Scope) -> Self {
        let clock = Clock { now: None, lost_after: LOST_AFTER };
        Self { state: ReducerState::new(scope), catalog: Catalog::english(), clock, as_of: None, seq: 0 }
    }

    /// Sets the language of labels. Call it before the first event.
    #[must_use]
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.catalog = catalog;
        self
    }

    /// Sets how long an agent may be silent before it is `lost`. The default is ten minutes.
    #[must_use]
    pub fn lost_after(mut self, silence: Duration) -> Self {
        self.clock.lost_after = silence;
        self
    }

    /// Shows the session as it stood at this time: the clock stays there, and later events are ignored.
    #[must_use]
    pub fn as_of(mut self, time: Timestamp) -> Self {
        (self.as_of, self.clock.now) = (Some(time), Some(time));
        self
    }

    /// What it keeps. Decoders use this to skip the rest.
    pub fn scope(&self) -> &Scope {
        &self.state.graph.scope
    }

    /// The language of its labels.
    pub fn labels(&self) -> &Catalog {
        &self.catalog
    }

    /// Tells it the time. Until then, silence makes no agent `lost`. This is cheap when it changes nothing.
    pub fn set_now(&mut self, now: Timestamp) {
        if self.as_of.is_none() {
            let deadline_passed = self.state.deadline.is_some_and(|deadline| now >= deadline);
            self.state.stale |= deadline_passed || self.clock.now.is_none_or(|before| now < before);
            self.clock.now = Some(now);
        }
    }

    /// Forgets all events, for when a file was replaced. The next patch is a snapshot, and its number goes on rising.
    pub fn reset(&mut self) {
        self.state = ReducerState::new(self.scope().clone());
    }

    /// Every request that the session's usage counts, in no particular order.
    pub fn requests(&mut self) -> impl Iterator<Item = Request<'_>> {
        self.refresh();
        let graph = &self.state.graph;
        graph.order.iter().map(|&index| &graph[index]).flat_map(|node| {
            node.usage().into_iter().flat_map(|usage| &usage.requests).filter_map(|(id, request)| {
                let (model, tokens) = (
                    request.model.as_deref().or(node.attributes.model.get().map(String::as_str)),
                    request.countable()?,
                );
                Some(Request { id, agent_id: &node.id, model, at: request.at, tokens, exact: !request.partial })
            })
        })
    }
}

impl Default for Reducer {
    fn default() -> Self {
        Self::new()
    }
}
