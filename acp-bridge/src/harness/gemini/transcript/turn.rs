//! Works out the status of a turn. No record states it.
//!
//! The root's turn ends with a reply that has no calls. But the calls are added to a reply later, in older releases
//! only when they have ended. So the end is emitted when nothing more can be read, and is taken back if calls follow.
//!
//! A child's own file shows only that it runs, and that it has reported. Its other endings come from its launch.

use offshoot_sdk::event::{Rank, StatusReport, WakeFact};
use offshoot_sdk::{EventKind, Status, Timestamp};

use super::conversation::Conversation;
use crate::harness::Output;
use crate::harness::gemini::layout::is_document;
use crate::harness::gemini::lock;
use crate::harness::kit::PromptWatch;

/// How long a reply's calls are waited for, in a release that writes them only when they have ended.
const LATE_CALL_SECONDS: u32 = 5;

#[derive(Default)]
pub(super) struct TurnState {
    /// How many turns have begun.
    pub number: u64,
    phase: Phase,
    pub first_prompt: PromptWatch,
    /// The message that began the turn, as long as the process that got it is known to run the turn.
    prompt: Option<u64>,
    /// The latest time of any prompt or reply. It is later than the last reply if the clock has stepped back.
    latest_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Prompted,
    Working,
    /// The last reply has no calls so far.
    Replied {
        at: Option<Timestamp>,
        is_end_emitted: bool,
    },
    /// The harness has removed the prompt, because the first request failed or was cancelled.
    RolledBack,
    Stopped,
}

/// What was emitted at the end of a growing file without waiting for the next record. If that record shows it to be
/// wrong, the session is read again.
#[derive(Default)]
pub(super) struct Guesses {
    /// Prompts that repeat earlier ones were taken to be typed again.
    pub has_repeated_prompts: bool,
    /// This reply was taken to have no token counts.
    pub reply_without_tokens: Option<u64>,
}

impl TurnState {
    pub fn is_open_prompt(&self, message: u64) -> bool {
        self.prompt == Some(message) && matches!(self.phase, Phase::Prompted | Phase::Working)
    }

    pub fn forget_prompt(&mut self) {
        self.prompt = None;
    }

    pub fn is_stopped(&self) -> bool {
        self.phase == Phase::Stopped
    }
}

impl Conversation {
    pub(super) fn start_turn(&mut self, prompt: u64, out: &mut Output<'_>) {
        self.set_end_emitted(true, out);
        self.report_missing_tokens(out);
        self.turn = TurnState {
            number: self.turn.number + 1,
            phase: Phase::Prompted,
            first_prompt: PromptWatch::default(),
            prompt: Some(prompt),
            latest_at: self.turn.latest_at.max(self.context.at),
        };
        self.emit(EventKind::TurnStarted, out);
        if !self.is_child
            && let Some(at) = self.context.at
        {
            lock(&self.links).add_root_turn(at);
        }
    }

    pub(super) fn on_new_reply(&mut self, out: &mut Output<'_>) {
        self.turn.latest_at = self.turn.latest_at.max(self.context.at);
        self.continue_turn(out);
    }

    pub(super) fn on_reply_without_calls(&mut self) {
        if !self.is_child {
            self.turn.phase = Phase::Replied { at: self.context.at, is_end_emitted: false };
        }
    }

    pub(super) fn continue_turn(&mut self, out: &mut Output<'_>) {
        self.set_end_emitted(false, out);
        self.turn.phase = Phase::Working;
        self.turn.first_prompt.end();
        self.emit(Status::Running, out);
    }

    pub(super) fn cancel_turn(&mut self, out: &mut Output<'_>) {
        if !self.is_child && self.turn.phase != Phase::Idle {
            self.set_end_emitted(false, out);
            self.turn.phase = Phase::Stopped;
            self.emit(Status::Cancelled, out);
        }
    }

    /// Handles an `error` message. Between turns it comes from a command that the user typed, and changes no status.
    pub(super) fn on_error(&mut self, message: &str, out: &mut Output<'_>) {
        if matches!(self.turn.phase, Phase::Prompted | Phase::Working | Phase::RolledBack) {
            self.turn.phase = Phase::Stopped;
            self.emit(StatusReport::new(Status::Failed).message(message), out);
        }
    }

    /// Handles the removal of the current turn's prompt. The user did not rewind: this is how some turns end.
    ///
    /// The harness removes the turn when a request is cancelled. It does the same when the turn's first request fails.
    /// So a turn that has had a reply was cancelled, and one that has had none has probably failed. In the terminal, a
    /// message follows that says which it was.
    pub(super) fn on_rollback(&mut self, out: &mut Output<'_>) {
        if self.turn.phase == Phase::Working {
            self.cancel_turn(out);
        } else if !self.is_child {
            self.turn.phase = Phase::RolledBack;
            out.emit(self.context.event(Status::Failed).rank(Rank::Weak));
        }
    }

    /// Whether [`settle`](Self::settle) may emit something.
    pub(super) fn is_unsettled(&self) -> bool {
        !self.held_prompts.is_empty()
            || self.reply_without_tokens.is_some()
            || matches!(self.turn.phase, Phase::Replied { is_end_emitted: false, .. })
    }

    /// Emits all that was waiting for a further record.
    ///
    /// `unmatched_start` is the start of the latest child that has no launch. If that child started after the last
    /// reply, the reply has a launch that is not written yet, and the turn goes on.
    pub(super) fn settle(&mut self, unmatched_start: Option<Timestamp>, out: &mut Output<'_>) {
        let has_repeated_prompts = self.guesses.has_repeated_prompts || !self.held_prompts.is_empty();
        let reply_without_tokens = self.reply_without_tokens.or(self.guesses.reply_without_tokens);
        self.release_prompts(out);
        self.report_missing_tokens(out);
        self.guesses = Guesses { has_repeated_prompts, reply_without_tokens };
        let has_running_launch = unmatched_start.is_some() && unmatched_start >= self.turn.latest_at;
        self.set_end_emitted(!has_running_launch, out);
    }

    /// Ends the turn at a reply that has no calls, or takes that end back.
    fn set_end_emitted(&mut self, is_ended: bool, out: &mut Output<'_>) {
        if let Phase::Replied { at, is_end_emitted } = &mut self.turn.phase
            && std::mem::replace(is_end_emitted, is_ended) != is_ended
        {
            // Use Weak, so that a hook or a connection which sees the agent go on wins at once.
            let (status, rank) =
                if is_ended { (Status::Completed, Rank::Weak) } else { (Status::Running, Rank::Normal) };
            out.emit(self.context.event(status).at(*at).rank(rank));
            if is_ended && (self.writes_calls_late || is_document(out.path())) {
                out.emit(self.context.event(WakeFact::EndInDoubt { seconds: LATE_CALL_SECONDS }).at(*at));
            }
        }
    }
}
