//! `SessionTable`: the index of a home's stored sessions, together with the sessions that are held in memory. This file
//! has the rules for when a session is held and when it is released.
//!
//! A held session is in one of three states:
//!
//! | state | when | in memory |
//! | --- | --- | --- |
//! | open | a follower of it exists, or did in the last 30 seconds | its tree or conversation, and a thread that polls it |
//! | followed | it is at work, or was active in the last ten minutes | its tree, polled by the reading pool |
//! | unloaded | neither, but events were pushed to it | those events, and its last row |
//!
//! Any other session is only an entry in the index.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use offshoot_sdk::limits::{MAX_ACTIVE_SESSIONS, MAX_IDLE_SESSIONS, MAX_INBOX_BYTES};
use offshoot_sdk::{Reducer, Timestamp};

use super::changes::ChangeNotifier;
use super::held_session::{HeldInfo, HeldSession};
use super::index::SessionIndex;
use crate::live::FileTail;
use crate::session::SessionKey;
use crate::{Bridge, SessionFile};

/// The harness in the key of a session that was pushed to before anything said which harness it belongs to.
pub(in crate::follow) const UNKNOWN_HARNESS: &str = "";

/// How long a session stays open after its last follower was dropped. This outlasts a reload or a reconnection.
const OPEN_TIMEOUT: Duration = Duration::from_secs(30);

/// How long a session stays followed after its last activity. Otherwise each turn would read it from its start.
const FOLLOW_TIMEOUT: Duration = Duration::from_secs(600);

/// Another thread updates the rows, so a row may not yet show activity that is more recent than this.
const ROW_DELAY: Duration = Duration::from_secs(5);

/// How many sessions are followed although they are not at work. Sessions at work do not count toward this limit.
pub(super) const MAX_RESTING_SESSIONS: usize = 64;

/// A session whose last activity is older than this is taken to be idle until it is shown. This outlasts most builds.
pub(super) const RECENT: Duration = Duration::from_secs(3600);

#[derive(Debug)]
pub(super) struct SessionTable {
    bridge: Bridge,
    notifier: Arc<ChangeNotifier>,
    pub index: SessionIndex,
    pub held: HashMap<SessionKey, Arc<HeldSession>>,
    /// Whether the first scan of the home has finished.
    pub is_scanned: bool,
    /// How many sessions have lost what was pushed to them, because too many were held.
    pub dropped: u64,
}

/// What was released. Freeing a large session takes a while, so drop this after the table is unlocked.
#[derive(Default)]
#[must_use]
pub(super) struct Released {
    reducers: Vec<Reducer>,
    sessions: Vec<Arc<HeldSession>>,
}

impl SessionTable {
    pub fn new(bridge: Bridge, notifier: Arc<ChangeNotifier>) -> Self {
        Self { bridge, notifier, index: SessionIndex::default(), held: HashMap::new(), is_scanned: false, dropped: 0 }
    }

    /// The keys that a session with this id can have: one for each harness, and one for an unknown harness.
    pub fn possible_keys(&self, id: &str) -> impl Iterator<Item = SessionKey> {
        self.bridge.harness_names().chain([UNKNOWN_HARNESS]).map(move |harness| SessionKey::new(harness, id))
    }

    /// The key of the session that pushed events belong to.
    ///
    /// A hook names its harness. A proxied agent may not, and its events then go to any known session with that id. If
    /// there is none yet, they are held under [`UNKNOWN_HARNESS`] until a file or a hook names the harness.
    pub fn key_for(&self, harness: &str, id: &str) -> SessionKey {
        if self.bridge.harness(harness).is_some() {
            return SessionKey::new(harness, id);
        }
        let held = self.possible_keys(id).find(|key| self.held.contains_key(key));
        let known = held.or_else(|| self.possible_keys(id).find(|key| self.index.file(key).is_some()));
        known.unwrap_or_else(|| SessionKey::new(UNKNOWN_HARNESS, id))
    }

    /// Whether the key is known to be that of a child, which is not listed as a session.
    pub fn is_child(&self, key: &SessionKey) -> bool {
        if key.harness == UNKNOWN_HARNESS {
            self.possible_keys(&key.id).any(|key| self.index.is_child(&key))
        } else {
            self.index.is_child(key)
        }
    }

