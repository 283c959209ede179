//! Stores the latest status that each source reported for one agent, and chooses between them when they disagree.
//!
//! For example, the agent's transcript, its parent's transcript and a hook can each say how the same turn ended.

use std::sync::Arc;
use std::time::Duration;

use super::ranked::EventOrigin;
use crate::event::Rank;
use crate::model::{Evidence, Source, Status};
use crate::time::Timestamp;

/// How far apart the times of one moment can be in different files. Each writer flushes at its own pace, so an agent's
/// last record can be this much later than the outcome that another file gives for it.
pub(in crate::reducer) const MAX_WRITE_DELAY: Duration = Duration::from_secs(5);

/// A status as one source reported it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::reducer) struct ReportedStatus {
    pub status: Status,
    pub origin: EventOrigin,
    pub message: Option<Arc<str>>,
    /// Whether the report is from a copy of history, so that its time says nothing about this agent's work.
    pub copied: bool,
}

impl ReportedStatus {
    pub fn new(status: Status, origin: EventOrigin) -> Self {
        Self { status, origin, message: None, copied: false }
    }

    pub fn evidence(&self) -> Evidence {
        Evidence { source: self.origin.source, at: self.origin.at, message: self.message.as_deref().map(str::to_owned) }
    }

    /// Whether an ACP agent gave the status while it replayed history. No other status from ACP has a weak rank.
    fn is_replayed(&self) -> bool {
        self.origin.source == Source::Acp && self.origin.rank == Rank::Weak
    }

    /// Breaks ties between statuses that are otherwise equally good. The higher number wins.
    fn severity(&self) -> u8 {
        match self.status {
            Status::Running | Status::Unknown => 0,
            Status::Waiting => 1,
            Status::Lost => 2,
            Status::Completed => 3,
            Status::Failed => 4,
            Status::Cancelled => 5,
        }
    }
}

/// The statuses that were reported for one agent.
#[derive(Debug, Default)]
pub(in crate::reducer) struct StatusReports {
    /// The latest status from each source.
    reports: Vec<ReportedStatus>,
    turn_started_at: Option<Timestamp>,
    /// Whether a source reported that the agent became active again after an outcome. If the result of the agent's
    /// launch has no timestamp, this is the only way to know that the result is out of date.
    resumed: bool,
}

impl StatusReports {
    pub fn start_turn(&mut self, origin: EventOrigin) {
        self.turn_started_at = self.turn_started_at.max(origin.at);
        self.record(ReportedStatus::new(Status::Running, origin));
    }

    /// Stores a status, keeping only the latest one from each source.
    ///
    /// For a first-hand source, and for a status with no timestamp, the latest is the one that arrived last. Otherwise
    /// the timestamp decides, then the rank, then the severity. The reason is that several files can share the source
    /// `Parent` or `Sidecar`, and the order in which those files are read must not matter.
    ///
    /// A replay never replaces an outcome that was seen live. It often cannot tell a failure from a cancellation.
    pub fn record(&mut self, report: ReportedStatus) {
        match self.reports.iter_mut().find(|known| known.origin.source == report.origin.source) {
            None => self.reports.push(report),
            Some(known) if report.is_replayed() && known.status.is_outcome() && !known.is_replayed() => {}
            Some(known) if report.origin.is_first_hand() || report.origin.at.is_none() => {
                self.resumed |= known.status.is_outcome() && report.status.is_active();
                *known = report;
            }
            Some(known) => {
                let key = |report: &ReportedStatus| (report.origin.at, report.origin.rank, report.severity());
                if key(&report) >= key(known) {
                    *known = report;
                }
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.turn_started_at = self.turn_started_at.max(other.turn_started_at);
        self.resumed |= other.resumed;
        for report in other.reports {
            self.record(report);
        }
    }

    pub fn turn_started_at(&self) -> Option<Timestamp> {
        self.turn_started_at
    }

    pub fn of_source(&self, source: Source) -> Option<&ReportedStatus> {
        self.reports.iter().find(|report| report.origin.source == source)
    }

    /// The latest timestamp among the stored statuses.
    pub fn last_reported_at(&self) -> Option<Timestamp> {
        self.reports.iter().filter_map(|report| report.origin.at).max()
    }

    /// Chooses the reported status that counts. `from_launch` is the outcome in the result of the call that launched
    /// the agent, and it takes part like any other status.
    ///
    /// 1. A current outcome wins. An outcome is out of date if it is older than the start of the latest turn, or if a
    ///    source saw the agent running or waiting more than [`MAX_WRITE_DELAY`] after it. An outcome of weak rank gets
    ///    no such tolerance. An outcome without a timestamp is current, except that the launch's is ignored once the
    ///    agent has resumed.
    /// 2. Among current outcomes the highest rank wins. Within a rank, `cancelled` beats `failed`, which beats
    ///    `completed`. After that the better source wins.
    /// 3. With no current outcome, the latest status that is not an outcome wins. But a connection and a process's
    ///    file each say when their wait ends, so their `waiting` in this turn wins over later activity elsewhere.
    /// 4. If there are only outdated outcomes, the latest of them wins.
    ///
    /// For example, a child's transcript says `completed` at 10:00:00, and the launch's result says `failed` at
    /// 10:00:01, both with normal rank. The child has `failed`. If the child starts another turn at 10:05:00, that
    /// failure is out of date and the child is `running`, whichever file is read first.
    pub fn resolve(&self, from_launch: Option<ReportedStatus>) -> Option<ReportedStatus> {
        let from_launch = from_launch.filter(|report| report.origin.at.is_some() || !self.resumed);
        let all = || self.reports.iter().chain(&from_launch);
        let last_active_at =
            all().filter(|report| report.status.is_active()).filter_map(|report| report.origin.at).max();
        let is_current = |report: &&ReportedStatus| {
            let Some(at) = report.origin.at else { return true };
            let tolerance = if report.origin.rank == Rank::Weak { Duration::ZERO } else { MAX_WRITE_DELAY };
            Some(at) >= self.turn_started_at && Some(at.plus(tolerance)) >= last_active_at
        };
        let outcomes = || all().filter(|report| report.status.is_outcome());
        let precedence =
            |report: &&ReportedStatus| (report.origin.rank, report.severity(), report.origin.source, report.origin.at);
        if let Some(outcome) = outcomes().filter(is_current).max_by_key(precedence) {
            return Some(outcome.clone());
        }
        let still_waits = |report: &&ReportedStatus| {
            report.status == Status::Waiting
                && matches!(report.origin.source, Source::Acp | Source::Process)
                && report.origin.at.is_none_or(|at| Some(at) >= self.turn_started_at)
        };
        if let Some(waiting) = all().filter(still_waits).max_by_key(|report| report.origin.source) {
            return Some(waiting.clone());
        }
        let recency = |report: &&ReportedStatus| (report.origin.at, report.severity(), report.origin.source);
        if let Some(unfinished) = all().filter(|report| !report.status.is_outcome()).max_by_key(recency) {
            return Some(unfinished.clone());
        }
        outcomes().max_by_key(recency).cloned()
    }
}
