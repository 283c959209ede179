//! The sending side of the channel. A [`Sender`] connects to every registered listener and writes frames to it without
//! blocking, so that an unresponsive listener cannot stall the harness that runs the hook.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, thread};

use offshoot_sdk::limits::MAX_CHANNEL_BYTES;

use super::endpoint::{self, ClientStream};
use super::spool::{self, Spool};
use super::{ID_PREFIX, registry};
use crate::Home;
use crate::hooks::delivery::{Delivery, DeliveryOrigin};
use crate::hooks::loss::LossReason;

/// How long a listener may accept no bytes before the sender stops waiting for it. A sender waits only for bytes that
/// do not fit in the system's buffer.
const WRITE_TIMEOUT: Duration = Duration::from_millis(40);

/// The longest wait for listeners that keep accepting bytes, but slowly.
const TOTAL_TIMEOUT: Duration = Duration::from_millis(500);

/// The memory that a connection keeps for unsent bytes after it has caught up.
const IDLE_CAPACITY: usize = 64 << 10;

/// Sends deliveries to every [`Listener`](super::Listener) of a home. It returns no errors, because it is normal that
/// nobody listens.
///
/// A listener that is busy or hung delays a sender once by 40 ms, and only when the system's buffer for that listener
/// is full. The unsent bytes go out with later deliveries. When the sender is dropped, it leaves them on disk for the
/// listener, so **drop it before the process exits**.
pub struct Sender {
    folder: Option<PathBuf>,
    connections: Vec<ListenerConnection>,
}

impl Sender {
    /// Creates a sender for the listeners of this home, including those that start later. It creates no file.
    pub fn new(home: &Home) -> Self {
        Self { folder: registry::folder(home), connections: Vec::new() }
    }

    /// Sends a delivery to the current listeners, and returns the number to which it was written completely.
    ///
    /// A payload longer than [`MAX_LINE_BYTES`](offshoot_sdk::limits::MAX_LINE_BYTES) is not sent. Listeners get a
    /// [notice of the loss](Delivery::loss) instead.
    pub fn send(&mut self, delivery: &Delivery) -> usize {
        self.connect_new(std::iter::empty());
        if self.write(delivery).is_none() {
            return 0;
        }
        self.connections.iter().filter(|connection| connection.unsent.is_empty()).count()
    }

    /// Returns the number of running listeners, including unresponsive ones.
    pub fn listeners(&self) -> usize {
        self.registrations().len()
    }

    fn registrations(&self) -> Vec<PathBuf> {
        self.folder.as_deref().map(registry::live_registrations).unwrap_or_default()
    }

    /// Adds a connection for each listener that has none yet, and queues the frames of `history` for it first.
    pub(in crate::hooks) fn connect_new<'a>(&mut self, history: impl Iterator<Item = &'a [u8]> + Clone) {
        let live = self.registrations();
        self.connections.retain(|connection| connection.stream.is_some() || live.contains(&connection.registration));
        for registration in live {
            if self.connections.iter().all(|connection| connection.registration != registration) {
                let mut connection = ListenerConnection::new(registration);
                for frame in history.clone() {
                    connection.unsent.extend(frame);
                }
                self.connections.push(connection);
            }
        }
    }

    /// Sends a delivery over the existing connections. Returns its frame, unless only a notice of loss was sent.
    pub(in crate::hooks) fn write(&mut self, delivery: &Delivery) -> Option<Vec<u8>> {
        let frame = if delivery.loss().is_some() { None } else { delivery.encode(SystemTime::now().into()) };
        for connection in &mut self.connections {
            match &frame {
                Some(frame) if connection.unsent.len() + frame.len() <= MAX_CHANNEL_BYTES => {
                    connection.unsent.extend(frame);
                }
                Some(_) => connection.report_loss(delivery, LossReason::FellBehind),
                // What is no JSON object has no session, so a listener would have ignored it anyway.
                None if delivery.is_hook() && !delivery.starts_as_object() => {}
                None => connection.report_loss(delivery, LossReason::TooLarge),
            }
        }
        self.flush();
        frame
    }

    /// Sends the unsent bytes. Returns when each listener has accepted everything or timed out.
    pub(in crate::hooks) fn flush(&mut self) {
        let began = Instant::now();
        loop {
            // Read the clock before writing, so that a pause of this process does not count toward a listener's
            // timeout.
            let now = Instant::now();
            self.connections.retain_mut(ListenerConnection::write_available);
            let mut blocked_times = self.connections.iter().filter_map(|connection| connection.blocked_since);
            if now - began > TOTAL_TIMEOUT
                || blocked_times.all(|since| now.saturating_duration_since(since) > WRITE_TIMEOUT)
            {
                return;
            }
            thread::sleep(Duration::from_micros(100));
        }
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        for connection in &mut self.connections {
            if let Some(spool) = &connection.spool
                && !connection.unsent.is_empty()
            {
                spool.store(&connection.id, connection.unsent.make_contiguous(), connection.stream.is_some());
            }
        }
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").field("folder", &self.folder).finish_non_exhaustive()
    }
}

struct ListenerConnection {
    registration: PathBuf,
    id: String,
    /// `None` for a listener of release 0.1, which would close the connection at an id or a notice of loss.
    spool: Option<Spool>,
    /// `None` until the listener has room for another connection.
    stream: Option<ClientStream>,
    unsent: VecDeque<u8>,
    /// When the listener stopped accepting bytes. `None` while writes succeed.
    blocked_since: Option<Instant>,
    /// The origins for which `unsent` has a notice of loss. One for each is enough, and keeps `unsent` bounded.
    reported: Vec<DeliveryOrigin>,
}

impl ListenerConnection {
    fn new(registration: PathBuf) -> Self {
        Self {
            id: spool::new_connection_id(),
            spool: Some(Spool::of(&registration)).filter(Spool::exists),
            registration,
            stream: None,
            unsent: VecDeque::new(),
            blocked_since: None,
            reported: Vec::new(),
        }
    }

    /// Queues a notice in place of the delivery.
    fn report_loss(&mut self, delivery: &Delivery, reason: LossReason) {
        if self.spool.is_some() && !self.reported.contains(&delivery.origin) {
            self.reported.push(delivery.origin.clone());
            self.unsent.extend(delivery.as_lost(reason).encode(SystemTime::now().into()).unwrap_or_default());
        }
    }

    fn connect(&self) -> io::Result<ClientStream> {
        let mut stream = endpoint::connect(&self.registration)?;
        if self.spool.is_some() {
            stream.write_all(format!("{ID_PREFIX}{}\n", self.id).as_bytes())?;
        }
        Ok(stream)
    }

    /// Writes as much as possible without blocking. Returns `false` if the connection is broken.
    fn write_available(&mut self) -> bool {
        if self.stream.is_none() && !self.unsent.is_empty() {
            self.stream = self.connect().ok();
        }
        while let Some(stream) = &mut self.stream
            && !self.unsent.is_empty()
        {
            let (bytes, _) = self.unsent.as_slices();
            match stream.write(&bytes[..bytes.len().min(endpoint::MAX_WRITE_BYTES)]) {
                Ok(count @ 1..) => {
                    self.unsent.drain(..count);
                    self.blocked_since = None;
                }
                Err(error) if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return false,
                _ => break,
            }
        }
        if self.unsent.is_empty() {
            self.unsent.shrink_to(IDLE_CAPACITY);
            self.reported.clear();
        } else {
            self.blocked_since.get_or_insert_with(Instant::now);
        }
        true
    }
}
