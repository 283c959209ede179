//! Passes a copy of the proxied traffic, split into lines, to an [`Observer`] on a separate thread. The queue is
//! bounded: a slow observer loses messages, but never delays the connection.

use std::collections::VecDeque;
use std::process::ExitStatus;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use offshoot_sdk::decode::{Line, LineSplitter};
use offshoot_sdk::limits::MAX_TAP_QUEUE_BYTES;
use offshoot_sdk::{Side, Timestamp};

use crate::hooks::AcpTap;

const TICK_INTERVAL: Duration = Duration::from_secs(1);

/// A consumer of the proxied traffic, such as the recorder.
pub(super) trait Observer {
    /// Called for each line that one side sent.
    fn line(&mut self, from: Side, at: Timestamp, line: &[u8]);

    /// Called when some of this side's bytes were lost, because the queue was full or a line was unusable.
    fn gap(&mut self, _from: Side, _at: Timestamp) {}

    /// Called when the queue has become empty.
    fn caught_up(&mut self) {}

    /// Called when nothing has arrived for [`TICK_INTERVAL`].
    fn tick(&mut self) {}

    /// Called last, after the agent has exited.
    fn exit(&mut self, _status: ExitStatus, _at: Timestamp) {}
}

impl Observer for AcpTap {
    fn line(&mut self, from: Side, _: Timestamp, line: &[u8]) {
        match from {
            Side::Client => self.client_sent(line),
            Side::Agent => self.agent_sent(line),
        }
    }

    fn gap(&mut self, _: Side, _: Timestamp) {
        self.report_gap();
    }

    fn tick(&mut self) {
        self.flush();
    }
}

/// The queue between the forwarders and one observer's thread.
#[derive(Default)]
pub(super) struct ObserverQueue {
    queue: Mutex<PendingChunks>,
    changed: Condvar,
}

#[derive(Default)]
struct PendingChunks {
    chunks: VecDeque<TrafficChunk>,
    bytes: usize,
    /// For each side, whether bytes were dropped since its last chunk.
    dropped: [bool; 2],
    exit: Option<ExitStatus>,
    done: bool,
}

struct TrafficChunk {
    from: Side,
    at: Timestamp,
    bytes: Vec<u8>,
    follows_gap: bool,
}

impl ObserverQueue {
    /// Starts the observer's thread. The observer is also created on that thread, because even opening a file can
    /// block.
    pub fn start<O: Observer>(observer: impl FnOnce() -> O + Send + 'static) -> Arc<Self> {
        let queue = Arc::new(Self::default());
        let worker = queue.clone();
        std::thread::spawn(move || {
            worker.run_observer(observer());
            worker.lock().done = true;
            worker.changed.notify_all();
        });
        queue
    }

    /// Queues a copy of the bytes without waking the observer. If the queue is full, records a gap instead.
    pub fn push(&self, from: Side, bytes: &[u8]) {
        let mut queue = self.lock();
        if queue.bytes + queued_size(bytes) > MAX_TAP_QUEUE_BYTES {
            queue.dropped[from as usize] = true;
        } else {
            let follows_gap = std::mem::take(&mut queue.dropped[from as usize]);
            queue.bytes += queued_size(bytes);
            queue.chunks.push_back(TrafficChunk { from, at: now(), bytes: bytes.to_vec(), follows_gap });
        }
    }

    pub fn wake(&self) {
        self.changed.notify_all();
    }

    pub fn end(&self, status: ExitStatus) {
        self.lock().exit = Some(status);
        self.wake();
    }

    /// Waits for the observer to finish, but not past the deadline.
    pub fn wait(&self, deadline: Instant) {
        let left = deadline.saturating_duration_since(Instant::now());
        drop(self.changed.wait_timeout_while(self.lock(), left, |queue| !queue.done));
    }

    fn run_observer(&self, mut observer: impl Observer) {
        let mut splitters = [LineSplitter::new(), LineSplitter::new()];
        let status = loop {
            let is_empty = |queue: &mut PendingChunks| queue.chunks.is_empty() && queue.exit.is_none();
            let waited = self.changed.wait_timeout_while(self.lock(), TICK_INTERVAL, is_empty);
            let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let chunk = queue.chunks.pop_front();
            let exit = queue.exit;
            let is_last = queue.chunks.is_empty();
            queue.bytes -= chunk.as_ref().map_or(0, |chunk| queued_size(&chunk.bytes));
            drop(queue);
            match (chunk, exit) {
                (Some(TrafficChunk { from, at, bytes, follows_gap }), _) => {
                    if follows_gap {
                        splitters[from as usize] = LineSplitter::new();
                        observer.gap(from, at);
                    }
                    splitters[from as usize].feed(&bytes, |line| deliver_line(&mut observer, from, at, line));
                    if is_last {
                        observer.caught_up();
                    }
                }
                (None, Some(status)) => break status,
                (None, None) => observer.tick(),
            }
        };
        let dropped = self.lock().dropped;
        for from in [Side::Client, Side::Agent] {
            if dropped[from as usize] {
                observer.gap(from, now());
            } else {
                splitters[from as usize].finish(|line| deliver_line(&mut observer, from, now(), line));
            }
        }
        observer.exit(status, now());
    }

    fn lock(&self) -> MutexGuard<'_, PendingChunks> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn deliver_line(observer: &mut impl Observer, from: Side, at: Timestamp, line: Line<'_>) {
    match line.record {
        Ok(line) => observer.line(from, at, line),
        Err(_) => observer.gap(from, at),
    }
}

fn queued_size(bytes: &[u8]) -> usize {
    bytes.len() + size_of::<TrafficChunk>()
}

fn now() -> Timestamp {
    SystemTime::now().into()
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    impl Observer for mpsc::Sender<String> {
        fn line(&mut self, _: Side, _: Timestamp, line: &[u8]) {
            self.send(String::from_utf8_lossy(line).into_owned()).unwrap();
        }

        fn gap(&mut self, _: Side, _: Timestamp) {
            self.send("gap".into()).unwrap();
        }
    }

    #[test]
    fn what_overflows_the_queue_is_a_gap_and_joins_no_two_lines() {
        let queue = ObserverQueue::default();
        let (seen, lines) = mpsc::channel();
        queue.push(Side::Agent, b"one\ntw");
        queue.push(Side::Agent, &vec![0; MAX_TAP_QUEUE_BYTES]);
        queue.push(Side::Client, b"asked\n");
        queue.push(Side::Agent, b"ree\nfour");
        queue.end(ExitStatus::default());
        queue.run_observer(seen);
        assert_eq!(Vec::from_iter(lines), ["one", "asked", "gap", "ree", "four"]);
    }
}
