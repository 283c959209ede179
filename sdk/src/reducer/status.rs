//! Each agent's status, given the clock, its process and its relatives.

use std::time::Duration;

use super::graph::Graph;
use super::node::{DerivedStatus, Node};
use super::ranked::EventOrigin;
use super::status_reports::{MAX_WRITE_DELAY, ReportedStatus};
use crate::event::{ProcessInfo, Rank};
use crate::limits::MAX_NEEDS_INPUT;
use crate::model::{AgentKind, Source, Status, Subtree};
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    pub now: Option<Timestamp>,
    pub lost_after: Duration,
}

impl Graph {
    /// Marks each node whose standing changed. Returns when silence will next change one.
    pub fn update_statuses(&mut self, clock: Clock) -> Option<Timestamp> {
        // An agent that waits for a busy child is quiet, but not silent.
        let mut alive_at = vec![None; self.nodes.len()];
        for &index in self.order.iter().rev() {
            let node = &self[index];
            let launched_at = self.launch_of(node).and_then(|call| call.at);
            let own = node.last_at.max(node.mentioned_at).max(launched_at).max(node.status_reports.last_reported_at());
            alive_at[index] = node.children.iter().map(|&child| alive_at[child]).fold(own, Option::max);
        }
        for position in 0..self.order.len() {
            let index = self.order[position];
            let derived = self.derive_status(&self[index], alive_at[index], clock);
            self[index].dirty |= derived != self[index].derived;
            self[index].derived = derived;
        }
        for position in (0..self.order.len()).rev() {
            let index = self.order[position];
            let subtree = self.subtree(&self[index]);
            self[index].dirty |= subtree != self[index].subtree;
            self[index].subtree = subtree;
        }
        let deadlines = self.order.iter().filter_map(|&index| Some(alive_at[index]?.plus(clock.lost_after)));
        deadlines.filter(|&deadline| Some(deadline) > clock.now).min()
    }

    fn derive_status(&self, node: &Node, alive_at: Option<Timestamp>, clock: Clock) -> DerivedStatus {
        let (parent, launch) = (self.parent_of(node).map(|parent| &parent.derived), self.launch_of(node));
        let process = node.process.or(parent.and_then(|parent| parent.process));
        let mut evidence = node.status_reports.resolve(launch.and_then(|call| call.reported_status()));
        let foreground = node.kind() == AgentKind::Subagent && !self.is_background(node);
        if let Some(cancel) = parent.and_then(|parent| parent.evidence.as_ref())
            && foreground
            && cancelled_with_parent(cancel, evidence.as_ref(), node)
        {
            evidence =
                Some(ReportedStatus::new(Status::Cancelled, EventOrigin { source: Source::Parent, ..cancel.origin }));
        }
        let dead = process.filter(|&process| process_has_ended(process, alive_at));
        let silent = clock.now.zip(alive_at).is_some_and(|(now, at)| now.since(at) >= clock.lost_after);
        let gone = dead.is_some() || (silent && !process.is_some_and(|(process, _)| process.alive));
        let launch_abandoned = foreground
            && launch.is_some_and(|call| call.abandoned)
            && !active_after_parent_turn_started(node, self.parent_of(node));
        let mut status = evidence.as_ref().map_or(Status::Running, |report| report.status);
        if status.is_active() && (gone || launch_abandoned) {
            status = Status::Lost;
            evidence = dead.map(|(_, at)| {
                ReportedStatus::new(status, EventOrigin { rank: Rank::Normal, source: Source::Process, at })
            });
        }
        let cwd = node.attributes.cwd.get().or(parent.and_then(|parent| parent.cwd.as_ref())).cloned();
        DerivedStatus { status, evidence, gone, process, cwd }
    }

    fn subtree(&self, node: &Node) -> Subtree {
        let mut subtree = Subtree::default();
        subtree.needs_input.extend((node.derived.status == Status::Waiting).then(|| node.id.clone()));
        for child in node.children.iter().map(|&child| &self[child]) {
            let (below, counts) = (&child.subtree, child.kind() != AgentKind::Housekeeping);
            subtree.agents += below.agents + usize::from(counts);
            subtree.working += below.working + usize::from(counts && child.derived.status.is_active());
            let room = MAX_NEEDS_INPUT - subtree.needs_input.len();
            subtree.needs_input.extend(below.needs_input.iter().take(room).cloned());
        }
        subtree
    }
}

/// A cancel takes foreground children with it. They write nothing, or record the abort as a failure of their own.
/// A failure of strong rank is known to be no abort.
fn cancelled_with_parent(parent: &ReportedStatus, own: Option<&ReportedStatus>, node: &Node) -> bool {
    let EventOrigin { at: cancelled_at, .. } = parent.origin;
    parent.status == Status::Cancelled
        && match own.map(|report| (report.status, report.origin.at)) {
            Some((Status::Failed, Some(at))) if own.is_some_and(|own| own.origin.rank < Rank::Strong) => {
                cancelled_at.is_some_and(|cancel| cancel.since(at).max(at.since(cancel)) < MAX_WRITE_DELAY)
            }
            Some((status, _)) if !status.is_active() => false,
            _ => cancelled_at.is_none_or(|cancel| node.last_at <= Some(cancel.plus(MAX_WRITE_DELAY))),
        }
}

/// Whether a child went on working after its parent began the turn that left the launch behind.
fn active_after_parent_turn_started(node: &Node, parent: Option<&Node>) -> bool {
    node.last_at > parent.and_then(|parent| parent.status_reports.turn_started_at())
}

fn process_has_ended((process, seen_at): (ProcessInfo, Option<Timestamp>), alive_at: Option<Timestamp>) -> bool {
    if process.alive {
        process.since.zip(alive_at).is_some_and(|(since, at)| at.plus(MAX_WRITE_DELAY) < since)
    } else {
        seen_at.is_none() || alive_at <= seen_at
    }
}
