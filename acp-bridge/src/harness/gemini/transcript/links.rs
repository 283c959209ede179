//! `ChildLinks`: links each child of a session to its launch, and passes the launch's result on to the child.
//!
//! A child's file does not name its launch. The launch names the child only with its result, and not at all over ACP,
//! after a cancel or a kill, or in older releases. Until it does, `matching` finds the pair from prompts and times.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::event::{AgentInfo, Link, Rank, StatusReport};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Launch, Source, Status, Timestamp, ToolCallId};

use super::is_pipe;
use super::matching::{UnlinkedChild, match_launches};
use crate::harness::Output;

pub(super) type SharedLinks = Arc<Mutex<ChildLinks>>;

/// How long a follower waits for the file of a child that has ended, before it takes the file to be absent.
const FILE_WAIT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct ChildLinks {
    /// The launches that have not named a child, by their numbers, which are in the order of the calls.
    launches: BTreeMap<usize, UnlinkedLaunch>,
    numbers: HashMap<ToolCallId, usize>,
    /// The children that no launch has named.
    children: BTreeMap<AgentId, UnlinkedChild>,
    named: BTreeSet<AgentId>,
    with_file: HashSet<AgentId>,
    /// The start of the latest child that has no launch.
    latest_unmatched_start: Option<Timestamp>,
    /// When the root's turns began.
    root_turns: BTreeSet<Timestamp>,
    /// The children that have been emitted as lost. If one of them finds its launch after all, as it can when the clock
    /// has stepped back, the session is read again.
    abandoned: HashSet<AgentId>,
    has_changed: bool,
    /// False during the first read, which has no reason to wait for a file.
    has_matched: bool,
}

pub(super) struct UnlinkedLaunch {
    id: ToolCallId,
    agent_type: Option<String>,
    pub prompt: String,
    /// The time of the reply that made the call.
    pub at: Option<Timestamp>,
    pub end: Option<LaunchEnd>,
    /// The child that has been emitted as this launch's.
    matched: Option<AgentId>,
    is_emitted: bool,
    /// When a follower first saw that the launch has run a child which has no file.
    childless_since: Option<Timestamp>,
}

pub(super) struct LaunchEnd {
    pub ending: LaunchEnding,
    pub at: Option<Timestamp>,
    pub report: Option<String>,
}

pub(super) enum LaunchEnding {
    /// A child ran, and ended in this way.
    Ran(StatusReport),
    /// A child may have been running.
    Cancelled,
    /// The call failed, most often because it was refused.
    Failed,
}

impl LaunchEnding {
    pub fn status(&self) -> Status {
        match self {
            Self::Ran(report) => report.status,
            Self::Cancelled => Status::Cancelled,
            Self::Failed => Status::Failed,
        }
    }
}

impl ChildLinks {
    pub fn add_file(&mut self, child: &AgentId) {
        self.with_file.insert(child.clone());
    }

    pub fn add_child(&mut self, child: &AgentId, started_at: Option<Timestamp>, task: &str) {
        if !self.named.contains(child) {
            self.children.insert(child.clone(), UnlinkedChild { started_at, task: task.to_owned() });
            self.has_changed = true;
        }
    }

    pub fn add_root_turn(&mut self, at: Timestamp) {
        self.root_turns.insert(at);
        self.has_changed |= self.latest_unmatched_start.is_some();
    }

    pub fn add_launch(&mut self, id: &ToolCallId, launch: &Launch, at: Option<Timestamp>) {
        let number = self.numbers.len();
        let launch = UnlinkedLaunch {
            id: id.clone(),
            agent_type: launch.agent_type.clone(),
            prompt: launch.prompt.as_deref().unwrap_or_default().trim().to_owned(),
            at,
            end: None,
            matched: None,
            is_emitted: false,
            childless_since: None,
        };
        self.launches.insert(*self.numbers.entry(id.clone()).or_insert(number), launch);
        self.has_changed = true;
    }

