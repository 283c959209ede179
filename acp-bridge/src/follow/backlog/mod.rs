//! The latest patches and heartbeats of a followed session. They are kept once for all subscribers, each of which only
//! remembers the number of the last patch that it took.

mod entry;
mod shortening;
mod v1_subscribers;
mod window;

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Waker;

use offshoot_sdk::{Catalog, Change, Heartbeat, Timestamp};

use self::entry::Batch;
pub(super) use self::entry::{BacklogEntry, BlockDetail, EntryMaker, is_new_in_v2};
pub(super) use self::shortening::shorten;
pub(super) use self::v1_subscribers::Registration;
use self::v1_subscribers::V1Subscribers;
use self::window::Window;

/// Heartbeats older than these are of no use to a subscriber that has fallen behind.
const MAX_HEARTBEATS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Backlog {
    /// The number of the last patch.
    pub seq: u64,
    /// The session's id as of the last snapshot.
    pub session_id: String,
    /// The patches up to `seq`, with no gap and no snapshot.
    entries: Window<Arc<BacklogEntry>>,
    /// The version 1 forms of some entries. They have limits of their own, because they can be far larger, and must not
    /// push out the entries that other subscribers need.
    v1_forms: Window<Arc<Change>>,
    pub v1_subscribers: V1Subscribers,
    /// A heartbeat's text is a whole sentence that cannot be translated afterwards, so each language has its own.
    heartbeats: Vec<Heartbeats>,
    wakers: Vec<Waker>,
    /// There is something new, or a subscriber waits for the session's lock in order to take a snapshot.
    pub must_wake: bool,
}

/// The heartbeats in one language.
#[derive(Debug)]
struct Heartbeats {
    catalog: Catalog,
    /// How many there have been.
    count: u64,
    /// Newest first.
    latest: VecDeque<Heartbeat>,
}

impl Backlog {
    pub fn after(seq: u64) -> Self {
        Self { seq, ..Self::default() }
    }

    /// Numbers and adds the changes of a drain, and drops old ones. Call it also when nothing has changed, so that the
    /// patches of a quiet session age.
    pub fn push(&mut self, batch: Batch, now: Timestamp) {
        self.must_wake |= batch.snapshot_of.is_some() || !batch.entries.is_empty();
        if let Some(session_id) = batch.snapshot_of {
            self.seq += 1;
            self.session_id = session_id;
            self.clear();
        }
        let mut entries = Vec::with_capacity(batch.entries.len());
        let mut v1_forms = Vec::new();
        for (entry, v1_form) in batch.entries {
            self.seq += 1;
            entries.push((self.seq, Arc::new(entry)));
            if let Some(change) = v1_form {
                v1_forms.push((self.seq, Arc::new(change)));
            }
        }
        self.entries.push_batch(entries, batch.bytes, now);
        self.v1_forms.push_batch(v1_forms, batch.v1_bytes, now);
    }

    /// Frees all patches.
    pub fn clear(&mut self) {
        self.entries = Window::default();
        self.v1_forms = Window::default();
    }

    /// The entry with this number, if it is still kept.
    pub fn entry(&self, seq: u64) -> Option<Arc<BacklogEntry>> {
        self.entries.get(seq).cloned()
    }

    /// The version 1 form of the entry with this number, if one was made and is still kept.
    pub fn v1_form(&self, seq: u64) -> Option<Arc<Change>> {
        self.v1_forms.get(seq).cloned()
    }

    /// The index by which the heartbeat methods know this language. A language is added when it is first asked for.
    pub fn language_index(&mut self, catalog: &Catalog) -> usize {
        if let Some(index) = self.heartbeats.iter().position(|known| known.catalog == *catalog) {
            return index;
        }
        self.heartbeats.push(Heartbeats { catalog: catalog.clone(), count: 0, latest: VecDeque::new() });
        self.heartbeats.len() - 1
    }

    /// The catalogs of the languages from this index on.
    pub fn languages_from(&self, index: usize) -> Vec<Catalog> {
        self.heartbeats[index..].iter().map(|heartbeats| heartbeats.catalog.clone()).collect()
    }

    pub fn push_heartbeat(&mut self, language: usize, heartbeat: Heartbeat) {
        self.must_wake = true;
        let heartbeats = &mut self.heartbeats[language];
        heartbeats.count += 1;
        heartbeats.latest.truncate(MAX_HEARTBEATS - 1);
        heartbeats.latest.push_front(heartbeat);
    }

    pub fn heartbeat_count(&self, language: usize) -> u64 {
        self.heartbeats[language].count
    }

    /// The next heartbeat for a subscriber that has taken `seen` heartbeats. This advances `seen`.
    pub fn heartbeat_after(&self, language: usize, seen: &mut u64) -> Option<Heartbeat> {
        let Heartbeats { count, latest, .. } = &self.heartbeats[language];
        let age = (count - *seen).min(latest.len() as u64).checked_sub(1)?;
        *seen = count - age;
        latest.get(age as usize).cloned()
    }

    pub fn wake_later(&mut self, waker: &Waker) {
        if !self.wakers.iter().any(|known| known.will_wake(waker)) {
            self.wakers.push(waker.clone());
        }
    }

    /// Returns the wakers of the waiting subscribers. Call them after the backlog is unlocked.
    pub fn take_wakers(&mut self) -> Vec<Waker> {
        self.must_wake = false;
        std::mem::take(&mut self.wakers)
    }
}
