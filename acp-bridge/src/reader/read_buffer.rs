//! `ReadBuffer`: the memory into which a session's files are read.

use std::cell::Cell;

thread_local! {
    /// The buffer of this thread's last read.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// A scan reads thousands of sessions on each thread, so each read passes its buffer on to the next. That saves growing
/// and clearing a new one. A follower's thread is idle most of the time, and so keeps none.
pub(super) struct ReadBuffer {
    pub bytes: Vec<u8>,
    is_passed_on: bool,
}

impl ReadBuffer {
    pub fn new(following: bool) -> Self {
        Self { bytes: SPARE.try_with(Cell::take).unwrap_or_default(), is_passed_on: !following }
    }
}

impl Drop for ReadBuffer {
    fn drop(&mut self) {
        if self.is_passed_on {
            SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.bytes))).ok();
        }
    }
}
