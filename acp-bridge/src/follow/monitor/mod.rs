//! `Monitor`: lists a home's sessions and opens any of them, live from files, hooks and proxies together.
//!
//! The sessions are held by a `HomeFollower`. This module adds the listener and the router that feed it, and the
//! methods that open a session.

mod dispatcher;

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use offshoot_sdk::{Catalog, Event, Reducer, Scope};

use self::dispatcher::{Dispatcher, ListenerThread};
use super::loading::Demand;
use super::{AttentionEvents, Follower, HomeChanges, HomeFollower, SessionPage, SessionTeam, lock};
use crate::hooks::Delivery;
use crate::{Bridge, Error, SessionFile};

/// How often a thread that waits for a session checks whether it has arrived, or whether it has been read.
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// Lists a home's sessions and opens any of them, live from files, hooks and proxies together. It needs the cargo
/// features `follow` and `hooks`.
///
/// Each session is held once. Its row in the list and all [`Follower`]s that are opened for it, in any language, read
/// the same state, so they agree. A session that only hooks or a proxy have reported is listed and opens like any
/// other.
///
/// The home is not scanned until a list is first asked for, so a monitor is also the cheap way to open one session.
/// Clones share everything. The threads stop when the last clone, follower and stream are dropped.
///
/// ```
/// use offshoot_acp_bridge::follow::Monitor;
/// use offshoot_acp_bridge::hooks::Delivery;
/// use offshoot_acp_bridge::{Bridge, Home};
/// use offshoot_sdk::Scope;
///
/// # let folder = tempfile::tempdir()?;
/// let monitor = Monitor::new(&Bridge::new(Home::at(folder.path()))); // or `Bridge::from_env()`
/// monitor.listen()?; // for `offshoot hook` and `offshoot proxy`
/// let payload = r#"{"session_id": "s1", "hook_event_name": "UserPromptSubmit", "prompt": "Take stock"}"#;
/// monitor.deliver(&Delivery::hook("claude", payload)); // or hand over payloads yourself
///
/// let row = &monitor.sessions("", 0, 20).sessions[0];
/// let follower = monitor.open(&row.summary.id)?;
/// assert_eq!(follower.session(&Scope::tree()).root().status, row.summary.status);
/// let patches = follower.subscribe(Scope::conversation(), None); // a `futures::Stream`
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Monitor {
    home: HomeFollower,
    scope: Scope,
    dispatcher: Arc<Dispatcher>,
    listener: Arc<Mutex<Option<ListenerThread>>>,
}

impl Monitor {
    /// A monitor that opens sessions with [`Scope::conversation`] and English labels.
    pub fn new(bridge: &Bridge) -> Self {
        Self::with_scope(bridge, Scope::conversation())
    }

    /// A monitor whose opened sessions keep no more than `scope` asks for. The lists need at least [`Scope::tree`], so
    /// a smaller scope is raised to that.
    pub fn with_scope(bridge: &Bridge, scope: Scope) -> Self {
        let scope = if scope.wants_tree() { scope } else { Scope::tree() };
        let home = HomeFollower::unscanned(bridge);
        let dispatcher = Arc::new(Dispatcher::new(home.shared.clone(), scope.clone()));
        Self { home, scope, dispatcher, listener: Arc::default() }
    }

    /// A clone whose lists and opened sessions have labels in another language.
    #[must_use]
    #[doc(alias("catalog", "locale"))]
    pub fn in_language(&self, catalog: &Catalog) -> Self {
        Self { home: self.home.in_language(catalog), ..self.clone() }
    }

    /// Starts to receive what `offshoot hook` and `offshoot proxy` send in this home. A second call does nothing.
    ///
    /// If this fails, for example in a read-only home, the monitor still follows the files.
    pub fn listen(&self) -> Result<(), Error> {
        let mut listener = lock(&self.listener);
        if listener.is_none() {
            *listener = Some(ListenerThread::start(self.dispatcher.clone())?);
        }
        Ok(())
    }

    /// Stops listening, and removes the listener's file from the home. Call it before the process exits if a clone of
    /// the monitor may not be dropped by then.
    pub fn stop_listening(&self) {
        lock(&self.listener).take();
    }

    /// Takes a hook's payload or a proxied message that arrived in another way, such as over HTTP. Returns whether it
    /// named a session. It never waits for a session's files to be read.
    pub fn deliver(&self, delivery: &Delivery) -> bool {
        self.dispatcher.deliver(delivery)
    }

