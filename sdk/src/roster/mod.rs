//! The roster: lists the child agents that are running at the moment, for each session and for each terminal of a host
//! application. It keeps one reducer for each live session, and tracks which session runs in which terminal.

mod lru;
#[cfg(test)]
mod tests;
mod view;

use std::time::Duration;

use self::lru::LruMap;
pub use self::view::RunningChildren;
use crate::event::Event;
use crate::present::Catalog;
use crate::prices::Prices;
use crate::reducer::{LOST_AFTER, Reducer};
use crate::scope::Scope;
use crate::time::Timestamp;

/// The default limit on listed children. It is more than a tab or a status bar can show.
const MAX_CHILDREN: usize = 64;

/// Lists the child agents that are running at the moment, by session id or by the host application's own terminal id.
///
/// The roster keeps the agent tree of each live session. A child is listed while its status is running or waiting, and
/// is left out once it has ended or is `lost`. A terminal has one session at a time, from [`start`](Self::start) until
/// [`end`](Self::end) or the next start. The roster reads no clock: the caller passes the time.
///
/// ```
/// use offshoot_sdk::event::{Event, Link};
/// use offshoot_sdk::{AgentId, Roster, Timestamp};
///
/// let mut roster = Roster::new();
/// let now = Timestamp::from_millis(0);
/// roster.start(Some("tab-1"), "session", now);
/// roster.apply(Some("tab-1"), "session", [Event::new("child", Link::new(AgentId::root())).at(now)]);
/// assert_eq!(roster.in_terminal("tab-1", now).unwrap().children[0].id, "child");
/// roster.end(Some("tab-1"), "session", now);
/// assert_eq!(roster.in_terminal("tab-1", now), None);
/// ```
#[doc(alias("running", "active"))]
#[derive(Debug)]
pub struct Roster {
    max_children: usize,
    lost_after: Duration,
    catalog: Catalog,
    prices: Option<Prices>,
    sessions: LruMap<RosterSession>,
    /// The last session of each terminal, or `None` once the host has closed the terminal.
    terminals: LruMap<Option<TerminalSession>>,
}

#[derive(Debug, Default)]
struct RosterSession {
    reducer: Option<Box<Reducer>>,
    has_ended: bool,
    /// When the session last ended. This is kept when the session is resumed, to hide the children of its earlier run.
    ended_at: Option<Timestamp>,
}

#[derive(Debug)]
struct TerminalSession {
    session: String,
    is_live: bool,
}

/// What a [`Roster`] knows about a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TerminalState {
    /// The roster has not seen a session start in the terminal.
    Unknown,
    /// A session is running in the terminal.
    Live,
    /// The terminal's last session has ended.
    Vacant,
    /// The host has closed the terminal.
    Closed,
}

impl Roster {
    /// Creates an empty roster with English labels.
    pub fn new() -> Self {
        Self {
            max_children: MAX_CHILDREN,
            lost_after: LOST_AFTER,
            catalog: Catalog::english(),
            prices: None,
            sessions: LruMap::new(),
            terminals: LruMap::new(),
        }
    }

    /// Sets the most children that are listed for one session. The default is 64.
    #[must_use]
    pub fn max_children(mut self, count: usize) -> Self {
        self.max_children = count;
        self
    }

    /// Sets how long a child may have no activity before it is `lost` and left out. The default is ten minutes.
    #[must_use]
    pub fn lost_after(mut self, silence: Duration) -> Self {
        self.lost_after = silence;
        self
    }

