//! Adds up what the scan finds.

use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use offshoot_acp_bridge::{Spending, Spent};
use offshoot_sdk::{AgentKind, Certainty, Diagnostic, Timestamp, Tokens, Usage};
use schemars::JsonSchema;
use serde::Serialize;

use crate::filter::SessionFilter;

/// What `usage --json` prints. Each request is in it once.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    #[serde(flatten)]
    pub all: Share,
    /// The sessions that spent anything, newest first.
    pub sessions: Vec<SessionShare>,
    /// By the agents' types. Main agents are under `root`.
    pub by_agent_type: BTreeMap<String, Share>,
    /// By model.
    pub by_model: BTreeMap<String, Share>,
    /// By local date, such as `2026-01-31`.
    pub by_day: BTreeMap<String, Share>,
    /// What could not be read.
    pub diagnostics: Vec<Diagnostic>,
}

/// Some tokens, and the part of them that subagents and teammates spent.
#[derive(Default, Serialize, JsonSchema)]
pub struct Share {
    /// All of them, housekeeping included.
    pub total: Usage,
    /// What subagents and teammates spent.
    pub subagents: Usage,
}

/// What one session spent.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionShare {
    /// The session's id, or the file's name for an agent whose session is gone.
    pub id: String,
    /// The harness's name.
    pub harness: String,
    /// Its transcript.
    pub path: String,
    /// The folder that it worked in.
    pub project: Option<String>,
    /// When its transcript was last written.
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub share: Share,
}

/// What requests are told apart by. Most of a session's are alike, so they are added up before they are filed.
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
        for usage in [&mut self.total].into_iter().chain(key.delegated.then_some(&mut self.subagents)) {
            usage.add_request(key.model, tokens, key.exact);
        }
    }
}

impl UsageReport {
    pub fn add(&mut self, scanned: Spending, filter: &SessionFilter, zone: &TimeZone) {
        if !filter.matches_project(|| scanned.project.clone()) {
            return;
        }
        let (file, mut share, mut by_key) = (&scanned.file, Share::default(), HashMap::<_, Tokens>::default());
        for request in &scanned.requests {
            let at = request.at.unwrap_or(file.modified());
            if filter.matches_time(at) {
                *by_key.entry(UsageKey::of(request, at, zone)).or_default() += request.tokens;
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
                (share.total.certainty, self.all.total.certainty) = (Certainty::LowerBound, Certainty::LowerBound);
            }
            let (id, harness) = (file.id().to_owned(), file.harness().to_owned());
            self.sessions.push(SessionShare {
                id,
                harness,
                path: file.path().display().to_string(),
                project: scanned.project,
                updated_at: file.modified(),
                share,
            });
        }
    }
}

fn share_for<'a>(shares: &'a mut BTreeMap<String, Share>, key: &str) -> &'a mut Share {
    shares.entry(key.to_owned()).or_default()
}
