//! Reads the deliveries of one sender, from its connection and from the spool, into a listener's queue.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use offshoot_sdk::limits::MAX_ROUTED_SESSIONS;

use super::ID_PREFIX;
use super::queue::DeliveryQueue;
use super::spool::Spool;
use crate::hooks::delivery::{Delivery, DeliveryOrigin};

/// Longer than the line with a connection's id.
const MAX_ID_LINE_BYTES: u64 = 128;

/// What the threads of one listener share.
#[derive(Debug)]
pub struct Receiver {
    pub queue: DeliveryQueue,
    pub spool: Spool,
    /// Held while the files of senders that could not connect are read, which keeps them in order.
    reading_spool: Mutex<()>,
}

impl Receiver {
    pub fn new(queue: DeliveryQueue, spool: Spool) -> Self {
        Self { queue, spool, reading_spool: Mutex::new(()) }
    }

    /// Reads a connection to its end, and then what its sender left in the spool.
    ///
    /// Until the first delivery is queued, `progress` gets a message for each read. Then it is dropped.
    pub fn read_connection(&self, stream: impl Read, progress: mpsc::Sender<()>) {
        let source = Source::Connection(stream);
        let mut input = BufReader::new(SenderBytes { source, spool: &self.spool, id: None, progress: Some(progress) });
        if input.fill_buf().is_ok_and(|bytes| bytes.starts_with(&[ID_PREFIX as u8])) {
            let mut line = String::new();
            let _ = input.by_ref().take(MAX_ID_LINE_BYTES).read_line(&mut line);
            let id = line.trim_start_matches(ID_PREFIX).trim_end();
            self.read_spool_before(id);
            input.get_mut().id = Some(id.to_owned());
        }
        self.read_frames(&mut input, |input| input.get_mut().progress = None);
    }

    /// Reads the files of the senders that could not connect, up to the connection with this id.
    pub fn read_spool_before(&self, id: &str) {
        let _locked = self.reading_spool.lock().unwrap_or_else(PoisonError::into_inner);
        for file in self.spool.take_whole_before(id) {
            self.read_frames(&mut BufReader::new(file), |_| {});
        }
    }

    /// Queues one sender's deliveries, and calls `queued` after each.
    ///
    /// A proxied session counts as alive until a delivery ends it. So that delivery is made here if the proxy has gone
    /// without sending it.
    fn read_frames<R: BufRead>(&self, input: &mut R, mut queued: impl FnMut(&mut R)) {
        // The terminal of each open session, by the ids of its ACP connection and of the session.
        let mut open_sessions = BTreeMap::new();
        while let Some(delivery) = Delivery::read(input) {
            match &delivery.origin {
                DeliveryOrigin::Acp { connection, session, .. } if open_sessions.len() < 2 * MAX_ROUTED_SESSIONS => {
                    let key = (connection.clone(), session.clone());
                    open_sessions.entry(key).or_insert_with(|| delivery.terminal.clone());
                }
                DeliveryOrigin::AcpClosed { connection, session } => {
                    open_sessions.remove(&(connection.clone(), session.clone()));
                }
                _ => {}
            }
            self.queue.push(delivery);
            queued(input);
            while !self.queue.wait_for_room(Duration::from_secs(60)) {
                if self.queue.is_closed() {
                    return;
                }
            }
        }
        for ((connection, session), terminal) in open_sessions {
            let closed = Delivery::new(DeliveryOrigin::AcpClosed { connection, session }, Vec::new());
            self.queue.push(Delivery { terminal, ..closed });
        }
    }
}

/// The bytes of a connection, followed by those that its sender left in the spool.
struct SenderBytes<'a, S> {
    source: Source<S>,
    spool: &'a Spool,
    /// The connection's id, until the spool has been searched for it.
    id: Option<String>,
    progress: Option<mpsc::Sender<()>>,
}

enum Source<S> {
    Connection(S),
    Spool(File),
}

impl<S: Read> Read for SenderBytes<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.source {
            Source::Connection(stream) => stream.read(buffer)?,
            Source::Spool(file) => file.read(buffer)?,
        };
        if let Some(progress) = &self.progress {
            let _ = progress.send(());
        }
        // A sender writes its file before it closes the connection, so the file is there now or never.
        if count == 0
            && !buffer.is_empty()
            && let Some(file) = self.id.take().and_then(|id| self.spool.take_rest(&id))
        {
            self.source = Source::Spool(file);
            return self.read(buffer);
        }
        Ok(count)
    }
}
