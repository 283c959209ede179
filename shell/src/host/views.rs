//! The sessions that someone is looking at. No others stay in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::limits::MAX_IDLE_SESSIONS;

use super::error::HostResult;
use super::lock;

/// Long enough to outlast a reload or a reconnection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// One session in one language.
pub struct SessionView {
    pub follower: Follower,
    /// Tells its patch numbers from those of any other view, also of another process.
    pub epoch: String,
    /// How far it has read the inbox.
    pub delivery_offset: Mutex<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ViewKey {
    pub session: String,
    pub language: String,
}

/// Requests that come while the session is being read wait here, and share the result.
struct ViewSlot {
    view: Arc<OnceLock<HostResult<Arc<SessionView>>>>,
    last_used: Instant,
}

impl ViewSlot {
    fn ready(&self) -> Option<&Arc<SessionView>> {
        self.view.get()?.as_ref().ok()
    }

    fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.view) > 1 || self.ready().is_some_and(|view| Arc::strong_count(view) > 1)
    }
}

#[derive(Default)]
pub struct ViewCache(Mutex<HashMap<ViewKey, ViewSlot>>);

impl ViewCache {
    pub fn get(&self, key: &ViewKey) -> Option<Arc<SessionView>> {
        let mut slots = lock(&self.0);
        let slot = slots.get_mut(key)?;
        slot.last_used = Instant::now();
        slot.ready().cloned()
    }

    /// The view stays for as long as the result is held, and a little longer.
    pub fn open(&self, key: ViewKey, follow: impl FnOnce() -> HostResult<Follower>) -> HostResult<Arc<SessionView>> {
        let vacant = || ViewSlot { view: Arc::default(), last_used: Instant::now() };
        let slot = lock(&self.0).entry(key).or_insert_with(vacant).view.clone();
        let epoch = format!("{:016x}", uuid::Uuid::new_v4().as_u64_pair().1);
        let view = slot
            .get_or_init(|| Ok(Arc::new(SessionView { follower: follow()?, epoch, delivery_offset: Mutex::new(0) })))
            .clone();
        self.evict(Instant::now());
        view
    }

    /// This session in each language that it is open in.
    pub fn of(&self, session: &str) -> Vec<Arc<SessionView>> {
        let slots = lock(&self.0);
        slots.iter().filter(|(key, _)| key.session == session).filter_map(|(_, slot)| slot.ready().cloned()).collect()
    }

    pub fn evict(&self, now: Instant) {
        let mut slots = lock(&self.0);
        slots.retain(|_, slot| !matches!(slot.view.get(), Some(Err(_))));
        let mut idle = Vec::new();
        for (key, slot) in slots.iter_mut() {
            if slot.is_in_use() {
                slot.last_used = now;
            } else {
                idle.push((now.saturating_duration_since(slot.last_used), key.clone()));
            }
        }
        idle.sort_by_key(|(age, _)| *age);
        let kept = idle.partition_point(|(age, _)| *age < IDLE_TIMEOUT).min(MAX_IDLE_SESSIONS);
        let evicted: Vec<_> = idle[kept..].iter().map(|(_, key)| slots.remove(key)).collect();
        // Freeing a large session takes a while, and others need not wait for that.
        drop((slots, evicted));
    }
}

#[cfg(test)]
mod tests {
    use offshoot_sdk::Reducer;

    use super::super::error::HostError;
    use super::*;

    fn key(session: impl ToString) -> ViewKey {
        ViewKey { session: session.to_string(), language: "en".into() }
    }

    fn open(views: &ViewCache, session: impl ToString) -> Arc<SessionView> {
        views.open(key(session), || Ok(Follower::without_files(Reducer::new()))).unwrap()
    }

    #[test]
    fn a_view_stays_while_it_is_held_and_comes_back_under_another_epoch() {
        let (views, later) = (ViewCache::default(), Instant::now() + 2 * IDLE_TIMEOUT);
        let view = open(&views, "a");
        views.evict(later);
        let (epoch, weak) = (view.epoch.clone(), Arc::downgrade(&view));
        drop(view);
        views.evict(later + IDLE_TIMEOUT / 2);
        assert!(weak.upgrade().is_some());
        views.evict(later + IDLE_TIMEOUT);
        assert!(weak.upgrade().is_none());
        assert_ne!(open(&views, "a").epoch, epoch);
    }

    #[test]
    fn reading_one_session_after_another_keeps_only_the_last_few() {
        let views = ViewCache::default();
        (0..20).for_each(|session| drop(open(&views, session)));
        views.evict(Instant::now());
        assert_eq!((0..20).filter(|session| views.get(&key(session)).is_some()).count(), MAX_IDLE_SESSIONS);
        assert!(views.get(&key(19)).is_some());
    }

    #[test]
    fn a_failure_is_not_remembered() {
        let views = ViewCache::default();
        assert!(views.open(key("a"), || Err(HostError::no_such("session", "a"))).is_err());
        assert_eq!(open(&views, "a").epoch.len(), 16);
    }
}
