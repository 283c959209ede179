use std::io::{self, BufReader};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};
use std::thread;
use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{Stream, StreamExt};
use interprocess::local_socket::{self, traits::Listener as _};
use offshoot_sdk::limits::{MAX_CHANNEL_BYTES, MAX_SENDERS};

use super::registry::{self, Registration};
use crate::hooks::delivery::Delivery;
use crate::{Error, Home};

/// How long a sender that has connected and is silent may hold up those after it.
const TURN: Duration = Duration::from_millis(250);

/// Receives what every [`Sender`](super::Sender) of its home sends, as an endless stream that needs no runtime.
///
/// Deliveries keep the order in which they were sent. While more than
/// [`MAX_CHANNEL_BYTES`] of them are unread, further ones are dropped.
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
    unread: Arc<AtomicUsize>,
    registration: Registration,
}

impl Listener {
    /// Starts to listen, beside any other listeners. It keeps a file in `.offshoot` in the home while it does.
    pub fn bind(home: &Home) -> Result<Self, Error> {
        let no_home = || Error::io("~")(io::Error::new(io::ErrorKind::NotFound, "there is no home folder"));
        let folder = registry::folder(home).ok_or_else(no_home)?;
        let (registration, socket) = Registration::open(&folder).map_err(Error::io(&folder))?;
        let ((queue, deliveries), unread) = (unbounded(), Arc::default());
        let inbox = Arc::new(Inbox { queue, unread: Arc::clone(&unread) });
        spawn(move || accept(&socket, &inbox)).map_err(Error::io(folder))?;
        Ok(Self { deliveries, unread, registration })
    }
}

impl Stream for Listener {
    type Item = Delivery;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Delivery>> {
        let next = self.deliveries.poll_next_unpin(context);
        if let Poll::Ready(Some(delivery)) = &next {
            self.unread.fetch_sub(weight(delivery), Ordering::Relaxed);
        }
        next
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.deliveries.close();
        // This wakes the accepting thread, to see that it is done.
        let _ = registry::connect(&self.registration.entry);
    }
}

struct Inbox {
    queue: UnboundedSender<Delivery>,
    unread: Arc<AtomicUsize>,
}

impl Inbox {
    /// Whether anyone still listens.
    fn put(&self, delivery: Delivery) -> bool {
        if self.unread.load(Ordering::Relaxed) > MAX_CHANNEL_BYTES {
            return !self.queue.is_closed();
        }
        self.unread.fetch_add(weight(&delivery), Ordering::Relaxed);
        self.queue.unbounded_send(delivery).is_ok()
    }
}

fn weight(delivery: &Delivery) -> usize {
    delivery.payload.len() + size_of::<Delivery>()
}

fn accept(socket: &local_socket::Listener, inbox: &Arc<Inbox>) {
    while !inbox.queue.is_closed() {
        let Ok(stream) = socket.accept() else {
            // Most likely the process is out of file handles for now.
            thread::sleep(TURN);
            continue;
        };
        if Arc::strong_count(inbox) > MAX_SENDERS {
            continue;
        }
        let (inbox, (turn, turn_over)) = (Arc::clone(inbox), std::sync::mpsc::channel::<()>());
        let _ = spawn(move || {
            let (mut input, mut turn) = (BufReader::new(stream), Some(turn));
            while Delivery::read(&mut input).is_some_and(|delivery| inbox.put(delivery)) {
                turn.take();
            }
        });
        // Each hook is a connection of its own, and a stop must not overtake its start.
        let _ = turn_over.recv_timeout(TURN);
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("offshoot-listener".into()).spawn(work).map(drop)
}
