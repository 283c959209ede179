//! What the sources say of an agent's turn, and the status that follows from it.

use std::sync::Arc;
use std::time::Duration;

use super::ranked::Origin;
use crate::event::Rank;
use crate::model::{Evidence, Status};
use crate::time::Timestamp;

/// Writers flush at their own pace, so a last record can trail the outcome that another file states by this much.
pub(super) const SKEW: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Report {
    pub status: Status,
    pub origin: Origin,
    pub message: Option<Arc<str>>,
}

impl Report {
    pub fn new(status: Status, origin: Origin) -> Self {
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
pub(super) struct Testimony {
    /// The latest report of each source.
    reports: Vec<Report>,
    turn_started_at: Option<Timestamp>,
    /// It went back to work after an outcome. Where there are no times, that is what makes its launch's result stale.
    woken: bool,
}

impl Testimony {
    pub fn start_turn(&mut self, origin: Origin) {
        self.turn_started_at = self.turn_started_at.max(origin.at);
        self.hear(Report::new(Status::Running, origin));
    }

    pub fn hear(&mut self, report: Report) {
        match self.reports.iter_mut().find(|known| known.origin.source == report.origin.source) {
            None => self.reports.push(report),
            Some(known) if report.origin.is_first_hand() || report.origin.at.is_none() => {
                self.woken |= known.status.is_outcome() && report.status.is_active();
                *known = report;
            }
            // Several files speak as parent or sidecar, so their times decide and not their order.
            Some(known) => {
                let key = |report: &Report| (report.origin.at, report.origin.rank, report.severity());
                if key(&report) >= key(known) {
                    *known = report;
                }
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.turn_started_at = self.turn_started_at.max(other.turn_started_at);
        other.reports.into_iter().for_each(|report| self.hear(report));
    }

    pub fn turn_started_at(&self) -> Option<Timestamp> {
        self.turn_started_at
    }

    /// The latest time at which anyone spoke of the agent.
    pub fn last_heard(&self) -> Option<Timestamp> {
        self.reports.iter().filter_map(|report| report.origin.at).max()
    }

    /// The report that decides, counting what the result of the agent's launch said.
    pub fn verdict(&self, of_launch: Option<Report>) -> Option<Report> {
        let of_launch = of_launch.filter(|report| report.origin.at.is_some() || !self.woken);
        let all = || self.reports.iter().chain(&of_launch);
        let worked_at = all().filter(|report| report.status.is_active()).filter_map(|report| report.origin.at).max();
        let stands = |report: &&Report| {
            let Some(at) = report.origin.at else { return true };
            let skew = if report.origin.rank == Rank::Weak { Duration::ZERO } else { SKEW };
            Some(at) >= self.turn_started_at && Some(at.plus(skew)) >= worked_at
        };
        let outcomes = all().filter(|report| report.status.is_outcome());
        let best = |report: &&Report| (report.origin.rank, report.severity(), report.origin.source, report.origin.at);
        let latest = |report: &&Report| (report.origin.at, report.severity(), report.origin.source);
        let unfinished = || all().filter(|report| !report.status.is_outcome()).max_by_key(latest);
        outcomes
            .clone()
            .filter(stands)
            .max_by_key(best)
            .or_else(unfinished)
            .or_else(|| outcomes.max_by_key(latest))
            .cloned()
    }
}
