//! Sums the tokens and the cost of a home's sessions by session, project, harness, agent type, model and period. These
//! types are also the JSON output of `offshoot usage`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{AddAssign, ControlFlow};
use std::path::Path;

use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use offshoot_sdk::{AgentKind, Diagnostic, Timestamp, Tokens, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SessionFilter, Spending, Spent};
use crate::session::composed;
use crate::{Bridge, SessionFile};

/// The group of a request whose project, agent type or model is not known.
const UNKNOWN: &str = "unknown";

/// Says which requests a [`UsageReport`] counts, and where its days begin.
#[derive(Clone, Debug)]
pub struct UsageQuery {
    filter: SessionFilter,
    zone: TimeZone,
}

impl UsageQuery {
    /// Counts what the filter selects, by the days of the system's time zone.
    ///
    /// The filter's project applies to a whole session, and its times to each request. For example, a filter for the
    /// last day counts only that day's requests of a week-long session. A request without a time has its session's date.
    pub fn new(filter: SessionFilter) -> Self {
        Self { filter, zone: TimeZone::system() }
    }

    /// Uses the days of this time zone, such as `Europe/Berlin`. Returns `None` if no zone has that name.
    pub fn in_time_zone(self, name: &str) -> Option<Self> {
        Some(Self { zone: TimeZone::get(name).ok()?, ..self })
    }

    fn day_of(&self, at: Timestamp) -> Date {
        self.zone.to_datetime(jiff::Timestamp::from_millisecond(at.millis()).unwrap_or_default()).date()
    }
}

/// The tokens and the cost of many sessions. Each request is counted once in the total, and once in each grouping.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UsageReport {
    /// The sum of all sessions.
    #[serde(flatten)]
    pub all: Share,
    /// The sum of the sessions' `unrecorded` tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrecorded: Option<Tokens>,
    /// The sessions that made at least one counted request, newest first.
    pub sessions: Vec<SessionShare>,
    /// Usage by the session's working directory.
    #[serde(default)]
    pub by_project: BTreeMap<String, Share>,
    /// Usage by the harness's name.
    #[serde(default)]
    pub by_harness: BTreeMap<String, Share>,
    /// Usage by agent type. Main agents are under `root`.
    pub by_agent_type: BTreeMap<String, Share>,
    /// Usage by model.
    pub by_model: BTreeMap<String, Share>,
    /// Usage by local date, such as `2026-01-31`.
    pub by_day: BTreeMap<String, Share>,
    /// Usage by ISO week, which begins on Monday, such as `2026-W05`.
    #[serde(default)]
    pub by_week: BTreeMap<String, Share>,
    /// Usage by month, such as `2026-01`.
    #[serde(default)]
    pub by_month: BTreeMap<String, Share>,
    /// Problems found while reading the transcripts.
    pub diagnostics: Vec<Diagnostic>,
}

/// A total of tokens and cost, and the part of it that subagents and teammates used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Share {
    /// The usage of all agents, including housekeeping agents.
    pub total: Usage,
    /// The usage of subagents and teammates.
    pub subagents: Usage,
}

impl AddAssign<&Share> for Share {
    fn add_assign(&mut self, other: &Share) {
        self.total += &other.total;
        self.subagents += &other.subagents;
    }
}

/// The tokens and the cost of one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionShare {
    /// The session's id, or the file name for an agent whose session no longer exists.
    pub id: String,
    /// The harness's name.
    pub harness: String,
    /// The path of the session's transcript.
    pub path: String,
    /// The session's working directory.
    pub project: Option<String>,
    /// When the session's conversation last went on.
    pub updated_at: Timestamp,
    /// The session's counted requests.
    #[serde(flatten)]
    pub share: Share,
    /// The tokens that the harness's own total includes, but that are in no transcript. They are not part of `total`.
    /// Their time is not known, so they are left out if a time filter leaves out any of the session's requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrecorded: Option<Tokens>,
}

impl Bridge {
    /// Reads every session on all cores, and sums the requests that the query selects.
    ///
    /// ```no_run
    /// use offshoot_acp_bridge::{Bridge, SessionFilter, UsageQuery};
    ///
    /// let report = Bridge::from_env().usage_report(&UsageQuery::new(SessionFilter::new()));
    /// for (project, share) in &report.by_project {
    ///     println!("{project}: subagents cost ${:.2}", share.subagents.cost.usd);
    /// }
    /// ```
    pub fn usage_report(&self, query: &UsageQuery) -> UsageReport {
        self.usage_report_with_progress(query, |_, _| ControlFlow::Continue(()))
    }

