//! Adds what hooks and proxies say of the watched session.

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
const PROXY_WAIT: Duration = Duration::from_millis(1500);

/// Listens until it is dropped.
pub struct Deliveries {
    heard: mpsc::Receiver<()>,
    stop: AbortHandle,
    thread: Option<JoinHandle<()>>,
}

impl Deliveries {
    /// With a `prefix`, the follower has no session yet, and takes the first whose id begins so.
    pub fn start(
        bridge: &Bridge,
        listener: Listener,
        follower: &Follower,
        scope: Scope,
        prefix: Option<String>,
    ) -> Self {
        let ((deliveries, stop), (tell, heard)) = (abortable(listener), mpsc::sync_channel(1));
        let (bridge, follower, mut router) = (bridge.clone(), follower.clone(), Router::with_scope(bridge, scope));
        let thread = thread::spawn(move || {
            let mut known = None;
            for routed in block_on_stream(deliveries).filter_map(|delivery| router.route(&delivery, clock())) {
                let is_ours = match (&known, &prefix) {
                    (Some(id), _) => routed.session_id == *id,
                    (None, Some(prefix)) => routed.session_id.starts_with(prefix),
                    (None, None) => routed.session_id == follower.session(&Scope::usage()).id,
                };
                if is_ours {
                    if prefix.is_some() {
                        follower.attach(&bridge, &routed.session_id, routed.transcript.as_deref());
                    }
                    follower.inject(routed.events);
                    known = Some(routed.session_id);
                    tell.try_send(()).ok();
                }
            }
        });
        Self { heard, stop, thread: Some(thread) }
    }

    /// Whether a proxy or a hook speaks of the session soon.
    pub fn wait_for_session(&self) -> bool {
        self.heard.recv_timeout(PROXY_WAIT).is_ok()
    }
}

impl Drop for Deliveries {
    fn drop(&mut self) {
        self.stop.abort();
        // So that the listener has taken its file away before the process ends.
        self.thread.take().map(JoinHandle::join);
    }
}
