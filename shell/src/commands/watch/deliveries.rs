//! Listens for messages from hooks and proxies, and adds those about the watched session to its follower.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use futures::executor::block_on_stream;
use futures::stream::{AbortHandle, abortable};
use offshoot_acp_bridge::Bridge;
use offshoot_acp_bridge::follow::Follower;
use offshoot_acp_bridge::hooks::{Listener, Router};
use offshoot_sdk::Scope;

use crate::context::clock;

/// A quiet proxy looks for new listeners once a second.
const SESSION_TIMEOUT: Duration = Duration::from_millis(1500);

/// Listens until it is dropped.
pub struct DeliveryListener {
    received: mpsc::Receiver<()>,
    stop: AbortHandle,
    thread: Option<JoinHandle<()>>,
}

impl DeliveryListener {
    /// With a `prefix`, the follower has no session yet, and takes the first whose id begins so.
    pub fn start(
        bridge: &Bridge,
        listener: Listener,
        follower: &Follower,
        scope: Scope,
        prefix: Option<String>,
    ) -> Self {
        let ((deliveries, stop), (notify, received)) = (abortable(listener), mpsc::sync_channel(1));
        let (bridge, follower, mut router) = (bridge.clone(), follower.clone(), Router::with_scope(bridge, scope));
        let thread = thread::spawn(move || {
            let mut session_id = None;
            for routed in block_on_stream(deliveries).filter_map(|delivery| router.route(&delivery, clock())) {
                let is_watched_session = match (&session_id, &prefix) {
                    (Some(id), _) => routed.session_id == *id,
                    (None, Some(prefix)) => routed.session_id.starts_with(prefix),
                    (None, None) => routed.session_id == follower.session(&Scope::usage()).id,
                };
                if is_watched_session {
                    if prefix.is_some() {
                        follower.attach(&bridge, &routed.session_id, routed.transcript.as_deref());
                    }
                    follower.inject(routed.events);
                    session_id = Some(routed.session_id);
                    notify.try_send(()).ok();
                }
            }
        });
        Self { received, stop, thread: Some(thread) }
    }

    /// Whether a proxy or a hook speaks of the session soon.
    pub fn wait_for_session(&self) -> bool {
        self.received.recv_timeout(SESSION_TIMEOUT).is_ok()
    }
}

impl Drop for DeliveryListener {
    fn drop(&mut self) {
        self.stop.abort();
        // So that the listener has taken its file away before the process ends.
        self.thread.take().map(JoinHandle::join);
    }
}
