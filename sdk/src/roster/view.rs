//! `RunningChildren`, the result of a roster query, and the rule that selects its children from a session's agents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Agent, AgentKind, Session};
use crate::time::Timestamp;

/// The child agents of one session that are running or waiting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RunningChildren {
    /// The session's id.
    pub session_id: String,
    /// The name of the session's harness.
    pub harness: String,
    /// The host's ids of the terminals in which the session runs, sorted.
    pub terminal_ids: Vec<String>,
    /// The running or waiting children at any depth, in tree order. Housekeeping agents are left out.
    pub children: Vec<Agent>,
    /// How many more children are running or waiting, but were left out because of the roster's limit.
    pub overflow: usize,
}

impl RunningChildren {
    /// Selects a session's running and waiting children, up to `max_children`.
    ///
    /// `ended_at` is when an earlier run of the session ended. A child with no activity after that time is left out,
    /// because it stopped with that run's process. For example, a session ends at 10:00 and resumes at 10:01. A child
    /// that last wrote at 09:59 is not listed, although it has no outcome and has not timed out.
    pub(super) fn of(session: Session, ended_at: Option<Timestamp>, max_children: usize) -> Self {
        let is_current = |agent: &Agent| ended_at.is_none() || agent.last_activity_at.max(agent.started_at) > ended_at;
        let is_child = |agent: &Agent| !matches!(agent.kind, AgentKind::Root | AgentKind::Housekeeping);
        let mut children = session.agents;
        children.retain(|agent| is_child(agent) && agent.status.is_active() && is_current(agent));
        let overflow = children.len().saturating_sub(max_children);
        children.truncate(max_children);
        Self { session_id: session.id, harness: session.harness, terminal_ids: Vec::new(), children, overflow }
    }
}
