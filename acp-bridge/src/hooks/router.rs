//! Decodes deliveries into events, and finds the session that each belongs to. Decoders have state, so the [`Router`]
//! keeps one for each session.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use offshoot_sdk::decode::repair;
use offshoot_sdk::event::{ProcessInfo, Rank, SessionInfo};
use offshoot_sdk::limits::{MAX_LINE_BYTES, MAX_ROUTED_SESSIONS};
use offshoot_sdk::{AgentId, Event, EventKind, Normalizer, Scope, Source, Timestamp};

use super::delivery::{Delivery, DeliveryOrigin, is_valid_id};
use super::path_check::checked_transcript_path;
use crate::Bridge;
use crate::harness::catch_panic;
use crate::harness::{Decoder, HookEnvelope, Output, SessionMoment, Store, with_store};

/// Decodes deliveries into events. It keeps one decoder for each of the [`MAX_ROUTED_SESSIONS`] most recently active
/// sessions.
///
/// The harness's [`hook_envelope`](crate::harness::Harness::hook_envelope) says which session a hook's payload is
/// about, and its [`hook_decoder`](crate::harness::Harness::hook_decoder) decodes the payload.
///
/// ```no_run
/// use offshoot_acp_bridge::Bridge;
/// use offshoot_acp_bridge::hooks::{Listener, Router};
///
/// let bridge = Bridge::from_env();
/// let mut router = Router::new(&bridge);
/// for delivery in futures::executor::block_on_stream(Listener::bind(bridge.home())?) {
///     if let Some(routed) = router.route(&delivery, std::time::SystemTime::now().into()) {
///         println!("{}: {} events", routed.session_id, routed.events.len());
///     }
/// }
/// # Ok::<(), offshoot_acp_bridge::Error>(())
/// ```
pub struct Router {
    bridge: Bridge,
    scope: Scope,
    /// The key is the sender (a hook's harness name, or an ACP connection's id) and the session id.
    routes: HashMap<(String, String), Route>,
    delivery_count: u64,
}

/// The decoding state of one session.
struct Route {
    decoder: Box<dyn Decoder>,
    harness: String,
    /// The router's `delivery_count` at this session's latest delivery. The route with the lowest value is evicted
    /// first.
    last_used: u64,
}

/// A decoded delivery: its events, and the session that they belong to.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "DecodedDelivery")]
pub struct Routed {
    /// The harness's name, or `acp` for a proxied agent that is not a known harness.
    pub harness: String,
    /// The root's session id, also when the delivery comes from a child.
    pub session_id: String,
    /// The path of the root's transcript, which may not exist yet.
    ///
    /// It is set only if the hook's path is absolute, has a transcript's extension and, with symbolic links resolved,
    /// is inside the home or a harness's folder. For other sessions, use [`Bridge::find_id`].
    pub transcript: Option<PathBuf>,
    /// The id that the host gave to the terminal that the agent runs in.
    pub terminal_id: Option<String>,
    /// Set if this delivery starts the session, gives it a prompt or ends it.
    pub boundary: Option<Boundary>,
    /// The decoded events. Each has a timestamp.
    pub events: Vec<Event>,
}

/// A lifecycle event of a session within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "lifecycle")]
pub enum Boundary {
    /// The session was started or resumed.
    Start,
    /// The session's root agent received a prompt.
    Prompt,
    /// The session was closed.
    End,
}

impl Router {
    /// Creates a router for the harnesses of this bridge. Its events have full detail.
    pub fn new(bridge: &Bridge) -> Self {
        Self::with_scope(bridge, Scope::full())
    }

    /// Creates a router whose decoders may skip the details that `scope` does not ask for.
    pub fn with_scope(bridge: &Bridge, scope: Scope) -> Self {
        Self { bridge: bridge.clone(), scope, routes: HashMap::new(), delivery_count: 0 }
    }

