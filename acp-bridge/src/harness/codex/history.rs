//! Puts the rollouts of one thread in the order in which they were written.
//!
//! When the user goes back to an earlier prompt, Codex leaves the thread's rollout as it is and starts another. The new
//! rollout's `history_base` names an earlier rollout, and the ordinal up to which that one's records still count. A
//! rollout that goes back to before the first prompt has no base.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::file_names::RolloutName;
use super::records::{HistoryBase, read_meta};

/// Sorts the rollouts of a thread, oldest first. Their first records are read only if there are several.
///
/// The times in their names are not enough, because the clock may have been set back. A rollout is later than its base.
/// Of two with the same base, the one that keeps less of it is later, because the user can only go back. For example,
/// if B keeps 60 records of A, C keeps 70 of B, and D keeps 40 of A, the order is A, B, C, D.
pub(super) fn in_order(mut rollouts: Vec<PathBuf>) -> Vec<PathBuf> {
    if rollouts.len() < 2 {
        return rollouts;
    }
    rollouts.sort_by_cached_key(|path| (is_continuation(path), rollout_id(path).to_owned()));
    let positions: HashMap<&str, usize> =
        rollouts.iter().enumerate().map(|(position, path)| (rollout_id(path), position)).collect();
    // The rollouts that continue each rollout, with the ordinal at which they begin. The key `None` is for no base.
    let mut continuations: HashMap<Option<usize>, Vec<(Reverse<u64>, usize)>> = HashMap::new();
    for (position, path) in rollouts.iter().enumerate() {
        let base = base_of(path).and_then(|(id, end)| Some((*positions.get(id.as_str())?, end)));
        let (base, end) = base.unzip();
        continuations.entry(base).or_default().push((Reverse(end.unwrap_or(0)), position));
    }
    let mut ranks = vec![usize::MAX; rollouts.len()];
    let mut stack = vec![None];
    let mut next_rank = 0;
    while let Some(current) = stack.pop() {
        if let Some(position) = current {
            ranks[position] = next_rank;
            next_rank += 1;
        }
        let mut following = continuations.remove(&current).unwrap_or_default();
        following.sort();
        stack.extend(following.into_iter().rev().map(|(_, position)| Some(position)));
    }
    // Rollouts whose bases form a cycle have no rank, and come last.
    let mut ranked: Vec<_> = ranks.into_iter().zip(rollouts).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, path)| path).collect()
}

/// The oldest of a thread's rollouts.
pub(super) fn first_of(rollouts: Vec<PathBuf>) -> Option<PathBuf> {
    let original = rollouts.iter().find(|path| !is_continuation(path)).cloned();
    original.or_else(|| in_order(rollouts).into_iter().next())
}

pub(super) fn is_continuation(rollout: &Path) -> bool {
    RolloutName::of(rollout).is_some_and(|name| name.rollout != name.thread)
}

pub(super) fn rollout_id(rollout: &Path) -> &str {
    RolloutName::of(rollout).map_or("", |name| name.rollout)
}

/// The id of the rollout that this one continues, and the ordinal at which it does so.
fn base_of(rollout: &Path) -> Option<(String, u64)> {
    if !is_continuation(rollout) {
        return None;
    }
    read_meta(rollout, |meta| {
        // Despite its name, `thread_id` is the id of a rollout.
        let HistoryBase { thread_id, end_ordinal_exclusive } = meta.history_base.object();
        Some((thread_id.filled()?.into_owned(), end_ordinal_exclusive.u64()?))
    })
}
