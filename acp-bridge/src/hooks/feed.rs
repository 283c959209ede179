//! Keeps a [`Roster`], the list of running subagents, up to date. It combines deliveries from hooks and proxies with
//! the transcripts of recently active sessions.

use std::collections::HashMap;
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use offshoot_sdk::{Reducer, Roster, Scope, TerminalState, Timestamp};

use super::{Boundary, Delivery, Listener, Routed, Router};
use crate::harness::catch_panic;
use crate::live::{FileTail, LiveSession, PollRequest};
use crate::{Bridge, Error};

/// A scan picks up a session only if one of its files was written within this time. A session with no running child is
/// dropped after this time without activity.
///
/// The value is much longer than the time after which a silent agent counts as `lost`. A child that waits for a long
/// build writes nothing, but its live process shows that it is still running.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3600);

/// How often the home is scanned for sessions that no hook has reported.
const SCAN_INTERVAL: Duration = Duration::from_secs(30);

/// Updates a [`Roster`] from hooks, proxied ACP connections and the files of recent sessions. Call [`poll`](Self::poll)
/// on a timer.
///
/// The first poll rebuilds the roster from the files. Files do not record a terminal, so a session is linked to its
/// terminal again when its next hook arrives. A host that remembers the link can restore it at once with
/// [`Roster::start`].
///
/// ```no_run
/// use offshoot_acp_bridge::Bridge;
/// use offshoot_acp_bridge::hooks::RosterFeed;
/// use offshoot_sdk::Roster;
///
/// let mut feed = RosterFeed::listen(&Bridge::from_env(), Roster::new())?;
/// let now = std::time::SystemTime::now().into();
/// let in_tab = feed.poll(now).in_terminal("tab-1", now);
/// # Ok::<(), offshoot_acp_bridge::Error>(())
/// ```
#[derive(Debug)]
pub struct RosterFeed {
    bridge: Bridge,
    roster: Roster,
    router: Router,
    listener: Option<Listener>,
    sessions: HashMap<String, FeedSession>,
    scanned_at: Option<Timestamp>,
}

/// A session whose files the feed reads at each poll.
#[derive(Debug)]
struct FeedSession {
    live: LiveSession,
    last_active_at: Timestamp,
}

impl RosterFeed {
    /// Creates a feed with no listener. It reads files, and gets hooks only through [`deliver`](Self::deliver).
    pub fn new(bridge: &Bridge, roster: Roster) -> Self {
        let router = Router::with_scope(bridge, Scope::tree());
        Self { bridge: bridge.clone(), roster, router, listener: None, sessions: HashMap::new(), scanned_at: None }
    }

    /// Creates a feed that also receives deliveries through its own [`Listener`].
    pub fn listen(bridge: &Bridge, roster: Roster) -> Result<Self, Error> {
        Ok(Self { listener: Some(Listener::bind(bridge.home())?), ..Self::new(bridge, roster) })
    }

    /// The roster as of the last poll.
    pub fn roster(&mut self) -> &mut Roster {
        &mut self.roster
    }

    /// Applies the deliveries that have arrived and reads what is new in the files. It blocks only for disk access.
    pub fn poll(&mut self, now: Timestamp) -> &mut Roster {
        while let Some(delivery) = self.listener.as_mut().and_then(|listener| listener.next().now_or_never()?) {
            self.deliver(&delivery, now);
        }
        if self.scanned_at.is_none_or(|then| now.since(then) >= SCAN_INTERVAL) {
            self.scan_home(now);
        }
        let Self { sessions, roster, .. } = self;
        sessions.retain(|id, session| {
            session.poll(roster, id, now);
            let is_idle = now.since(session.last_active_at) > IDLE_TIMEOUT && roster.in_session(id, now).is_none();
            if is_idle {
                roster.reset(id);
            }
            !is_idle && !roster.has_ended(id)
        });
        roster
    }

