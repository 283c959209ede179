//! Decodes one session of a log of ACP messages. The log may hold many sessions, and several connections in a row.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::limits::{MAX_DIAGNOSTICS, MAX_ROUTED_SESSIONS};
use offshoot_sdk::{AgentId, Connection, DiagnosticKind, Event, EventKind, Normalizer, Scope, SessionEvents};

use crate::Error;
use crate::harness::{Decoder, Output};

/// The most events that are held for a session that has not been used. It has only a title, a folder and a mode.
const MAX_HELD_EVENTS: usize = 64;

/// The session that a caller asked for, by its id or a prefix. Clones share what the decoder has found, so that the
/// caller can check it after reading.
#[derive(Clone, Debug)]
pub(crate) struct WantedSession {
    prefix: String,
    found: Arc<Mutex<FoundSessions>>,
}

#[derive(Debug, Default)]
struct FoundSessions {
    matching: Vec<String>,
    others: Vec<String>,
}

impl WantedSession {
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.to_owned(), found: Arc::default() }
    }

    /// Returns the whole id of the session, once the log has been read.
    pub fn resolve(&self) -> Result<String, Error> {
        let found = self.found();
        match &found.matching[..] {
            [] => Err(Error::NotInLog { wanted: self.prefix.clone(), sessions: found.others.clone() }),
            [only] => Ok(only.clone()),
            several if several.contains(&self.prefix) => Ok(self.prefix.clone()),
            several => Err(Error::Ambiguous {
                prefix: self.prefix.clone(),
                candidates: several.iter().rev().cloned().collect(),
            }),
        }
    }

    /// Takes note of a session in the log, and returns whether its id begins with the prefix.
    pub fn offer(&self, id: &str) -> bool {
        let matches = !self.prefix.is_empty() && id.starts_with(&self.prefix);
        let mut found = self.found();
        let ids = if matches { &mut found.matching } else { &mut found.others };
        if (ids.len() < MAX_DIAGNOSTICS || id == self.prefix) && !ids.iter().any(|known| known == id) {
            ids.push(id.to_owned());
        }
        matches
    }

    fn found(&self) -> MutexGuard<'_, FoundSessions> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Passes a log's messages to a [`Connection`], and emits the events of one session.
///
/// Unless a session is wanted, that is the first one that has any conversation. The first session that is
/// created is often the wrong choice, because editors create sessions that they never prompt. For example, after
/// `session/new` for A and for B and a prompt to B, this shows B. If A is prompted later, a diagnostic names it.
pub(crate) struct AcpLog {
    pub connection: Connection,
    wanted: Option<WantedSession>,
    shown: Option<String>,
    /// The first session. Until one is used, this one is shown with a weak rank.
    first: Option<String>,
    /// Whether updates that name no session have been shown. The next session that is named is theirs.
    has_unnamed_updates: bool,
    /// The events of each session from before one was chosen.
    held: HashMap<String, Vec<Event>>,
    others: HashSet<String>,
    unreported_others: Vec<String>,
}

impl AcpLog {
    pub fn new(scope: Scope, wanted: Option<WantedSession>) -> Self {
        Self {
            connection: Connection::for_log(scope),
            wanted,
            shown: None,
            first: None,
            has_unnamed_updates: false,
            held: HashMap::new(),
            others: HashSet::new(),
            unreported_others: Vec::new(),
        }
    }

    /// Emits the part of the connection's output that belongs to the session that is shown.
    pub fn emit(&mut self, sessions: Vec<SessionEvents>, out: &mut Output<'_>) {
        // The connection has given each event its time. Replayed blocks have none, and must not get one.
        let received_at = out.received_at.take();
        self.retract_children(&sessions, out);
        for session in sessions {
            let SessionEvents { session_id: id, events, .. } = session;
            if self.shown.as_ref() == Some(&id) {
                emit_all(events, out);
            } else if id.is_empty() {
                self.on_unnamed(events, out);
            } else if let Some(wanted) = &self.wanted {
                if wanted.offer(&id) && (self.shown.is_none() || id == wanted.prefix) {
                    self.show(id, out);
                    emit_all(events, out);
                }
            } else {
                self.on_other_session(id, events, out);
            }
        }
        out.received_at = received_at;
    }

