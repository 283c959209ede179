//! The state that the decoders of one Claude Code session share. Some facts are in no single record, such as which
//! launch started a child, and can be found only by combining several files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::{AgentId, Timestamp, ToolCallId};

use super::root_replies::RootReplies;
use super::tasks::TaskLists;
use crate::harness::kit::fast_hash;

/// The largest expected difference between the times that two files give for the same moment.
pub(super) const CLOCK_TOLERANCE: Duration = Duration::from_secs(5);

/// A handle to the [`SessionFacts`] of one session. Clones refer to the same facts.
#[derive(Clone, Default)]
pub(super) struct SharedSessionState(Arc<Mutex<SessionFacts>>);

#[derive(Default)]
pub(super) struct SessionFacts {
    /// The children whose launch call is known from the call's result, a sidecar or a progress record. They need no
    /// matching by prompt.
    pub linked: HashSet<AgentId>,
    /// The children that keep running after their launch call has returned.
    pub background: HashSet<AgentId>,
    /// The background children whose transcript ends in the middle of a turn.
    pub unfinished: HashSet<AgentId>,
    /// The children whose end a parent's transcript has stated, and that have not been resumed since.
    pub ended: HashSet<AgentId>,
    /// For each child in `unfinished`, the time of its last record and the transcript of the session that holds it.
    pub last_records: HashMap<AgentId, (Timestamp, Arc<Path>)>,
    /// The time as of which an exit has cancelled each child.
    pub stopped_at: HashMap<AgentId, Timestamp>,
    /// Grows with each exit and with each message of the main agent, so it stays the same while an exit is the last.
    pub session_changes: u64,
    /// The launches that a sidecar names, which shows that their child's directory has been found.
    pub sidecar_calls: HashSet<ToolCallId>,
    /// How many children were named by a result, but were in none of the session's directories.
    pub missing_children: usize,
    /// The team and name of each agent that is a teammate.
    pub members: HashMap<AgentId, TeammateName>,
    pub root_replies: RootReplies,
    /// The directories that hold the children of the root, and those of each teammate with a session of its own.
    pub folders: HashMap<AgentId, Vec<PathBuf>>,
    /// Whether one of the main agent's transcripts begins with a copy of another.
    pub has_copied_history: bool,
    /// The id under which the session runs since it was sent to the background.
    pub continued_as: Option<String>,
    /// The teammate that wrote each record, by hashed uuid. It covers only teammates that get a new file for each turn.
    pub teammate_by_record: HashMap<u64, AgentId>,
    /// Whether the session may have teammates that get a new file for each turn.
    pub has_turn_files: bool,
    /// For each agent, the start times of its calls that have no result yet.
    pub open_calls: HashMap<AgentId, Vec<Timestamp>>,
    /// The time of the main agent's last reply, while no record shows whether its `Stop` hooks let it stop.
    pub unconfirmed_end: Option<Timestamp>,
    pub tasks: TaskLists,
    /// The launches whose child is not known yet, by the [`text_hash`] of their prompt and then by a number that
    /// keeps their order. Thousands of refused launches can have one prompt.
    pending_launches: BTreeMap<(u64, u64), PendingLaunch>,
    /// The number of each pending launch, by its prompt and call.
    pending_numbers: HashMap<(u64, ToolCallId), u64>,
    pending_added: u64,
}

/// A teammate's name, together with the name of its team.
#[derive(Clone, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub(super) struct TeammateName {
    pub team: String,
    pub name: String,
}

impl TeammateName {
    /// The id that the team's own files use for this teammate: `<name>@<team>`.
    pub fn id(&self) -> AgentId {
        format!("{}@{}", self.name, self.team).into()
    }
}

/// A launch call whose child is not known yet.
#[derive(Clone)]
pub(super) struct PendingLaunch {
    pub parent: AgentId,
    pub call: ToolCallId,
    pub agent_type: Option<String>,
    /// The teammate that the call asks for, if it asks for one.
    pub member: Option<TeammateName>,
    pub made_at: Option<Timestamp>,
    /// When the call's result arrived. It stays `None` for a background launch, whose child can start later.
    pub ended_at: Option<Timestamp>,
}

impl PendingLaunch {
    /// Whether this launch was open at time `at`, and so could have started a child then. An unknown time matches.
    fn could_start(&self, at: Option<Timestamp>) -> bool {
        at.is_none_or(|at| self.made_at <= Some(at.plus(CLOCK_TOLERANCE)) && self.ended_at.is_none_or(|end| at <= end))
    }
}

impl SharedSessionState {
    pub fn lock(&self) -> MutexGuard<'_, SessionFacts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Hashes a prompt or a report for comparison, ignoring the whitespace around it.
pub(super) fn text_hash(prompt: &str) -> u64 {
    fast_hash(prompt.trim().as_bytes())
}

impl SessionFacts {
    pub fn add_pending_launch(&mut self, prompt: u64, launch: PendingLaunch) {
        self.has_turn_files |= launch.member.is_some();
        self.remove_pending_launch(prompt, &launch.call);
        self.pending_added += 1;
        self.pending_numbers.insert((prompt, launch.call.clone()), self.pending_added);
        self.pending_launches.insert((prompt, self.pending_added), launch);
    }

    pub fn remove_pending_launch(&mut self, prompt: u64, call: &ToolCallId) -> Option<PendingLaunch> {
        let number = self.pending_numbers.remove(&(prompt, call.clone()))?;
        self.pending_launches.remove(&(prompt, number))
    }

    /// Removes and returns the first pending launch that has this prompt and was open when the child started, at `at`.
    /// For example, if two parallel launches have the same prompt, the first child to be read gets the first launch,
    /// and the next child gets the second.
    pub fn take_matching_launch(&mut self, prompt: u64, at: Option<Timestamp>) -> Option<PendingLaunch> {
        let mut launches = self.pending_launches.range((prompt, 0)..=(prompt, u64::MAX)).map(|(_, launch)| launch);
        let call = launches.find(|launch| launch.could_start(at))?.call.clone();
        self.remove_pending_launch(prompt, &call)
    }

    /// The launches of subagents for which no file has been found.
    pub fn launches_without_files(&self) -> impl Iterator<Item = &PendingLaunch> {
        let launches = self.pending_launches.values();
        launches.filter(|launch| launch.member.is_none() && !self.sidecar_calls.contains(&launch.call))
    }

    /// Returns at most two of the pending launches that were open at time `at`. Two are enough to know whether exactly
    /// one was open.
    pub fn launches_open_at(&self, at: Option<Timestamp>) -> Vec<PendingLaunch> {
        self.pending_launches.values().filter(|launch| launch.could_start(at)).take(2).cloned().collect()
    }
}