    /// Like [`usage_report`](Self::usage_report), but calls `progress` after each session, with the number of
    /// transcripts that have been read and the number in all. If it breaks, the scan stops, and the report's total is a
    /// lower bound.
    pub fn usage_report_with_progress(
        &self,
        query: &UsageQuery,
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> UsageReport {
        let mut report = UsageReport::default();
        let scan = self.scan_usage().try_for_each(|spending| {
            let next = progress(spending.files_read, spending.files_in_all);
            report.add(spending, query);
            next
        });
        let unlisted = self.listing_problems();
        if scan.is_break() || !unlisted.is_empty() {
            report.all.total.mark_incomplete();
            report.all.subagents.mark_incomplete();
        }
        report.diagnostics.extend(unlisted);
        report.sessions.sort_by_key(|session| Reverse(session.updated_at));
        report
    }
}

/// The properties that decide which groups a request of one session belongs to. Most requests of a session have the
/// same key, so they are summed by key before they are added to the groups.
#[derive(PartialEq, Eq, Hash)]
struct UsageKey<'a> {
    agent_type: &'a str,
    is_delegated: bool,
    model: &'a str,
    day: Date,
}

impl<'a> UsageKey<'a> {
    fn of(request: &'a Spent, day: Date) -> Self {
        Self {
            agent_type: match request.agent_kind {
                AgentKind::Root => "root",
                AgentKind::Housekeeping => "housekeeping",
                _ => request.agent_type.as_deref().unwrap_or(UNKNOWN),
            },
            is_delegated: matches!(request.agent_kind, AgentKind::Subagent | AgentKind::Teammate),
            model: request.model.as_deref().unwrap_or(UNKNOWN),
            day,
        }
    }
}

impl UsageReport {
    fn add(&mut self, spending: Spending, query: &UsageQuery) {
        if !query.filter.matches_project(spending.project.as_deref()) {
            return;
        }
        let file = &spending.file;
        let mut by_key = HashMap::<_, Usage>::default();
        let mut unrecorded = spending.unrecorded;
        for request in &spending.requests {
            let at = request.at.unwrap_or_else(|| file.updated_at());
            if query.filter.matches_time(at) {
                let usage = by_key.entry(UsageKey::of(request, query.day_of(at))).or_default();
                usage.add_priced_request(request.model.as_deref(), request.tokens, request.exact, request.cost);
            } else {
                unrecorded = None;
            }
        }
        // Nobody knows on which day, or by which model, a session's missing tokens were used. So every group that the
        // session is part of starts from this, and is not exact.
        let mut missing = Share::default();
        if !spending.complete {
            missing.total.mark_incomplete();
        }
        if !spending.subagents_complete {
            missing.subagents.mark_incomplete();
        }
        let mut session = missing.clone();
        for (key, usage) in &by_key {
            let mut share = missing.clone();
            share.total += usage;
            if key.is_delegated {
                share.subagents += usage;
            }
            add_to(&mut self.by_agent_type, key.agent_type, &share);
            add_to(&mut self.by_model, key.model, &share);
            self.add_to_periods(key.day, &share);
            session += &share;
        }
        if !by_key.is_empty() {
            self.add_session(file, spending.project, session, unrecorded);
        } else if spending.requests.is_empty()
            && file.has_conversation()
            && query.filter.matches_time(file.updated_at())
        {
            // The session gets no row, but it may have made requests that could not be read.
            self.all += &missing;
        }
        self.diagnostics.extend(spending.diagnostics);
    }

    fn add_to_periods(&mut self, day: Date, share: &Share) {
        add_to(&mut self.by_day, &day.to_string(), share);
        add_to(&mut self.by_week, &day.strftime("%G-W%V").to_string(), share);
        add_to(&mut self.by_month, &day.strftime("%Y-%m").to_string(), share);
    }

    fn add_session(&mut self, file: &SessionFile, project: Option<String>, share: Share, unrecorded: Option<Tokens>) {
        self.all += &share;
        add_to(&mut self.by_harness, file.harness(), &share);
        // Going through the components removes a separator at the end.
        let folder = composed(Path::new(project.as_deref().unwrap_or(UNKNOWN)).components().as_path());
        add_to(&mut self.by_project, &folder.to_string_lossy(), &share);
        if let Some(tokens) = unrecorded {
            *self.unrecorded.get_or_insert_default() += tokens;
        }
        self.sessions.push(SessionShare {
            id: file.id().to_owned(),
            harness: file.harness().to_owned(),
            path: file.path().display().to_string(),
            project,
            updated_at: file.updated_at(),
            share,
            unrecorded,
        });
    }
}

fn add_to(groups: &mut BTreeMap<String, Share>, name: &str, share: &Share) {
    *groups.entry(name.to_owned()).or_default() += share;
}