    /// Holds the session with this key, if it is not held yet, and marks it as followed. Nothing is read.
    pub fn follow(&mut self, key: &SessionKey) -> Arc<HeldSession> {
        self.adopt(key);
        if !self.held.contains_key(key) {
            let mut files = FileTail::of_id(&self.bridge, Some(&key.harness), &key.id);
            let mut info = HeldInfo::default();
            match self.index.file(key) {
                Some(file) => files.set_listed_file(SessionFile::clone(file)),
                None => info.is_new = self.is_scanned,
            }
            info.row = self.index.take_row(key);
            self.held.insert(key.clone(), Arc::new(HeldSession::new(&key.id, files, self.notifier.clone(), info)));
        }
        let session = self.held[key].clone();
        session.info().is_followed = true;
        session
    }

    /// Moves a session that was held under an unknown harness to its full key.
    fn adopt(&mut self, key: &SessionKey) {
        if !self.held.contains_key(key)
            && let Some(session) = self.held.remove(&SessionKey::new(UNKNOWN_HARNESS, &key.id))
        {
            self.held.insert(key.clone(), session);
        }
    }

    /// Records that the scanner has found a session, or a write to one of its files at `written_at`. The session is
    /// followed if `follow` is true or if it is held already. Otherwise it is read when it is next shown.
    pub fn record_write(&mut self, file: SessionFile, written_at: Timestamp, follow: bool) {
        let key = file.key();
        self.adopt(&key);
        if follow || self.held.contains_key(&key) {
            let session = self.follow(&key);
            session.shared.set_listed_file(file.clone());
            let mut info = session.info();
            info.active_at = info.active_at.max(Some(written_at));
            info.needs_full_poll = true;
            info.is_unreadable = false;
        }
        self.index.put(file);
        self.notifier.mark_changed();
    }

    /// Applies all the rules of time and size in this file.
    pub fn release_idle(&mut self, now: Timestamp) -> Released {
        let mut released = Released::default();
        self.close_unused(now, &mut released);
        self.unfollow_idle(now, &mut released);
        self.mark_deleted();
        self.limit_sessions(now, &mut released);
        self.limit_pushed_bytes();
        released
    }

    /// Closes the open sessions whose last follower was dropped [`OPEN_TIMEOUT`] ago, and the oldest unused ones beyond
    /// [`MAX_IDLE_SESSIONS`]. They stay followed, and are read again as a tree if they are still active.
    fn close_unused(&mut self, now: Timestamp, released: &mut Released) {
        let mut unused = Vec::new();
        for session in self.held.values() {
            let mut info = session.info();
            match info.poll_thread.as_ref().map(Arc::strong_count) {
                None => {}
                Some(1) => unused.push((info.opened_at, session)),
                Some(_) => info.opened_at = Some(now),
            }
        }
        unused.sort_by_key(|(opened_at, _)| Reverse(*opened_at));
        for (rank, (opened_at, session)) in unused.into_iter().enumerate() {
            let may_stay = rank < MAX_IDLE_SESSIONS && is_within(opened_at, OPEN_TIMEOUT, now);
            if !may_stay && let Some(reducer) = session.try_unload(|_| true) {
                released.reducers.push(reducer);
                session.info().poll_thread = None;
            }
        }
    }

    /// Stops following the sessions that are not at work, except the most recently active ones.
    fn unfollow_idle(&mut self, now: Timestamp, released: &mut Released) {
        let mut resting = Vec::new();
        for (key, session) in &self.held {
            let info = session.info();
            // A session that has no row yet may turn out to be at work.
            let is_unread = info.row.is_none() && !info.is_unreadable && is_within(info.active_at, RECENT, now);
            if info.is_followed && info.poll_thread.is_none() && !is_unread && !self.must_follow(&info) {
                resting.push((info.active_at, key.clone()));
            }
        }
        resting.sort_by_key(|(active_at, _)| Reverse(*active_at));
        for (rank, (active_at, key)) in resting.into_iter().enumerate() {
            if rank >= MAX_RESTING_SESSIONS || !is_within(active_at, FOLLOW_TIMEOUT, now) {
                self.unfollow(&key, released);
            }
        }
    }

    /// Whether the session's row would go out of date if the session were not polled.
    fn must_follow(&self, info: &HeldInfo) -> bool {
        let may_change = info.is_at_work() || (info.needs_full_poll && info.is_loaded);
        self.is_scanned && !info.is_unreadable && !is_gone(info) && may_change
    }

