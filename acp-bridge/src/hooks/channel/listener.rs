//! The receiving side of the channel. A [`Listener`] accepts connections on a background thread, reads each connection
//! on a thread of its own, and queues the deliveries as a stream.

use std::collections::BTreeMap;
use std::io::{self, BufReader};
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll};
use std::thread;
use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{Stream, StreamExt};
use interprocess::local_socket::{self, traits::Listener as _};
use offshoot_sdk::limits::{MAX_CHANNEL_BYTES, MAX_ROUTED_SESSIONS, MAX_SENDERS};

use super::registry::{self, Registration};
use crate::hooks::delivery::{Delivery, DeliveryOrigin};
use crate::{Error, Home};

/// How long to wait for a connection's first delivery before accepting the next connection.
const FIRST_DELIVERY_TIMEOUT: Duration = Duration::from_millis(250);

/// Receives the deliveries of every [`Sender`](super::Sender) of the same home. It is an endless stream that needs no
/// async runtime.
///
/// Deliveries arrive in the order in which they were sent. While more than [`MAX_CHANNEL_BYTES`] are unread, further
/// deliveries are dropped. If a proxy is killed, the listener itself adds the deliveries that end its sessions.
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
    unread_bytes: Arc<AtomicUsize>,
    registration: Registration,
}

impl Listener {
    /// Starts to listen. Several listeners can run at once. Each keeps a file under `.offshoot` in the home until it is
    /// dropped.
    pub fn bind(home: &Home) -> Result<Self, Error> {
        let no_home = || Error::io("~")(io::Error::new(io::ErrorKind::NotFound, "there is no home folder"));
        let folder = registry::folder(home).ok_or_else(no_home)?;
        let (registration, socket) = Registration::open(&folder).map_err(Error::io(&folder))?;
        let (sender, deliveries) = unbounded();
        let unread_bytes = Arc::default();
        let queue = Arc::new(DeliveryQueue { sender, unread_bytes: Arc::clone(&unread_bytes) });
        spawn(move || accept_loop(&socket, &queue)).map_err(Error::io(folder))?;
        Ok(Self { deliveries, unread_bytes, registration })
    }
}

impl Stream for Listener {
    type Item = Delivery;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Delivery>> {
        let next = self.deliveries.poll_next_unpin(context);
        if let Poll::Ready(Some(delivery)) = &next {
            self.unread_bytes.fetch_sub(queued_size(delivery), Ordering::Relaxed);
        }
        next
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.deliveries.close();
        // Connecting wakes the accepting thread, which then sees the closed queue and exits.
        let _ = registry::connect(&self.registration.path);
    }
}

/// The writing end of a listener's queue, shared by the threads that read connections.
struct DeliveryQueue {
    sender: UnboundedSender<Delivery>,
    unread_bytes: Arc<AtomicUsize>,
}

impl DeliveryQueue {
    /// Queues a delivery, or drops it if the queue is full. Returns whether the listener still exists.
    fn push(&self, delivery: Delivery) -> bool {
        if self.unread_bytes.load(Ordering::Relaxed) > MAX_CHANNEL_BYTES {
            return !self.sender.is_closed();
        }
        self.push_always(delivery)
    }

    fn push_always(&self, delivery: Delivery) -> bool {
        self.unread_bytes.fetch_add(queued_size(&delivery), Ordering::Relaxed);
        self.sender.unbounded_send(delivery).is_ok()
    }
}

fn queued_size(delivery: &Delivery) -> usize {
    delivery.payload.len() + size_of::<Delivery>()
}

/// Accepts connections until the listener is dropped.
fn accept_loop(socket: &local_socket::Listener, queue: &Arc<DeliveryQueue>) {
    while !queue.sender.is_closed() {
        let Ok(stream) = socket.accept() else {
            // The likely cause is that the process has temporarily run out of file handles.
            thread::sleep(FIRST_DELIVERY_TIMEOUT);
            continue;
        };
        // Each reading thread holds one reference, so the count limits the number of open connections.
        if Arc::strong_count(queue) > MAX_SENDERS {
            continue;
        }
        let queue = Arc::clone(queue);
        let (first_pending, first_done) = mpsc::channel::<()>();
        let _ = spawn(move || read_connection(stream, &queue, first_pending));
        // Each hook uses a new connection. Waiting for this connection's first delivery keeps hooks in order, so that a
        // stop is not queued before its start. The reading thread signals by dropping `first_pending`.
        let _ = first_done.recv_timeout(FIRST_DELIVERY_TIMEOUT);
    }
}

/// Reads one sender's deliveries until its socket closes.
///
/// A proxied session counts as alive until a delivery ends it. So that delivery is never dropped, and it is made here
/// if the proxy has gone without sending it.
fn read_connection(stream: local_socket::Stream, queue: &DeliveryQueue, first_pending: mpsc::Sender<()>) {
    let mut input = BufReader::new(stream);
    let mut first_pending = Some(first_pending);
    // The terminal of each open session, by the ids of its ACP connection and of the session.
    let mut open_sessions = BTreeMap::new();
    while let Some(delivery) = Delivery::read(&mut input) {
        let mut ends_session = false;
        match &delivery.origin {
            DeliveryOrigin::Acp { connection, session, .. } if open_sessions.len() < 2 * MAX_ROUTED_SESSIONS => {
                open_sessions.entry((connection.clone(), session.clone())).or_insert_with(|| delivery.terminal.clone());
            }
            DeliveryOrigin::AcpClosed { connection, session } => {
                ends_session = open_sessions.remove(&(connection.clone(), session.clone())).is_some();
            }
            _ => {}
        }
        let has_listener = if ends_session { queue.push_always(delivery) } else { queue.push(delivery) };
        if !has_listener {
            return;
        }
        first_pending.take();
    }
    for ((connection, session), terminal) in open_sessions {
        let closed = Delivery::new(DeliveryOrigin::AcpClosed { connection, session }, Vec::new());
        queue.push_always(Delivery { terminal, ..closed });
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("offshoot-listener".into()).spawn(work).map(drop)
}
