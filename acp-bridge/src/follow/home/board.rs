//! What a home follower's thread and its handles share.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use futures::channel::mpsc;
use futures::{Stream, StreamExt};
use offshoot_sdk::{Catalog, Scope};
use rayon::prelude::*;

use super::index::Index;
use super::rows::{Digest, SessionPage, SessionRow};
use crate::follow::bell::{Bell, Lease};
use crate::follow::lock;
use crate::{Bridge, SessionFile};

/// How many sessions a search reads before it checks whether its page is full.
const SEARCH_BATCH: usize = 64;

#[derive(Debug)]
pub(super) struct Board {
    pub bridge: Bridge,
    pub catalog: Catalog,
    pub bell: Arc<Bell>,
    /// Never held while a file is read.
    pub index: Mutex<Index>,
    /// The ids of sessions that were shown and found to be at work, for the thread to follow.
    pub wanted: Mutex<Vec<String>>,
    listeners: Mutex<Vec<mpsc::Sender<()>>>,
}

/// Says when a [`HomeFollower`](super::HomeFollower)'s lists may have changed. It keeps that follower going.
#[derive(Debug)]
pub struct HomeChanges {
    changes: mpsc::Receiver<()>,
    _lease: Arc<Lease>,
}

impl Stream for HomeChanges {
    type Item = ();

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<()>> {
        self.changes.poll_next_unpin(context)
    }
}

impl Board {
    pub fn new(bridge: Bridge, catalog: Catalog) -> Self {
        let (bell, index, wanted, listeners) = Default::default();
        Self { bridge, catalog, bell, index, wanted, listeners }
    }

    pub fn changes(&self, lease: Arc<Lease>) -> HomeChanges {
        // This holds one item, so a change that finds it full is already told.
        let (mut sender, changes) = mpsc::channel(0);
        sender.try_send(()).ok();
        let mut listeners = lock(&self.listeners);
        listeners.retain(|listener| !listener.is_closed());
        listeners.push(sender);
        HomeChanges { changes, _lease: lease }
    }

    pub fn announce(&self) {
        lock(&self.listeners).iter_mut().for_each(|listener| drop(listener.try_send(())));
    }

    /// `None` if the session can no longer be read.
    pub fn digest(&self, file: &SessionFile) -> Option<Arc<Digest>> {
        let began = {
            let mut index = lock(&self.index);
            match index.digest(file.id()) {
                Some(digest) => return Some(digest),
                None => index.tick(),
            }
        };
        let digest = Arc::new(Digest::new(file, file.read_in(Scope::tree(), &self.catalog).ok()?));
        if digest.is_at_work() {
            lock(&self.wanted).push(file.id().to_owned());
            self.bell.ring(|_| ());
        } else {
            lock(&self.index).remember(&digest, began);
        }
        Some(digest)
    }

    pub fn page(&self, query: &str, offset: usize, limit: usize) -> SessionPage {
        let (files, query) = (lock(&self.index).newest_first(), query.to_lowercase());
        let fits = |file: &&Arc<SessionFile>| {
            let known = lock(&self.index).fits(file.id(), &query);
            known.unwrap_or_else(|| self.digest(file).is_some_and(|digest| digest.words().contains(&query)))
        };
        let fitting = files.chunks(SEARCH_BATCH).flat_map(|batch| -> Vec<_> {
            if query.is_empty() { batch.iter().collect() } else { batch.par_iter().filter(fits).collect() }
        });
        let mut fitting = fitting.skip(offset);
        let shown: Vec<_> = fitting.by_ref().take(limit).collect();
        SessionPage {
            sessions: shown.par_iter().filter_map(|file| self.row(file)).collect(),
            more: fitting.next().is_some(),
        }
    }

    fn row(&self, file: &SessionFile) -> Option<SessionRow> {
        let mut row = self.digest(file)?.row.clone();
        row.summary.updated_at = file.modified();
        Some(row)
    }
}
