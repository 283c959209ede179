//! `Progress`: the part of a session that shows whether it has come to a new end, or waits for something new.

use offshoot_sdk::liveness::SessionState;
use offshoot_sdk::{AgentKind, Session, Status, Timestamp};

use super::request::OpenRequest;
use super::{InputRequest, excerpt};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::follow) struct Progress {
    pub state: SessionState,
    pub(super) open_requests: Vec<OpenRequest>,
    /// The number of the root's turns.
    pub(super) turns: usize,
    /// The latest start of any agent's turn.
    pub(super) started_at: Option<Timestamp>,
    /// The latest start or end of any agent's turn.
    pub changed_at: Option<Timestamp>,
    /// The start of the root's answer or error, once no agent works.
    pub message: Option<String>,
}

impl Progress {
    pub fn of(session: &Session) -> Self {
        let root = session.root();
        let state = session.state();
        let agents = session.agents.iter().filter(|agent| agent.kind != AgentKind::Housekeeping);
        let last_turns = agents.filter_map(|agent| agent.turns.last());
        let started_at = last_turns.clone().filter_map(|turn| turn.started_at).max();
        let ended_at = last_turns.filter_map(|turn| turn.ended_at).max().max(root.ended_at);
        let message = match root.status {
            _ if state.is_at_work() => None,
            Status::Completed => root.report.as_deref(),
            _ => root.evidence.as_ref().and_then(|evidence| evidence.message.as_deref()),
        };
        Self {
            state,
            open_requests: OpenRequest::all(session),
            turns: root.turns.len(),
            started_at,
            changed_at: started_at.max(ended_at),
            message: message.and_then(excerpt),
        }
    }

    /// Counts a turn that a hook or a proxy has reported. The root does not list it until its transcript has it.
    pub fn add_turn_start(&mut self, at: Option<Timestamp>) {
        self.started_at = self.started_at.max(at);
        self.changed_at = self.changed_at.max(at);
    }

    pub fn requests(&self) -> Vec<InputRequest> {
        self.open_requests.iter().map(|open| open.request.clone()).collect()
    }
}
