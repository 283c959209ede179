//! A session of the home that is being followed.

use std::time::Duration;

use offshoot_sdk::{Event, Reducer, Scope, Timestamp};

use super::rows::CachedRow;
use super::shared_home::SharedHome;
use crate::follow::file_tail::FileTail;
use crate::follow::wake::PollRequest;
use crate::follow::{lock, now};
use crate::{SessionFile, SessionSummary};

/// A session stays followed for this long after its last write, or each turn of a long one would read it from the start.
const IDLE_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) struct FollowedSession {
    pub tail: FileTail,
    reducer: Reducer,
    pub active_at: Timestamp,
    pub is_at_work: bool,
    /// Whether events were injected. It is then followed although the index may not have it.
    pub has_injected_events: bool,
}

impl FollowedSession {
    pub fn open(home: &SharedHome, file: SessionFile, active_at: Timestamp) -> Option<Self> {
        let mut reducer = Reducer::with_scope(Scope::tree()).catalog(home.catalog.clone());
        let id = file.id().to_owned();
        home.with_read_lock(&id, || {
            let tail = FileTail::open(&home.bridge, file, Scope::tree(), &mut |event| reducer.apply(event)).ok()?;
            let mut opened = Self { tail, reducer, active_at, is_at_work: true, has_injected_events: false };
            if opened.publish_row(&id, home) {
                home.notify_changed();
            }
            Some(opened)
        })
    }

    /// A session whose files do not exist yet, and may never.
    pub fn awaiting(home: &SharedHome, id: &str) -> Self {
        let reducer = Reducer::with_scope(Scope::tree()).catalog(home.catalog.clone());
        Self {
            tail: FileTail::awaiting(&home.bridge, id, None, Scope::tree()),
            reducer,
            active_at: now(),
            is_at_work: true,
            has_injected_events: false,
        }
    }

    pub fn inject(&mut self, events: Vec<Event>) {
        self.reducer.extend(events);
        (self.active_at, self.has_injected_events) = (now(), true);
    }

    /// Returns whether its files had anything new.
    pub fn poll(&mut self, request: &PollRequest) -> bool {
        let found = self.tail.poll(request, &mut |event| self.reducer.apply(event));
        if found {
            self.active_at = now();
        }
        found
    }

    /// Puts its digest on the board. Returns whether that differs from the one before.
    pub fn publish_row(&mut self, id: &str, home: &SharedHome) -> bool {
        self.reducer.set_now(now());
        if self.reducer.drain().is_empty() {
            return false;
        }
        let session = self.reducer.session();
        let summary = match self.tail.file() {
            Some(file) => SessionSummary::new(file, &session),
            None => SessionSummary::without_file(id, self.active_at, &session),
        };
        let digest = CachedRow::new(summary, session);
        self.is_at_work = digest.is_at_work();
        let live = &mut lock(&home.index).live;
        let differs = live.get(id).is_none_or(|posted| **posted != digest);
        live.insert(id.to_owned(), digest.into());
        differs
    }

    /// One with no file stays until its place is needed, since it could not be read again.
    pub fn has_settled(&self) -> bool {
        self.tail.file().is_some() && !self.is_at_work && now().since(self.active_at) > IDLE_TIMEOUT
    }
}
