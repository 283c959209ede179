//! Takes a monitor's deliveries from its listener, through its router, to the sessions that they are about.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;

use futures::executor::block_on_stream;
use futures::stream::{AbortHandle, abortable};
use offshoot_sdk::{Diagnostic, Event, Scope};

use super::RETRY_INTERVAL;
use crate::Error;
use crate::follow::home::SharedHome;
use crate::follow::shared_session::SharedSession;
use crate::follow::wake::WakeSignal;
use crate::follow::{Follower, SessionPage, lock, spawn};
use crate::harness::catch_panic;
use crate::hooks::{Delivery, Listener, Router};

/// Decodes deliveries, and pushes their events to the sessions that they are about.
#[derive(Debug)]
pub(super) struct Dispatcher {
    home: Arc<SharedHome>,
    /// Held until a delivery's events are pushed, which keeps each session's events in order.
    routing: Mutex<Routing>,
    /// The losses whose session is unknown, one for each message. Lists show them.
    losses: Mutex<Vec<Diagnostic>>,
}

#[derive(Debug)]
struct Routing {
    router: Router,
    /// The followers that were started outside the home, each with the signal that wakes its thread.
    subscribers: Vec<(Weak<SharedSession>, Arc<WakeSignal>)>,
}

impl Dispatcher {
    pub fn new(home: Arc<SharedHome>, scope: Scope) -> Self {
        let routing = Routing { router: Router::with_scope(&home.bridge, scope), subscribers: Vec::new() };
        Self { home, routing: Mutex::new(routing), losses: Mutex::default() }
    }

    pub fn inject(&self, harness: &str, id: &str, events: Vec<Event>) {
        self.push(&mut lock(&self.routing), harness, id, events, None);
    }

    pub fn deliver(&self, delivery: &Delivery) -> bool {
        let mut routing = lock(&self.routing);
        // The router catches a decoder's panic, but it also calls other code of the harness. A panic there must not end
        // the listener's thread.
        let Ok(Some(routed)) = catch_panic(|| routing.router.route(delivery, self.home.now())) else {
            if let Some(loss) = delivery.loss() {
                self.record_loss(loss);
            }
            return false;
        };
        self.push(&mut routing, &routed.harness, &routed.session_id, routed.events, routed.transcript);
        true
    }

    fn record_loss(&self, loss: Diagnostic) {
        let mut losses = lock(&self.losses);
        match losses.iter_mut().find(|known| known.message == loss.message) {
            Some(known) => known.count = known.count.saturating_add(loss.count),
            None => losses.push(loss),
        }
        self.home.mark_changed();
    }

    pub fn add_losses(&self, mut page: SessionPage) -> SessionPage {
        page.diagnostics.extend_from_slice(&lock(&self.losses));
        page
    }

    fn push(&self, routing: &mut Routing, harness: &str, id: &str, events: Vec<Event>, transcript: Option<PathBuf>) {
        routing.subscribers.retain(|(session, _)| session.strong_count() > 0);
        for (session, signal) in &routing.subscribers {
            let Some(session) = session.upgrade() else { continue };
            let is_about_it = lock(&session.backlog).session_id == id;
            if is_about_it {
                session.push(events.clone(), None);
                signal.wake();
            }
        }
        self.home.push(harness, id, events, transcript);
    }

    pub fn subscribe(&self, follower: &Follower) {
        let session_id = lock(&follower.shared.backlog).session_id.clone();
        // No event may arrive between the copy of the earlier ones and the subscription, so the lock covers both. It is
        // released while the home's session is being read, because it would hold up the hooks of all sessions.
        let (mut routing, earlier_events) = loop {
            let routing = lock(&self.routing);
            if let Some(events) = self.home.try_pushed_events(&session_id) {
                break (routing, events);
            }
            drop(routing);
            std::thread::sleep(RETRY_INTERVAL);
        };
        let session = Arc::downgrade(&follower.shared);
        if routing.subscribers.iter().any(|(known, _)| known.ptr_eq(&session)) {
            return;
        }
        // These arrived before the follower was added, for example while it read its file.
        follower.shared.push(earlier_events, None);
        follower.thread.0.wake();
        routing.subscribers.push((session, follower.thread.0.clone()));
    }
}

/// Passes a listener's deliveries to the dispatcher, until this value is dropped.
#[derive(Debug)]
pub(super) struct ListenerThread {
    abort: AbortHandle,
    thread: Option<JoinHandle<()>>,
}

impl ListenerThread {
    pub fn start(dispatcher: Arc<Dispatcher>) -> Result<Self, Error> {
        let (deliveries, abort) = abortable(Listener::bind(dispatcher.home.bridge.home())?);
        let thread = spawn("offshoot-deliver", move || {
            for delivery in block_on_stream(deliveries) {
                dispatcher.deliver(&delivery);
            }
        });
        Ok(Self { abort, thread: Some(thread) })
    }
}

impl Drop for ListenerThread {
    fn drop(&mut self) {
        self.abort.abort();
        // Wait, so that the listener has removed its file before the process can end. The thread itself gets here if it
        // wakes a task that owns the last subscription, and it cannot wait for itself.
        if let Some(thread) = self.thread.take()
            && thread.thread().id() != std::thread::current().id()
        {
            thread.join().ok();
        }
    }
}