    /// Adds events that you have decoded yourself to a session. If `harness` is not a name that the bridge knows, the
    /// events go to the session with this id in any harness.
    pub fn inject(&self, harness: &str, session_id: &str, events: Vec<Event>) {
        self.dispatcher.inject(harness, session_id, events);
    }

    /// One page of the home's sessions, newest first. See [`HomeFollower::sessions`].
    pub fn sessions(&self, query: &str, offset: usize, limit: usize) -> SessionPage {
        self.dispatcher.add_losses(self.home.sessions(query, offset, limit))
    }

    /// The sessions that need input, and then those that work. See [`HomeFollower::at_work`].
    pub fn at_work(&self) -> SessionPage {
        self.dispatcher.add_losses(self.home.at_work())
    }

    /// Gives an event when a session needs input, is done or has failed. See [`HomeFollower::attention`].
    #[doc(alias("notifications", "done"))]
    pub fn attention(&self) -> AttentionEvents {
        self.home.attention_keeping(self.clone())
    }

    /// The home's teams. See [`HomeFollower::teams`].
    pub fn teams(&self) -> Vec<SessionTeam> {
        self.home.teams()
    }

    /// Gives an item at once, and then whenever the lists may have changed.
    pub fn changes(&self) -> HomeChanges {
        self.home.changes_keeping(self.clone())
    }

    /// Opens a session by its id, a unique prefix, or a row's [`target`](super::SessionRow::target). The id is never
    /// taken for a path, so it is safe for remote input.
    ///
    /// This blocks while the session is read, unless it is open already. The conversation stays in memory while any
    /// follower or subscription of it exists, and for 30 seconds more.
    pub fn open(&self, id: &str) -> Result<Follower, Error> {
        Ok(self.handle(self.home.shared.open(id, &self.scope, Demand::Blocks)?))
    }

    /// Like [`open`](Self::open), but reads no more than it must. Use it to serve a user interface.
    ///
    /// `expected` is what you will ask for first. If it has no blocks, only the tree is read. If the home has a cache,
    /// a finished session's files are not read at all: its tree, and the first and last [pages](Follower::page) of each
    /// conversation, come from there.
    ///
    /// The follower gives the same answers as any other. It reads the files when you ask for more, or when they change,
    /// and its subscriptions may then get a new snapshot. If the files are gone by then, it has no further blocks.
    #[doc(alias("cache", "lazy"))]
    pub fn open_lazily(&self, id: &str, expected: &Scope) -> Result<Follower, Error> {
        Ok(self.handle(self.home.shared.open(id, &self.scope, Demand::of(expected, true))?))
    }

    /// Like [`open`](Self::open), but waits up to `timeout` for a hook or a proxy to report a session that is unknown.
    pub fn open_within(&self, id: &str, timeout: Duration) -> Result<Follower, Error> {
        let began = Instant::now();
        let not_found = match self.open(id) {
            Err(error @ Error::NotFound { .. }) => error,
            outcome => return outcome,
        };
        while began.elapsed() < timeout {
            std::thread::sleep(RETRY_INTERVAL);
            if self.home.shared.has_pushed_session(id) {
                return self.open(id);
            }
        }
        Err(not_found)
    }

    /// Opens a session that [`Bridge::find`] has found. It may be a log, or a transcript outside the home.
    pub fn open_file(&self, file: SessionFile) -> Result<Follower, Error> {
        if self.home.shared.is_own_file(&file) {
            return Ok(self.handle(self.home.shared.open_file(file, &self.scope)?));
        }
        // A proxy that writes this log also sends the same messages to the listener, which would show them twice.
        let is_acp_log = file.is_acp_log();
        let follower = Follower::start(&self.home.shared.bridge, file, Reducer::with_scope(self.scope.clone()))?;
        Ok(if is_acp_log { self.handle(follower) } else { self.add_follower(follower) })
    }

    /// Passes on what hooks and proxies say to a follower that you started yourself, such as one that reads a pipe.
    /// The follower's session is recognized by its id. Use the returned handle: it keeps the monitor alive, and has
    /// the monitor's language.
    #[must_use]
    pub fn add_follower(&self, follower: Follower) -> Follower {
        if follower.shared.is_standalone() {
            self.dispatcher.subscribe(&follower);
        }
        self.handle(follower)
    }

    fn handle(&self, follower: Follower) -> Follower {
        let mut follower = follower.in_language(self.home.catalog());
        follower.monitor = Some(Arc::new(AssertUnwindSafe(self.clone())));
        follower
    }
}
