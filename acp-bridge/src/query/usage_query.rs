//! `UsageQuery`: which requests a usage report counts, and the names of the groups that each request belongs to.

use std::path::Path;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use offshoot_sdk::{AgentKind, Timestamp};
use serde::{Deserialize, Serialize};

use super::SessionFilter;
use super::session_usage::RequestMaker;
use super::usage::ScannedSession;
use crate::session::composed;

/// The group of a request whose project, agent type or model is not known.
const UNKNOWN: &str = "unknown";

/// One of the ways in which a [`UsageReport`](super::UsageReport) groups requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum UsageGrouping {
    /// The session's working directory.
    Project,
    /// The harness's name.
    Harness,
    /// The agent's type. Main agents are `root`.
    #[serde(rename = "type")]
    AgentType,
    /// The model.
    Model,
    /// The local date, such as `2026-01-31`.
    Day,
    /// The ISO week, such as `2026-W05`.
    Week,
    /// The month, such as `2026-01`.
    Month,
}

/// Says which requests a [`UsageReport`](super::UsageReport) counts, and where its days begin.
#[derive(Clone, Debug)]
pub struct UsageQuery {
    pub(super) filter: SessionFilter,
    zone: TimeZone,
    pub(super) group: Option<(UsageGrouping, String)>,
}

impl Default for UsageQuery {
    /// Counts every request, by the days of the system's time zone.
    fn default() -> Self {
        Self::new(SessionFilter::new())
    }
}

impl UsageQuery {
    /// Counts what the filter selects, by the days of the system's time zone.
    ///
    /// The filter's project applies to a whole session, and its times to each request. For example, a filter for the
    /// last day counts only that day's requests of a week-long session. A request without a time has its session's date.
    pub fn new(filter: SessionFilter) -> Self {
        Self { filter, zone: TimeZone::system(), group: None }
    }

    /// Uses the days of this time zone, such as `Europe/Berlin`. Returns `None` if no zone has that name.
    pub fn in_time_zone(self, name: &str) -> Option<Self> {
        Some(Self { zone: TimeZone::get(name).ok()?, ..self })
    }

    /// Counts only the requests of one row of a report, such as the model `gpt-5` or the week `2026-W05`. The report's
    /// total is then that row, and its sessions are the row's parts.
    #[must_use]
    pub fn in_group(self, grouping: UsageGrouping, name: impl Into<String>) -> Self {
        Self { group: Some((grouping, name.into())), ..self }
    }

    /// Whether these requests of this session are in the wanted group.
    pub(super) fn is_in_group(&self, session: &ScannedSession, key: &UsageKey<'_>) -> bool {
        self.group.as_ref().is_none_or(|(grouping, name)| match grouping {
            UsageGrouping::Project => *name == project_name(session),
            UsageGrouping::Harness => name == session.file.harness(),
            UsageGrouping::AgentType => name == key.agent_type,
            UsageGrouping::Model => name == key.model,
            UsageGrouping::Day => *name == key.day.to_string(),
            UsageGrouping::Week => *name == week_name(key.day),
            UsageGrouping::Month => *name == month_name(key.day),
        })
    }

    pub(super) fn day_of(&self, at: Timestamp) -> Date {
        self.zone.to_datetime(jiff::Timestamp::from_millisecond(at.millis()).unwrap_or_default()).date()
    }
}

/// The properties that decide which groups a request of one session belongs to.
pub(super) struct UsageKey<'a> {
    pub agent_type: &'a str,
    pub is_delegated: bool,
    pub model: &'a str,
    pub day: Date,
}

impl<'a> UsageKey<'a> {
    pub fn of((kind, agent_type, model): &'a RequestMaker, day: Date) -> Self {
        Self {
            agent_type: match kind {
                AgentKind::Root => "root",
                AgentKind::Housekeeping => "housekeeping",
                _ => agent_type.as_deref().unwrap_or(UNKNOWN),
            },
            is_delegated: matches!(kind, AgentKind::Subagent | AgentKind::Teammate),
            model: model.as_deref().unwrap_or(UNKNOWN),
            day,
        }
    }
}

pub(super) fn project_name(session: &ScannedSession) -> String {
    // Going through the components removes a separator at the end.
    let folder = Path::new(session.usage.project.as_deref().unwrap_or(UNKNOWN)).components().as_path();
    composed(folder).to_string_lossy().into_owned()
}

pub(super) fn week_name(day: Date) -> String {
    day.strftime("%G-W%V").to_string()
}

pub(super) fn month_name(day: Date) -> String {
    day.strftime("%Y-%m").to_string()
}
