//! `Host`: the state that all requests share. The sessions themselves are held by its monitor.

use std::sync::Arc;

use offshoot_acp_bridge::Bridge;
use offshoot_acp_bridge::follow::Monitor;
use offshoot_sdk::Catalog;
use offshoot_sdk::limits::MAX_STREAMS;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use super::capacity::Capacity;
use super::error::{HostErrorKind, HostResult};
use super::usage_cache::UsageCache;

/// The maximum number of open WebSockets. A browser opens at most 255, so this is enough for two browsers.
const MAX_WEBSOCKETS: usize = 512;

/// How an event stream reaches its client.
#[derive(Clone, Copy)]
pub(super) enum Transport {
    Http,
    WebSocket,
}

/// Each open event stream holds one of these, which limits their number.
pub(super) struct StreamPermit {
    _permits: [OwnedSemaphorePermit; 2],
}

pub struct Host {
    pub(super) bridge: Bridge,
    /// The monitor's methods may read files, so call them on a blocking thread.
    pub monitor: Monitor,
    /// The language of requests that name none.
    pub(super) catalog: Catalog,
    /// Notified by each request for data.
    pub api_requested: Notify,
    pub(super) usage: UsageCache,
    pub(super) capacity: Capacity,
    /// Limits the streams of both transports together.
    all_stream_permits: Arc<Semaphore>,
    stream_permits: Arc<Semaphore>,
    websocket_permits: Arc<Semaphore>,
}

impl Host {
    pub fn new(bridge: Bridge, catalog: Catalog) -> Arc<Self> {
        let capacity = Capacity::reserve();
        Arc::new(Self {
            monitor: Monitor::new(&bridge),
            bridge,
            catalog,
            api_requested: Notify::new(),
            usage: UsageCache::default(),
            capacity,
            all_stream_permits: Arc::new(Semaphore::new(capacity.streams)),
            stream_permits: Arc::new(Semaphore::new(MAX_STREAMS)),
            websocket_permits: Arc::new(Semaphore::new(MAX_WEBSOCKETS)),
        })
    }

    pub(super) fn acquire_stream_permit(&self, transport: Transport) -> HostResult<StreamPermit> {
        let (permits, limit) = match transport {
            Transport::Http => (&self.stream_permits, MAX_STREAMS),
            Transport::WebSocket => (&self.websocket_permits, MAX_WEBSOCKETS),
        };
        let acquire = |permits: &Arc<Semaphore>, limit: usize| {
            let full = |_| HostErrorKind::TooManyStreams.because(format!("{limit} streams are open already"));
            permits.clone().try_acquire_owned().map_err(full)
        };
        Ok(StreamPermit {
            _permits: [acquire(permits, limit)?, acquire(&self.all_stream_permits, self.capacity.streams)?],
        })
    }
}
