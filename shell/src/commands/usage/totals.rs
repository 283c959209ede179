//! Sums the token usage of scanned sessions by session, agent type, model and day. These types are also the JSON output
//! of `offshoot usage`.

use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use offshoot_acp_bridge::{Spending, Spent};
use offshoot_sdk::{AgentKind, Certainty, Diagnostic, Timestamp, Tokens, Usage};
use schemars::JsonSchema;
use serde::Serialize;

use crate::filter::SessionFilter;

/// What `usage --json` prints. Each API request is counted once.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    #[serde(flatten)]
    pub all: Share,
    /// The sum of the sessions' `unrecorded` tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrecorded: Option<Tokens>,
    /// The sessions that made at least one counted request, newest first.
    pub sessions: Vec<SessionShare>,
    /// Usage by agent type. Main agents are under `root`.
    pub by_agent_type: BTreeMap<String, Share>,
    /// Usage by model.
    pub by_model: BTreeMap<String, Share>,
    /// Usage by local date, such as `2026-01-31`.
    pub by_day: BTreeMap<String, Share>,
    /// Problems found while reading the transcripts.
    pub diagnostics: Vec<Diagnostic>,
}

/// A total of tokens, and the part of it that subagents and teammates used.
#[derive(Default, Serialize, JsonSchema)]
pub struct Share {
    /// The tokens of all agents, including housekeeping agents.
    pub total: Usage,
    /// The tokens that subagents and teammates used.
    pub subagents: Usage,
}

/// The token usage of one session.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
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
    #[serde(flatten)]
    pub share: Share,
    /// The tokens that the harness's own total includes, but that are in no transcript. They are not part of `total`.
    /// Their time is not known, so they are left out if a time filter leaves out any of the session's requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrecorded: Option<Tokens>,
}

/// The properties that decide which totals a request belongs to. Most requests of a session have the same key, so they
/// are summed by key before they are added to the totals.
#[derive(PartialEq, Eq, Hash)]
struct UsageKey<'a> {
    agent_type: &'a str,
    delegated: bool,
    model: Option<&'a str>,
    day: Date,
    exact: bool,
}

impl<'a> UsageKey<'a> {
    fn of(request: &'a Spent, at: Timestamp, zone: &TimeZone) -> Self {
        Self {
            agent_type: match request.agent_kind {
                AgentKind::Root => "root",
                AgentKind::Housekeeping => "housekeeping",
                _ => request.agent_type.as_deref().unwrap_or("unknown"),
            },
            delegated: matches!(request.agent_kind, AgentKind::Subagent | AgentKind::Teammate),
            model: request.model.as_deref(),
            day: zone.to_datetime(jiff::Timestamp::from_millisecond(at.millis()).unwrap_or_default()).date(),
            exact: request.exact,
        }
    }
}

impl Share {
    fn add(&mut self, key: &UsageKey<'_>, tokens: Tokens) {
        self.total.add_request(key.model, tokens, key.exact);
        if key.delegated {
            self.subagents.add_request(key.model, tokens, key.exact);
        }
    }
}

impl UsageReport {
    /// Adds the reasons for which some sessions could not be listed. Their tokens are missing from the total.
    pub fn add_unlisted(&mut self, problems: Vec<Diagnostic>) {
        if !problems.is_empty() {
            self.all.total.certainty = Certainty::LowerBound;
        }
        self.diagnostics.extend(problems);
    }

    /// Adds one session's requests to the totals.
    ///
    /// The project filter applies to the whole session, and the time filter to each request. For example, `--since 1d`
    /// counts only the last day's requests of a week-long session. A request without a time uses the session's
    /// date.
    pub fn add(&mut self, scanned: Spending, filter: &SessionFilter, zone: &TimeZone) {
        if !filter.matches_project(|| scanned.project.clone()) {
            return;
        }
        let file = &scanned.file;
        let mut share = Share::default();
        let mut by_key = HashMap::<_, Tokens>::default();
        let mut unrecorded = scanned.unrecorded;
        for request in &scanned.requests {
            let at = request.at.unwrap_or_else(|| file.updated_at());
            if filter.matches_time(at) {
                *by_key.entry(UsageKey::of(request, at, zone)).or_default() += request.tokens;
            } else {
                unrecorded = None;
            }
        }
        for (key, tokens) in by_key {
            share.add(&key, tokens);
            self.all.add(&key, tokens);
            share_for(&mut self.by_agent_type, key.agent_type).add(&key, tokens);
            share_for(&mut self.by_model, key.model.unwrap_or("unknown")).add(&key, tokens);
            share_for(&mut self.by_day, &key.day.to_string()).add(&key, tokens);
        }
        self.diagnostics.extend(scanned.diagnostics);
        if share.total.tokens.api_calls > 0 {
            if !scanned.complete {
                share.total.certainty = Certainty::LowerBound;
                self.all.total.certainty = Certainty::LowerBound;
            }
            if let Some(tokens) = unrecorded {
                *self.unrecorded.get_or_insert_default() += tokens;
            }
            let id = file.id().to_owned();
            let harness = file.harness().to_owned();
            self.sessions.push(SessionShare {
                id,
                harness,
                path: file.path().display().to_string(),
                project: scanned.project,
                updated_at: file.updated_at(),
                share,
                unrecorded,
            });
        }
    }
}

fn share_for<'a>(shares: &'a mut BTreeMap<String, Share>, key: &str) -> &'a mut Share {
    shares.entry(key.to_owned()).or_default()
}
