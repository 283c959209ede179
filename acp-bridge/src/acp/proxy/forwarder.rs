//! Copies one direction of the connection.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::observer::ObserverQueue;
use crate::recording::Side;

pub(super) struct Forwarder {
    from: Side,
    observers: Vec<Arc<ObserverQueue>>,
    reading: AtomicBool,
}

impl Forwarder {
    pub fn new(from: Side, observers: &[Arc<ObserverQueue>]) -> Self {
        Self { from, observers: observers.to_vec(), reading: AtomicBool::new(false) }
    }

    /// Runs until either end closes, and then drops both, so that the other side sees what it would without a proxy.
    pub fn run(&self, mut input: impl Read, mut output: impl Write) {
        let mut buffer = vec![0; 64 << 10];
        loop {
            self.reading.store(true, Ordering::Relaxed);
            let Ok(count @ 1..) = retry_would_block(|| input.read(&mut buffer)) else { return };
            self.reading.store(false, Ordering::Relaxed);
            // The copy takes its place in line first, or an answer could overtake its request. Nobody wakes for it yet.
            self.observers.iter().for_each(|observer| observer.push(self.from, &buffer[..count]));
            let written = write(&mut output, &buffer[..count]);
            self.observers.iter().for_each(|observer| observer.wake());
            if written.is_err() {
                return;
            }
        }
    }

    /// Whether it holds no bytes, and finds none to read for a while.
    pub fn is_idle(&self) -> bool {
        (0..50).all(|_| {
            std::thread::sleep(Duration::from_millis(1));
            self.reading.load(Ordering::Relaxed)
        })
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

/// Another process that shares a standard stream can make it non-blocking, as Node does.
fn retry_would_block<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(Duration::from_micros(500)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}
