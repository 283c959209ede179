//! The receiving side of the channel. A [`Listener`] accepts connections on a background thread, reads each connection
//! on a thread of its own, and queues the deliveries as a stream.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::task::{Context, Poll};
use std::thread;
use std::time::{Duration, Instant};

use futures::channel::mpsc::UnboundedReceiver;
use futures::{Stream, StreamExt};
use offshoot_sdk::limits::MAX_SENDERS;

use super::endpoint::{self, Acceptor, ServerStream};
use super::queue::DeliveryQueue;
use super::receiver::Receiver;
use super::registry::{self, Registration};
use super::spool::{self, Spool};
use crate::hooks::delivery::Delivery;
use crate::{Error, Home};

/// How long a connection may be silent before its first delivery, until the next connection is accepted.
const FIRST_DELIVERY_TIMEOUT: Duration = Duration::from_millis(250);

/// How often the listener checks its registration and its spool.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Receives the deliveries of every [`Sender`](super::Sender) of the same home. It is an endless stream that needs no
/// async runtime.
///
/// Deliveries arrive in the order in which they were sent. While more than
/// [`MAX_CHANNEL_BYTES`](offshoot_sdk::limits::MAX_CHANNEL_BYTES) are unread, further ones wait in their senders or on
/// disk. A delivery that is lost is replaced by a notice: see [`Delivery::loss`]. If a proxy is killed, the listener
/// itself adds the deliveries that end its sessions.
///
/// ```
/// use futures::StreamExt;
/// use offshoot_acp_bridge::Home;
/// use offshoot_acp_bridge::hooks::{Delivery, Listener, Sender};
///
/// # let folder = tempfile::tempdir()?;
/// let home = Home::at(folder.path());
/// let mut listener = Listener::bind(&home)?;
/// Sender::new(&home).send(&Delivery::hook("claude", "{}"));
/// assert_eq!(futures::executor::block_on(listener.next()).unwrap().payload(), b"{}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Listener {
    deliveries: UnboundedReceiver<Delivery>,
    receiver: Arc<Receiver>,
    /// Shared with the accepting thread. It is `None` once the listener was dropped.
    registration: Arc<Mutex<Option<Registration>>>,
}

impl Listener {
    /// Starts to listen. Several listeners can run at once. Each keeps its files under `.offshoot` in the home until it
    /// is dropped, and makes them again within a second if they are deleted.
    pub fn bind(home: &Home) -> Result<Self, Error> {
        let no_home = || Error::io("~")(io::Error::new(io::ErrorKind::NotFound, "there is no home folder"));
        let folder = registry::folder(home).ok_or_else(no_home)?;
        let (registration, acceptor) = Registration::open(&folder).map_err(Error::io(&folder))?;
        let (queue, deliveries) = DeliveryQueue::new();
        let receiver = Arc::new(Receiver::new(queue, Spool::of(&registration.path)));
        let registration = Arc::new(Mutex::new(Some(registration)));
        let accepting = AcceptLoop { acceptor, receiver: receiver.clone(), registration: registration.clone() };
        spawn(move || accepting.run()).map_err(Error::io(folder))?;
        Ok(Self { deliveries, receiver, registration })
    }
}

impl Stream for Listener {
    type Item = Delivery;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Delivery>> {
        let next = self.deliveries.poll_next_unpin(context);
        if let Poll::Ready(Some(delivery)) = &next {
            self.receiver.queue.release(delivery);
        }
        next
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.receiver.queue.close();
        if let Some(registration) = self.registration.lock().unwrap_or_else(PoisonError::into_inner).take() {
            // Connecting wakes the accepting thread, which then sees the closed queue and exits.
            let _ = endpoint::connect(&registration.path);
        }
    }
}

struct AcceptLoop {
    acceptor: Acceptor,
    receiver: Arc<Receiver>,
    registration: Arc<Mutex<Option<Registration>>>,
}

impl AcceptLoop {
    /// Accepts connections until the listener is dropped.
    fn run(mut self) {
        let mut checked_at = Instant::now();
        while !self.receiver.queue.is_closed() {
            if checked_at.elapsed() >= CHECK_INTERVAL {
                checked_at = Instant::now();
                self.check_files();
            }
            if !self.receiver.queue.wait_for_room(CHECK_INTERVAL) {
                continue;
            }
            let waiting_since = spool::new_connection_id();
            match self.acceptor.accept(CHECK_INTERVAL) {
                Ok(Some(stream)) => self.start_reading(stream),
                // No connection is waiting, so none can be older than the files from before this wait.
                Ok(None) => self.receiver.read_spool_before(&waiting_since),
                // The likely cause is that the process has temporarily run out of file handles.
                Err(_) => thread::sleep(FIRST_DELIVERY_TIMEOUT),
            }
        }
    }

    fn check_files(&mut self) {
        if let Some(count) = self.receiver.spool.take_losses() {
            self.receiver.queue.push(Delivery::unknown_losses(count));
        }
        if let Some(registration) = &mut *self.registration.lock().unwrap_or_else(PoisonError::into_inner) {
            // After an error, the next check tries again.
            let _ = registration.restore(&mut self.acceptor);
        }
    }

    fn start_reading(&self, stream: ServerStream) {
        // The listener, this thread and each reading thread hold one reference.
        let open_connections = Arc::strong_count(&self.receiver).saturating_sub(2);
        let receiver = self.receiver.clone();
        let (progress, progressed) = mpsc::channel();
        if open_connections >= MAX_SENDERS || spawn(move || receiver.read_connection(stream, progress)).is_err() {
            self.receiver.queue.push(Delivery::unknown_losses(1));
            return;
        }
        // Each hook uses a new connection. Waiting for this connection's first delivery keeps hooks in order, so that a
        // stop is not queued before its start.
        while progressed.recv_timeout(FIRST_DELIVERY_TIMEOUT).is_ok() {}
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("offshoot-listener".into()).spawn(work).map(drop)
}
