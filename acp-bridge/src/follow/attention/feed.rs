//! `AttentionFeed`: takes every new row of a home's sessions, and sends the events that follow from them to all
//! `AttentionEvents` streams.
//!
//! Rows are queued where they are made, so none is missed if its session leaves memory at once. The list thread then
//! passes them to the tracker. Nothing is queued while there is no stream.

use std::fmt::Debug;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Instant;

use futures::channel::mpsc;
use futures::{Stream, StreamExt};
use offshoot_sdk::{Timestamp, Translation};

use super::tracker::{Announcement, Tracker};
use super::{AttentionEvent, AttentionKind};
use crate::follow::home::{CachedRow, SharedHome, UNKNOWN_HARNESS};
use crate::follow::lock;
use crate::session::SessionKey;

/// How many events may wait for one reader. People cause far fewer in a day, so a reader this far behind has stopped.
const MAX_UNREAD_EVENTS: usize = 10_000;

/// Gives an event whenever a session needs input, is done or has failed. The home is followed for as long as this
/// stream exists.
///
/// Events wait for a slow reader. If 10,000 are waiting, the stream ends after them, so none is ever left out silently.
#[derive(Debug)]
pub struct AttentionEvents {
    events: mpsc::Receiver<AttentionEvent>,
    translation: Translation,
    _owner: Box<dyn Debug + Send + Sync>,
}

impl Stream for AttentionEvents {
    type Item = AttentionEvent;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<AttentionEvent>> {
        let mut next = self.events.poll_next_unpin(context);
        if let Poll::Ready(Some(event)) = &mut next {
            event.session.status_label = self.translation.status_label(event.session.status);
        }
        next
    }
}

#[derive(Debug, Default)]
pub(in crate::follow) struct AttentionFeed {
    /// Identifies the current tracker, and is 0 while there is none. A new tracker needs the rows that have not changed
    /// too.
    tracker_id: AtomicU64,
    /// No other lock is taken while this one is held.
    rows: Mutex<Vec<Arc<CachedRow>>>,
    /// Take this before the home's table.
    readers: Mutex<Readers>,
}

#[derive(Debug, Default)]
struct Readers {
    senders: Vec<mpsc::Sender<AttentionEvent>>,
    tracker: Option<Tracker>,
    trackers_made: u64,
}

impl AttentionFeed {
    pub fn tracker_id(&self) -> u64 {
        self.tracker_id.load(Ordering::SeqCst)
    }

    /// Queues a session's row, and returns whether anybody wants it. Rows of one session must come in their order.
    pub fn offer(&self, row: &Arc<CachedRow>) -> bool {
        let is_wanted = self.tracker_id() != 0;
        if is_wanted {
            lock(&self.rows).push(row.clone());
        }
        is_wanted
    }

    /// Starts a stream, which begins with the requests that are open. It keeps `owner` alive.
    pub fn subscribe(
        &self,
        home: &SharedHome,
        translation: Translation,
        owner: Box<dyn Debug + Send + Sync>,
    ) -> AttentionEvents {
        let (mut sender, events) = mpsc::channel(MAX_UNREAD_EVENTS);
        let now = home.now();
        let mut readers = lock(&self.readers);
        if let Some(tracker) = &readers.tracker {
            for event in tracker.open_requests().into_iter().filter_map(|open| event_of(open, home, now)) {
                sender.try_send(event).ok();
            }
        } else {
            lock(&self.rows).clear();
            readers.tracker = Some(Tracker::new(now));
            readers.trackers_made += 1;
            self.tracker_id.store(readers.trackers_made, Ordering::SeqCst);
        }
        readers.senders.push(sender);
        AttentionEvents { events, translation, _owner: owner }
    }

    /// Sends the events that are due. Returns when this must be called again, even if no row has changed.
    pub fn send(&self, home: &SharedHome) -> Option<Instant> {
        let mut readers = lock(&self.readers);
        let Readers { senders, tracker, .. } = &mut *readers;
        senders.retain(|sender| !sender.is_closed());
        if senders.is_empty() {
            self.tracker_id.store(0, Ordering::SeqCst);
            *tracker = None;
        }
        let rows = std::mem::take(&mut *lock(&self.rows));
        let tracker = tracker.as_mut()?;
        let now = home.now();
        let mut announcements = Vec::new();
        for row in rows {
            let key = home.key_for(&row.row.summary.harness, &row.row.summary.id);
            if key.harness != UNKNOWN_HARNESS {
                tracker.rename(&SessionKey::new(UNKNOWN_HARNESS, &key.id), &key);
            }
            announcements.extend(tracker.observe(key, row, now));
        }
        announcements.extend(tracker.take_ends());
        for event in announcements.into_iter().filter_map(|announcement| event_of(announcement, home, now)) {
            senders.retain_mut(|sender| sender.try_send(event.clone()).is_ok());
        }
        tracker.forget_old(now);
        tracker.next_due()
    }
}

fn event_of(announcement: Announcement, home: &SharedHome, now: Timestamp) -> Option<AttentionEvent> {
    let Announcement { key, row, request } = announcement;
    // The hooks of a teammate in its own pane give its id as a session's. Its turns are part of its lead's work, but
    // only those hooks may know of its requests.
    if request.is_none() && home.is_child(&key) {
        return None;
    }
    let mut session = row.row.summary.clone();
    session.updated_at = home.updated_at(&key).unwrap_or(now);
    Some(AttentionEvent {
        kind: AttentionKind::of(row.progress.state)?,
        at: now,
        session_id: session.id.clone(),
        target: home.target_of(&key),
        state: row.progress.state,
        request,
        message: row.progress.message.clone(),
        session,
    })
}
