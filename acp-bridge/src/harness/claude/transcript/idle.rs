//! Marks a session that has had no turn as completed, so that it is not shown as running.
//!
//! Claude Code leaves such transcripts when a user starts it and types nothing. They hold only bookkeeping records.

use offshoot_sdk::Status;
use offshoot_sdk::event::Rank;

use crate::harness::Output;
use crate::harness::kit::EventContext;

#[derive(Default)]
pub(super) struct IdleSession {
    is_marked: bool,
    /// Whether the status had a time, which then also became the time at which the session started.
    was_timed: bool,
}

impl IdleSession {
    /// Call this at the end of the file. A turn that starts later replaces the status.
    pub fn update(&mut self, has_no_turn: bool, context: &EventContext, out: &mut Output<'_>) {
        if !has_no_turn {
            if self.was_timed {
                self.was_timed = false;
                out.read_again();
            }
        } else if !self.is_marked {
            self.is_marked = true;
            self.was_timed = context.at.is_some();
            out.emit(context.event(Status::Completed).rank(Rank::Weak));
        }
    }
}
