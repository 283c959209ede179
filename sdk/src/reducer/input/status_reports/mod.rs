//! Stores the latest status that each source reported for one agent. `choice` decides between them.
//!
//! For example, the agent's transcript, its parent's transcript and a hook can each say how the same turn ended.

mod choice;

use std::sync::Arc;
use std::time::Duration;

use super::ranked::{EventOrigin, FILE_LANE, SOURCE_LANES};
use super::timeline::{Moment, Timeline};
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
}
