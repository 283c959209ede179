//! What all requests share. Its methods may read files, so call them off the async threads.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use offshoot_acp_bridge::follow::{Follower, HomeFollower};
use offshoot_acp_bridge::hooks::{Delivery, Router};
use offshoot_acp_bridge::{Bridge, SessionFile};
use offshoot_sdk::limits::MAX_STREAMS;
use offshoot_sdk::{Catalog, Reducer, Scope};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use super::delivery_buffer::DeliveryBuffer;
use super::error::{HostErrorKind, HostResult};
use super::lock;
use super::views::{SessionView, ViewCache, ViewKey};
use crate::context::clock;

pub struct Host {
    pub(super) bridge: Bridge,
    /// The language of requests that name none.
    pub(super) catalog: Catalog,
    pub(super) views: ViewCache,
    /// Notified by each request for data.
    pub api_requested: Notify,
    /// By language, from the first request for a list. Whoever needs several of these locks takes them in this order.
    homes: Mutex<HashMap<String, HomeFollower>>,
    router: Mutex<Router>,
    deliveries: Mutex<DeliveryBuffer>,
    stream_permits: Arc<Semaphore>,
}

impl Host {
    pub fn new(bridge: Bridge, catalog: Catalog) -> Arc<Self> {
        Arc::new(Self {
            homes: Mutex::default(),
            router: Mutex::new(Router::with_scope(&bridge, Scope::conversation())),
            bridge,
            catalog,
            views: ViewCache::default(),
            api_requested: Notify::new(),
            deliveries: Mutex::default(),
            stream_permits: Arc::new(Semaphore::new(MAX_STREAMS)),
        })
    }

    /// Each open stream holds one.
    pub(super) fn acquire_stream_permit(&self) -> HostResult<OwnedSemaphorePermit> {
        let full = |_| HostErrorKind::TooManyStreams.because(format!("{MAX_STREAMS} streams are open already"));
        self.stream_permits.clone().try_acquire_owned().map_err(full)
    }

    pub(super) fn home(&self, catalog: &Catalog) -> HomeFollower {
        let start = || {
            let (home, deliveries) = (HomeFollower::start(&self.bridge, catalog.clone()), lock(&self.deliveries));
            deliveries.sessions().for_each(|id| home.inject(id, deliveries.events_after(id, &mut 0)));
            home
        };
        lock(&self.homes).entry(catalog.language().to_owned()).or_insert_with(start).clone()
    }

    /// The session with this id or unique prefix, which is read if nobody is looking at it yet.
    pub(super) fn view(&self, id: &str, catalog: &Catalog) -> HostResult<Arc<SessionView>> {
        let key = |session: &str| ViewKey { session: session.to_owned(), language: catalog.language().to_owned() };
        if let Some(view) = self.views.get(&key(id)) {
            self.apply_new_deliveries(id, &view);
            return Ok(view);
        }
        let file = self.find(id)?;
        let id = file.as_ref().map_or(id, SessionFile::id).to_owned();
        let view = self.views.open(key(&id), || {
            let reducer = Reducer::with_scope(Scope::conversation()).catalog(catalog.clone());
            Ok(match file {
                Some(file) => Follower::start(&self.bridge, file, reducer)?,
                None => Follower::without_files(reducer),
            })
        })?;
        self.apply_new_deliveries(&id, &view);
        Ok(view)
    }

    /// `None` for a session that only hooks or a proxy have told of.
    fn find(&self, id: &str) -> HostResult<Option<SessionFile>> {
        let found = self.bridge.find_id(id);
        if !lock(&self.deliveries).has(id) {
            return Ok(Some(found?));
        }
        let transcript = lock(&self.deliveries).transcript(id);
        // A longer id is a stranger's. Any other is that of the lead, where a teammate has a session of its own.
        let is_requested_session = |file: &SessionFile| file.id() == id || !file.id().starts_with(id);
        Ok(found.ok().or_else(|| self.bridge.find(transcript?).ok()).filter(is_requested_session))
    }

    /// Takes a hook's payload or a proxied message, and returns whether it was about any session.
    pub fn deliver(&self, delivery: &Delivery) -> bool {
        let homes = lock(&self.homes);
        let Some(routed) = lock(&self.router).route(delivery, clock()) else { return false };
        lock(&self.deliveries).put(&routed, delivery.payload().len());
        homes.values().for_each(|home| home.inject(&routed.session_id, routed.events.clone()));
        drop(homes);
        self.views.of(&routed.session_id).iter().for_each(|view| self.apply_new_deliveries(&routed.session_id, view));
        true
    }

    fn apply_new_deliveries(&self, id: &str, view: &SessionView) {
        let (mut delivery_offset, deliveries) = (lock(&view.delivery_offset), lock(&self.deliveries));
        let (events, transcript) = (deliveries.events_after(id, &mut delivery_offset), deliveries.transcript(id));
        drop(deliveries);
        if !events.is_empty() {
            view.follower.attach(&self.bridge, id, transcript.as_deref());
            view.follower.inject(events);
        }
    }
}
