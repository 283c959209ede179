//! `LiveSession`: one session's reducer, the files that feed it, and the events that were pushed to it.

#[cfg(feature = "follow")]
mod caching;

use std::time::SystemTime;

use offshoot_sdk::event::Rank;
use offshoot_sdk::{Event, EventKind, Reducer, Scope, Source, Timestamp};

use super::file_tail::{FileTail, PollRequest};
use super::pushed_log::PushedLog;
use crate::Error;
use crate::harness::catch_panic;

/// A session that is kept up to date. Its owner calls [`poll`](Self::poll) for the files and [`push`](Self::push) for
/// events from hooks and proxies, and reads the result from the reducer.
///
/// The reducer always holds the files as last read, plus the pushed events. Whenever the files are read from their
/// start, the pushed events are applied again. For example, a hook says that a child waits for permission, and then the
/// transcript is replaced: the child is still `waiting` afterwards.
///
/// A session can be unloaded to save memory. It then only collects pushed events, until it is loaded again.
#[derive(Debug)]
pub(crate) struct LiveSession {
    reducer: Reducer,
    files: Option<FileTail>,
    pushed: PushedLog,
    /// Present while the reducer shows a tree from the cache.
    #[cfg(feature = "follow")]
    cached: Option<super::cached_session::CachedSession>,
    is_loaded: bool,
    has_panicked: bool,
}

impl LiveSession {
    /// A loaded session that has only what `reducer` holds already.
    pub fn without_files(reducer: Reducer) -> Self {
        Self {
            reducer,
            files: None,
            pushed: PushedLog::default(),
            #[cfg(feature = "follow")]
            cached: None,
            is_loaded: true,
            has_panicked: false,
        }
    }

    /// A session that is not loaded yet.
    pub fn unloaded(files: FileTail) -> Self {
        Self { files: Some(files), is_loaded: false, ..Self::without_files(Reducer::with_scope(Scope::usage())) }
    }

    /// Reads the files into `reducer`, which replaces the current one, and applies the pushed events.
    ///
    /// It fails, and leaves the session unloaded, only if the session's file cannot be read and nothing was pushed.
    pub fn load(&mut self, reducer: Reducer) -> Result<(), Error> {
        self.unload();
        self.reducer = reducer;
        self.use_prices_of_home();
        self.has_panicked = false;
        let scope = self.reducer.scope().clone();
        let outcome = self.read_files(|files, sink| {
            files.set_scope(scope);
            files.start(sink)
        });
        if let Some(Err(error)) = outcome
            && self.pushed.is_empty()
        {
            self.unload();
            return Err(error);
        }
        self.is_loaded = true;
        self.replay_pushed();
        Ok(())
    }

    /// Forgets all that can be read again. The old reducer is returned, because freeing a large one takes long enough
    /// that the caller should release its locks first.
    pub fn unload(&mut self) -> Reducer {
        self.is_loaded = false;
        #[cfg(feature = "follow")]
        self.cached.take();
        if let Some(files) = &mut self.files {
            files.stop();
        }
        std::mem::replace(&mut self.reducer, Reducer::with_scope(Scope::usage()))
    }

    /// Gives files to a loaded session. They are read by the next full poll.
    pub fn attach(&mut self, mut files: FileTail) {
        files.set_scope(self.reducer.scope().clone());
        self.files = Some(files);
        self.use_prices_of_home();
    }

    /// Gives the reducer the prices of the home that the session's files are in, unless it has its own.
    pub fn use_prices_of_home(&mut self) {
        if let Some(files) = &self.files {
            files.home().give_prices_to(&mut self.reducer);
        }
    }

    pub fn push(&mut self, events: impl IntoIterator<Item = Event>) {
        for mut event in events {
            // The router gives this name to a proxied agent that it does not know. It is the reducer's default anyway,
            // and it must not replace the name of the harness whose files the session has.
            if let EventKind::Session(info) = &mut event.kind {
                info.harness.take_if(|name| event.rank == Rank::Weak && name == "acp");
            }
            if self.is_loaded {
                self.reducer.apply(event.clone());
            }
            if matches!(event.kind, EventKind::Reset) {
                self.pushed = PushedLog::default();
            } else {
                self.pushed.push(event);
            }
        }
    }

    /// Reads what is new in the files, and returns whether there was anything.
    pub fn poll(&mut self, request: &PollRequest) -> bool {
        #[cfg(feature = "follow")]
        if self.is_cached() {
            return false;
        }
        if !self.is_loaded {
            return false;
        }
        let mut was_reset = false;
        let pushed_before = self.pushed.bytes();
        let found = self.read_files(|files, sink| {
            files.poll(request, &mut |event| {
                was_reset |= matches!(event.kind, EventKind::Reset);
                sink(event);
            })
        });
        if !was_reset && self.pushed.bytes() < pushed_before {
            // The files have erased pushed events that the reducer still holds.
            self.reducer.reset();
            // If the file has just disappeared, a later poll looks for it.
            drop(self.read_files(|files, sink| files.start(sink)));
            was_reset = true;
        }
        if was_reset {
            self.replay_pushed();
        }
        found.unwrap_or(false)
    }

    /// Runs `read` with the reducer as its sink. Returns `None` if there are no files, or if a decoder panicked. After
    /// a panic the session keeps what was read, gains a diagnostic, and still takes pushed events.
    fn read_files<T>(&mut self, read: impl FnOnce(&mut FileTail, &mut dyn FnMut(Event)) -> T) -> Option<T> {
        let files = self.files.as_mut()?;
        let mut sink = |event: Event| {
            if let (EventKind::Erased { after }, Some(until)) = (&event.kind, event.at) {
                self.pushed.erase(*after, until);
            }
            self.reducer.apply(event);
        };
        match catch_panic(|| read(files, &mut sink)) {
            Ok(result) => Some(result),
            Err(panic) => {
                files.abandon();
                self.has_panicked = true;
                self.reducer.extend(panic.events(Source::Transcript));
                None
            }
        }
    }

    fn replay_pushed(&mut self) {
        let has_files = self.files.as_ref().is_some_and(|files| files.file().is_some());
        self.reducer.extend(self.pushed.replay(has_files));
    }

    /// The time by the clock of the session's home, or by the system's clock if it has no files to look for.
    pub fn now(&self) -> Timestamp {
        self.files.as_ref().map_or_else(|| SystemTime::now().into(), |files| files.home().now())
    }

    pub fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    /// Whether a decoder has panicked since the session was loaded.
    pub fn has_panicked(&self) -> bool {
        self.has_panicked
    }

    pub fn reducer(&mut self) -> &mut Reducer {
        &mut self.reducer
    }

    pub fn files(&mut self) -> Option<&mut FileTail> {
        self.files.as_mut()
    }

    pub fn pushed(&mut self) -> &mut PushedLog {
        &mut self.pushed
    }
}
