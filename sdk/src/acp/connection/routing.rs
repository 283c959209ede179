//! Finds the session that each message of a connection belongs to, and passes the message to that session's normalizer.
//!
//! A call names its session, which may be a child's. A response belongs to the session of its request. Where neither
//! tells, as in a log of the agent's side alone, the message belongs to the session that was used last.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Connection;
use super::sessions::{KeptMessage, UNNAMED};
use crate::acp::dispatch::Handshake;
use crate::acp::native::announced_session;
use crate::acp::requests::{Context, Method, PendingRequests};
use crate::acp::rpc::{self, Body, Incoming, Response};
use crate::acp::wire::{Params, Update, wire};
use crate::acp::{Normalizer, Side};
use crate::event::{AgentInfo, Event, SessionInfo};
use crate::ids::AgentId;
use crate::limits::MAX_DIAGNOSTICS;
use crate::model::{Diagnostic, Source};
use crate::time::Timestamp;

wire! {
    /// The fields of an envelope's data that say which session it is about.
    EnvelopeData { session_id, session_update, update }
}

impl Connection {
    pub(super) fn route(&mut self, from: Option<Side>, message: &Incoming<'_>, at: Option<Timestamp>) {
        let mut unread = VecDeque::from(self.route_one(from, message, at, true));
        while let Some(KeptMessage { from, json, at }) = unread.pop_front() {
            rpc::read(&json, &mut |message| unread.extend(self.route_one(from, message, at, false)));
        }
    }