    /// Sets the language of labels.
    #[must_use]
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.catalog = catalog;
        self
    }

    /// Sets the prices from which the children's costs are computed.
    #[must_use]
    pub fn prices(mut self, prices: Prices) -> Self {
        self.prices = Some(prices);
        self
    }

    /// Records that a session has started or resumed. This ends any other session in the same terminal. Repeating the
    /// call changes nothing.
    pub fn start(&mut self, terminal: Option<&str>, session: &str, now: Timestamp) {
        if let Some(terminal) = terminal {
            if self.session_in(terminal) != Some(session) {
                self.end_in_terminal(terminal, now);
            }
            *self.terminals.touch(terminal) = Some(TerminalSession { session: session.to_owned(), is_live: true });
        }
        self.sessions.touch(session).has_ended = false;
    }

    /// Records that a session has ended in `terminal`, or in all terminals if `terminal` is `None`.
    ///
    /// The call is ignored if `terminal` is not running this session. So a late end of the previous session does not
    /// end the current one. A session that is also open in another terminal stays live there.
    pub fn end(&mut self, terminal: Option<&str>, session: &str, now: Timestamp) {
        let mut terminals = self.terminals_of(session);
        if terminal.is_none() && terminals.is_empty() {
            self.mark_ended(session, now);
        }
        terminals.retain(|id| terminal.is_none_or(|terminal| terminal == id));
        for terminal in &terminals {
            self.end_in_terminal(terminal, now);
        }
    }

    /// Records that the host has closed a terminal. This ends the terminal's session, unless another terminal has it
    /// too.
    pub fn close_terminal(&mut self, terminal: &str, now: Timestamp) {
        self.end_in_terminal(terminal, now);
        *self.terminals.touch(terminal) = None;
    }

    /// Applies events to a session. Returns false if the events were dropped.
    ///
    /// Events are dropped if the session has ended, or if `terminal` is given and is not running this session. If
    /// `terminal` is `None`, you do not need to call [`start`](Self::start) first.
    pub fn apply(&mut self, terminal: Option<&str>, session: &str, events: impl IntoIterator<Item = Event>) -> bool {
        if terminal.is_some_and(|terminal| self.session_in(terminal) != Some(session)) {
            return false;
        }
        if let Some(terminal) = terminal {
            self.terminals.touch(terminal);
        }
        let Some(reducer) = self.reducer(session) else { return false };
        reducer.extend(events);
        true
    }

    /// Returns the reducer that holds a session's tree, and creates it if there is none. Returns `None` if the session
    /// has ended.
    pub fn reducer(&mut self, session: &str) -> Option<&mut Reducer> {
        if self.has_ended(session) {
            return None;
        }
        let new = || {
            let reducer = Reducer::with_scope(Scope::tree()).catalog(self.catalog.clone()).lost_after(self.lost_after);
            Box::new(match &self.prices {
                Some(prices) => reducer.prices(prices.clone()),
                None => reducer,
            })
        };
        Some(self.sessions.touch(session).reducer.get_or_insert_with(new))
    }

    /// Forgets a session's events, to free memory or to read its files again. The session stays in its terminals.
    pub fn reset(&mut self, session: &str) {
        if let Some(tracked) = self.sessions.get_mut(session) {
            tracked.reducer = None;
        }
    }

    /// Returns whether a session has ended and has not started again.
    pub fn has_ended(&self, session: &str) -> bool {
        self.sessions.get(session).is_some_and(|tracked| tracked.has_ended)
    }

    /// Returns the state of a terminal.
    pub fn terminal_state(&self, terminal: &str) -> TerminalState {
        match self.terminals.get(terminal) {
            None => TerminalState::Unknown,
            Some(None) => TerminalState::Closed,
            Some(Some(last_session)) if last_session.is_live => TerminalState::Live,
            Some(Some(_)) => TerminalState::Vacant,
        }
    }

    /// Returns the id of the session that is running in a terminal.
    pub fn session_in(&self, terminal: &str) -> Option<&str> {
        let last_session = self.terminals.get(terminal)?.as_ref()?;
        last_session.is_live.then_some(&last_session.session)
    }

    /// Returns the running children of a terminal's session, or `None` if there are none.
    pub fn in_terminal(&mut self, terminal: &str, now: Timestamp) -> Option<RunningChildren> {
        let session = self.session_in(terminal)?.to_owned();
        self.in_session(&session, now)
    }

    /// Returns the running children of a session, or `None` if there are none.
    pub fn in_session(&mut self, session: &str, now: Timestamp) -> Option<RunningChildren> {
        let tracked = self.sessions.get_mut(session)?;
        let reducer = tracked.reducer.as_mut()?;
        reducer.set_now(now);
        let running = RunningChildren::of(reducer.session(), tracked.ended_at, self.max_children);
        if running.children.is_empty() && running.overflow == 0 {
            return None;
        }
        Some(RunningChildren { session_id: session.to_owned(), terminal_ids: self.terminals_of(session), ..running })
    }

    /// Returns the running children of every session that has any, sorted by session id.
    pub fn all(&mut self, now: Timestamp) -> Vec<RunningChildren> {
        let live = self.sessions.iter().filter(|(_, tracked)| tracked.reducer.is_some());
        let sessions: Vec<_> = live.map(|(session, _)| session.clone()).collect();
        sessions.iter().filter_map(|session| self.in_session(session, now)).collect()
    }

    fn terminals_of(&self, session: &str) -> Vec<String> {
        let runs_it = |last_session: &TerminalSession| last_session.is_live && last_session.session == session;
        let terminals = self.terminals.iter().filter(|(_, last_session)| last_session.as_ref().is_some_and(runs_it));
        terminals.map(|(terminal, _)| terminal.clone()).collect()
    }

    /// Ends a terminal's session in that terminal. The session itself ends unless another terminal is also running it.
    fn end_in_terminal(&mut self, terminal: &str, now: Timestamp) {
        let Some(Some(last_session)) = self.terminals.get_mut(terminal) else { return };
        if !last_session.is_live {
            return;
        }
        last_session.is_live = false;
        let session = last_session.session.clone();
        if self.terminals_of(&session).is_empty() {
            self.mark_ended(&session, now);
        }
    }

    fn mark_ended(&mut self, session: &str, now: Timestamp) {
        *self.sessions.touch(session) = RosterSession { reducer: None, has_ended: true, ended_at: Some(now) };
    }
}

impl Default for Roster {
    fn default() -> Self {
        Self::new()
    }
}
