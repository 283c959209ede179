//! Derives each agent's final status.
//!
//! `status_reports` chooses among the statuses that sources reported. This file adds what no source reports: an agent
//! that was cancelled together with its parent, and an agent that is `lost`.

use std::time::Duration;

use super::EffectiveState;
use super::activity::Activity;
use super::worklist::{Direction, Worklist};
use crate::event::{ProcessInfo, Rank};
use crate::model::{AgentKind, Source, Status};
use crate::reducer::graph::Graph;
use crate::reducer::input::ranked::{EventOrigin, earliest};
use crate::reducer::input::status_reports::{MAX_WRITE_DELAY, ReportedStatus};
use crate::reducer::input::timeline::{horizon_at, later_by};
use crate::reducer::node::Node;
use crate::time::Timestamp;

/// What decides whether an inactive agent is `lost`.
#[derive(Clone, Copy, Debug)]
pub(in crate::reducer) struct Clock {
    /// The current time, if the caller has given one.
    pub now: Option<Timestamp>,
    pub lost_after: Duration,
    /// Whether a connection is replaying the session's history.
    pub is_replaying: bool,
}

impl Clock {
    /// The time at which a node's timeout passes, if that is still to come.
    fn deadline(self, node: &Node) -> Option<Timestamp> {
        Some(node.derived.activity.alive_at?.plus(self.lost_after)).filter(|&deadline| Some(deadline) > self.now)
    }
}

impl EffectiveState {
    /// The parts of the state that `derive_status` reads from a parent.
    fn inherited(&self) -> impl PartialEq + '_ {
        let cancellation = self.evidence.as_ref().filter(|evidence| evidence.status == Status::Cancelled);
        (cancellation, self.process, &self.cwd, self.gone)
    }
}

impl Graph {
    /// Updates the statuses of `nodes`, and of their descendants as far as they inherit a change. Marks the changed
    /// nodes dirty, and returns all that were visited.
    ///
    /// `deadline` is lowered to the next time at which one of their timeouts passes.
    pub(super) fn update_statuses(
        &mut self,
        nodes: &[usize],
        clock: Clock,
        deadline: &mut Option<Timestamp>,
    ) -> Vec<usize> {
        let mut worklist = Worklist::new(Direction::ParentsFirst, self, nodes);
        let mut visited = Vec::new();
        while let Some(index) = worklist.pop() {
            visited.push(index);
            let node = &self[index];
            *deadline = earliest(*deadline, clock.deadline(node));
            let state = self.derive_status(node, clock);
            if state == node.derived.state {
                continue;
            }
            if state.inherited() != node.derived.state.inherited() {
                for &child in &node.derived.children {
                    worklist.push(self, child);
                }
            }
            self[index].dirty = true;
            self[index].derived.state = state;
        }
        visited
    }

    /// Decides one agent's status. The parent's status and the agent's latest activity must be up to date.
    ///
    /// 1. Start with the reported status that `StatusReports::resolve` chooses, or `running` if there is none. But a
    ///    root on a connection is idle (`completed`) before its first turn. An open request for permission or an open
    ///    question makes any agent `waiting`.
    /// 2. A foreground subagent of a cancelled parent becomes `cancelled`, if [`cancelled_with_parent`] says so.
    /// 3. An agent that is still running or waiting becomes `lost` in three cases. Its process has ended. Or it has had
    ///    no activity for `lost_after`, no process is known to be alive, and no answer is awaited. Or it is a
    ///    foreground subagent whose launch was still open when the parent started a new turn, and it has done nothing
    ///    since.
    ///
    /// For example, a child starts a long build at 10:00 and then writes nothing. With the default timeout it is `lost`
    /// at 10:10, unless its process is known to be alive. If it writes again at 10:15, it is `running` again, because
    /// the status is derived from the start each time. An outcome never turns into `lost`.
    ///
    /// An agent with no process or working directory of its own inherits its parent's.
    fn derive_status(&self, node: &Node, clock: Clock) -> EffectiveState {
        let Activity { alive_at, awaits_answer, is_ahead } = node.derived.activity;
        // During a replay every agent looks old and unfinished. So only an agent with a transcript can time out then.
        let alive_at = if clock.is_replaying && !node.input.has_transcript { None } else { alive_at };
        let parent = self.parent_of(node).map(|parent| &parent.derived.state);
        let launch = self.launch_of(node);
        let horizon = horizon_at(clock.now);
        let process = node.input.process().or(parent.and_then(|parent| parent.process));
        let mut evidence = node.input.status_reports.resolve(launch.and_then(|call| call.reported_status()), horizon);
        if let Some(waiting) = node.waiting_status(evidence.as_ref())
            && evidence.as_ref().is_none_or(|reported| reported.status != Status::Waiting)
        {
            evidence = Some(waiting);
        }
        let foreground = node.kind() == AgentKind::Subagent && !self.is_background(node);
        if let Some(cancel) = parent.and_then(|parent| parent.evidence.as_ref())
            && foreground
            && cancelled_with_parent(cancel, evidence.as_ref(), node, horizon)
        {
            evidence =
                Some(ReportedStatus::new(Status::Cancelled, EventOrigin { source: Source::Parent, ..cancel.origin }));
        }
        // The clock was set back after this process began, so its start cannot be compared with the latest activity.
        let began_ahead = |process: ProcessInfo| is_ahead && process.alive && process.since > Some(horizon);
        let dead = process.filter(|&process| !began_ahead(process.0) && process_has_ended(process, alive_at));
        let silent = match clock.now.zip(alive_at) {
            Some((now, at)) => now.since(at) >= clock.lost_after,
            // All of the agent's times are in the future, so only its parent can show how long ago they were.
            None => is_ahead && parent.is_some_and(|parent| parent.gone),
        };
        let gone = dead.is_some() || (silent && !awaits_answer && !process.is_some_and(|(process, _)| process.alive));
        let launch_abandoned = foreground
            && launch.is_some_and(|call| call.abandoned)
            && !active_after_parent_turn_started(node, self.parent_of(node), horizon);
        let is_before_first_turn = parent.is_none()
            && process.is_some_and(|(process, _)| process.id.is_some())
            && node.derived.children.is_empty()
            && node.input.turn_logs.iter().all(|log| log.turns.is_empty());
        let default_status = if is_before_first_turn { Status::Completed } else { Status::Running };
        let mut status = evidence.as_ref().map_or(default_status, |report| report.status);
        if status.is_active() && (gone || launch_abandoned) {
            status = Status::Lost;
            evidence = dead.map(|(_, at)| {
                ReportedStatus::new(status, EventOrigin { rank: Rank::Normal, source: Source::Process, at })
            });
        }
        let cwd = node.input.attributes.cwd.get().or(parent.and_then(|parent| parent.cwd.as_ref())).cloned();
        EffectiveState { status, evidence, gone, process, cwd }
    }
}

