//! Stores the latest status that each source reported for one agent, and chooses between them when they disagree.
//!
//! For example, the agent's transcript, its parent's transcript and a hook can each say how the same turn ended.

use std::sync::Arc;
use std::time::Duration;

use super::ranked::{EventOrigin, FILE_LANE, SOURCE_LANES};
use super::timeline::{Moment, Timeline, later_by};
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
    /// The latest status from each source. For the parent, both its latest outcome and its latest other status.
    reports: Vec<ReportedStatus>,
    /// The start of the latest turn that each source has seen.
    turn_starts: Vec<(Source, Timestamp)>,
    /// Whether the agent's transcript has more than one turn.
    has_later_turn: bool,
    /// The times of the agent's own messages and statuses, for each lane.
    timelines: [Timeline; SOURCE_LANES],
    /// Whether a source reported that the agent became active again after an outcome. If the result of the agent's
    /// launch has no timestamp, this is the only way to know that the result is out of date.
    resumed: bool,
}

impl StatusReports {
    pub fn record_time(&mut self, origin: EventOrigin) {
        if let Some(at) = origin.at
            && origin.is_first_hand()
        {
            self.timelines[origin.lane()].record(at);
        }
    }

    /// The timeline of the best lane that has one.
    pub fn timeline(&self) -> &Timeline {
        self.timelines.iter().rfind(|timeline| !timeline.is_empty()).unwrap_or(&self.timelines[FILE_LANE])
    }

    /// The moment of something that the parent did after it had launched the agent. Only a transcript is known to reach
    /// back to the agent's start.
    pub fn moment_after_launch(&self, at: Option<Timestamp>) -> Moment {
        let transcript = &self.timelines[FILE_LANE];
        if transcript.is_empty() { self.timeline().moment(at) } else { transcript.moment_after_start(at) }
    }

    pub fn start_turn(&mut self, origin: EventOrigin) {
        if let Some(at) = origin.at {
            self.record_turn_start(origin.source, at, origin.is_first_hand());
        }
        self.record(ReportedStatus::new(Status::Running, origin));
    }

    fn record_turn_start(&mut self, source: Source, at: Timestamp, is_in_order: bool) {
        match self.turn_starts.iter_mut().find(|(known, _)| *known == source) {
            None => self.turn_starts.push((source, at)),
            Some((_, known)) => {
                self.has_later_turn |= source == Source::Transcript && *known != at;
                *known = if is_in_order { at } else { at.max(*known) };
            }
        }
    }

    /// Stores a status, keeping only the latest one from each source.
    ///
    /// For a first-hand source, and for a status with no timestamp, the latest is the one that arrived last. Otherwise
    /// the timestamp decides, then the rank, then the severity. The reason is that several files can share the source
    /// `Parent` or `Sidecar`, and the order in which those files are read must not matter. The parent's outcome is
    /// kept apart from its other statuses, because only [`resolve`](Self::resolve) can allow for a clock that jumped.
    ///
    /// A replay never replaces an outcome that was seen live. It often cannot tell a failure from a cancellation.
    pub fn record(&mut self, report: ReportedStatus) {
        let source = report.origin.source;
        let is_timed = report.origin.at.is_some();
        let is_replaced = |known: &ReportedStatus| {
            let are_kept_apart = source == Source::Parent && is_timed && known.origin.at.is_some();
            known.origin.source == source
                && !(are_kept_apart && known.status.is_outcome() != report.status.is_outcome())
        };
        let position = self.reports.iter().position(is_replaced);
        if let Some(last) = self.reports.iter().rposition(is_replaced).filter(|&last| Some(last) != position) {
            // A status without a time replaces both of the parent's.
            self.reports.remove(last);
        }
        match position.map(|position| &mut self.reports[position]) {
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
        for (source, at) in other.turn_starts {
            self.record_turn_start(source, at, false);
        }
        for (timeline, theirs) in self.timelines.iter_mut().zip(other.timelines) {
            timeline.absorb(theirs);
        }
        self.has_later_turn |= other.has_later_turn;
        self.resumed |= other.resumed;
        for report in other.reports {
            self.record(report);
        }
    }

    /// The start of the latest turn.
    pub fn turn_start(&self) -> Moment {
        self.turn_starts.iter().map(|(_, at)| self.timeline().moment(Some(*at))).max()?
    }

    pub fn of_source(&self, source: Source) -> Option<&ReportedStatus> {
        self.reports.iter().find(|report| report.origin.source == source)
    }

    /// The times of the stored statuses.
    pub fn reported_times(&self) -> impl Iterator<Item = Timestamp> {
        self.reports.iter().filter_map(|report| report.origin.at)
    }

    /// The time of the agent's latest own event, without those from a clock that was ahead of `horizon`.
    pub fn latest_own_time(&self, horizon: Timestamp) -> Option<Timestamp> {
        self.timelines.iter().filter_map(|timeline| timeline.latest(horizon)).max()
    }

    /// Chooses the reported status that counts. `from_launch` is the outcome in the result of the call that launched
    /// the agent, and it takes part like any other status.
    ///
    /// 1. An outcome wins if it [is current](Self::is_current). The launch's is ignored once the agent has resumed, if it
    ///    has no timestamp.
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
