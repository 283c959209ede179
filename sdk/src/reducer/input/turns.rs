//! Finds an agent's turns in the events of one lane.
//!
//! Few sources mark both ends of every turn. So a turn also starts with work that has no turn, and a turn that was
//! never ended lasts until its last activity.

use std::time::Duration;

use super::ranked::EventOrigin;
use super::status_reports::MAX_WRITE_DELAY;
use crate::event::{EventKind, Field, Rank, Role};
use crate::model::{Status, ToolStatus, Turn};
use crate::time::Timestamp;

/// How long after the apparent end of a turn more text still belongs to that turn. A harness may mark each block of the
/// last reply as the end, and a long block takes minutes to write.
const MAX_REPLY_GAP: Duration = Duration::from_secs(300);

#[derive(Debug, Default)]
pub(in crate::reducer) struct TurnLog {
    /// Only the last turn can still change.
    pub turns: Vec<Turn>,
    /// The time of the latest activity in the last turn.
    pub last_at: Option<Timestamp>,
    /// The latest thing that the agent did in the last turn.
    pub last_work: Option<Work>,
    /// Whether `last_at` is the time of a tool call. A harness may store a call's result with the call, before things
    /// that happened earlier, so an earlier time after it is no sign of a jump.
    last_at_is_of_call: bool,
    /// Whether the end of the last turn was only a guess.
    end_is_guess: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::reducer) enum Work {
    Reply,
    Other,
}

impl TurnLog {
    /// Takes an event from the agent's own output.
    pub fn observe(&mut self, kind: &EventKind, origin: EventOrigin) {
        let at = origin.at;
        if self.is_repeat(kind, at) {
            return;
        }
        let started_at = self.turns.last().and_then(|turn| turn.started_at);
        match kind {
            EventKind::TurnStarted if at.is_some() && at == started_at => self.continue_turn(at, Duration::ZERO),
            EventKind::TurnStarted => self.start(at),
            EventKind::Status(report) if report.status.is_active() => {
                self.continue_turn(at, if self.end_is_guess { MAX_REPLY_GAP } else { MAX_WRITE_DELAY });
            }
            EventKind::Status(report) => self.end(report.status, origin),
            EventKind::Text(update) if matches!(update.role, Role::Assistant | Role::Thought) => {
                // Text can trail a cancellation, and does not undo it.
                if self.turns.last().is_none_or(|turn| matches!(turn.status, None | Some(Status::Completed))) {
                    self.continue_turn(at, MAX_REPLY_GAP);
                }
                self.work(if update.role == Role::Assistant { Work::Reply } else { Work::Other }, at, false);
            }
            EventKind::Text(update) if update.role == Role::User && self.turns.is_empty() => self.start(at),
            // A harness may cancel the calls of a process that died only when the session is resumed, hours later.
            EventKind::Tool(update) if update.status != Field::Set(ToolStatus::Cancelled) => {
                if self.turns.is_empty() {
                    self.start(at);
                }
                self.work(Work::Other, at, true);
            }
            _ => {}
        }
    }

    /// Whether an event belongs to a turn before the last. A record that is written again, after later turns, must not
    /// add or end a turn. An early time that fits no such turn comes from a clock that was set back.
    fn is_repeat(&self, kind: &EventKind, at: Option<Timestamp>) -> bool {
        let Some((last, earlier)) = self.turns.split_last() else { return false };
        if earlier.is_empty() || is_within(at, last.started_at, Duration::ZERO) {
            return false;
        }
        let is_in_turn = |turn: &Turn| match kind {
            EventKind::TurnStarted => at == turn.started_at,
            _ => at <= turn.ended_at,
        };
        let begun = earlier.partition_point(|turn| turn.started_at <= at);
        is_within(at, last.started_at, MAX_WRITE_DELAY) || earlier[..begun].last().is_some_and(is_in_turn)
    }

