//! Builds an agent's list of turns, and adds up how long it has worked.
//!
//! The turns come from the best lane that has any. For the root, `turn_merge` adds what only a live source saw. The
//! last turn is then made to agree with the agent's status, which may come from elsewhere: a parent's transcript often
//! has a child's outcome, and a live source is ahead of the files.

use std::time::Duration;

use super::turn_merge::merge_turns;
use crate::model::{AgentKind, Status, Turn};
use crate::reducer::input::ranked::{FILE_LANE, LIVE_LANE, SOURCE_LANES};
use crate::reducer::input::turns::{TurnLog, Work};
use crate::reducer::node::Node;
use crate::reducer::synced_list::SyncedList;
use crate::time::Timestamp;

#[derive(Debug, Default)]
pub(in crate::reducer) struct TurnList {
    pub list: SyncedList<Turn>,
    /// The lane that the turns came from. `None` if the list must be built from its start.
    pub lane: Option<usize>,
    /// How many turns at the start of the list can no longer change.
    settled: usize,
    /// The total duration of those turns.
    settled_duration: Option<Duration>,
    /// The result of `merge_turns`.
    merged: Option<Vec<Turn>>,
    /// The state of the two lanes at that merge.
    merged_from: Option<Box<[LaneEnd; 2]>>,
}

/// The number of a lane's turns, and its last turn. Nothing else in a lane can change.
type LaneEnd = (usize, Option<Turn>);

impl TurnList {
    /// The total duration of the turns that have ended.
    pub fn worked(&self) -> Option<Duration> {
        total(self.settled_duration, &self.list.items()[self.settled..])
    }

    pub fn working_since(&self) -> Option<Timestamp> {
        self.list.items().last().filter(|turn| turn.status.is_none())?.started_at
    }
}

fn total(earlier: Option<Duration>, turns: &[Turn]) -> Option<Duration> {
    earlier.into_iter().chain(turns.iter().filter_map(Turn::duration)).reduce(Duration::saturating_add)
}

impl Node {
    /// Brings the turns up to date. `launched_at` is the time of the call that launched the agent.
    pub(super) fn refresh_turns(&mut self, launched_at: Option<Timestamp>) {
        if !self.input.stated_turns.is_empty() {
            let turns = &mut self.derived.turns;
            turns.list.replace(self.input.stated_turns.values().copied().collect());
            turns.settled = 0;
            turns.settled_duration = None;
            return;
        }
        self.merge_live_turns();
        let lane = (0..SOURCE_LANES).rfind(|&lane| !self.input.turn_logs[lane].turns.is_empty());
        let log = &self.input.turn_logs[lane.unwrap_or_default()];
        let merged = self.derived.turns.merged.take();
        let all = merged.as_ref().unwrap_or(&log.turns);
        let live_at = if merged.is_some() { self.input.turn_logs[LIVE_LANE].last_at } else { None };
        let last_turns = self.last_turns(all.last(), log, live_at, launched_at);
        let settled = &all[..all.len().saturating_sub(1)];
        let turns = &mut self.derived.turns;
        if std::mem::replace(&mut turns.lane, lane) != lane {
            turns.settled = 0;
            turns.settled_duration = None;
        }
        let newly_settled = &settled[turns.settled..];
        let list = turns.list.edit_from(turns.settled);
        list.truncate(turns.settled);
        list.extend(newly_settled);
        list.extend(last_turns.into_iter().flatten());
        turns.settled_duration = total(turns.settled_duration, newly_settled);
        turns.settled = settled.len();
        turns.merged = merged;
    }

    /// Repeats the merge of the root's turns if a turn has begun or ended in either lane.
    fn merge_live_turns(&mut self) {
        let [files, live] = [FILE_LANE, LIVE_LANE].map(|lane| &self.input.turn_logs[lane].turns);
        if self.kind() != AgentKind::Root || files.is_empty() || live.is_empty() {
            return;
        }
        let turns = &mut self.derived.turns;
        let lanes = [files, live].map(|turns| (turns.len(), turns.last().copied()));
        if turns.lane.is_none() || turns.merged_from.as_deref() != Some(&lanes) {
            turns.merged_from = Some(Box::new(lanes));
            turns.merged = merge_turns(files, live);
            turns.lane = None;
        }
    }

    /// The last turn, and a further one if another source has seen it start. `live_at` is the latest activity that a
    /// live source saw, if its clock agrees with the files'.
    fn last_turns(
        &self,
        last: Option<&Turn>,
        log: &TurnLog,
        live_at: Option<Timestamp>,
        launched_at: Option<Timestamp>,
    ) -> [Option<Turn>; 2] {
        let state = &self.derived.state;
        let is_child = self.derived.tree_position.as_ref().is_some_and(|position| position.parent.is_some());
        let mut last = match last {
            Some(turn) => *turn,
            // A child that only its parent describes has worked from its launch to its outcome.
            None if is_child => Turn::new().started_at(self.input.first_at.or(launched_at).or(self.input.mentioned_at)),
            None => return [None, None],
        };
        let outcome = state.evidence.as_ref().filter(|evidence| evidence.status.is_outcome() && !evidence.copied);
        let reported_end = outcome.and_then(|outcome| outcome.origin.at);
        let reports = &self.input.status_reports;
        let is_later = last.status.is_some() && reports.turn_start() > reports.timeline().moment(last.ended_at);
        let later_start = reports.turn_start().filter(|_| is_later).map(|(_, at)| at);
        if state.status.is_active() {
            return match later_start {
                Some(at) => [Some(last), Some(Turn::new().started_at(at))],
                None => [Some(Turn::new().started_at(last.started_at)), None],
            };
        }
        if last.status.is_none() {
            // A parent may learn of a background child's end long after the child's last reply.
            let own_end = if log.last_work == Some(Work::Reply) { log.last_at } else { None };
            last.ended_at = own_end.or(reported_end).max(log.last_at).max(last.started_at);
            if state.status == Status::Lost {
                last.ended_at = last.ended_at.max(live_at);
            }
        }
        if later_start.is_some() && state.status.is_outcome() && last.status != Some(state.status) && !is_child {
            let unrecorded = Turn::new().started_at(later_start).ended_at(reported_end).status(state.status);
            return [Some(last), Some(unrecorded)];
        }
        if later_start.is_none() || state.status != Status::Lost {
            last.status = Some(state.status);
        }
        [Some(last), None]
    }
}