    /// Records the end of a launch. If its result names the child, the two are linked at once.
    pub fn end_launch(&mut self, id: &ToolCallId, end: LaunchEnd, child: Option<&str>, out: &mut Output<'_>) {
        let Some(number) = self.numbers.get(id) else { return };
        let Some(launch) = self.launches.get_mut(number) else { return };
        self.has_changed = true;
        launch.end = Some(end);
        launch.is_emitted = false;
        let Some(child) = child.map(AgentId::from).filter(|child| *child != AgentId::root()) else { return };
        launch.link(Some(child.clone()), Rank::Normal, out);
        self.launches.remove(number);
        self.children.remove(&child);
        if self.abandoned.remove(&child) {
            out.read_again();
        }
        self.named.insert(child);
    }

    /// Links the children and launches that match. Returns the start of the latest child that has no launch.
    pub fn match_children(&mut self, out: &mut Output<'_>) -> Option<Timestamp> {
        if !out.is_following() && !is_pipe(out) && self.named.iter().any(|child| !self.with_file.contains(child)) {
            out.report(DiagnosticKind::Missing, "a subagent's transcript is gone");
        }
        let may_wait = std::mem::replace(&mut self.has_matched, true) && out.is_following() && !is_pipe(out);
        if !std::mem::take(&mut self.has_changed) {
            return self.latest_unmatched_start;
        }
        let mut matches = match_launches(&self.launches, &self.children);
        let matched: HashSet<_> = matches.values().collect();
        if matched.iter().any(|&child| self.abandoned.contains(child)) {
            out.read_again();
        }
        let unmatched = self.children.iter().filter(|(id, _)| !matched.contains(id));
        self.latest_unmatched_start = unmatched.clone().filter_map(|(_, child)| child.started_at).max();
        // No child outlives its parent's turn. If the next turn began and the launch was never written, the child's
        // process has died. The child's own outcome, or a later record of it, wins.
        for (id, child) in unmatched {
            let next_turn = child.started_at.and_then(|at| self.root_turns.range((Excluded(at), Unbounded)).next());
            if let Some(&at) = next_turn
                && self.abandoned.insert(id.clone())
            {
                out.emit(Event::new(id, Status::Lost).source(Source::Parent).at(at));
            }
        }

        for (number, launch) in &mut self.launches {
            let mut child = matches.remove(number);
            if child.is_none() && launch.has_run_child() {
                let now = out.home().now();
                let waited = now.since(*launch.childless_since.get_or_insert(now));
                if may_wait && waited < FILE_WAIT && launch.matched.is_none() {
                    self.has_changed = true;
                } else {
                    child = Some(launch.placeholder());
                }
            }
            launch.link(child, Rank::Weak, out);
        }
        self.latest_unmatched_start
    }
}

impl UnlinkedLaunch {
    pub fn has_run_child(&self) -> bool {
        self.end.as_ref().is_some_and(|end| matches!(end.ending, LaunchEnding::Ran(_)))
    }

    /// The id for a child that ran but left no file, as a remote agent does. Its tokens are unknown, so the session's
    /// total must not be called exact.
    fn placeholder(&self) -> AgentId {
        AgentId::from(format!("child-of-{}", self.id))
    }

    /// Emits the link to this launch's child. A link cannot be taken back, so if another child was emitted before, the
    /// session is read again. That can happen to children with the same prompt.
    fn link(&mut self, child: Option<AgentId>, rank: Rank, out: &mut Output<'_>) {
        if self.matched.is_some() && self.matched != child {
            out.read_again();
        }
        if self.is_emitted && self.matched == child {
            return;
        }
        self.matched.clone_from(&child);
        self.is_emitted = true;
        let Some(child) = child else { return };
        let event = |kind: EventKind| Event::new(&child, kind).source(Source::Parent);
        out.emit(event(Link::new(AgentId::root()).call(self.id.clone()).into()).rank(rank));
        out.emit(event(AgentInfo::new().agent_type(self.agent_type.clone()).into()));
        if child == self.placeholder() {
            out.emit(event(AgentInfo::new().provisional(true).into()));
            out.emit(event(EventKind::UsageGap));
        }
        let Some(end) = &self.end else { return };
        if let Some(text) = end.report.clone() {
            out.emit(event(EventKind::Report { text }).rank(Rank::Weak));
        }
        if let LaunchEnding::Ran(report) = &end.ending
            && report.status == Status::Failed
        {
            // Use Strong, so that the reducer does not blame this failure on a cancellation of the same batch.
            out.emit(event(report.clone().into()).at(end.at).rank(Rank::Strong));
        }
    }
}
