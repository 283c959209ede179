//! `Tracker`: remembers what has been announced about each session, so that each request and each end is announced
//! once.
//!
//! A change of state alone would not do. A short turn can start and end between two rows, so that both say `done`. And
//! hooks and files report the same end at slightly different times. So ends are told apart by the times of turns.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use offshoot_sdk::Timestamp;
use offshoot_sdk::liveness::SessionState;

use super::request::OpenRequest;
use super::{AttentionKind, InputRequest, Progress, SETTLE_TIME};
use crate::follow::home::CachedRow;
use crate::session::SessionKey;

/// How long a session at rest is remembered. This bounds the memory of a process that runs for months.
const REMEMBER_FOR: Duration = Duration::from_secs(24 * 3600);
/// An end that is further in the future than this was written by a wrong clock, and may be of any age.
const MAX_CLOCK_SKEW: Duration = Duration::from_secs(60);

/// Something to announce: the request, or else the end of the session that the row describes.
pub(super) struct Announcement {
    pub key: SessionKey,
    pub row: Arc<CachedRow>,
    pub request: Option<InputRequest>,
}

#[derive(Debug)]
pub(super) struct Tracker {
    /// A session that is first seen at rest is announced only if it came to rest after this time.
    since: Timestamp,
    sessions: HashMap<SessionKey, Announced>,
    /// The ends that are announced unless the session goes on before that instant.
    settling: HashMap<SessionKey, (Instant, Arc<CachedRow>)>,
}

/// What has been announced about one session.
#[derive(Debug, Default)]
struct Announced {
    /// The requests that are open, with the row that last had them.
    requests: Vec<OpenRequest>,
    waiting_row: Option<Arc<CachedRow>>,
    /// The last end that was announced, or that was too old to announce.
    end: Option<End>,
    /// Whether the session has been seen at work after that end.
    has_worked: bool,
}

#[derive(Debug)]
struct End {
    state: SessionState,
    at: Option<Timestamp>,
    turns: usize,
}

impl End {
    fn of(progress: &Progress) -> Self {
        Self { state: progress.state, at: progress.changed_at, turns: progress.turns }
    }
}

impl Announced {
    /// Whether a session that is at rest has come to another end than the last one.
    fn is_new_end(&self, progress: &Progress) -> bool {
        let Some(end) = &self.end else { return true };
        let has_new_turn = progress.started_at > end.at;
        let has_gone_on = self.has_worked && (progress.changed_at > end.at || progress.turns > end.turns);
        // A hook may report a plain end of a turn whose error only the transcript has.
        let is_correction = end.state == SessionState::Done && progress.state == SessionState::Failed;
        has_new_turn || has_gone_on || is_correction
    }

    /// Replaces the open requests, and returns those that are new.
    fn update_requests(&mut self, open: &[OpenRequest]) -> Vec<InputRequest> {
        let mut known = std::mem::replace(&mut self.requests, open.to_vec());
        let mut take = |is_same: &dyn Fn(&OpenRequest) -> bool| {
            known.iter().position(is_same).map(|position| known.remove(position)).is_some()
        };
        // Unchanged requests come first, so that a new one cannot be taken for one that is still open.
        let mut new: Vec<_> = open.iter().filter(|&request| !take(&|known| known == request)).collect();
        new.retain(|request| !take(&|known| known.may_be(request)));
        new.into_iter().map(|open| open.request.clone()).collect()
    }
}

impl Tracker {
    pub fn new(since: Timestamp) -> Self {
        Self { since, sessions: HashMap::new(), settling: HashMap::new() }
    }

    /// Takes a session's next row, and returns its new requests. An end comes later, from [`Self::take_ends`].
    pub fn observe(&mut self, key: SessionKey, row: Arc<CachedRow>, now: Timestamp) -> Vec<Announcement> {
        let progress = &row.progress;
        let is_at_work = progress.state.is_at_work();
        let is_recent = progress.changed_at.is_some_and(|at| self.since <= at && at <= now.plus(MAX_CLOCK_SKEW));
        let is_old = !is_at_work && !is_recent;
        let announced = self
            .sessions
            .entry(key.clone())
            .or_insert_with(|| Announced { end: is_old.then(|| End::of(progress)), ..Announced::default() });
        let requests = announced.update_requests(&progress.open_requests);
        announced.waiting_row = (!announced.requests.is_empty()).then(|| row.clone());
        announced.has_worked |= is_at_work;
        if !is_at_work && AttentionKind::of(progress.state).is_some() && announced.is_new_end(progress) {
            let due = self.settling.get(&key).map_or_else(|| Instant::now() + SETTLE_TIME, |(due, _)| *due);
            self.settling.insert(key.clone(), (due, row.clone()));
        } else {
            self.settling.remove(&key);
        }
        let announce = |request| Announcement { key: key.clone(), row: row.clone(), request: Some(request) };
        requests.into_iter().map(announce).collect()
    }

    /// Returns the ends that have settled, oldest first.
    pub fn take_ends(&mut self) -> Vec<Announcement> {
        let now = Instant::now();
        let mut settled: Vec<_> = self.settling.extract_if(|_, (due, _)| *due <= now).collect();
        settled.sort_by_key(|(_, (due, _))| *due);
        let mut ends = Vec::new();
        for (key, (_, row)) in settled {
            self.sessions.insert(key.clone(), Announced { end: Some(End::of(&row.progress)), ..Announced::default() });
            ends.push(Announcement { key, row, request: None });
        }
        ends
    }

    /// When the next end will have settled.
    pub fn next_due(&self) -> Option<Instant> {
        self.settling.values().map(|(due, _)| *due).min()
    }

    /// The requests that have been announced and are still open.
    pub fn open_requests(&self) -> Vec<Announcement> {
        let mut open = Vec::new();
        for (key, announced) in &self.sessions {
            let Some(row) = &announced.waiting_row else { continue };
            for request in row.progress.requests() {
                open.push(Announcement { key: key.clone(), row: row.clone(), request: Some(request) });
            }
        }
        open
    }

    /// Carries over what was announced while a session's harness was not known.
    pub fn rename(&mut self, old: &SessionKey, new: &SessionKey) {
        if let Some(announced) = self.sessions.remove(old) {
            self.settling.remove(old);
            self.sessions.entry(new.clone()).or_insert(announced);
        }
    }

    /// Forgets the sessions that have long been at rest. It also moves `since`, so that they stay unannounced.
    pub fn forget_old(&mut self, now: Timestamp) {
        if now.since(self.since) > 2 * REMEMBER_FOR {
            let since = self.since.plus(now.since(self.since) - REMEMBER_FOR);
            let is_old = |end: &End| end.at < Some(since);
            self.sessions.retain(|_, announced| announced.has_worked || !announced.end.as_ref().is_some_and(is_old));
            self.since = since;
        }
    }
}
