use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Agent, AgentKind, Session};
use crate::time::Timestamp;

/// The children of one session that are at work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RunningChildren {
    /// The session's id.
    pub session_id: String,
    /// Its harness.
    pub harness: String,
    /// The host's ids of the terminals that it runs in, sorted.
    pub terminal_ids: Vec<String>,
    /// Those that are running or waiting, at any depth, in the order of the tree. Housekeeping is left out.
    pub children: Vec<Agent>,
    /// How many more there are than the roster holds.
    pub overflow: usize,
}

impl RunningChildren {
    /// Children that have not been heard from after `ended_at` went with an earlier process.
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
