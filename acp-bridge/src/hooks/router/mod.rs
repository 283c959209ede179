//! Decodes deliveries into events, and finds the session that each belongs to. Decoders have state, so the [`Router`]
//! keeps one for each session.

mod proxied;
mod routes;

use std::fmt;
use std::path::{Path, PathBuf};

use offshoot_sdk::decode::repair;
use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{AgentId, Connection, Diagnostic, Event, EventKind, Scope, Source, Timestamp};

use self::proxied::AcpKey;
use self::routes::Routes;
use super::delivery::{Delivery, DeliveryOrigin, is_valid_id};
use super::loss::LossReason;
use super::path_check::checked_transcript_path;
use crate::Bridge;
use crate::harness::catch_panic;
use crate::harness::{Decoder, Harness, HookEnvelope, Output, SessionMoment, Store, with_store};

/// The harness of a proxied session whose agent names none that is known.
const UNKNOWN_HARNESS: &str = "acp";

/// Decodes deliveries into events. It keeps one decoder for each of the
/// [`MAX_ROUTED_SESSIONS`](offshoot_sdk::limits::MAX_ROUTED_SESSIONS) most recently active sessions of hooks, and for
/// as many of proxies. The decoder of a session that has ended is soon dropped.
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
    hooks: Routes<Route<Box<dyn Decoder>>>,
    proxied: Routes<Route<Connection>>,
}

/// The decoding state of one session.
struct Route<D> {
    decoder: D,
    harness: String,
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
    /// The decoded events. Each has a timestamp, except for history that an ACP agent replays.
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
        Self { bridge: bridge.clone(), scope, hooks: Routes::new(), proxied: Routes::new() }
    }

    /// Decodes a delivery. Returns `None` if it has no session id, or if its harness is unknown or has no hooks.
    ///
    /// Events get the time at which the delivery was sent, or `now` if it did not come through a
    /// [`Listener`](super::Listener). If the session's decoder panics, the events include a diagnostic that says so.
    /// A [notice of loss](Delivery::loss) also gives a diagnostic.
    pub fn route(&mut self, delivery: &Delivery, now: Timestamp) -> Option<Routed> {
        let at = delivery.event_time(now);
        let payload = delivery.trimmed_payload();
        if payload.len() > MAX_LINE_BYTES {
            return self.route(&delivery.as_lost(LossReason::TooLarge), now);
        }
        let routed = match &delivery.origin {
            DeliveryOrigin::Hook { harness } => self
                .route_hook(harness, payload, at)
                .or_else(|| self.route_hook(harness, repair(payload)?.as_bytes(), at)),
            DeliveryOrigin::Acp { connection, session, sender } => {
                self.route_acp(AcpKey { connection, session }, *sender, payload, at)
            }
            DeliveryOrigin::AcpClosed { connection, session } => self.close_acp(AcpKey { connection, session }, at),
            DeliveryOrigin::Lost { of, .. } => self.route_loss(of.as_deref()?, payload, delivery.loss()?, at),
        };
        Some(Routed { terminal_id: delivery.terminal.clone(), ..routed? })
    }

    /// Decodes a hook's payload. Only a hook of the root agent can be a [`Boundary`]. For example, a prompt inside a
    /// child does not count as a prompt of the session.
    fn route_hook(&mut self, name: &str, payload: &[u8], at: Timestamp) -> Option<Routed> {
        let harness = self.bridge.harness(name)?.clone();
        let envelope = catch_panic(|| harness.hook_envelope(payload)).ok()??;
        let mut routed = self.decode_hook(harness.as_ref(), &envelope.session_id, payload, at)?;
        if !envelope.is_from_child {
            routed.boundary = envelope.moment.map(|moment| match moment {
                SessionMoment::Start => Boundary::Start,
                SessionMoment::Prompt => Boundary::Prompt,
                SessionMoment::End => Boundary::End,
            });
        }
        if routed.boundary == Some(Boundary::End) {
            self.hooks.mark_ended(name, &envelope.session_id);
        }
        let find_transcript = || with_store(harness.as_ref(), |store| self.root_transcript(store, &envelope));
        routed.transcript = catch_panic(find_transcript).ok().flatten();
        Some(routed)
    }

    /// Gives the diagnostic of a loss to the session that `origin`, or the `fields` of a hook's payload, name.
    fn route_loss(&self, origin: &DeliveryOrigin, fields: &[u8], loss: Diagnostic, at: Timestamp) -> Option<Routed> {
        let (harness, session) = match origin {
            DeliveryOrigin::Hook { harness: name } => {
                let harness = self.bridge.harness(name)?;
                (name.as_str(), catch_panic(|| harness.hook_envelope(fields)).ok()??.session_id)
            }
            DeliveryOrigin::Acp { connection, session, .. } | DeliveryOrigin::AcpClosed { connection, session } => {
                let route = self.proxied.get(connection, session);
                (route.map_or(UNKNOWN_HARNESS, |route| &route.harness), session.clone())
            }
            DeliveryOrigin::Lost { .. } => return None,
        };
        let events = vec![session_named(harness, &session).at(at), Event::new(AgentId::root(), loss).at(at)];
        is_valid_id(&session).then(|| Route { decoder: (), harness: harness.to_owned() }.routed(&session, events))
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

    /// Passes a hook's payload to its session's decoder, which is created if the session has none.
    fn decode_hook(&mut self, harness: &dyn Harness, session: &str, payload: &[u8], at: Timestamp) -> Option<Routed> {
        if !is_valid_id(session) {
            return None;
        }
        let name = harness.name();
        let mut events = Vec::new();
        let sink = &mut |event| events.push(event);
        // The decoder's requests to read files are discarded. A follower reads files, after their path is checked.
        let requests = &mut Vec::new();
        let out = &mut Output::new(sink, requests, &self.scope, self.bridge.home(), Path::new(""));
        out.received_at = Some(at);
        let known = self.hooks.take(name, session);
        let is_new = known.is_none();
        let mut route = match known {
            Some(route) => route,
            None => Route { decoder: catch_panic(|| harness.hook_decoder()).ok()??, harness: name.to_owned() },
        };
        if is_new {
            out.emit(session_named(name, session));
        }
        let decoded = catch_panic(|| {
            if is_new {
                route.decoder.start(out);
            }
            crate::reader::decode(route.decoder.as_mut(), payload, out);
            route.decoder.caught_up(out);
        });
        if let Err(panic) = decoded {
            for event in panic.events(Source::Hook) {
                out.emit(event);
            }
            // The route is not put back, so the session's next delivery gets a new decoder.
            return Some(route.routed(session, events));
        }
        let routed = route.routed(session, events);
        self.hooks.put(name, session, route);
        Some(routed)
    }
}

fn session_named(harness: &str, session: &str) -> Event {
    Event::new(AgentId::root(), SessionInfo::new().id(session).harness(harness)).rank(Rank::Weak)
}

impl<D> Route<D> {
    /// Wraps a session's events, and remembers the harness if they name one.
    fn routed(&mut self, session: &str, events: Vec<Event>) -> Routed {
        for event in &events {
            if let EventKind::Session(SessionInfo { harness: Some(harness), .. }) = &event.kind {
                self.harness.clone_from(harness);
            }
        }
        let harness = self.harness.clone();
        let session_id = session.to_owned();
        Routed { harness, session_id, transcript: None, terminal_id: None, boundary: None, events }
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("sessions", &(self.hooks.len() + self.proxied.len())).finish_non_exhaustive()
    }
}
