//! Sums the tokens and the cost of a home's sessions by session, project, harness, agent type, model and period. These
//! types are also the JSON output of `offshoot usage`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{AddAssign, ControlFlow};

use foldhash::HashMap;
use jiff::civil::Date;
use offshoot_sdk::{Diagnostic, Timestamp, Tokens, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::UsageQuery;
use super::usage::ScannedSession;
use super::usage_query::{UsageKey, month_name, project_name, week_name};
use crate::Bridge;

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
        let scan = self.scan_sessions().try_for_each(|scanned| {
            let next = progress(scanned.files_read, scanned.files_in_all);
            report.add(&scanned, query);
            next
        });
        report.finish(query, scan.is_break(), self.listing_problems())
    }
}

impl UsageReport {
    /// Completes the report after its last session. `unlisted` says which stores could not be listed.
    pub(super) fn finish(mut self, query: &UsageQuery, stopped: bool, unlisted: Vec<Diagnostic>) -> Self {
        // A store that cannot be listed is part of no row, so it does not make the total of one row a lower bound.
        if stopped || (!unlisted.is_empty() && query.group.is_none()) {
            self.all.total.mark_incomplete();
            self.all.subagents.mark_incomplete();
        }
        self.diagnostics.extend(unlisted);
        self.sessions.sort_by_key(|session| Reverse(session.updated_at));
        self
    }

    pub(super) fn add(&mut self, scanned: &ScannedSession, query: &UsageQuery) {
        let ScannedSession { file, usage, .. } = scanned;
        if !query.filter.matches_project(usage.project.as_deref()) {
            return;
        }
        // Most requests of a session have the same maker and day, so they are summed before they are added to groups.
        let mut sums = HashMap::<_, Usage>::default();
        let mut unrecorded = usage.unrecorded;
        for request in &usage.requests {
            let at = request.at().unwrap_or_else(|| file.updated_at());
            if !query.filter.matches_time(at) {
                unrecorded = None;
            } else if let Some((.., model)) = usage.makers.get(request.maker) {
                let sum = sums.entry((request.maker, query.day_of(at))).or_default();
                sum.add_priced_request(model.as_deref(), request.tokens, request.exact, request.cost());
            }
        }
        let with_keys = sums.iter().map(|(&(maker, day), sum)| (UsageKey::of(&usage.makers[maker], day), sum));
        let by_key: Vec<_> = with_keys.filter(|(key, _)| query.is_in_group(scanned, key)).collect();
        if by_key.len() < sums.len() {
            unrecorded = None;
        }
        // Nobody knows on which day, or by which model, a session's missing tokens were used. So every group that the
        // session is part of starts from this, and is not exact.
        let mut missing = Share::default();
        if !usage.complete {
            missing.total.mark_incomplete();
        }
        if !usage.subagents_complete {
            missing.subagents.mark_incomplete();
        }
        let mut session = missing.clone();
        for (key, sum) in &by_key {
            let mut share = missing.clone();
            share.total += *sum;
            if key.is_delegated {
                share.subagents += *sum;
            }
            add_to(&mut self.by_agent_type, key.agent_type, &share);
            add_to(&mut self.by_model, key.model, &share);
            self.add_to_periods(key.day, &share);
            session += &share;
        }
        if !by_key.is_empty() {
            self.add_session(scanned, session, unrecorded);
        } else if usage.requests.is_empty()
            && query.group.is_none()
            && file.has_conversation()
            && query.filter.matches_time(file.updated_at())
        {
            // The session gets no row, but it may have made requests that could not be read.
            self.all += &missing;
        }
        self.diagnostics.extend_from_slice(&usage.diagnostics.0);
    }

    fn add_to_periods(&mut self, day: Date, share: &Share) {
        add_to(&mut self.by_day, &day.to_string(), share);
        add_to(&mut self.by_week, &week_name(day), share);
        add_to(&mut self.by_month, &month_name(day), share);
    }

    fn add_session(&mut self, scanned: &ScannedSession, share: Share, unrecorded: Option<Tokens>) {
        let file = &scanned.file;
        self.all += &share;
        add_to(&mut self.by_harness, file.harness(), &share);
        add_to(&mut self.by_project, &project_name(scanned), &share);
        if let Some(tokens) = unrecorded {
            *self.unrecorded.get_or_insert_default() += tokens;
        }
        self.sessions.push(SessionShare {
            id: file.id().to_owned(),
            harness: file.harness().to_owned(),
            path: file.path().display().to_string(),
            project: scanned.usage.project.clone(),
            updated_at: file.updated_at(),
            share,
            unrecorded,
        });
    }
}

fn add_to(groups: &mut BTreeMap<String, Share>, name: &str, share: &Share) {
    match groups.get_mut(name) {
        Some(group) => *group += share,
        None => *groups.entry(name.to_owned()).or_default() += share,
    }
}
