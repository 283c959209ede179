//! The sending side of the channel. A [`Sender`] connects to every registered listener and writes frames to it without
//! blocking, so that an unresponsive listener cannot stall the harness that runs the hook.

use std::collections::VecDeque;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, thread};

use interprocess::local_socket::Stream;
use offshoot_sdk::limits::MAX_CHANNEL_BYTES;

use super::{endpoint, registry};
use crate::Home;
use crate::hooks::delivery::Delivery;

/// How long a listener may accept no bytes before it counts as unresponsive. A sender waits only for bytes that do not
/// fit in the system's buffer.
const WRITE_TIMEOUT: Duration = Duration::from_millis(40);

/// Sends deliveries to every [`Listener`](super::Listener) of a home. It returns no errors, because it is normal that
/// nobody listens.
///
/// A sender waits only for listeners that are reading. An unresponsive listener delays it once by 40 ms, and only when
/// the system's buffer for that listener is full. The unsent bytes go out with later deliveries.
pub struct Sender {
    folder: Option<PathBuf>,
    connections: Vec<ListenerConnection>,
}

struct ListenerConnection {
    registration: PathBuf,
    stream: Stream,
    unsent: VecDeque<u8>,
    /// When the listener stopped accepting bytes. `None` while writes succeed.
    blocked_since: Option<Instant>,
}

impl Sender {
    /// Creates a sender for the listeners of this home, including those that start later. It creates no file.
    pub fn new(home: &Home) -> Self {
        Self { folder: registry::folder(home), connections: Vec::new() }
    }

    /// Sends a delivery to the current listeners, and returns the number to which it was written completely.
    ///
    /// A payload longer than [`MAX_LINE_BYTES`](offshoot_sdk::limits::MAX_LINE_BYTES) is not sent at all.
    pub fn send(&mut self, delivery: &Delivery) -> usize {
        let Some(frame) = delivery.encode(SystemTime::now().into()) else { return 0 };
        self.connect_new(std::iter::empty());
        self.write(&frame);
        self.connections.iter().filter(|connection| connection.unsent.is_empty()).count()
    }

    /// Returns the number of running listeners, including unresponsive ones.
    pub fn listeners(&self) -> usize {
        self.registrations().len()
    }

    fn registrations(&self) -> Vec<PathBuf> {
        self.folder.as_deref().map(registry::live_registrations).unwrap_or_default()
    }

    /// Connects to each listener that has no connection yet, and queues the frames of `history` for it first.
    pub(in crate::hooks) fn connect_new<'a>(&mut self, history: impl Iterator<Item = &'a [u8]> + Clone) {
        for registration in self.registrations() {
            if self.connections.iter().all(|connection| connection.registration != registration)
                && let Ok(stream) = registry::connect(&registration)
            {
                let mut unsent = VecDeque::new();
                for frame in history.clone() {
                    unsent.extend(frame);
                }
                self.connections.push(ListenerConnection { registration, stream, unsent, blocked_since: None });
            }
        }
    }

    /// Sends any unsent bytes and then this frame. Returns when each listener has accepted everything or timed out. A
    /// listener whose backlog would exceed [`MAX_CHANNEL_BYTES`] misses the frame.
    pub(in crate::hooks) fn write(&mut self, frame: &[u8]) {
        for connection in
            self.connections.iter_mut().filter(|connection| connection.unsent.len() + frame.len() <= MAX_CHANNEL_BYTES)
        {
            connection.unsent.extend(frame);
        }
        loop {
            // Read the clock before writing, so that a pause of this process does not count toward a listener's
            // timeout.
            let now = Instant::now();
            self.connections.retain_mut(ListenerConnection::write_available);
            let mut blocked_times = self.connections.iter().filter_map(|connection| connection.blocked_since);
            if blocked_times.all(|since| now.saturating_duration_since(since) > WRITE_TIMEOUT) {
                return;
            }
            thread::sleep(Duration::from_micros(100));
        }
    }
}

impl ListenerConnection {
    /// Writes as much as possible without blocking. Returns `false` if the connection is broken.
    fn write_available(&mut self) -> bool {
        while !self.unsent.is_empty() {
            let (bytes, _) = self.unsent.as_slices();
            match self.stream.write(&bytes[..bytes.len().min(endpoint::MAX_WRITE_BYTES)]) {
                Ok(count @ 1..) => {
                    self.unsent.drain(..count);
                    self.blocked_since = None;
                }
                Err(error) if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return false,
                _ => {
                    self.blocked_since.get_or_insert_with(Instant::now);
                    break;
                }
            }
        }
        true
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").field("folder", &self.folder).finish_non_exhaustive()
    }
}
