//! Holds the open sessions of a connection, and opens and closes them.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Connection, SessionEvents};
use crate::acp::recent::RecentMap;
use crate::acp::{Normalizer, Side};
use crate::event::{Event, ProcessInfo};
use crate::ids::AgentId;
use crate::limits::{MAX_AGENTS, MAX_ROUTED_SESSIONS};
use crate::model::DiagnosticKind;
use crate::time::Timestamp;

/// The id of the session of updates that name none.
pub(super) const UNNAMED: &str = "";

/// The most bytes that are kept of the messages of sessions that may turn out to be children.
const MAX_KEPT_BYTES: usize = 4 << 20;

#[derive(Debug, Default)]
pub(super) struct Sessions {
    open: HashMap<Arc<str>, OpenSession>,
    /// The keys of `open`, in the order of opening.
    order: Vec<Arc<str>>,
    root_of_child: HashMap<Arc<str>, Arc<str>>,
    /// The ids of sessions that are no longer open, and of their children.
    closed: RecentMap<Arc<str>, Closed>,
    /// The session that was used last. Messages that name no session are taken to be about it.
    pub latest: Option<Arc<str>>,
    /// A counter that rises whenever a session is used.
    use_count: u64,
    open_count: u64,
    kept_bytes: usize,
}

#[derive(Debug)]
pub(super) struct OpenSession {
    pub normalizer: Normalizer,
    children: Vec<Arc<str>>,
    last_used: u64,
    pub has_messages: bool,
    /// The session's messages so far, as long as no request has shown that it is a root. An agent should announce a
    /// child before it sends the child's updates. If it does so later, the parent's session reads these again.
    kept: Option<Vec<KeptMessage>>,
}

#[derive(Debug)]
pub(super) struct KeptMessage {
    pub from: Option<Side>,
    pub json: Vec<u8>,
    pub at: Option<Timestamp>,
}

#[derive(Debug)]
enum Closed {
    /// The session has been open before, so it has a history.
    Ended,
    /// The client let go of the session, so late messages of the agent must not open it again.
    Ignored,
    ChildOf(Arc<str>),
}

impl Sessions {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.order.iter().map(|id| &**id)
    }

    /// Returns the open session that has this id, or that has a child with this id.
    pub fn root_of(&self, id: &str) -> Option<Arc<str>> {
        self.open.get_key_value(id).map(|(root, _)| root).or_else(|| self.root_of_child.get(id)).cloned()
    }

    /// Returns the normalizer of a session that has not been given a message yet.
    pub fn without_messages(&mut self, root: &str) -> Option<&mut Normalizer> {
        self.open.get_mut(root).filter(|session| !session.has_messages).map(|session| &mut session.normalizer)
    }

    pub fn was_open(&self, id: &str) -> bool {
        self.closed.get(id).is_some()
    }

    pub fn ignore(&mut self, id: &str) {
        self.closed.insert(id.into(), Closed::Ignored);
    }

    pub fn is_ignored(&self, id: &str) -> bool {
        let root = match self.closed.get(id) {
            Some(Closed::ChildOf(root)) => root,
            _ => id,
        };
        matches!(self.closed.get(root), Some(Closed::Ignored))
    }

    /// Keeps a copy of a message, if its session may turn out to be a child.
    pub fn keep(&mut self, root: &str, from: Option<Side>, json: &[u8], at: Option<Timestamp>) {
        if self.order.len() > 1
            && self.kept_bytes < MAX_KEPT_BYTES
            && let Some(kept) = self.open.get_mut(root).and_then(|session| session.kept.as_mut())
        {
            self.kept_bytes += json.len();
            kept.push(KeptMessage { from, json: json.to_vec(), at });
        }
    }

    /// Takes the kept messages of a session. From now on the session is certain to be a root.
    pub fn take_kept(&mut self, root: &str) -> Option<Vec<KeptMessage>> {
        let kept = self.open.get_mut(root)?.kept.take()?;
        self.kept_bytes -= kept.iter().map(|message| message.json.len()).sum::<usize>();
        Some(kept)
    }
}

