//! The part of the router that decodes proxied ACP messages.

use offshoot_sdk::event::ProcessInfo;
use offshoot_sdk::{AgentId, Connection, Event, EventKind, SessionEvents, Side, Source, Timestamp};

use super::{Boundary, Route, Routed, Router, UNKNOWN_HARNESS, session_named};
use crate::harness::kit::stable_hash;
use crate::hooks::delivery::is_valid_id;

impl Router {
    /// Decodes a proxied ACP message. The first message seen for a session counts as the session's start.
    ///
    /// A proxy sends each session's messages complete in themselves, so each session has a `Connection` of its own.
    pub(super) fn route_acp(
        &mut self,
        key: AcpKey<'_>,
        sender: Option<Side>,
        message: &[u8],
        at: Timestamp,
    ) -> Option<Routed> {
        if !is_valid_id(key.session) {
            return None;
        }
        let mut events = Vec::new();
        let mut boundary = None;
        let mut route = self.proxied.take(key.connection, key.session).unwrap_or_else(|| {
            let mut connection = Connection::with_scope(self.scope.clone());
            boundary = Some(Boundary::Start);
            events.push(session_named(UNKNOWN_HARNESS, key.session).at(at));
            // A listener that starts late may get a child's update first, which must not be taken for the root's.
            events.extend(key.events(connection.open_session(key.session, at)));
            Route { decoder: connection, harness: UNKNOWN_HARNESS.to_owned() }
        });
        events.extend(key.events(route.decoder.push(sender, message, at)));
        let routed = route.routed(key.session, events);
        self.proxied.put(key.connection, key.session, route);
        Some(Routed { boundary, ..routed })
    }

    /// Ends a proxied session. This also works after its route was evicted, or it would count as alive for ever.
    pub(super) fn close_acp(&mut self, key: AcpKey<'_>, at: Timestamp) -> Option<Routed> {
        if !is_valid_id(key.session) {
            return None;
        }
        let mut route = self.proxied.take(key.connection, key.session).unwrap_or_else(|| Route {
            decoder: Connection::with_scope(self.scope.clone()),
            harness: UNKNOWN_HARNESS.to_owned(),
        });
        let mut events = key.events(route.decoder.close(at));
        if events.is_empty() {
            let exited = ProcessInfo::new(false).id(key.process_id());
            events.push(Event::new(AgentId::root(), exited).source(Source::Acp).at(at));
        }
        Some(Routed { boundary: Some(Boundary::End), ..route.routed(key.session, events) })
    }
}

/// One session of one proxied connection.
#[derive(Clone, Copy)]
pub(super) struct AcpKey<'a> {
    pub connection: &'a str,
    pub session: &'a str,
}

impl AcpKey<'_> {
    /// The id in `ProcessInfo` events. It stays the same when the session's route is evicted and made again, and it
    /// fits in a JavaScript number.
    fn process_id(self) -> u64 {
        stable_hash(self.connection.as_bytes()) >> 11
    }

    /// Returns the events of this session.
    fn events(self, sessions: Vec<SessionEvents>) -> Vec<Event> {
        let own = sessions.into_iter().find(|session| session.session_id == self.session);
        let mut events = own.map(|session| session.events).unwrap_or_default();
        for event in &mut events {
            if let EventKind::Process(ProcessInfo { id: Some(id), .. }) = &mut event.kind {
                *id = self.process_id();
            }
        }
        events
    }
}
