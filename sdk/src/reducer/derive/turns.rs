//! Builds an agent's list of turns, and adds up how long it has worked.
//!
//! The turns come from the best lane that has any. The last one is then made to agree with the agent's status, which may
//! come from elsewhere: a parent's transcript often has a child's outcome, and a live source is ahead of the files.

use std::time::Duration;

use crate::model::{Status, Turn};
use crate::reducer::input::ranked::SOURCE_LANES;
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
}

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
        let lane = (0..SOURCE_LANES).rfind(|&lane| !self.input.turn_logs[lane].turns.is_empty());
        let log = &self.input.turn_logs[lane.unwrap_or_default()];
        let last_turns = self.last_turns(log, launched_at);
        let settled = &log.turns[..log.turns.len().saturating_sub(1)];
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
    }

    /// The lane's last turn, and a further one if the agent is working although that turn has ended.
    fn last_turns(&self, log: &TurnLog, launched_at: Option<Timestamp>) -> [Option<Turn>; 2] {
        let state = &self.derived.state;
        let is_child = self.derived.tree_position.as_ref().is_some_and(|position| position.parent.is_some());
        let mut last = match log.turns.last() {
            Some(turn) => *turn,
            // A child that only its parent describes has worked from its launch to its outcome.
            None if is_child => Turn::new().started_at(self.input.first_at.or(launched_at).or(self.input.mentioned_at)),
            None => return [None, None],
        };
        let outcome = state.evidence.as_ref().filter(|evidence| evidence.status.is_outcome() && !evidence.copied);
        let reported_end = outcome.and_then(|outcome| outcome.origin.at);
        let later_start =
            self.input.status_reports.turn_started_at().filter(|&at| last.status.is_some() && Some(at) > last.ended_at);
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
        }
        if later_start.is_none() || state.status != Status::Lost {
            last.status = Some(state.status);
        }
        [Some(last), None]
    }
}
