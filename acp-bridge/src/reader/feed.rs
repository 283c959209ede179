//! Polls a store's `Feed`, and turns its errors into what the reader does next.

use std::io;

use super::Progress;
use crate::harness::{Feed, Output, ReadTask, Sequence};

pub(super) struct PolledFeed {
    feed: Box<dyn Feed>,
    pub sequence: Sequence,
    has_read: bool,
    /// At the last poll the storage was locked, or the feed asked to be polled again.
    pub wants_poll_again: bool,
}

impl PolledFeed {
    pub fn new(feed: Box<dyn Feed>) -> Self {
        Self { feed, sequence: Sequence::default(), has_read: false, wants_poll_again: false }
    }

    pub fn read(&mut self, out: &mut Output<'_>) -> io::Result<Progress> {
        self.wants_poll_again = false;
        match out.with_sequence(&mut self.sequence, |out| self.feed.poll(out)) {
            Ok(()) => {
                self.has_read = true;
                self.wants_poll_again = out.requests.iter().any(|request| matches!(request.task, ReadTask::PollAgain));
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && out.following => self.wants_poll_again = true,
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.has_read => return Ok(Progress::Stale),
            Err(error) => return Err(error),
        }
        Ok(Progress::CaughtUp)
    }
}