    /// Applies one delivery, such as a hook that arrived over HTTP.
    pub fn deliver(&mut self, delivery: &Delivery, now: Timestamp) {
        // The router catches a decoder's panic, but it also calls other code of the harness.
        let Ok(Some(routed)) = catch_panic(|| self.router.route(delivery, now)) else { return };
        let terminal = routed.terminal_id.as_deref();
        let id = &routed.session_id;
        let at = delivery.event_time(now);
        if self.starts_session(&routed, delivery) {
            // The roster cleared the session's events when it ended, so its files must be read again from the start.
            if self.roster.has_ended(id) {
                self.sessions.remove(id);
            }
            self.roster.start(terminal, id, at);
        }
        if routed.boundary == Some(Boundary::End) {
            self.roster.end(terminal, id, at);
            return;
        }
        // Applying no events asks the roster whether it accepts events of this session from this terminal.
        if !self.roster.apply(terminal, id, []) {
            return;
        }
        let session = FeedSession::get_or_add(&mut self.sessions, &self.bridge, &routed.harness, id, now);
        if let Some(files) = session.live.files()
            && let Some(path) = routed.transcript
        {
            files.set_announced_path(path);
        }
        session.update(&mut self.roster, id, |live| live.push(routed.events));
    }

    /// Decides whether a delivery shows that its session is running, so that the roster starts it.
    ///
    /// A delivery with no terminal id does so if it is a session start or a prompt. With a terminal id, the answer
    /// depends on the terminal's state, because starting a session ends the one that ran there before. For example, a
    /// late `SubagentStop` hook of an earlier session must not replace the terminal's current session.
    fn starts_session(&self, routed: &Routed, delivery: &Delivery) -> bool {
        let Some(terminal) = &routed.terminal_id else {
            return matches!(routed.boundary, Some(Boundary::Start | Boundary::Prompt));
        };
        match (self.roster.terminal_state(terminal), routed.boundary) {
            // A harness runs internal sessions, for example to generate a title. They have no transcript, and must not
            // replace the terminal's session.
            (TerminalState::Live, Some(Boundary::Start)) => routed.transcript.is_some() || !delivery.is_hook(),
            (_, Some(Boundary::Start)) => true,
            // An agent may run another agent in its own terminal. After the inner one has ended, the outer one gets the
            // terminal back with its next prompt.
            (TerminalState::Vacant, Some(Boundary::Prompt)) => true,
            // The session began before this process did, so its start was missed.
            (TerminalState::Unknown, _) => routed.transcript.is_some() && !self.roster.has_ended(&routed.session_id),
            _ => false,
        }
    }

    /// Follows every session that has a recently written transcript. Children's transcripts count too, because a root
    /// writes nothing while it waits for its children.
    fn scan_home(&mut self, now: Timestamp) {
        self.scanned_at = Some(now);
        let bridge = &self.bridge;
        for file in bridge.transcript_files() {
            let Some(written_at) = file.written_within(IDLE_TIMEOUT, now) else { continue };
            let root = file.root().unwrap_or(file);
            let session = FeedSession::get_or_add(&mut self.sessions, bridge, root.harness(), root.id(), written_at);
            if let Some(files) = session.live.files() {
                files.set_listed_file(root);
            }
        }
    }
}

impl FeedSession {
    /// The session with this id, which is added if it is new. The key is the id alone, as in the roster.
    fn get_or_add<'a>(
        sessions: &'a mut HashMap<String, Self>,
        bridge: &Bridge,
        harness: &str,
        id: &str,
        active_at: Timestamp,
    ) -> &'a mut Self {
        let session = sessions.entry(id.to_owned()).or_insert_with(|| {
            let mut live = LiveSession::without_files(Reducer::with_scope(Scope::tree()));
            live.attach(FileTail::of_id(bridge, Some(harness), id));
            Self { live, last_active_at: active_at }
        });
        session.last_active_at = session.last_active_at.max(active_at);
        session
    }

    /// Runs `work` on the live session, unless the session has ended.
    ///
    /// The roster owns each session's reducer, because it answers questions between polls. It lends the reducer to the
    /// live session for the time of this call.
    fn update<T>(&mut self, roster: &mut Roster, id: &str, work: impl FnOnce(&mut LiveSession) -> T) -> Option<T> {
        let reducer = roster.reducer(id)?;
        std::mem::swap(reducer, self.live.reducer());
        self.live.use_prices_of_home();
        let result = work(&mut self.live);
        std::mem::swap(reducer, self.live.reducer());
        Some(result)
    }

    /// Applies what is new in the session's files to the roster.
    fn poll(&mut self, roster: &mut Roster, id: &str, now: Timestamp) {
        let Some(files) = self.live.files() else { return };
        let was_found = files.file().is_some();
        // A file that has moved is searched for at once. One that was never found is left to the scan of the home.
        files.set_searching(was_found);
        let found_anything = self.update(roster, id, |live| live.poll(&PollRequest::all()));
        if was_found && found_anything == Some(true) {
            self.last_active_at = now;
        }
    }
}
