//! Combines the turns in the root's files with those that a live source saw.
//!
//! The files are the authority, but a harness writes nothing about a prompt that fails at once, and it may not record a
//! cancellation. The two lists are compared by time, because turns have no ids.

use std::time::Duration;

use crate::model::{Status, Turn};
use crate::time::Timestamp;

/// Returns the files' turns, corrected by the live ones. Returns `None` if no two turns overlap: the sources may then
/// have different clocks.
pub(super) fn merge_turns<'a>(mut files: &'a [Turn], mut live: &'a [Turn]) -> Option<Vec<Turn>> {
    let mut merged = Vec::with_capacity(files.len());
    let mut overlaps = false;
    while !files.is_empty() || !live.is_empty() {
        let (in_files, in_live) = take_overlapping(&mut files, &mut live);
        overlaps |= !in_files.is_empty() && !in_live.is_empty();
        match (in_files, in_live) {
            ([], [seen]) if was_cut_short(seen) => merged.push(*seen),
            // The files get every other turn, perhaps with a slightly different time. Adding it could show it twice.
            ([], [_]) => {}
            ([stored], [seen]) if !was_cut_short(stored) && was_cut_short(seen) => {
                merged.push(Turn { started_at: stored.started_at, ..*seen });
            }
            _ if in_live.len() > in_files.len() => merged.extend(in_live),
            _ => merged.extend(in_files),
        }
    }
    overlaps.then_some(merged)
}

/// Takes the earliest turn from the two lists, and all turns that overlap it, directly or through one another.
fn take_overlapping<'a>(files: &mut &'a [Turn], live: &mut &'a [Turn]) -> (&'a [Turn], &'a [Turn]) {
    let lists = [*files, *live];
    let mut taken = [0, 0];
    let mut end = None;
    loop {
        let next = (0..2).filter_map(|list| Some((list, lists[list].get(taken[list])?)));
        match next.min_by_key(|(_, turn)| turn.started_at) {
            Some((list, turn)) if end.is_none() || turn.started_at.is_some_and(|at| Some(at) < end) => {
                taken[list] += 1;
                end = end.max(Some(end_of(turn)));
            }
            _ => break,
        }
    }
    *files = &lists[0][taken[0]..];
    *live = &lists[1][taken[1]..];
    (&lists[0][..taken[0]], &lists[1][..taken[1]])
}

/// The end of a turn, for finding overlaps. It is at least a millisecond after the start, so that a turn with no
/// duration still overlaps the other list's turn that starts at the same time.
fn end_of(turn: &Turn) -> Timestamp {
    if turn.status.is_none() {
        return Timestamp::from_millis(i64::MAX);
    }
    let earliest = turn.started_at.map(|at| at.plus(Duration::from_millis(1)));
    turn.ended_at.max(earliest).unwrap_or(Timestamp::from_millis(i64::MIN))
}

fn was_cut_short(turn: &Turn) -> bool {
    turn.status.is_some_and(Status::is_cut_short)
}
