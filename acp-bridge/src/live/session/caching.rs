//! The methods with which a `LiveSession` takes a finished session from the cache, stores one, and goes back to the
//! files.

use std::ops::Range;

use offshoot_sdk::{AgentId, Block, Event, Export, Reducer, Scope};

use super::LiveSession;
use crate::disk::inputs;
use crate::live::cached_session::CachedSession;
use crate::live::file_tail::PollRequest;
use crate::{Error, cache};

impl LiveSession {
    /// Loads the session's tree from the cache, and returns whether it was there.
    ///
    /// The session then takes no event and reads no file. The owner must call [`reload`](Self::reload) when it needs
    /// more, and when [`is_cache_outdated`](Self::is_cache_outdated).
    pub fn load_from_cache(&mut self) -> bool {
        if !self.can_use_cache() {
            return false;
        }
        let Some(files) = &mut self.files else { return false };
        let Some((cached, tree)) = files.find_file().and_then(CachedSession::look_up) else { return false };
        files.start_without_reading();
        self.reducer = Reducer::with_scope(Scope::tree());
        self.reducer.apply(Event::new(AgentId::root(), Export::new(tree, None)));
        self.cached = Some(cached);
        self.is_loaded = true;
        self.has_panicked = false;
        true
    }

    /// Like [`load`](Self::load), and stores the session in the cache if it is finished.
    pub fn load_and_store(&mut self, scope: Scope) -> Result<(), Error> {
        // The search for the file comes first, because the result does not depend on the other sessions that it sees.
        if !self.can_use_cache() || self.files.as_mut().and_then(|files| files.find_file()).is_none() {
            return self.load(Reducer::with_scope(scope));
        }
        let (outcome, inputs) = inputs::record(|| {
            self.load(Reducer::with_scope(scope))?;
            let now = self.now();
            self.reducer.set_now(now);
            inputs::note_clock(&mut self.reducer, now);
            Ok(())
        });
        if let Some(file) = self.files.as_ref().filter(|files| files.is_caught_up()).and_then(|files| files.file()) {
            CachedSession::store(file, &mut self.reducer, inputs);
        }
        outcome
    }

    /// Reads a loaded session's files from their start, and returns what stood in for them, if anything did. If they
    /// cannot be read, the session keeps its last state.
    pub fn reload(&mut self, scope: Scope) -> Result<Option<CachedSession>, Error> {
        let cached = self.cached.take();
        let reducer = self.unload();
        if let Err(error) = self.load_and_store(scope) {
            if let Some(files) = &mut self.files {
                files.restart_later(reducer.scope().clone());
            }
            self.reducer = reducer;
            self.cached = cached;
            self.is_loaded = true;
            return Err(error);
        }
        Ok(cached)
    }

    /// The cache has only what the files say.
    fn can_use_cache(&self) -> bool {
        self.pushed.is_empty() && self.files.as_ref().is_some_and(|files| cache::is_on(files.home()))
    }

    pub fn is_cached(&self) -> bool {
        self.cached.is_some()
    }

    /// Whether events were pushed that the reducer has not taken, because it shows the cache.
    pub fn lacks_pushed_events(&self) -> bool {
        self.is_cached() && !self.pushed.is_empty()
    }

    /// Whether the session is from the cache, and a poll finds that its files have changed.
    pub fn is_cache_outdated(&self, request: &PollRequest) -> bool {
        let is_due = || request.poll_all || self.files.as_ref().is_some_and(|files| files.reads_any(&request.paths));
        self.cached.as_ref().is_some_and(|cached| is_due() && !cached.is_current())
    }

    /// Some of an agent's blocks in [`Scope::conversation`], and how many it has. `range` is given that number. `None`
    /// unless the cache has them all.
    pub fn cached_blocks(&self, agent: &str, range: impl FnOnce(usize) -> Range<usize>) -> Option<(Vec<Block>, usize)> {
        let agent = self.reducer.opened_export()?.session.agent(agent)?;
        self.cached.as_ref()?.blocks(&agent.id, range)
    }
}
