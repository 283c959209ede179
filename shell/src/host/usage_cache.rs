//! Keeps the latest usage scan for a while, so that a page can change its range or open a row without another scan.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use offshoot_acp_bridge::{Bridge, SessionShare, UsageSnapshot};
use offshoot_sdk::Catalog;

use super::error::{HostErrorKind, HostResult, blocking};

/// A scan is dropped after this time, so that a host does not keep every request in memory because of one visit.
const KEEP_FOR: Duration = Duration::from_secs(600);

/// The lock is held during a scan. Requests that arrive meanwhile wait for its result, and start no scan of their own.
#[derive(Default)]
pub struct UsageCache(Arc<tokio::sync::Mutex<Option<Arc<Scan>>>>);

pub struct Scan {
    pub snapshot: UsageSnapshot,
    bridge: Bridge,
    began: Instant,
    /// Titles by harness and id. The usage scan skips them, so they are read when a session is first listed.
    titles: Mutex<HashMap<(String, String), Option<String>>>,
}

impl UsageCache {
    /// Returns a scan of the bridge's harnesses that began at most `max_age` before this call.
    pub async fn get(&self, bridge: Bridge, max_age: Duration) -> HostResult<Arc<Scan>> {
        let asked = Instant::now();
        let mut kept = self.0.lock().await;
        if let Some(scan) = &*kept
            && asked.saturating_duration_since(scan.began) <= max_age
            && scan.bridge.harness_names().eq(bridge.harness_names())
        {
            return Ok(scan.clone());
        }
        let scan = Arc::new(Scan::read(bridge).await?);
        *kept = Some(scan.clone());
        self.drop_later(scan.began);
        Ok(scan)
    }

    fn drop_later(&self, began: Instant) {
        let kept = self.0.clone();
        tokio::spawn(async move {
            tokio::time::sleep(KEEP_FOR).await;
            kept.lock().await.take_if(|scan| scan.began == began);
        });
    }
}

/// Runs a scan on a blocking thread, and gives it a progress callback that breaks once the client has gone away.
pub async fn until_client_leaves<T: Send + 'static>(
    scan: impl FnOnce(&dyn Fn(usize, usize) -> ControlFlow<()>) -> T + Send + 'static,
) -> HostResult<T> {
    // This future is dropped when the client goes away, and the receiver with it.
    let (client, _receiver) = tokio::sync::oneshot::channel::<()>();
    let progress = move |_, _| if client.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    blocking(move || Ok(scan(&progress))).await
}

impl Scan {
    async fn read(bridge: Bridge) -> HostResult<Self> {
        let began = Instant::now();
        let scanned = bridge.clone();
        let snapshot = until_client_leaves(move |progress| scanned.usage_snapshot(progress)).await?;
        let snapshot = snapshot.ok_or_else(|| HostErrorKind::Unreadable.because("the scan was stopped"))?;
        Ok(Self { snapshot, bridge, began, titles: Mutex::default() })
    }

    /// The titles of these sessions, in their order. This may read files.
    pub fn titles(&self, sessions: &[SessionShare]) -> Vec<Option<String>> {
        let key = |session: &SessionShare| (session.harness.clone(), session.id.clone());
        let mut titles = self.titles.lock().unwrap_or_else(PoisonError::into_inner);
        let unread = sessions.iter().filter(|session| !titles.contains_key(&key(session)));
        let files = unread.filter_map(|session| self.snapshot.file_of(session).cloned());
        let rows = self.bridge.summarize(files, &Catalog::english());
        titles.extend(rows.into_iter().map(|row| ((row.harness, row.id), row.title)));
        sessions.iter().map(|session| titles.get(&key(session)).cloned().flatten()).collect()
    }
}
