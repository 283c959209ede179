//! The latest patches and heartbeats of a followed session. They are kept once for all subscribers, each of which only
//! remembers the number of the last patch that it took.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::task::Waker;

use offshoot_sdk::limits::{MAX_BACKLOG, MAX_BACKLOG_AGE};
use offshoot_sdk::{Agent, AgentId, Catalog, Change, Heartbeat, Patch, Timestamp};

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

#[derive(Debug, Default)]
pub(super) struct Backlog {
    /// The number of the last patch.
    pub seq: u64,
    /// The session's id as of the last snapshot.
    pub session_id: String,
    /// The patches up to `seq`, with no gap and no snapshot.
    entries: VecDeque<Arc<BacklogEntry>>,
    names: HashMap<AgentId, AgentNames>,
    /// A heartbeat's text is a whole sentence that cannot be translated afterwards, so each language has its own.
    heartbeats: Vec<Heartbeats>,
    wakers: Vec<Waker>,
    /// There is something new, or a subscriber waits for the session's lock in order to take a snapshot.
    pub must_wake: bool,
}

/// The heartbeats in one language.
#[derive(Debug)]
struct Heartbeats {
    catalog: Catalog,
    /// How many there have been.
    count: u64,
    /// Newest first.
    latest: VecDeque<Heartbeat>,
}

impl Backlog {
    pub fn after(seq: u64) -> Self {
        Self { seq, ..Self::default() }
    }

    pub fn push(&mut self, change: Change, at: Timestamp) {
        self.seq += 1;
        self.must_wake = true;
        let mut names = AgentNames::default();
        let mut former_names = None;
        match &change {
            Change::Snapshot { session, .. } => {
                self.session_id.clone_from(&session.id);
                self.names = session.agents.iter().map(|agent| (agent.id.clone(), names_of(agent))).collect();
                self.entries.clear();
                return;
            }
            Change::Agent { agent, .. } => {
                names = names_of(agent);
                former_names = self.names.insert(agent.id.clone(), names.clone()).filter(|former| *former != names);
            }
            Change::Block { agent_id, .. } | Change::Text { agent_id, .. } => {
                names = self.names.get(agent_id).cloned().unwrap_or_default();
            }
            _ => {}
        }
        let is_old = |entry: &Arc<BacklogEntry>| at.since(entry.at) > MAX_BACKLOG_AGE;
        while self.entries.len() == MAX_BACKLOG || self.entries.front().is_some_and(is_old) {
            self.entries.pop_front();
        }
        self.entries.push_back(Arc::new(BacklogEntry { patch: Patch::new(self.seq, change), at, names, former_names }));
    }

    /// Frees the patches of a session that nobody has open any more.
    pub fn clear(&mut self) {
        self.entries = VecDeque::new();
        self.names = HashMap::new();
    }

    /// The patch that follows the one with this number, if it is still kept.
    pub fn entry_after(&self, seq: u64) -> Option<Arc<BacklogEntry>> {
        let behind = usize::try_from(self.seq.checked_sub(seq)?).ok()?;
        self.entries.get(self.entries.len().checked_sub(behind)?).cloned()
    }

    /// The index by which the heartbeat methods know this language. A language is added when it is first asked for.
    pub fn language_index(&mut self, catalog: &Catalog) -> usize {
        if let Some(index) = self.heartbeats.iter().position(|known| known.catalog == *catalog) {
            return index;
        }
        self.heartbeats.push(Heartbeats { catalog: catalog.clone(), count: 0, latest: VecDeque::new() });
        self.heartbeats.len() - 1
    }

    /// The catalogs of the languages from this index on.
    pub fn languages_from(&self, index: usize) -> Vec<Catalog> {
        self.heartbeats[index..].iter().map(|heartbeats| heartbeats.catalog.clone()).collect()
    }

    pub fn push_heartbeat(&mut self, language: usize, heartbeat: Heartbeat) {
        self.must_wake = true;
        let heartbeats = &mut self.heartbeats[language];
        heartbeats.count += 1;
        heartbeats.latest.truncate(MAX_HEARTBEATS - 1);
        heartbeats.latest.push_front(heartbeat);
    }

    pub fn heartbeat_count(&self, language: usize) -> u64 {
        self.heartbeats[language].count
    }

    /// The next heartbeat for a subscriber that has taken `seen` heartbeats. This advances `seen`.
    pub fn heartbeat_after(&self, language: usize, seen: &mut u64) -> Option<Heartbeat> {
        let Heartbeats { count, latest, .. } = &self.heartbeats[language];
        let age = (count - *seen).min(latest.len() as u64).checked_sub(1)?;
        *seen = count - age;
        latest.get(age as usize).cloned()
    }

    pub fn wake_later(&mut self, waker: &Waker) {
        if !self.wakers.iter().any(|known| known.will_wake(waker)) {
            self.wakers.push(waker.clone());
        }
    }

    /// Returns the wakers of the waiting subscribers. Call them after the backlog is unlocked.
    pub fn take_wakers(&mut self) -> Vec<Waker> {
        self.must_wake = false;
        std::mem::take(&mut self.wakers)
    }
}

fn names_of(agent: &Agent) -> AgentNames {
    let mut names = agent.aliases.clone();
    names.push(agent.id.clone());
    if agent.parent_id.is_none() {
        names.push(AgentId::root());
    }
    names.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_is_dropped_when_much_later_ones_arrive() {
        let mut backlog = Backlog::after(0);
        for minutes in 0..3 {
            backlog.push(Change::Unknown, Timestamp::from_millis(0).plus(MAX_BACKLOG_AGE * minutes));
        }
        assert_eq!(
            [0, 1, 2].map(|seq| backlog.entry_after(seq).map(|entry| entry.patch.seq)),
            [None, Some(2), Some(3)]
        );
    }
}