    /// Corrects the choice if a session has turned out to be a child that was announced late.
    fn retract_children(&mut self, sessions: &[SessionEvents], out: &mut Output<'_>) {
        for child in sessions {
            let Some(parent_id) = &child.moved_to else { continue };
            self.unreported_others.retain(|id| *id != child.session_id);
            if self.wanted.is_none() && self.shown.as_ref() == Some(&child.session_id) {
                self.show(parent_id.clone(), out);
            }
        }
    }

    /// Handles diagnostics about the log as a whole, and updates that name no session.
    fn on_unnamed(&mut self, mut events: Vec<Event>, out: &mut Output<'_>) {
        if self.wanted.is_some() || self.shown.is_some() {
            events.retain(|event| matches!(event.kind, EventKind::Diagnostic(_)));
        }
        self.has_unnamed_updates |= events.iter().any(shows_use);
        emit_all(events, out);
    }

    fn on_other_session(&mut self, id: String, events: Vec<Event>, out: &mut Output<'_>) {
        let is_used = events.iter().any(shows_use);
        if self.shown.is_some() {
            if is_used && self.others.len() < MAX_DIAGNOSTICS && self.others.insert(id.clone()) {
                self.unreported_others.push(id);
            }
        } else if is_used || self.has_unnamed_updates {
            self.show(id, out);
            emit_all(events, out);
        } else {
            self.hold(id, events, out);
        }
    }

    fn hold(&mut self, id: String, mut events: Vec<Event>, out: &mut Output<'_>) {
        if *self.first.get_or_insert_with(|| id.clone()) == id {
            emit_all(events.iter().map(|event| event.clone().rank(Rank::Weak)), out);
            events.retain(|event| !matches!(event.kind, EventKind::Diagnostic(_)));
        }
        if self.held.len() < MAX_ROUTED_SESSIONS || self.held.contains_key(&id) {
            let held = self.held.entry(id).or_default();
            held.extend(events);
            // The first events say which session it is, and the last ones give its latest state.
            if held.len() > MAX_HELD_EVENTS {
                held.drain(MAX_HELD_EVENTS / 2..held.len() - MAX_HELD_EVENTS / 2);
            }
        }
    }

    /// Starts to show a session, in place of any other.
    fn show(&mut self, id: String, out: &mut Output<'_>) {
        if self.shown.is_some() {
            out.emit(Event::new(AgentId::root(), EventKind::Reset));
            out.emit(Event::new(AgentId::root(), SessionInfo::new().harness("acp")).rank(Rank::Weak));
        }
        emit_all(self.held.remove(&id).unwrap_or_default(), out);
        self.shown = Some(id);
    }
}

/// Reads a log of one session's ACP messages. Use this for a harness that stores its sessions in that form.
impl Decoder for Normalizer {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        emit_all(self.push(record), out);
        Ok(())
    }
}

impl Decoder for AcpLog {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let sessions = self.connection.push(None, record, out.received_at());
        self.emit(sessions, out);
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        let line = out.line.take();
        for id in self.unreported_others.drain(..) {
            out.report(DiagnosticKind::Orphaned, format!("the log also holds session {id}; open it with --session"));
        }
        out.line = line;
    }
}

fn emit_all(events: impl IntoIterator<Item = Event>, out: &mut Output<'_>) {
    for event in events {
        out.emit(event);
    }
}

/// Whether an event is more than what an agent says about a session that has only been created.
fn shows_use(event: &Event) -> bool {
    match &event.kind {
        EventKind::Status(report) => report.status.is_active(),
        EventKind::Session(_)
        | EventKind::Agent(_)
        | EventKind::State(_)
        | EventKind::Process(_)
        | EventKind::ReplayStarted
        | EventKind::Resumed
        | EventKind::Diagnostic(_) => false,
        _ => true,
    }
}
