//! The queue between the threads that read a listener's connections and the listener's stream.
//!
//! The queue drops nothing. While it is full the threads stop reading, and senders then use the spool.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use offshoot_sdk::limits::MAX_CHANNEL_BYTES;

use crate::hooks::delivery::Delivery;

#[derive(Debug)]
pub struct DeliveryQueue {
    sender: UnboundedSender<Delivery>,
    unread_bytes: Mutex<usize>,
    has_room: Condvar,
}

impl DeliveryQueue {
    pub fn new() -> (Self, UnboundedReceiver<Delivery>) {
        let (sender, deliveries) = unbounded();
        (Self { sender, unread_bytes: Mutex::new(0), has_room: Condvar::new() }, deliveries)
    }

    pub fn push(&self, delivery: Delivery) {
        *self.unread_bytes() += queued_size(&delivery);
        // This fails only after the listener was dropped, which the threads find out when they wait for room.
        let _ = self.sender.unbounded_send(delivery);
    }

    /// Records that the stream has handed out this delivery.
    pub fn release(&self, delivery: &Delivery) {
        *self.unread_bytes() -= queued_size(delivery);
        self.has_room.notify_all();
    }

    /// Returns whether there is room within the timeout. A closed queue never has room.
    pub fn wait_for_room(&self, timeout: Duration) -> bool {
        let must_wait = |bytes: &mut usize| *bytes > MAX_CHANNEL_BYTES && !self.is_closed();
        let waited = self.has_room.wait_timeout_while(self.unread_bytes(), timeout, must_wait);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out() && !self.is_closed()
    }

    pub fn close(&self) {
        let _locked = self.unread_bytes();
        self.sender.close_channel();
        self.has_room.notify_all();
    }

    pub fn is_closed(&self) -> bool {
        self.sender.is_closed()
    }

    fn unread_bytes(&self) -> MutexGuard<'_, usize> {
        self.unread_bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn queued_size(delivery: &Delivery) -> usize {
    delivery.payload.len() + size_of::<Delivery>()
}
