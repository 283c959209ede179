//! The latest patches and heartbeats of a followed session. They are kept once for all subscribers, each of which only
//! remembers the number of the last patch that it took.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::task::Waker;

use offshoot_sdk::limits::{MAX_BACKLOG, MAX_BACKLOG_AGE};
use offshoot_sdk::{Agent, AgentId, Change, Heartbeat, Patch, Timestamp};

/// Heartbeats older than these are of no use to a subscriber that has fallen behind.
const MAX_HEARTBEATS: usize = 8;

/// Every id by which a scope may name an agent.
pub(super) type AgentNames = Arc<[AgentId]>;

#[derive(Debug)]
pub(super) struct BacklogEntry {
    pub patch: Patch,
    at: Timestamp,
    /// The ids of the agent that the patch is about. Empty if the patch is about no agent.
    pub names: AgentNames,
    /// The agent's earlier ids, if this patch changes them.
    pub former_names: Option<AgentNames>,
}

#[derive(Debug)]
pub(super) struct Backlog {
    /// The number of the last patch.
    pub seq: u64,
    /// The patches up to `seq`, with no gap and no snapshot.
    entries: VecDeque<Arc<BacklogEntry>>,
    names: HashMap<AgentId, AgentNames>,
    /// How many heartbeats there have been.
    pub heartbeat_count: u64,
    heartbeats: VecDeque<Heartbeat>,
    wakers: Vec<Waker>,
    /// A subscriber needs a snapshot, and waits for the session's lock to be released.
    pub awaited: bool,
    pub closed: bool,
}

impl Backlog {
    pub fn after(seq: u64) -> Self {
        let (entries, names, heartbeats, wakers) = Default::default();
        Self { seq, entries, names, heartbeat_count: 0, heartbeats, wakers, awaited: false, closed: false }
    }

    pub fn push(&mut self, change: Change, at: Timestamp) {
        self.seq += 1;
        let (names, former_names) = match &change {
            Change::Snapshot { session, .. } => {
                self.names = session.agents.iter().map(|agent| (agent.id.clone(), names_of(agent))).collect();
                return self.entries.clear();
            }
            Change::Agent { agent, .. } => {
                let names = names_of(agent);
                let former = self.names.insert(agent.id.clone(), names.clone()).filter(|former| *former != names);
                (names, former)
            }
            Change::Block { agent_id, .. } | Change::Text { agent_id, .. } => {
                (self.names.get(agent_id).cloned().unwrap_or_default(), None)
            }
            _ => Default::default(),
        };
        let is_old = |entry: &Arc<BacklogEntry>| at.since(entry.at) > MAX_BACKLOG_AGE;
        while self.entries.len() == MAX_BACKLOG || self.entries.front().is_some_and(is_old) {
            self.entries.pop_front();
        }
        self.entries.push_back(Arc::new(BacklogEntry { patch: Patch::new(self.seq, change), at, names, former_names }));
    }

    pub fn push_heartbeat(&mut self, heartbeat: Heartbeat) {
        self.heartbeat_count += 1;
        self.heartbeats.truncate(MAX_HEARTBEATS - 1);
        self.heartbeats.push_front(heartbeat);
    }

    /// The patch that follows the one with this number, if it is kept.
    pub fn entry_after(&self, seq: u64) -> Option<Arc<BacklogEntry>> {
        let behind = usize::try_from(self.seq.checked_sub(seq)?).ok()?;
        self.entries.get(self.entries.len().checked_sub(behind)?).cloned()
    }

    /// The next heartbeat for a subscriber that has taken `seen` heartbeats. This advances `seen`.
    pub fn heartbeat_after(&self, seen: &mut u64) -> Option<Heartbeat> {
        let age = (self.heartbeat_count - *seen).min(self.heartbeats.len() as u64).checked_sub(1)?;
        *seen = self.heartbeat_count - age;
        self.heartbeats.get(age as usize).cloned()
    }

    pub fn wake_later(&mut self, waker: &Waker) {
        if !self.wakers.iter().any(|known| known.will_wake(waker)) {
            self.wakers.push(waker.clone());
        }
    }

    /// Returns the wakers of the waiting subscribers. Call them after the backlog is unlocked.
    pub fn take_wakers(&mut self) -> Vec<Waker> {
        self.awaited = false;
        std::mem::take(&mut self.wakers)
    }
}

fn names_of(agent: &Agent) -> AgentNames {
    let root = agent.parent_id.is_none().then(AgentId::root);
    agent.aliases.iter().chain([&agent.id]).cloned().chain(root).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_makes_way_for_much_later_ones() {
        let (mut backlog, start) = (Backlog::after(0), Timestamp::from_millis(0));
        for minutes in 0..3 {
            backlog.push(Change::Unknown, start.plus(MAX_BACKLOG_AGE * minutes));
        }
        assert_eq!(
            [0, 1, 2].map(|seq| backlog.entry_after(seq).map(|entry| entry.patch.seq)),
            [None, Some(2), Some(3)]
        );
    }
}
