//! What a list shows of a session.

use offshoot_sdk::{Agent, AgentKind, Session, Team};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::SessionSummary;

/// A session in a live list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionRow {
    /// What any list has.
    #[serde(flatten)]
    pub summary: SessionSummary,
    /// Its children that are running or waiting, at any depth, in tree order and without blocks.
    pub running: Vec<Agent>,
}

/// One page of a live list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionPage {
    /// Newest first.
    pub sessions: Vec<SessionRow>,
    /// Whether there is a further page.
    pub more: bool,
}

/// All that is kept of a session that was read.
#[derive(Debug, PartialEq)]
pub(super) struct CachedRow {
    pub row: SessionRow,
    pub teams: Vec<Team>,
}

impl CachedRow {
    pub fn new(summary: SessionSummary, session: Session) -> Self {
        let works = |child: &Agent| child.status.is_active() && child.kind != AgentKind::Housekeeping;
        let running = session.agents.into_iter().skip(1).filter(works).collect();
        Self { row: SessionRow { summary, running }, teams: session.teams }
    }

    /// Whether time alone, or the end of a process, can change it.
    pub fn is_at_work(&self) -> bool {
        self.row.summary.status.is_active() || !self.row.running.is_empty() || self.teams.iter().any(|team| team.active)
    }

    /// What a search looks in, in lower case.
    pub fn search_text(&self) -> Box<str> {
        let SessionSummary { id, harness, title, project, .. } = &self.row.summary;
        let parts: Vec<_> = [id, harness].into_iter().chain(title).chain(project).map(String::as_str).collect();
        parts.join("\n").to_lowercase().into()
    }
}
