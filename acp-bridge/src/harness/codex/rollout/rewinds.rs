//! Remembers the places to which a thread's conversation can go back, and emits a rewind when it does. A place is known
//! by its position in the thread's records, never by a time, because the clock can jump.

use offshoot_sdk::EventKind;
use offshoot_sdk::decode::Lazy;

use super::usage::RunningTotals;
use crate::harness::codex::emitter::RecordEmitter;

#[derive(Default)]
pub(super) struct RewindPoints {
    /// The places in the part of the conversation that has not been rewound, oldest first.
    points: Vec<RewindPoint>,
    next_mark: u64,
    /// The position in `points` of the first prompt, which gives the session its title.
    first_prompt: Option<usize>,
    has_lost_first_prompt: bool,
}

/// The place just before the start of a turn, or before a prompt.
struct RewindPoint {
    mark: u64,
    ordinal: u64,
    starts_turn: bool,
    totals: RunningTotals,
}

impl RewindPoints {
    pub fn add(&mut self, ordinal: u64, starts_turn: bool, totals: RunningTotals, emitter: &mut RecordEmitter<'_, '_>) {
        let mark = self.next_mark;
        self.next_mark += 1;
        self.points.push(RewindPoint { mark, ordinal, starts_turn, totals });
        emitter.emit(EventKind::Mark { mark });
    }

    /// Notes that the latest place is that of a prompt. Returns whether it replaces a first prompt that was undone.
    pub fn note_prompt(&mut self) -> bool {
        self.first_prompt = self.first_prompt.or(self.points.len().checked_sub(1));
        std::mem::take(&mut self.has_lost_first_prompt)
    }

    /// Undoes the last `turns` turns, as the legacy history mode records it.
    pub fn roll_back(&mut self, turns: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let turns = usize::try_from(turns.u64().unwrap_or(0)).unwrap_or(usize::MAX);
        let starts = self.points.iter().enumerate().rev().filter(|(_, point)| point.starts_turn);
        if let Some((first, _)) = starts.take(turns).last() {
            self.rewind(first, emitter);
        }
    }

    /// Undoes everything from this ordinal on. If that is anything, returns the running totals as they were before it.
    pub fn revert(&mut self, ordinal: u64, emitter: &mut RecordEmitter<'_, '_>) -> Option<RunningTotals> {
        let kept = self.points.iter().rposition(|point| point.ordinal < ordinal).map_or(0, |last| last + 1);
        self.rewind(kept, emitter)
    }

    fn rewind(&mut self, kept: usize, emitter: &mut RecordEmitter<'_, '_>) -> Option<RunningTotals> {
        self.has_lost_first_prompt |= self.first_prompt.take_if(|position| *position >= kept).is_some();
        let point = self.points.drain(kept..).next()?;
        emitter.emit(EventKind::RewindToMark { mark: point.mark });
        Some(point.totals)
    }
}
