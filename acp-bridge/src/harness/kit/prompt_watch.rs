//! `PromptWatch`: shows a session that was opened but never prompted as completed, and not as running.

use std::time::Duration;

use offshoot_sdk::event::Rank;
use offshoot_sdk::{AgentId, Event, Status, Timestamp};

use crate::harness::Output;

/// A followed session gets this long for its first prompt, so that it is not shown as finished while it starts.
const PROMPT_WAIT: Duration = Duration::from_secs(3);

/// Reports the root as completed if its transcript ends before the first prompt. A later turn replaces that status.
#[derive(Clone, Debug, Default)]
pub struct PromptWatch {
    state: State,
}

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    NotBegun,
    Pending {
        opened_at: Option<Timestamp>,
    },
    Reported,
    Ended,
}

impl PromptWatch {
    /// Call this at the record that opens the session, with that record's time. Only the first call counts.
    pub fn begin(&mut self, opened_at: Option<Timestamp>) {
        if matches!(self.state, State::NotBegun) {
            self.state = State::Pending { opened_at };
        }
    }

    /// Call this at a prompt, or at any other sign of a turn.
    pub fn end(&mut self) {
        self.state = State::Ended;
    }

    /// Whether the session has been opened, and has had no sign of a turn.
    pub fn is_unprompted(&self) -> bool {
        matches!(self.state, State::Pending { .. } | State::Reported)
    }

    /// Whether the session has been reported as completed, and has had no sign of a turn since.
    pub fn is_reported(&self) -> bool {
        matches!(self.state, State::Reported)
    }

    /// Call this from [`Decoder::caught_up`](crate::harness::Decoder::caught_up).
    pub fn caught_up(&mut self, out: &mut Output<'_>) {
        let State::Pending { opened_at } = self.state else { return };
        let now = out.home().now();
        if out.is_following() && opened_at.is_some_and(|at| at <= now && now.since(at) < PROMPT_WAIT) {
            out.poll_again();
        } else {
            self.state = State::Reported;
            // The status has no time, so that it leaves no trace in the times of a turn that starts later.
            out.emit(Event::new(AgentId::root(), Status::Completed).rank(Rank::Weak));
        }
    }
}