    /// Passes on one message. If it announces a child late, returns the child's earlier messages, to be routed again.
    fn route_one(
        &mut self,
        from: Option<Side>,
        message: &Incoming<'_>,
        at: Option<Timestamp>,
        may_keep: bool,
    ) -> Vec<KeptMessage> {
        let context = self.requests.track(from, message);
        let mut child = None;
        let root = match &message.body {
            Body::Call { method, params, .. } => {
                child = params.update.as_deref().and_then(announced_session);
                self.session_of_call(method, params, &context, at)
            }
            Body::Response(response) => self.session_of_response(response, &context, at),
            Body::BareUpdate(update) => {
                child = announced_session(update);
                Some(self.latest_or_unnamed(at))
            }
            Body::Envelope { data, .. } => {
                let fields: EnvelopeData<'_> = data.object();
                // In a bare update, `sessionId` is a child's.
                let is_bare = fields.session_update.is_some();
                child = announced_session(&if is_bare { *data } else { fields.update }.object::<Update<'_>>());
                match fields.session_id.filled() {
                    Some(id) if !is_bare => self.session_named_by_agent(&id, &context, at),
                    _ => Some(self.latest_or_unnamed(at)),
                }
            }
            Body::Unreadable(diagnostic) => {
                self.report(diagnostic.clone(), at);
                None
            }
        };
        let Some(root) = root else { return Vec::new() };
        if may_keep {
            self.sessions.keep(&root, from, message.json, at);
        }
        self.dispatch(&root, message, &context, at);
        if let (Body::Response(response), Some(request)) = (&message.body, &context.request)
            && request.method == Method::Close
            && request.session.as_deref() == Some(&root)
            && response.error.is_none()
        {
            self.close_one(&root, !self.is_log, at);
            self.sessions.ignore(&root);
        }
        child.map_or_else(Vec::new, |child| self.add_child(&root, &child, at))
    }

    fn dispatch(&mut self, root: &Arc<str>, message: &Incoming<'_>, context: &Context, at: Option<Timestamp>) {
        let is_update = matches!(&message.body, Body::Call { params, .. } if params.update.is_some());
        if is_update && let Some(normalizer) = self.sessions.without_messages(root) {
            normalizer.set_arrival(at);
            on_early_update(normalizer, &self.requests);
        }
        self.with_session(root, |session| {
            session.has_messages = true;
            session.normalizer.dispatch(message, context, at);
        });
    }

    fn session_of_call(
        &mut self,
        method: &str,
        params: &Params<'_>,
        context: &Context,
        at: Option<Timestamp>,
    ) -> Option<Arc<str>> {
        let kind = Method::of(method);
        if kind == Method::Initialize {
            self.restart(at);
        }
        if kind == Method::Initialize || kind.creates_session() {
            return None;
        }
        let Some(id) = params.session_id.filled() else {
            return match &context.request {
                Some(request) => self.sessions.root_of(request.session.as_deref()?),
                // Such a question is about a request outside any session, for example a login.
                None if params.request_id.is_some() => None,
                None if method == "session/update" || kind.asks_user() || kind == Method::Prompt => {
                    Some(self.latest_or_unnamed(at))
                }
                None => None,
            };
        };
        match kind {
            Method::Load => Some(self.certain_root(&id, at)),
            Method::Prompt => Some(self.sessions.root_of(&id).unwrap_or_else(|| self.open(&id, at))),
            // A client may rename or delete a session that is not open. Such a request must not make it look active.
            _ if context.from == Some(Side::Client) => self.sessions.root_of(&id),
            _ => self.session_named_by_agent(&id, context, at),
        }
    }

    fn session_of_response(
        &mut self,
        response: &Response<'_>,
        context: &Context,
        at: Option<Timestamp>,
    ) -> Option<Arc<str>> {
        if let Some(handshake) = Handshake::of(response, context) {
            self.on_handshake(handshake, at);
            return None;
        }
        let created = response.result.session_id.filled();
        match &context.request {
            Some(request) if request.method.creates_session() => Some(self.certain_root(&created?, at)),
            Some(request) => match &request.session {
                Some(id) => self.sessions.root_of(id),
                None if request.method.asks_user() || request.method == Method::Prompt => self.sessions.latest.clone(),
                None => None,
            },
            None => match created {
                Some(id) if context.from != Some(Side::Client) => Some(self.certain_root(&id, at)),
                _ if response.result.stop_reason.is_some() && self.is_log => Some(self.latest_or_unnamed(at)),
                _ => self.sessions.latest.clone(),
            },
        }
    }

    /// Returns the session that a message of the agent names. An unknown session is opened, because its updates can
    /// come before the response to `session/new`, and because the client's requests may not be seen.
    fn session_named_by_agent(&mut self, id: &str, context: &Context, at: Option<Timestamp>) -> Option<Arc<str>> {
        if let Some(root) = self.sessions.root_of(id) {
            return Some(root);
        }
        if self.sessions.is_ignored(id) {
            return None;
        }
        let may_be_loading = !context.sees_client && self.handshake.is_some();
        let was_open = self.sessions.was_open(id);
        let root = self.open(id, at);
        self.with_session(&root, |session| session.normalizer.replay.expect_unseen_load(may_be_loading, was_open));
        Some(root)
    }

    /// Returns a session that the client has created or loaded, and opens it if necessary.
    fn certain_root(&mut self, id: &str, at: Option<Timestamp>) -> Arc<str> {
        let root = self.sessions.root_of(id).unwrap_or_else(|| self.open(id, at));
        self.sessions.take_kept(&root);
        root
    }

    fn latest_or_unnamed(&mut self, at: Option<Timestamp>) -> Arc<str> {
        let first = || self.sessions.root_of(self.sessions.ids().next()?);
        self.sessions.latest.clone().or_else(first).unwrap_or_else(|| self.open(UNNAMED, at))
    }

    fn on_handshake(&mut self, handshake: Handshake, at: Option<Timestamp>) {
        if self.handshake.is_some() {
            self.restart(at);
        }
        self.handshake = Some(handshake);
        let open: Vec<_> = self.sessions.ids().filter_map(|id| self.sessions.root_of(id)).collect();
        for root in open {
            self.with_session(&root, |session| {
                session.normalizer.set_arrival(at);
                session.normalizer.on_handshake(handshake);
            });
        }
        if self.is_log {
            let event = Event::new(AgentId::root(), SessionInfo::new().harness(handshake.harness));
            self.add_output(UNNAMED, vec![event.source(Source::Acp).at(at)], false);
        }
    }

    /// Handles an `initialize` that follows earlier traffic.
    ///
    /// In a log, this does not state that the earlier process has exited. A log may have no times, and the reducer
    /// could then not tell that the work of the next connection is later than that exit.
    fn restart(&mut self, at: Option<Timestamp>) {
        self.close_all(!self.is_log, at);
        self.requests.restart();
    }

    /// Emits a diagnostic about a message whose session is unknown.
    pub(super) fn report(&mut self, diagnostic: Diagnostic, at: Option<Timestamp>) {
        let event = Event::new(AgentId::root(), diagnostic).source(Source::Acp).at(at);
        match self.sessions.latest.clone() {
            _ if self.is_log => self.add_output(UNNAMED, vec![event], false),
            Some(root) => self.add_output(&root, vec![event], false),
            None if self.early_diagnostics.len() < MAX_DIAGNOSTICS => self.early_diagnostics.push(event),
            None => {}
        }
    }
}

/// Handles a session whose first message is an update, so that the response which creates it is still to come. If only
/// forks are pending, the updates replay the history of the fork's origin.
fn on_early_update(normalizer: &mut Normalizer, requests: &PendingRequests) {
    let creating: Vec<_> = requests.iter().filter(|request| request.method.creates_session()).collect();
    if let [request] = creating[..] {
        normalizer.emit(&AgentId::root(), AgentInfo::new().cwd(request.subject.clone()));
    }
    if !creating.is_empty() && creating.iter().all(|request| request.method == Method::Fork) {
        normalizer.start_replay();
    }
}