impl Connection {
    /// Opens a session that is not open, and returns its key.
    pub(super) fn open(&mut self, id: &str, at: Option<Timestamp>) -> Arc<str> {
        if self.sessions.open.len() >= MAX_ROUTED_SESSIONS
            && let Some((oldest, _)) = self.sessions.open.iter().min_by_key(|(_, session)| session.last_used)
        {
            self.close_one(&oldest.clone(), !self.is_log, at);
        }
        let root: Arc<str> = id.into();
        let connection = self.id(at);
        let sessions = &mut self.sessions;
        sessions.open_count += 1;
        sessions.closed.insert(root.clone(), Closed::Ended);
        // The first id that is named after updates without one is the id of their session.
        let unnamed = sessions.open.remove(UNNAMED);
        let is_new = unnamed.is_none();
        let mut session = unnamed.unwrap_or_else(|| {
            let mut normalizer = Normalizer::with_scope(self.scope.clone());
            normalizer.process_id = (!self.is_log).then_some(connection);
            normalizer.request_prefix = format!("{connection}.{}.", sessions.open_count);
            let kept = (!sessions.open.is_empty()).then(Vec::new);
            OpenSession { normalizer, children: Vec::new(), last_used: 0, has_messages: false, kept }
        });
        for child in &session.children {
            sessions.root_of_child.insert(child.clone(), root.clone());
        }
        let normalizer = &mut session.normalizer;
        normalizer.set_arrival(at);
        if id != UNNAMED {
            normalizer.agent_of(id);
        }
        if let Some(handshake) = self.handshake
            && is_new
        {
            normalizer.on_handshake(handshake);
        }
        if !self.is_log {
            normalizer.emit(&AgentId::root(), ProcessInfo::new(true).since(at).id(connection));
        }
        normalizer.events.append(&mut self.early_diagnostics);
        sessions.order.retain(|known| &**known != UNNAMED);
        sessions.order.push(root.clone());
        sessions.open.insert(root.clone(), session);
        root
    }

    /// Runs `work` on an open session, and adds the events that it emits to the output.
    pub(super) fn with_session(&mut self, root: &Arc<str>, work: impl FnOnce(&mut OpenSession)) {
        let sessions = &mut self.sessions;
        let Some(session) = sessions.open.get_mut(root) else { return };
        sessions.use_count += 1;
        session.last_used = sessions.use_count;
        if sessions.latest.as_ref().is_none_or(|latest| !Arc::ptr_eq(latest, root)) {
            sessions.latest = Some(root.clone());
        }
        work(session);
        let events = std::mem::take(&mut session.normalizer.events);
        self.add_output(root, events, false);
    }

    pub(super) fn add_output(&mut self, session_id: &str, mut events: Vec<Event>, closed: bool) {
        match self.output.iter_mut().rev().find(|known| known.session_id == session_id) {
            Some(known) => {
                known.events.append(&mut events);
                known.closed = closed;
            }
            None => {
                self.output.push(SessionEvents { session_id: session_id.to_owned(), events, closed, moved_to: None });
            }
        }
    }

    /// Records that the session `child` belongs to `root`. If it had been taken for a root, it is closed, and its
    /// messages are returned to be read again.
    pub(super) fn add_child(&mut self, root: &Arc<str>, child: &str, at: Option<Timestamp>) -> Vec<KeptMessage> {
        let is_full = self.sessions.root_of_child.len() >= MAX_AGENTS;
        if child == &**root || is_full || self.sessions.root_of_child.contains_key(child) {
            return Vec::new();
        }
        let mut kept = Vec::new();
        if self.sessions.open.contains_key(child) {
            let may_be_incomplete = self.sessions.kept_bytes >= MAX_KEPT_BYTES;
            let Some(messages) = self.sessions.take_kept(child) else { return Vec::new() };
            kept = messages;
            self.close_one(child, !self.is_log, at);
            if let Some(closed) = self.output.iter_mut().rfind(|session| session.session_id == child) {
                closed.moved_to = Some(root.to_string());
            }
            if may_be_incomplete {
                let message = "a child sent too much before it was announced, so some of it may be missing";
                self.with_session(root, |session| session.normalizer.emit_diagnostic(DiagnosticKind::Limit, message));
            }
        }
        if let Some(session) = self.sessions.open.get_mut(root) {
            let child: Arc<str> = child.into();
            session.children.push(child.clone());
            self.sessions.root_of_child.insert(child, root.clone());
        }
        kept
    }

    /// Closes a session. `has_exited` says whether to state that the agent's process no longer serves it.
    pub(super) fn close_one(&mut self, id: &str, has_exited: bool, at: Option<Timestamp>) {
        let sessions = &mut self.sessions;
        sessions.take_kept(id);
        let Some((root, mut session)) = sessions.open.remove_entry(id) else { return };
        sessions.order.retain(|known| *known != root);
        sessions.latest.take_if(|latest| *latest == root);
        for child in session.children {
            sessions.root_of_child.remove(&child);
            sessions.closed.insert(child, Closed::ChildOf(root.clone()));
        }
        sessions.closed.insert(root, Closed::Ended);
        session.normalizer.set_arrival(at);
        if has_exited {
            session.normalizer.on_process_exit();
        } else {
            session.normalizer.on_disconnect();
        }
        self.add_output(id, session.normalizer.events, true);
    }

    /// Closes every session, and prepares for a new connection.
    pub(super) fn close_all(&mut self, has_exited: bool, at: Option<Timestamp>) {
        for root in std::mem::take(&mut self.sessions.order) {
            self.close_one(&root, has_exited, at);
        }
        self.handshake = None;
        self.id = None;
    }
}
