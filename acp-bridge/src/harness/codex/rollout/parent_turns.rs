//! Remembers the ids of a thread's turns, by which a child recognizes its copy of them whatever the clock says.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::harness::kit::fast_hash;

/// The turns in a thread's rollouts, own or copied. Each id's hash leads to the turn's position.
#[derive(Clone, Default)]
pub(super) struct TurnIds(Arc<Mutex<HashMap<u64, usize>>>);

impl TurnIds {
    fn positions(&self) -> MutexGuard<'_, HashMap<u64, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, turn: &str) {
        let mut positions = self.positions();
        let next = positions.len();
        positions.entry(fast_hash(turn.as_bytes())).or_insert(next);
    }

    /// The turns so far, for a child that has just been launched. `None` if there are none.
    pub fn at_launch(&self, is_complete: bool) -> Option<ParentTurns> {
        let launch_position = self.positions().len().checked_sub(1)?;
        Some(ParentTurns { ids: self.clone(), launch_position, is_complete })
    }
}

/// The turns that a parent had when it launched a child.
pub(super) struct ParentTurns {
    ids: TurnIds,
    launch_position: usize,
    /// False if the parent may have had earlier turns that are not in its rollouts.
    pub is_complete: bool,
}

impl ParentTurns {
    fn position_of(&self, turn: &str) -> Option<usize> {
        self.ids.positions().get(&fast_hash(turn.as_bytes())).copied()
    }

    pub fn contains(&self, turn: &str) -> bool {
        self.position_of(turn).is_some_and(|position| position <= self.launch_position)
    }

    /// Whether the child was launched in this turn, which is then the last one that it can have copied.
    pub fn is_launch(&self, turn: &str) -> bool {
        self.position_of(turn) == Some(self.launch_position)
    }
}