    /// Moves the times of the open turn if the clock was set back, so that the turn keeps its duration. If `at` is
    /// still after the turn's start, the latest activity was wrongly ahead instead.
    fn follow_clock(&mut self, at: Option<Timestamp>) {
        let Some(open) = self.turns.last_mut().filter(|turn| turn.status.is_none()) else { return };
        let Some((at, last_at)) = at.zip(self.last_at) else { return };
        if last_at.since(at) > MAX_WRITE_DELAY {
            if let Some(started_at) = open.started_at.filter(|&started_at| started_at > at) {
                let worked = last_at.millis().saturating_sub(started_at.millis());
                open.started_at = Some(Timestamp::from_millis(at.millis().saturating_sub(worked)));
            }
            self.last_at = Some(at);
        }
    }

    fn start(&mut self, at: Option<Timestamp>) {
        self.follow_clock(at);
        // A turn cannot have ended after the next one began, so its end came from a clock that was ahead.
        if let Some(last) = self.turns.last_mut()
            && last.started_at < at
            && !is_within(at, last.ended_at, MAX_WRITE_DELAY)
        {
            last.ended_at = self.last_at.min(at);
        }
        if let Some(open) = self.turns.last_mut().filter(|turn| turn.status.is_none()) {
            // Several prompts in a row, or a prompt and the mark of its turn, start one turn.
            if self.last_work.is_none() && is_within(open.started_at, at, MAX_WRITE_DELAY) {
                return;
            }
            open.ended_at = self.last_at;
            open.status = Some(if self.last_work == Some(Work::Reply) { Status::Completed } else { Status::Lost });
        }
        self.turns.push(Turn::new().started_at(at));
        self.last_at = at;
        self.last_work = None;
        self.end_is_guess = false;
    }

    /// Makes sure that a turn is in progress. The last turn continues if it ended no more than `gap` ago.
    fn continue_turn(&mut self, at: Option<Timestamp>, gap: Duration) {
        match self.turns.last_mut() {
            Some(turn) if turn.status.is_none() => {}
            Some(turn) if is_within(turn.ended_at, at, gap) => *turn = Turn::new().started_at(turn.started_at),
            _ => self.start(at),
        }
    }

    fn work(&mut self, work: Work, at: Option<Timestamp>, is_call: bool) {
        if !self.last_at_is_of_call || self.turns.last().is_some_and(|turn| at < turn.started_at) {
            self.follow_clock(at);
        }
        if let Some(open) = self.turns.last_mut().filter(|turn| turn.status.is_none()) {
            open.started_at = open.started_at.or(at);
            if at >= self.last_at {
                self.last_at_is_of_call = is_call;
            }
            self.last_at = self.last_at.max(at);
            self.last_work = Some(work);
        }
    }

    fn end(&mut self, status: Status, origin: EventOrigin) {
        self.follow_clock(origin.at);
        let Some(turn) = self.turns.last_mut() else { return };
        if turn.status.is_none() {
            turn.ended_at = if status.is_outcome() { self.last_at.max(origin.at) } else { self.last_at };
        } else if !is_within(turn.ended_at, origin.at, MAX_WRITE_DELAY) {
            return;
        }
        turn.status = Some(status);
        self.end_is_guess = origin.rank == Rank::Weak;
    }

    /// Adds the turns of another node that turned out to be the same agent.
    pub fn absorb(&mut self, mut other: Self) {
        if other.turns.first().map(|turn| turn.started_at) > self.turns.first().map(|turn| turn.started_at) {
            std::mem::swap(self, &mut other);
        }
        // `other` now began first. If its last turn has no end, that turn goes on in `self`.
        if let Some(first) = self.turns.first_mut()
            && let Some(open) = other.turns.pop_if(|turn| turn.status.is_none())
        {
            first.started_at = open.started_at.or(first.started_at);
        }
        self.turns.splice(0..0, other.turns);
    }
}

/// Whether `later` is at most `gap` after `earlier`. A missing time counts as close.
fn is_within(earlier: Option<Timestamp>, later: Option<Timestamp>, gap: Duration) -> bool {
    earlier.zip(later).is_none_or(|(earlier, later)| later.since(earlier) <= gap)
}