    /// Releases a session that a list has just read, unless it is at work or something else needs it.
    pub fn unfollow_if_only_listed(&mut self, key: &SessionKey) -> Released {
        let mut released = Released::default();
        let is_only_listed = |session: &Arc<HeldSession>| {
            let info = session.info();
            info.active_at.is_none() && info.poll_thread.is_none()
        };
        if self.held.get(key).is_some_and(is_only_listed) {
            self.unfollow(key, &mut released);
        }
        released
    }

    fn unfollow(&mut self, key: &SessionKey, released: &mut Released) {
        let session = &self.held[key];
        // Another thread is about to read this session, or is reading it.
        if Arc::strong_count(session) > 1 {
            return;
        }
        let Some(reducer) = session.try_unload(|info| !self.must_follow(info)) else { return };
        released.reducers.push(reducer);
        let mut info = session.info();
        info.is_followed = false;
        info.was_indexed = self.index.file(key).is_some();
        if info.needs_full_poll || !self.is_scanned {
            // The row may be out of date, so the next list that shows the session must read it.
            info.row = None;
        }
        if !info.has_pushed_events {
            let row = info.row.take();
            drop(info);
            released.sessions.extend(self.held.remove(key));
            if let Some(row) = row {
                self.index.cache_row(key, row);
            }
        }
    }

    /// Marks the unloaded sessions that have left the index. Nothing polls their files, so they would otherwise stay in
    /// the list with their last row, as if only hooks had reported them.
    fn mark_deleted(&self) {
        for (key, session) in &self.held {
            let mut info = session.info();
            if !info.is_followed && info.was_indexed {
                info.is_deleted = self.index.file(key).is_none();
            }
        }
    }

    /// Drops sessions beyond [`MAX_ACTIVE_SESSIONS`]. Deleted sessions go first. Then idle sessions go before those at
    /// work, stored ones before those that have no file, and older ones before newer. Open sessions never go.
    ///
    /// A stored session is read again when it is shown. If it was idle, its files have all that matters, and nothing is
    /// lost. Every other loss of pushed events is counted, and the list reports the count.
    fn limit_sessions(&mut self, now: Timestamp, released: &mut Released) {
        let excess = self.held.len().saturating_sub(MAX_ACTIVE_SESSIONS);
        if excess == 0 {
            return;
        }
        let mut candidates = Vec::new();
        for (key, session) in &self.held {
            let info = session.info();
            if info.poll_thread.is_none() {
                let is_row_current = info.is_loaded && info.row.is_some() && !is_within(info.active_at, ROW_DELAY, now);
                let may_be_at_work = info.is_at_work() || (info.is_followed && !is_row_current);
                let has_no_file = self.index.file(key).is_none();
                let rank = if is_gone(&info) { None } else { Some((may_be_at_work, has_no_file)) };
                candidates.push((rank, info.active_at, key.clone(), info.has_pushed_events));
            }
        }
        candidates.sort();
        for (rank, _, key, has_pushed_events) in candidates.into_iter().take(excess) {
            released.sessions.extend(self.held.remove(&key));
            if has_pushed_events && let Some((may_be_at_work, has_no_file)) = rank {
                self.dropped += u64::from(may_be_at_work || has_no_file);
                self.notifier.mark_changed();
            }
        }
    }

    /// Keeps the pushed events of all sessions together within [`MAX_INBOX_BYTES`]. The largest logs are trimmed first,
    /// so a busy session cannot push out the events of a quiet one.
    fn limit_pushed_bytes(&self) {
        let mut total: usize = self.held.values().map(|session| session.shared.pushed_bytes()).sum();
        if total <= MAX_INBOX_BYTES {
            return;
        }
        let mut sessions: Vec<_> = self.held.values().map(|session| (session.shared.pushed_bytes(), session)).collect();
        sessions.sort_by_key(|(bytes, _)| Reverse(*bytes));
        let largest = sessions.first().map_or(0, |(bytes, _)| *bytes);
        let limit = largest / 2;
        for (bytes, session) in sessions.into_iter().take_while(|(bytes, _)| *bytes > limit) {
            if total > MAX_INBOX_BYTES && session.shared.try_with(|state| state.live.pushed().trim_to(limit)).is_some()
            {
                total = total.saturating_sub(bytes - limit);
            }
        }
    }
}

/// Whether the session has left the lists, because its file was deleted and no hook says that it works.
fn is_gone(info: &HeldInfo) -> bool {
    info.is_deleted && !(info.has_pushed_events && info.is_at_work())
}

fn is_within(time: Option<Timestamp>, duration: Duration, now: Timestamp) -> bool {
    time.is_some_and(|time| now.since(time) < duration)
}
