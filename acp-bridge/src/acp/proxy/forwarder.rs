//! Copies the bytes of one direction of the proxied connection, and queues a copy of them for each observer.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use offshoot_sdk::Side;

use super::observer::ObserverQueue;

pub(super) struct Forwarder {
    from: Side,
    observers: Vec<Arc<ObserverQueue>>,
    /// Set while the forwarder waits for input, and so holds no unwritten bytes.
    reading: AtomicBool,
    /// The number of bytes written so far. It may wrap around.
    forwarded: AtomicUsize,
}

/// Why a forwarder stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stopped {
    InputEnded,
    OutputClosed,
}

impl Forwarder {
    pub fn new(from: Side, observers: &[Arc<ObserverQueue>]) -> Self {
        Self { from, observers: observers.to_vec(), reading: AtomicBool::new(false), forwarded: AtomicUsize::new(0) }
    }

    /// Copies until either end closes. The input may report a closed output, as a broken pipe.
    pub fn run(&self, mut input: impl Read, mut output: impl Write) -> Stopped {
        let mut buffer = vec![0; 64 << 10];
        loop {
            self.reading.store(true, Ordering::Relaxed);
            let count = match retry_would_block(|| input.read(&mut buffer)) {
                Ok(count @ 1..) => count,
                Err(error) if error.kind() == ErrorKind::BrokenPipe => return Stopped::OutputClosed,
                _ => return Stopped::InputEnded,
            };
            self.reading.store(false, Ordering::Relaxed);
            // Queue the copy before forwarding, or a response could be queued before its request. Observers are woken
            // only after the write, so that they do not delay it.
            for observer in &self.observers {
                observer.push(self.from, &buffer[..count]);
            }
            let written = write(&mut output, &buffer[..count]);
            for observer in &self.observers {
                observer.wake();
            }
            if written.is_err() {
                return Stopped::OutputClosed;
            }
            self.forwarded.fetch_add(count, Ordering::Relaxed);
        }
    }

    pub fn forwarded_bytes(&self) -> usize {
        self.forwarded.load(Ordering::Relaxed)
    }

    /// Whether the forwarder is waiting for input at each of 50 checks, 1 ms apart.
    pub fn is_idle(&self) -> bool {
        for _ in 0..50 {
            std::thread::sleep(Duration::from_millis(1));
            if !self.reading.load(Ordering::Relaxed) {
                return false;
            }
        }
        true
    }
}

fn write(output: &mut impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match retry_would_block(|| output.write(bytes))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            count => bytes = &bytes[count..],
        }
    }
    retry_would_block(|| output.flush())
}

/// Repeats an operation that was interrupted or would block. Another process that shares a standard stream can make the
/// stream non-blocking, as Node does.
fn retry_would_block<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(Duration::from_micros(500)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}
