//! The rows and pages of a live list of sessions, and what is cached of a session in order to list it.

use offshoot_sdk::{Agent, AgentKind, Diagnostic, Session, Team, Timestamp, Translation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::SessionSummary;
use crate::follow::attention::{InputRequest, Progress};

/// A session in a live list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionRow {
    /// The fields that every list of sessions has.
    #[serde(flatten)]
    pub summary: SessionSummary,
    /// The session's children that are running or waiting, at any depth, in tree order and without blocks.
    pub running: Vec<Agent>,
    /// Who asks for input, and what for, in tree order. Absent if nobody does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<InputRequest>,
    /// The title of the tool call that the root is working on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    /// When the root's turn that is in progress started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub working_since: Option<Timestamp>,
    /// What to open the session by, in place of its id: `HARNESS:ID`. Present only if another harness has a session
    /// with the same id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

impl SessionRow {
    pub(super) fn translate(&mut self, translation: &Translation) {
        self.summary.status_label = translation.status_label(self.summary.status);
        for agent in &mut self.running {
            translation.agent(agent);
        }
    }
}

/// One page of a live list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionPage {
    /// The sessions, newest first. In a list of the sessions at work, those that need input come first.
    pub sessions: Vec<SessionRow>,
    /// Whether there is a further page.
    pub more: bool,
    /// Problems of the list as a whole, such as sessions that were dropped at a limit. Absent if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

/// All that the lists need of a session.
#[derive(Debug, PartialEq)]
pub(in crate::follow) struct CachedRow {
    /// Its `updated_at` is not set. The list fills that in, because it changes far more often than the rest.
    pub row: SessionRow,
    pub teams: Vec<Team>,
    pub progress: Progress,
    /// When the root started.
    pub began_at: Option<Timestamp>,
}

impl CachedRow {
    pub fn new(summary: SessionSummary, session: Session) -> Self {
        let progress = Progress::of(&session);
        let began_at = session.root().started_at;
        let activity = session.root().activity.clone();
        let working_since = session.root().working_since;
        let is_working = |child: &Agent| child.status.is_active() && child.kind != AgentKind::Housekeeping;
        let running = session.agents.into_iter().skip(1).filter(is_working).collect();
        let row = SessionRow { summary, running, requests: progress.requests(), activity, working_since, target: None };
        Self { row, teams: session.teams, progress, began_at }
    }

    /// Whether the row can change without any write, because time passes or a process ends.
    pub fn is_at_work(&self) -> bool {
        self.progress.state.is_at_work() || self.teams.iter().any(|team| team.active)
    }

    /// The text that a search looks in, in lower case.
    pub fn search_text(&self) -> Box<str> {
        let SessionSummary { id, harness, title, project, .. } = &self.row.summary;
        let parts: Vec<_> = [id, harness].into_iter().chain(title).chain(project).map(String::as_str).collect();
        parts.join("\n").to_lowercase().into()
    }
}
