//! The children that are running now, for each session and each of a host's terminals.

mod lru;
#[cfg(test)]
mod tests;
mod view;

use std::time::Duration;

use self::lru::LruMap;
pub use self::view::RunningChildren;
use crate::event::Event;
use crate::present::Catalog;
use crate::reducer::{LOST_AFTER, Reducer};
use crate::scope::Scope;
use crate::time::Timestamp;

/// More than a tab or a status bar has room for.
const MAX_CHILDREN: usize = 64;

/// Says which children are running now, by session or by a host's own terminal id. It reads no clock.
///
/// It keeps each live session's whole tree, and its answers are a view of that: a child is listed while the tree has it
/// running or waiting, and no longer once it has ended or is `lost`. A terminal has one session at a time, from
/// [`start`](Self::start) until [`end`](Self::end) or the next start.
///
/// ```
/// use offshoot_sdk::event::{Event, Link};
/// use offshoot_sdk::{AgentId, Roster, Timestamp};
///
/// let (mut roster, now) = (Roster::new(), Timestamp::from_millis(0));
/// roster.start(Some("tab-1"), "session", now);
/// roster.apply(Some("tab-1"), "session", [Event::new("scout", Link::new(AgentId::root())).at(now)]);
/// assert_eq!(roster.in_terminal("tab-1", now).unwrap().children[0].id, "scout");
/// roster.end(Some("tab-1"), "session", now);
/// assert_eq!(roster.in_terminal("tab-1", now), None);
/// ```
#[derive(Debug)]
pub struct Roster {
    max_children: usize,
    lost_after: Duration,
    catalog: Catalog,
    sessions: LruMap<RosterSession>,
    /// The last session of each, or `None` once the host has closed it.
    terminals: LruMap<Option<TerminalSession>>,
}

#[derive(Debug, Default)]
struct RosterSession {
    reducer: Option<Box<Reducer>>,
    has_ended: bool,
    ended_at: Option<Timestamp>,
}

#[derive(Debug)]
struct TerminalSession {
    session: String,
    is_live: bool,
}

/// What a [`Roster`] knows of a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TerminalState {
    /// No session has been seen to start in it.
    Unknown,
    /// A session runs in it.
    Live,
    /// Its session has ended.
    Vacant,
    /// The host has closed it.
    Closed,
}

impl Roster {
    /// An empty roster with English labels.
    pub fn new() -> Self {
        let (sessions, terminals) = (LruMap::new(), LruMap::new());
        Self { max_children: MAX_CHILDREN, lost_after: LOST_AFTER, catalog: Catalog::english(), sessions, terminals }
    }

    /// Sets how many children one answer holds. The default is 64.
    #[must_use]
    pub fn max_children(mut self, count: usize) -> Self {
        self.max_children = count;
        self
    }

    /// Sets how long a child may be silent before it is dropped as `lost`. The default is ten minutes.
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

    /// A session starts or is resumed, which ends any other in its terminal. A repeat changes nothing.
    pub fn start(&mut self, terminal: Option<&str>, session: &str, now: Timestamp) {
        if let Some(terminal) = terminal {
            if self.session_in(terminal) != Some(session) {
                self.end_in_terminal(terminal, now);
            }
            *self.terminals.touch(terminal) = Some(TerminalSession { session: session.to_owned(), is_live: true });
        }
        self.sessions.touch(session).has_ended = false;
    }

    /// A session ends, in this terminal or else in all. An end that names the terminal's previous session is dropped.
    pub fn end(&mut self, terminal: Option<&str>, session: &str, now: Timestamp) {
        let mut terminals = self.terminals_of(session);
        if terminal.is_none() && terminals.is_empty() {
            self.mark_ended(session, now);
        }
        terminals.retain(|id| terminal.is_none_or(|terminal| terminal == id));
        terminals.iter().for_each(|terminal| self.end_in_terminal(terminal, now));
    }

    /// The host has closed a terminal, which ends its session.
    pub fn close_terminal(&mut self, terminal: &str, now: Timestamp) {
        self.end_in_terminal(terminal, now);
        *self.terminals.touch(terminal) = None;
    }

    /// Takes events of a session, and tells whether it did.
    ///
    /// They are dropped if the session has ended, or if they name a terminal that has another session or none. A
    /// session that names no terminal needs no start.
    pub fn apply(&mut self, terminal: Option<&str>, session: &str, events: impl IntoIterator<Item = Event>) -> bool {
        if self.has_ended(session) || terminal.is_some_and(|terminal| self.session_in(terminal) != Some(session)) {
            return false;
        }
        if let Some(terminal) = terminal {
            self.terminals.touch(terminal);
        }
        let new =
            || Reducer::with_scope(Scope::tree()).catalog(self.catalog.clone()).lost_after(self.lost_after).into();
        self.sessions.touch(session).reducer.get_or_insert_with(new).extend(events);
        true
    }

    /// Forgets a session's events, so that its files can be read anew or its memory is freed. Its terminals stay.
    pub fn reset(&mut self, session: &str) {
        self.sessions.get_mut(session).into_iter().for_each(|tracked| tracked.reducer = None);
    }

    /// Whether a session has ended, and not started again.
    pub fn has_ended(&self, session: &str) -> bool {
        self.sessions.get(session).is_some_and(|tracked| tracked.has_ended)
    }

    /// What is known of a terminal.
    pub fn terminal_state(&self, terminal: &str) -> TerminalState {
        match self.terminals.get(terminal) {
            None => TerminalState::Unknown,
            Some(None) => TerminalState::Closed,
            Some(Some(last_session)) if last_session.is_live => TerminalState::Live,
            Some(Some(_)) => TerminalState::Vacant,
        }
    }

    /// The session that runs in a terminal.
    pub fn session_in(&self, terminal: &str) -> Option<&str> {
        let last_session = self.terminals.get(terminal)?.as_ref()?;
        last_session.is_live.then_some(&last_session.session)
    }

    /// The running children of a terminal's session, unless it has none.
    pub fn in_terminal(&mut self, terminal: &str, now: Timestamp) -> Option<RunningChildren> {
        let session = self.session_in(terminal)?.to_owned();
        self.in_session(&session, now)
    }

    /// The running children of a session, unless it has none.
    pub fn in_session(&mut self, session: &str, now: Timestamp) -> Option<RunningChildren> {
        let tracked = self.sessions.get_mut(session)?;
        let reducer = tracked.reducer.as_mut()?;
        reducer.set_now(now);
        let running = RunningChildren::of(reducer.session(), tracked.ended_at, self.max_children);
        (running.children.len() + running.overflow > 0).then(|| RunningChildren {
            session_id: session.to_owned(),
            terminal_ids: self.terminals_of(session),
            ..running
        })
    }

    /// Every session that has running children, in order of id.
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

    /// Takes a terminal's session out of it. That ends the session, unless it is open in another too.
    fn end_in_terminal(&mut self, terminal: &str, now: Timestamp) {
        let Some(Some(last_session @ TerminalSession { is_live: true, .. })) = self.terminals.get_mut(terminal) else {
            return;
        };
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
