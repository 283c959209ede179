//! What the files of one session have to tell each other, because no record says it outright.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::{AgentId, Timestamp, ToolCallId};

use super::tasks::Tasks;
use crate::harness::record::fingerprint;

/// How far the times that two files give for one moment may differ.
pub(super) const SLACK: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct Shared(Arc<Mutex<Facts>>);

#[derive(Default)]
pub(super) struct Facts {
    /// Children whose launch a structured field has named.
    pub linked: HashSet<AgentId>,
    /// Children that go on after their launch has returned.
    pub background: HashSet<AgentId>,
    /// Those of them whose transcript ends in mid-turn.
    pub unfinished: HashSet<AgentId>,
    pub members: HashMap<AgentId, Member>,
    /// The ids of the main agent's replies. A child that has one of them has a copy.
    pub root_replies: HashSet<u64>,
    /// Whose each record is, for the teammates that get a new file with each turn.
    pub turns: HashMap<u64, AgentId>,
    /// Whether there are such teammates.
    pub has_turn_files: bool,
    /// When each call that has no result yet was made.
    pub open_calls: HashMap<AgentId, Vec<Timestamp>>,
    /// Rises whenever more reading is asked for.
    pub requests: usize,
    pub tasks: Tasks,
    /// Launches that no child is known for, by their prompts.
    unclaimed: HashMap<u64, Vec<Unclaimed>>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Member {
    pub team: String,
    pub name: String,
}

impl Member {
    /// The id that the team's own files use.
    pub fn id(&self) -> AgentId {
        format!("{}@{}", self.name, self.team).into()
    }
}

#[derive(Clone)]
pub(super) struct Unclaimed {
    pub parent: AgentId,
    pub call: ToolCallId,
    pub agent_type: Option<String>,
    pub member: Option<Member>,
    pub made_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
}

impl Unclaimed {
    fn could_start(&self, at: Option<Timestamp>) -> bool {
        at.is_none_or(|at| self.made_at <= Some(at.plus(SLACK)) && self.ended_at.is_none_or(|end| at <= end))
    }
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Facts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn prompt_key(prompt: &str) -> u64 {
    fingerprint(prompt.trim().as_bytes())
}

impl Facts {
    pub fn expect(&mut self, prompt: u64, launch: Unclaimed) {
        self.has_turn_files |= launch.member.is_some();
        self.withdraw(prompt, &launch.call);
        self.unclaimed.entry(prompt).or_default().push(launch);
    }

    pub fn withdraw(&mut self, prompt: u64, call: &ToolCallId) -> Option<Unclaimed> {
        let launches = self.unclaimed.get_mut(&prompt)?;
        let launch = launches.remove(launches.iter().position(|launch| launch.call == *call)?);
        if launches.is_empty() {
            self.unclaimed.remove(&prompt);
        }
        Some(launch)
    }

    /// Takes the first launch that a child with this prompt, begun at this time, can have come from.
    pub fn claim(&mut self, prompt: u64, at: Option<Timestamp>) -> Option<Unclaimed> {
        let call = self.unclaimed.get(&prompt)?.iter().find(|launch| launch.could_start(at))?.call.clone();
        self.withdraw(prompt, &call)
    }

    /// Up to two of the launches that were open at this time, which is enough to know whether one alone was.
    pub fn open_at(&self, at: Option<Timestamp>) -> Vec<Unclaimed> {
        self.unclaimed.values().flatten().filter(|launch| launch.could_start(at)).take(2).cloned().collect()
    }
}