    /// Decodes a delivery. Returns `None` if it has no session id, or if its harness is unknown or has no hooks.
    ///
    /// Events get the time at which the delivery was sent, or `now` if it did not come through a
    /// [`Listener`](super::Listener). If the session's decoder panics, the events include a diagnostic that says so.
    pub fn route(&mut self, delivery: &Delivery, now: Timestamp) -> Option<Routed> {
        let at = delivery.event_time(now);
        let payload = delivery.payload.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&delivery.payload).trim_ascii();
        if payload.len() > MAX_LINE_BYTES {
            return None;
        }
        let routed = match &delivery.origin {
            DeliveryOrigin::Hook { harness } => self
                .route_hook(harness, payload, at)
                .or_else(|| self.route_hook(harness, repair(payload)?.as_bytes(), at)),
            DeliveryOrigin::Acp { connection, session } => self.route_acp_message(connection, session, payload, at),
            DeliveryOrigin::AcpClosed { connection, session } => {
                let route = self.routes.remove(&(connection.clone(), session.clone()))?;
                let exited = Event::new(AgentId::root(), ProcessInfo::new(false)).source(Source::Acp).at(at);
                Some(Routed { boundary: Some(Boundary::End), ..route.routed(session, vec![exited]) })
            }
        };
        Some(Routed { terminal_id: delivery.terminal.clone(), ..routed? })
    }

    /// Decodes a hook's payload. Only a hook of the root agent can be a [`Boundary`]. For example, a prompt inside a
    /// child does not count as a prompt of the session.
    fn route_hook(&mut self, name: &str, payload: &[u8], at: Timestamp) -> Option<Routed> {
        let harness = self.bridge.harness(name)?.clone();
        let envelope = catch_panic(|| harness.hook_envelope(payload)).ok()??;
        let new_decoder = || Some((name, catch_panic(|| harness.hook_decoder()).ok()??));
        let mut routed = self.decode(name, &envelope.session_id, payload, at, new_decoder)?;
        if !envelope.is_from_child {
            routed.boundary = envelope.moment.map(|moment| match moment {
                SessionMoment::Start => Boundary::Start,
                SessionMoment::Prompt => Boundary::Prompt,
                SessionMoment::End => Boundary::End,
            });
        }
        let find_transcript = || with_store(harness.as_ref(), |store| self.root_transcript(store, &envelope));
        routed.transcript = catch_panic(find_transcript).ok().flatten();
        Some(routed)
    }

    /// The checked path of the root's transcript. A child's hook may name the child's own transcript instead.
    fn root_transcript(&self, store: &dyn Store, envelope: &HookEnvelope) -> Option<PathBuf> {
        let path = checked_transcript_path(&self.bridge, store, envelope.transcript.as_ref()?)?;
        if !envelope.is_from_child {
            return Some(path);
        }
        let named = store.session_at(&path, self.bridge.home())?;
        if named.id() == envelope.session_id {
            return Some(path);
        }
        checked_transcript_path(&self.bridge, store, store.root(&named, self.bridge.home())?.path())
    }

    /// Decodes a proxied ACP message. The first message seen for a session counts as the session's start.
    fn route_acp_message(&mut self, connection: &str, session: &str, message: &[u8], at: Timestamp) -> Option<Routed> {
        let scope = self.scope.clone();
        let mut boundary = None;
        let routed = self.decode(connection, session, message, at, || {
            // A normalizer treats the first session id that it sees as the root's. In the middle of a connection that
            // id may be a child's, so the root's id is given first, in a synthetic response.
            let mut normalizer = Normalizer::with_scope(scope);
            normalizer.push(serde_json::json!({"result": {"sessionId": session}}));
            boundary = Some(Boundary::Start);
            Some(("acp", Box::new(normalizer)))
        })?;
        Some(Routed { boundary, ..routed })
    }

    /// Passes one record to its session's decoder. If the session has none, `new_decoder` supplies the harness's name
    /// and a decoder.
    fn decode<'a>(
        &mut self,
        sender: &str,
        session: &str,
        record: &[u8],
        at: Timestamp,
        new_decoder: impl FnOnce() -> Option<(&'a str, Box<dyn Decoder>)>,
    ) -> Option<Routed> {
        if !is_valid_id(session) {
            return None;
        }
        let key = (sender.to_owned(), session.to_owned());
        let mut events = Vec::new();
        let sink = &mut |event| events.push(event);
        // The decoder's requests to read files are discarded. A follower reads files, after their path is checked.
        let requests = &mut Vec::new();
        let out = &mut Output::new(sink, requests, &self.scope, self.bridge.home(), Path::new(""));
        out.received_at = Some(at);
        let mut is_new = false;
        if !self.routes.contains_key(&key) {
            let (harness, decoder) = new_decoder()?;
            if self.routes.len() >= MAX_ROUTED_SESSIONS {
                let oldest = self.routes.values().map(|route| route.last_used).min();
                self.routes.retain(|_, route| Some(route.last_used) != oldest);
            }
            out.emit(Event::new(AgentId::root(), SessionInfo::new().id(session).harness(harness)).rank(Rank::Weak));
            is_new = true;
            self.routes.insert(key.clone(), Route { decoder, harness: harness.to_owned(), last_used: 0 });
        }
        let route = self.routes.get_mut(&key)?;
        self.delivery_count += 1;
        route.last_used = self.delivery_count;
        let decoded = catch_panic(|| {
            if is_new {
                route.decoder.start(out);
            }
            crate::reader::decode(route.decoder.as_mut(), record, out);
            route.decoder.caught_up(out);
        });
        if let Err(panic) = decoded {
            for event in panic.events(Source::Hook) {
                out.emit(event);
            }
            // The session's next delivery gets a new decoder.
            return Some(self.routes.remove(&key)?.routed(session, events));
        }
        for event in &events {
            if let EventKind::Session(SessionInfo { harness: Some(harness), .. }) = &event.kind {
                route.harness.clone_from(harness);
            }
        }
        Some(route.routed(session, events))
    }
}

impl Route {
    fn routed(&self, session: &str, events: Vec<Event>) -> Routed {
        let harness = self.harness.clone();
        let session_id = session.to_owned();
        Routed { harness, session_id, transcript: None, terminal_id: None, boundary: None, events }
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("sessions", &self.routes.len()).finish_non_exhaustive()
    }
}
