//! Polls a store's `Feed`, and turns its errors into what the reader does next.

use std::io;

use super::Progress;
use crate::harness::{Feed, Output, Sequence};

pub(super) struct PolledFeed {
    feed: Box<dyn Feed>,
    pub sequence: Sequence,
    has_read: bool,
    /// The storage was locked at the last poll.
    pub is_blocked: bool,
}

impl PolledFeed {
    pub fn new(feed: Box<dyn Feed>) -> Self {
        Self { feed, sequence: Sequence::default(), has_read: false, is_blocked: false }
    }

    pub fn read(&mut self, out: &mut Output<'_>) -> io::Result<Progress> {
        self.is_blocked = false;
        match out.with_sequence(&mut self.sequence, |out| self.feed.poll(out)) {
            Ok(()) => self.has_read = true,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && out.following => self.is_blocked = true,
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.has_read => return Ok(Progress::Stale),
            Err(error) => return Err(error),
        }
        Ok(Progress::CaughtUp)
    }
}
