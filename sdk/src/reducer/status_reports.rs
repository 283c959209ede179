//! What the sources say of an agent's turn, and the status that follows from it.

use std::sync::Arc;
use std::time::Duration;

use super::ranked::EventOrigin;
use crate::event::Rank;
use crate::model::{Evidence, Status};
use crate::time::Timestamp;

/// Writers flush at their own pace, so a last record can trail the outcome that another file states by this much.
pub(super) const MAX_WRITE_DELAY: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ReportedStatus {
    pub status: Status,
    pub origin: EventOrigin,
    pub message: Option<Arc<str>>,
}

impl ReportedStatus {
    pub fn new(status: Status, origin: EventOrigin) -> Self {
        Self { status, origin, message: None }
    }

    pub fn evidence(&self) -> Evidence {
        Evidence { source: self.origin.source, at: self.origin.at, message: self.message.as_deref().map(str::to_owned) }
    }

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

#[derive(Debug, Default)]
pub(super) struct StatusReports {
    /// The latest report of each source.
    reports: Vec<ReportedStatus>,
    turn_started_at: Option<Timestamp>,
    /// It went back to work after an outcome. Where there are no times, that is what makes its launch's result stale.
    resumed: bool,
}

impl StatusReports {
    pub fn start_turn(&mut self, origin: EventOrigin) {
        self.turn_started_at = self.turn_started_at.max(origin.at);
        self.record(ReportedStatus::new(Status::Running, origin));
    }

    pub fn record(&mut self, report: ReportedStatus) {
        match self.reports.iter_mut().find(|known| known.origin.source == report.origin.source) {
            None => self.reports.push(report),
            Some(known) if report.origin.is_first_hand() || report.origin.at.is_none() => {
                self.resumed |= known.status.is_outcome() && report.status.is_active();
                *known = report;
            }
            // Several files speak as parent or sidecar, so their times decide and not their order.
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
        other.reports.into_iter().for_each(|report| self.record(report));
    }

    pub fn turn_started_at(&self) -> Option<Timestamp> {
        self.turn_started_at
    }

    /// The latest time at which anyone spoke of the agent.
    pub fn last_reported_at(&self) -> Option<Timestamp> {
        self.reports.iter().filter_map(|report| report.origin.at).max()
    }

    /// The report that decides, counting what the result of the agent's launch said.
    pub fn resolve(&self, from_launch: Option<ReportedStatus>) -> Option<ReportedStatus> {
        let from_launch = from_launch.filter(|report| report.origin.at.is_some() || !self.resumed);
        let all = || self.reports.iter().chain(&from_launch);
        let last_active_at =
            all().filter(|report| report.status.is_active()).filter_map(|report| report.origin.at).max();
        let is_current = |report: &&ReportedStatus| {
            let Some(at) = report.origin.at else { return true };
            let skew = if report.origin.rank == Rank::Weak { Duration::ZERO } else { MAX_WRITE_DELAY };
            Some(at) >= self.turn_started_at && Some(at.plus(skew)) >= last_active_at
        };
        let outcomes = all().filter(|report| report.status.is_outcome());
        let precedence =
            |report: &&ReportedStatus| (report.origin.rank, report.severity(), report.origin.source, report.origin.at);
        let latest = |report: &&ReportedStatus| (report.origin.at, report.severity(), report.origin.source);
        let unfinished = || all().filter(|report| !report.status.is_outcome()).max_by_key(latest);
        outcomes
            .clone()
            .filter(is_current)
            .max_by_key(precedence)
            .or_else(unfinished)
            .or_else(|| outcomes.max_by_key(latest))
            .cloned()
    }
}
