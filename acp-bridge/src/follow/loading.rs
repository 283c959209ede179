//! Delays reading a session's conversation until someone needs it.
//!
//! A session that was opened lazily is in one of three states, and only ever moves down this table while it is open:
//!
//! | state | has | leaves when |
//! | --- | --- | --- |
//! | cached | the tree, and the ends of each conversation | its files change, an event is pushed, or more is needed |
//! | tree | the tree, from the files | any block is needed |
//! | whole | all that the monitor's scope keeps | never |
//!
//! Each move reads the files from their start. Subscribers get a new snapshot then, unless nothing has changed for them.

use std::ops::Range;

use offshoot_sdk::{Block, PatchVersion, Reducer, Scope, Session};

use super::lock;
use super::shared_session::{SessionState, SharedSession};
use crate::Error;
use crate::live::{LiveSession, PollRequest};

/// What a reader needs of a session, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Demand {
    #[default]
    Tree,
    /// The patches to blocks. A cached session meets this demand, because it has no patches.
    BlockPatches,
    Blocks,
}

impl Demand {
    /// The demand of a reader with this scope. One that is `paged` asks for blocks separately.
    pub fn of(scope: &Scope, paged: bool) -> Self {
        match (scope.wants_any_blocks(), paged) {
            (false, _) => Self::Tree,
            (true, true) => Self::BlockPatches,
            (true, false) => Self::Blocks,
        }
    }
}

/// The conversation of an open session, while it has not been read.
#[derive(Debug)]
pub(super) struct DeferredConversation {
    scope: Scope,
    /// The most that any reader has needed.
    demand: Demand,
    /// The files could not be read. Readers get what has been loaded so far, until the next full poll tries again.
    has_failed: bool,
}

impl DeferredConversation {
    /// `None` if the scope has no conversation.
    pub fn of(scope: &Scope) -> Option<Self> {
        scope.wants_any_blocks().then(|| Self { scope: scope.clone(), demand: Demand::Tree, has_failed: false })
    }
}

/// Loads what `demand` needs of a session that is being opened. The list may have loaded its tree already.
pub(super) fn load_for_opening(live: &mut LiveSession, scope: &Scope, demand: Demand) -> Result<(), Error> {
    if demand == Demand::Blocks {
        return live.load(Reducer::with_scope(scope.clone()));
    }
    if demand == Demand::Tree && live.is_loaded() && !live.is_cached() {
        live.poll(&PollRequest { poll_all: true, ..PollRequest::default() });
        if live.files().is_some_and(|files| files.is_caught_up()) {
            return Ok(());
        }
    }
    if live.load_from_cache() {
        return Ok(());
    }
    live.load_and_store(if demand == Demand::Tree { Scope::tree() } else { scope.clone() })
}

impl SessionState {
    pub fn raise_demand(&mut self, demand: Demand) {
        if let Some(deferred) = &mut self.deferred {
            deferred.demand = deferred.demand.max(demand);
        }
    }

    /// Whether a reader with this demand can be served without reading the files.
    pub fn meets(&self, demand: Demand) -> bool {
        let has_enough = match demand {
            Demand::Tree => true,
            Demand::BlockPatches => self.live.is_cached(),
            Demand::Blocks => false,
        };
        !self.live.lacks_pushed_events()
            && (has_enough || self.deferred.as_ref().is_none_or(|deferred| deferred.has_failed))
    }

    fn highest_demand(&self) -> Demand {
        self.deferred.as_ref().map_or(Demand::Tree, |deferred| deferred.demand)
    }

    fn tree(&mut self) -> Session {
        let now = self.live.now();
        self.live.reducer().set_now(now);
        self.live.reducer().session_in(&Scope::tree())
    }
}

impl SharedSession {
    /// Runs `read` on a reducer that has the conversation, which may have to be read first.
    pub fn with_conversation<T>(&self, read: impl FnOnce(&mut Reducer) -> T) -> T {
        self.numbered(Demand::Blocks, read).1
    }

    /// Reads the files if the session does not meet this demand yet.
    pub fn meet(&self, state: &mut SessionState, demand: Demand) {
        state.raise_demand(demand);
        if !state.meets(demand) {
            self.read_from_start(state);
        }
    }

    /// Reads what is new in the files, and what subscribers are waiting for. Returns whether there was anything.
    pub fn poll(&self, state: &mut SessionState, request: &PollRequest) -> bool {
        if let Some(deferred) = &mut state.deferred {
            deferred.has_failed &= !request.poll_all;
        }
        let must_read = !state.meets(state.highest_demand()) || state.live.is_cache_outdated(request);
        (must_read && self.read_from_start(state)) || state.live.poll(request)
    }

    /// Some of an agent's blocks, and how many it has. `range` is given that number, and must stay within it.
    pub fn blocks(
        &self,
        state: &mut SessionState,
        agent: &str,
        range: impl Fn(usize) -> Range<usize>,
    ) -> Option<(Vec<Block>, usize)> {
        self.meet(state, Demand::BlockPatches);
        if state.deferred.as_ref().is_some_and(|deferred| deferred.scope == Scope::conversation())
            && let Some(cached) = state.live.cached_blocks(agent, &range)
        {
            return Some(cached);
        }
        self.meet(state, Demand::Blocks);
        self.send(state);
        let (_, total) = state.live.reducer().blocks(agent, 0..0)?;
        state.live.reducer().blocks(agent, range(total))
    }

    /// Reads the files in the scope that the readers need, and returns whether they could be read.
    fn read_from_start(&self, state: &mut SessionState) -> bool {
        self.send(state);
        let tree_before = state.tree();
        let lacked_events = state.live.lacks_pushed_events();
        let conversation = state.deferred.take_if(|deferred| deferred.demand > Demand::Tree);
        let scope = conversation.as_ref().map_or_else(Scope::tree, |conversation| conversation.scope.clone());
        let outcome = state.live.reload(scope);
        // Subscribers may be waiting for a snapshot.
        lock(&self.backlog).must_wake = true;
        let Ok(cached) = outcome else {
            if let Some(conversation) = conversation {
                state.deferred = Some(DeferredConversation { has_failed: true, ..conversation });
            }
            return false;
        };
        // A subscriber holds blocks only if they came from the cache.
        let has_same_blocks = !lacked_events && cached.is_none_or(|cached| cached.is_current());
        if has_same_blocks && state.tree() == tree_before {
            state.live.reducer().drain_as(PatchVersion::V2, &Scope::tree());
        }
        true
    }
}
