//! Adds up what the scan finds.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use offshoot_acp_bridge::{Spending, Spent};
use offshoot_sdk::{AgentKind, Certainty, Timestamp, Usage};
use schemars::JsonSchema;
use serde::Serialize;

use crate::filter::Filter;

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
    /// How many problems were met in reading. `offshoot tree` names a session's.
    pub problems: u64,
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
    /// The folder that it worked in.
    pub project: Option<String>,
    /// When its transcript was last written.
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub share: Share,
}

impl Share {
    fn add(&mut self, spent: &Spent) {
        let delegated = matches!(spent.agent_kind, AgentKind::Subagent | AgentKind::Teammate);
        for usage in [&mut self.total].into_iter().chain(delegated.then_some(&mut self.subagents)) {
            usage.add_request(spent.model.as_deref(), spent.tokens, spent.exact);
        }
    }
}

impl UsageReport {
    pub fn add(&mut self, spending: Spending, filter: &Filter, zone: &TimeZone) {
        if !filter.admits_project(|| spending.project.clone()) {
            return;
        }
        let (file, mut share) = (&spending.file, Share::default());
        for spent in spending.requests.iter().filter(|spent| filter.admits_time(spent.at.unwrap_or(file.modified()))) {
            let at =
                jiff::Timestamp::from_millisecond(spent.at.unwrap_or(file.modified()).millis()).unwrap_or_default();
            let agent_type = match spent.agent_kind {
                AgentKind::Root => "root",
                AgentKind::Housekeeping => "housekeeping",
                _ => spent.agent_type.as_deref().unwrap_or("unknown"),
            };
            share.add(spent);
            self.all.add(spent);
            entry(&mut self.by_agent_type, agent_type).add(spent);
            entry(&mut self.by_model, spent.model.as_deref().unwrap_or("unknown")).add(spent);
            entry(&mut self.by_day, &zone.to_datetime(at).date().to_string()).add(spent);
        }
        self.problems += spending.problems;
        if share.total.tokens.api_calls > 0 {
            if !spending.complete {
                (share.total.certainty, self.all.total.certainty) = (Certainty::LowerBound, Certainty::LowerBound);
            }
            let (id, harness) = (file.id().to_owned(), file.harness().to_owned());
            self.sessions.push(SessionShare {
                id,
                harness,
                project: spending.project,
                updated_at: file.modified(),
                share,
            });
        }
    }
}

fn entry<'a>(shares: &'a mut BTreeMap<String, Share>, key: &str) -> &'a mut Share {
    shares.entry(key.to_owned()).or_default()
}
