//! Tells the readers of a home's lists that the lists have changed.

use std::fmt::Debug;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use futures::channel::mpsc;
use futures::{Stream, StreamExt};

use crate::follow::attention::AttentionFeed;
use crate::follow::lock;
use crate::follow::wake::WakeSignal;

/// Gives an item whenever a home's lists may have changed. The home is followed for as long as this stream exists.
#[derive(Debug)]
pub struct HomeChanges {
    changes: mpsc::Receiver<()>,
    _owner: Box<dyn Debug + Send + Sync>,
}

impl Stream for HomeChanges {
    type Item = ();

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<()>> {
        self.changes.poll_next_unpin(context)
    }
}

/// Any thread marks a change, and the list thread sends it, so that it can limit how often readers are notified.
#[derive(Debug, Default)]
pub(in crate::follow) struct ChangeNotifier {
    /// Wakes the list thread.
    pub signal: Arc<WakeSignal>,
    pub attention: AttentionFeed,
    has_changed: AtomicBool,
    readers: Mutex<Vec<mpsc::Sender<()>>>,
}

impl ChangeNotifier {
    pub fn subscribe(&self, owner: Box<dyn Debug + Send + Sync>) -> HomeChanges {
        // The channel holds one item. If it is full, the reader has a notification waiting and needs no second one.
        let (mut sender, changes) = mpsc::channel(0);
        sender.try_send(()).ok();
        let mut readers = lock(&self.readers);
        readers.retain(|reader| !reader.is_closed());
        readers.push(sender);
        HomeChanges { changes, _owner: owner }
    }

    pub fn mark_changed(&self) {
        if !self.has_changed.swap(true, Ordering::SeqCst) {
            self.signal.wake();
        }
    }

    /// Notifies the readers if a change was marked, and returns whether one was.
    pub fn send(&self) -> bool {
        let has_changed = self.has_changed.swap(false, Ordering::SeqCst);
        if has_changed {
            for reader in lock(&self.readers).iter_mut() {
                reader.try_send(()).ok();
            }
        }
        has_changed
    }
}
