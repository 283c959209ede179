//! What the files of one session have to tell each other, because no record says it outright.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::{AgentId, Timestamp, ToolCallId};

use super::tasks::TaskLists;
use crate::harness::record::fingerprint;

/// How far the times that two files give for one moment may differ.
pub(super) const CLOCK_TOLERANCE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct SharedSessionState(Arc<Mutex<SessionFacts>>);

#[derive(Default)]
pub(super) struct SessionFacts {
    /// Children whose launch a structured field has named.
    pub linked: HashSet<AgentId>,
    /// Children that go on after their launch has returned.
    pub background: HashSet<AgentId>,
    /// Those of them whose transcript ends in mid-turn.
    pub unfinished: HashSet<AgentId>,
    pub members: HashMap<AgentId, TeammateName>,
    /// The ids of the main agent's replies. A child that has one of them has a copy.
    pub root_replies: HashSet<u64>,
    /// Whose each record is, for the teammates that get a new file with each turn.
    pub teammate_by_record: HashMap<u64, AgentId>,
    /// Whether there are such teammates.
    pub has_turn_files: bool,
    /// When each call that has no result yet was made.
    pub open_calls: HashMap<AgentId, Vec<Timestamp>>,
    /// Rises whenever more reading is asked for.
    pub read_requests: usize,
    pub tasks: TaskLists,
    /// Launches that no child is known for, by their prompts.
    pending_launches: HashMap<u64, Vec<PendingLaunch>>,
}

#[derive(Clone, PartialEq)]
pub(super) struct TeammateName {
    pub team: String,
    pub name: String,
}

impl TeammateName {
    /// The id that the team's own files use.
    pub fn id(&self) -> AgentId {
        format!("{}@{}", self.name, self.team).into()
    }
}

#[derive(Clone)]
pub(super) struct PendingLaunch {
    pub parent: AgentId,
    pub call: ToolCallId,
    pub agent_type: Option<String>,
    pub member: Option<TeammateName>,
    pub made_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
}

impl PendingLaunch {
    fn could_start(&self, at: Option<Timestamp>) -> bool {
        at.is_none_or(|at| self.made_at <= Some(at.plus(CLOCK_TOLERANCE)) && self.ended_at.is_none_or(|end| at <= end))
    }
}

impl SharedSessionState {
    pub fn lock(&self) -> MutexGuard<'_, SessionFacts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn text_hash(prompt: &str) -> u64 {
    fingerprint(prompt.trim().as_bytes())
}

impl SessionFacts {
    pub fn add_pending_launch(&mut self, prompt: u64, launch: PendingLaunch) {
        self.has_turn_files |= launch.member.is_some();
        self.remove_pending_launch(prompt, &launch.call);
        self.pending_launches.entry(prompt).or_default().push(launch);
    }

    pub fn remove_pending_launch(&mut self, prompt: u64, call: &ToolCallId) -> Option<PendingLaunch> {
        let launches = self.pending_launches.get_mut(&prompt)?;
        let launch = launches.remove(launches.iter().position(|launch| launch.call == *call)?);
        if launches.is_empty() {
            self.pending_launches.remove(&prompt);
        }
        Some(launch)
    }

    /// Takes the first launch that a child with this prompt, begun at this time, can have come from.
    pub fn take_matching_launch(&mut self, prompt: u64, at: Option<Timestamp>) -> Option<PendingLaunch> {
        let call = self.pending_launches.get(&prompt)?.iter().find(|launch| launch.could_start(at))?.call.clone();
        self.remove_pending_launch(prompt, &call)
    }

    /// Up to two of the launches that were open at this time, which is enough to know whether one alone was.
    pub fn launches_open_at(&self, at: Option<Timestamp>) -> Vec<PendingLaunch> {
        self.pending_launches.values().flatten().filter(|launch| launch.could_start(at)).take(2).cloned().collect()
    }
}