/// Whether a foreground child was stopped by the cancellation of its parent. `own` is the child's reported status.
///
/// Cancelling a parent also stops its foreground children, but they rarely record that. They either write nothing more,
/// or record the interruption as a failure. So, if the parent is cancelled:
///
/// - A child that failed within [`MAX_WRITE_DELAY`] of the cancellation counts as cancelled. There are two
///   exceptions. The source of a failure of strong rank knows that it is a real failure. And an ACP stream has both
///   events in their order, so its reader has already told a failure from an interruption.
/// - A child that has stopped in any other way keeps its status.
/// - A child that is still active counts as cancelled, unless it has events more than [`MAX_WRITE_DELAY`] after the
///   cancellation.
///
/// For example, the user cancels the parent at 10:00:00. A child that failed at 10:00:01 is `cancelled`, and a child
/// that failed at 09:58:00 stays `failed`.
fn cancelled_with_parent(
    parent: &ReportedStatus,
    own: Option<&ReportedStatus>,
    node: &Node,
    horizon: Timestamp,
) -> bool {
    if parent.status != Status::Cancelled {
        return false;
    }
    let cancelled_at = parent.origin.at;
    if let Some(own) = own {
        if own.status == Status::Failed
            && own.origin.rank < Rank::Strong
            && (own.origin.source, parent.origin.source) != (Source::Acp, Source::Acp)
            && let Some(failed_at) = own.origin.at
        {
            let Some(cancelled_at) = cancelled_at else { return false };
            let time_apart = cancelled_at.since(failed_at).max(failed_at.since(cancelled_at));
            return time_apart < MAX_WRITE_DELAY;
        }
        if !own.status.is_active() {
            return false;
        }
    }
    cancelled_at.is_none() || !is_active_after(node, cancelled_at, MAX_WRITE_DELAY, horizon)
}

/// Whether a child has events after the start of its parent's latest turn. Such a child is still working, even though
/// the parent has abandoned the launch.
fn active_after_parent_turn_started(node: &Node, parent: Option<&Node>, horizon: Timestamp) -> bool {
    let turn_start = parent.and_then(|parent| parent.input.status_reports.turn_start());
    is_active_after(node, turn_start.map(|(_, at)| at), Duration::ZERO, horizon)
}

/// Whether a child has events more than `delay` after something that its parent did.
fn is_active_after(node: &Node, at: Option<Timestamp>, delay: Duration, horizon: Timestamp) -> bool {
    let reports = &node.input.status_reports;
    let timeline = reports.timeline();
    // The timeline is that of one lane. Another lane, or a sidecar, may have a later event.
    let mut latest = timeline.end().max(timeline.moment(node.input.last_at));
    if at <= Some(horizon) && latest.is_some_and(|(_, latest)| latest > horizon) {
        latest = timeline.moment(timeline.latest(horizon));
    }
    latest > later_by(reports.moment_after_launch(at), delay)
}

/// Whether the process that ran an agent has ended. `alive_at` is the agent's latest activity.
///
/// A process that was seen dead counts, unless the agent was active after that. A live process that started after the
/// agent's latest activity also means that the agent's process has ended. For example, when a session is resumed at
/// 11:00, the new process is not running a child that last wrote at 10:00.
fn process_has_ended((process, seen_at): (ProcessInfo, Option<Timestamp>), alive_at: Option<Timestamp>) -> bool {
    if process.alive {
        process.since.zip(alive_at).is_some_and(|(since, at)| at.plus(MAX_WRITE_DELAY) < since)
    } else {
        seen_at.is_none() || alive_at <= seen_at
    }
}
