//! What a home follower's thread and its handles share.

use std::collections::{HashMap, HashSet};
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, Weak};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::channel::mpsc;
use futures::{Stream, StreamExt};
use offshoot_sdk::{Catalog, Event, Scope};
use rayon::prelude::*;

use super::index::SessionIndex;
use super::rows::{CachedRow, SessionPage, SessionRow};
use crate::follow::lock;
use crate::follow::wake::{StopOnDrop, WakeSignal};
use crate::{Bridge, SessionFile, SessionSummary};

/// How many sessions a search reads before it checks whether its page is full.
const SEARCH_BATCH: usize = 64;
/// How long a list waits for sessions that were only just told of. The thread may be busy with a large file.
const ARRIVAL_WAIT: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct SharedHome {
    pub bridge: Bridge,
    pub catalog: Catalog,
    pub wake_signal: Arc<WakeSignal>,
    /// Never held while a file is read.
    pub index: Mutex<SessionIndex>,
    /// The ids of sessions that were shown and found to be at work, for the thread to follow.
    pub wanted: Mutex<Vec<String>>,
    /// Events for the thread to apply, each batch with its session's id.
    pub injected: Mutex<Vec<(String, Vec<Event>)>>,
    /// The ids among those that have no row yet.
    arriving: Mutex<HashSet<String>>,
    arrived: Condvar,
    /// By id.
    reading: Mutex<HashMap<String, Weak<Mutex<()>>>>,
    listeners: Mutex<Vec<mpsc::Sender<()>>>,
}

enum Listed<'a> {
    File(&'a SessionFile),
    Fileless(Arc<CachedRow>),
}

/// Says when a [`HomeFollower`](super::HomeFollower)'s lists may have changed. It keeps that follower going.
#[derive(Debug)]
pub struct HomeChanges {
    changes: mpsc::Receiver<()>,
    _stop_on_drop: Arc<StopOnDrop>,
}

impl Stream for HomeChanges {
    type Item = ();

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<()>> {
        self.changes.poll_next_unpin(context)
    }
}

impl SharedHome {
    pub fn new(bridge: Bridge, catalog: Catalog) -> Self {
        let (wake_signal, index, wanted, injected, arriving, arrived, reading, listeners) = Default::default();
        Self { bridge, catalog, wake_signal, index, wanted, injected, arriving, arrived, reading, listeners }
    }

    pub fn changes(&self, stop_on_drop: Arc<StopOnDrop>) -> HomeChanges {
        // This holds one item, so a change that finds it full is already told.
        let (mut sender, changes) = mpsc::channel(0);
        sender.try_send(()).ok();
        let mut listeners = lock(&self.listeners);
        listeners.retain(|listener| !listener.is_closed());
        listeners.push(sender);
        HomeChanges { changes, _stop_on_drop: stop_on_drop }
    }

    pub fn notify_changed(&self) {
        lock(&self.listeners).iter_mut().for_each(|listener| drop(listener.try_send(())));
    }

    pub fn inject(&self, id: &str, events: Vec<Event>) {
        if !lock(&self.index).lists(id) {
            lock(&self.arriving).insert(id.to_owned());
        }
        lock(&self.injected).push((id.to_owned(), events));
        self.wake_signal.notify(|_| ());
    }

    /// Says that the rows of these sessions show what was injected.
    pub fn mark_applied(&self, ids: &HashSet<String>) {
        lock(&self.arriving).retain(|id| !ids.contains(id));
        self.arrived.notify_all();
    }

    /// Runs `read` once nobody else is reading this session, so that a large one is not read several times at once.
    pub fn with_read_lock<T>(&self, id: &str, read: impl FnOnce() -> T) -> T {
        let mut reading = lock(&self.reading);
        reading.retain(|_, turn| turn.strong_count() > 0);
        let turn = reading.get(id).and_then(Weak::upgrade).unwrap_or_default();
        reading.insert(id.to_owned(), Arc::downgrade(&turn));
        drop(reading);
        let _held = lock(&turn);
        read()
    }

    /// `None` if the session can no longer be read.
    pub fn digest(&self, file: &SessionFile) -> Option<Arc<CachedRow>> {
        self.with_read_lock(file.id(), || self.recall_or_read(file))
    }

    fn recall_or_read(&self, file: &SessionFile) -> Option<Arc<CachedRow>> {
        let began = {
            let mut index = lock(&self.index);
            match index.digest(file.id()) {
                Some(digest) => return Some(digest),
                None => index.tick(),
            }
        };
        let session = file.read_in(Scope::tree(), &self.catalog).ok()?;
        let digest = Arc::new(CachedRow::new(SessionSummary::new(file, &session), session));
        if digest.is_at_work() {
            lock(&self.wanted).push(file.id().to_owned());
            self.wake_signal.notify(|_| ());
        } else {
            lock(&self.index).remember(&digest, began);
        }
        Some(digest)
    }

    pub fn page(&self, query: &str, offset: usize, limit: usize) -> SessionPage {
        drop(self.arrived.wait_timeout_while(lock(&self.arriving), ARRIVAL_WAIT, |ids| !ids.is_empty()));
        let (files, query) = (lock(&self.index).newest_first(), query.to_lowercase());
        let fits = |file: &&Arc<SessionFile>| {
            let known = lock(&self.index).fits(file.id(), &query);
            known.unwrap_or_else(|| self.digest(file).is_some_and(|digest| digest.search_text().contains(&query)))
        };
        let fitting = files.chunks(SEARCH_BATCH).flat_map(|batch| -> Vec<_> {
            if query.is_empty() { batch.iter().collect() } else { batch.par_iter().filter(fits).collect() }
        });
        let mut fileless = lock(&self.index).without_files();
        fileless.retain(|digest| digest.search_text().contains(&query));
        let mut fitting = fitting.peekable();
        let newest = || {
            let next_written = fitting.peek().map(|file| file.modified());
            let newer = fileless.pop_if(|digest| Some(digest.row.summary.updated_at) >= next_written);
            newer.map(Listed::Fileless).or_else(|| fitting.next().map(|file| Listed::File(file)))
        };
        let mut listed = std::iter::from_fn(newest).skip(offset);
        let shown: Vec<_> = listed.by_ref().take(limit).collect();
        SessionPage {
            sessions: shown.par_iter().filter_map(|one| self.row(one)).collect(),
            more: listed.next().is_some(),
        }
    }

    fn row(&self, listed: &Listed<'_>) -> Option<SessionRow> {
        let file = match listed {
            Listed::File(file) => file,
            Listed::Fileless(digest) => return Some(digest.row.clone()),
        };
        let mut row = self.digest(file)?.row.clone();
        row.summary.updated_at = file.modified();
        Some(row)
    }
}
