//! Tells a decoder when live input arrived.

use offshoot_sdk::Timestamp;

use crate::harness::Output;

impl Output<'_> {
    /// When the record arrived, if it comes from live input such as a hook or a pipe. [`emit`](Self::emit) gives this
    /// time to an event that has none.
    pub fn received_at(&self) -> Option<Timestamp> {
        self.received_at
    }
}
