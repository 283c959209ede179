//! Chooses the status that counts, when the sources of one agent disagree.

use std::time::Duration;

use super::{MAX_WRITE_DELAY, ReportedStatus, StatusReports};
use crate::event::Rank;
use crate::model::{Source, Status};
use crate::reducer::input::ranked::EventOrigin;
use crate::reducer::input::timeline::later_by;
use crate::time::Timestamp;

impl StatusReports {
    /// Chooses the reported status that counts. `from_launch` is the outcome in the result of the call that launched
    /// the agent, and it takes part like any other status.
    ///
    /// 1. An outcome wins if it [is current](Self::is_current). The launch's is ignored once the agent has resumed, if
    ///    it has no timestamp.
    /// 2. Among current outcomes the highest rank wins. Within a rank, `cancelled` beats `failed`, which beats
    ///    `completed`. After that the better source wins.
    /// 3. With no current outcome, the latest status that is not an outcome wins. But a connection and a process's
    ///    file each say when their wait ends, so their `waiting` in this turn wins over later activity elsewhere.
    /// 4. If there are only outdated outcomes, the latest of them wins.
    ///
    /// For example, a child's transcript says `completed` at 10:00:00, and the launch's result says `failed` at
    /// 10:00:01, both with normal rank. The child has `failed`. If the child starts another turn at 10:05:00, that
    /// failure is out of date and the child is `running`, whichever file is read first.
    ///
    /// Times after `horizon` come from a clock that was ahead.
    pub fn resolve(&self, from_launch: Option<ReportedStatus>, horizon: Timestamp) -> Option<ReportedStatus> {
        let from_launch = from_launch.filter(|report| report.origin.at.is_some() || !self.resumed);
        let all = || self.reports.iter().chain(&from_launch);
        let moment = |report: &ReportedStatus| self.timeline().moment(report.origin.at);
        let is_current = |report: &&ReportedStatus| self.is_current(report, horizon);
        let outcomes = || all().filter(|report| report.status.is_outcome());
        let precedence =
            |report: &&ReportedStatus| (report.origin.rank, report.severity(), report.origin.source, report.origin.at);
        if let Some(outcome) = outcomes().filter(is_current).max_by_key(precedence) {
            return Some(outcome.clone());
        }
        let still_waits = |report: &&ReportedStatus| {
            report.status == Status::Waiting
                && matches!(report.origin.source, Source::Acp | Source::Process)
                && (report.origin.at.is_none() || moment(report) >= self.turn_start())
        };
        if let Some(waiting) = all().filter(still_waits).max_by_key(|report| report.origin.source) {
            return Some(waiting.clone());
        }
        let recency = |report: &&ReportedStatus| (moment(report), report.severity(), report.origin.source);
        if let Some(unfinished) = all().filter(|report| !report.status.is_outcome()).max_by_key(recency) {
            return Some(unfinished.clone());
        }
        outcomes().max_by_key(recency).cloned()
    }

    /// Whether an outcome is about the latest turn. One without a timestamp is assumed to be.
    ///
    /// An outcome is out of date if a turn started after it, or if a source saw the agent running or waiting more than
    /// [`MAX_WRITE_DELAY`] after it. An outcome of weak rank gets no such tolerance.
    ///
    /// A clock can jump, so times are compared as moments, and not at all where the order is known in another way.
    fn is_current(&self, outcome: &ReportedStatus, horizon: Timestamp) -> bool {
        let EventOrigin { source, rank, at: Some(at) } = outcome.origin else { return true };
        let timeline = self.timeline();
        // If all times are ahead, they can still be compared with each other.
        let is_ahead = |at| at > horizon && timeline.latest(horizon).is_some();
        let is_from_parent = source == Source::Parent;
        if is_from_parent && self.resumed && is_ahead(at) && timeline.end().is_some_and(|(_, end)| end <= horizon) {
            return false;
        }
        let ended = if is_from_parent { self.moment_after_launch(Some(at)) } else { timeline.moment(Some(at)) };
        // A first-hand source's outcome came after that source's turn began. And when a parent has received a child's
        // answer, the child's only turn is over.
        let has_ended_only_turn =
            is_from_parent && outcome.status == Status::Completed && !self.has_later_turn && !self.resumed;
        let is_known_earlier = |other| {
            (other == source && outcome.origin.is_first_hand()) || (other == Source::Transcript && has_ended_only_turn)
        };
        let is_later =
            |other, at, delay| !is_known_earlier(other) && timeline.moment(Some(at)) > later_by(ended, delay);
        let is_later_activity = |report: &ReportedStatus| {
            let has_tolerance = rank > Rank::Weak && report.origin.source != source;
            let delay = if has_tolerance { MAX_WRITE_DELAY } else { Duration::ZERO };
            report.status.is_active()
                && report.origin.at.is_some_and(|at| !is_ahead(at) && is_later(report.origin.source, at, delay))
        };
        !self.turn_starts.iter().any(|&(other, at)| is_later(other, at, Duration::ZERO))
            && !self.reports.iter().any(is_later_activity)
    }
}
