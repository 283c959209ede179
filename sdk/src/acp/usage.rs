//! Emits token usage. ACP gives no request ids, and the reducer merges usage that has the same id. So this file makes
//! up ids that differ for different work, also between connections, and are equal when the same history is replayed.

use super::Normalizer;
use super::dialect::{self, facts::TurnUsage};
use crate::decode::Lazy;
use crate::event::RequestUsage;
use crate::ids::AgentId;
use crate::model::Tokens;

impl Normalizer {
    /// Emits the token usage that a dialect reports for one request, or in a child's summary.
    ///
    /// A replayed request is identified by its position among its agent's. The reducer ignores it if it has seen that
    /// agent's usage live, because a replay can sum up several requests in one.
    pub(super) fn emit_message_usage(&mut self, agent: &AgentId, tokens: Tokens) {
        self.turn(agent).has_message_usage = true;
        let request = if self.replay.is_replaying() {
            let turn = self.turn(agent);
            turn.replayed_requests += 1;
            let position = turn.replayed_requests;
            format!("{}#{agent}@{position}", self.session_name())
        } else {
            self.unique_request_id()
        };
        self.emit(agent, RequestUsage::new(request, tokens));
    }

    /// Emits the token usage of a whole turn, unless the agent reports usage for single requests. The usage is marked
    /// as partial: it does not give the number of requests, and it misses what children use after the turn has ended.
    pub(super) fn read_turn_usage(&mut self, agent: &AgentId, usage: Lazy<'_>) {
        if usage.json().starts_with('{')
            && !self.turn(agent).has_message_usage
            && let Some(tokens) = dialect::turn_tokens(self, TurnUsage::read(&usage.object()))
        {
            let request = self.unique_request_id();
            self.emit(agent, RequestUsage::new(request, tokens).partial(true));
        }
    }

    /// Emits the usage in a state update. An agent repeats its last state, for example on a resume, and that is not
    /// counted again.
    pub(super) fn read_state_usage(&mut self, agent: &AgentId, usage: Lazy<'_>) {
        if usage.is_some() && !std::mem::replace(&mut self.turn(agent).has_turn_usage, true) && self.replay.is_live() {
            self.read_turn_usage(agent, usage);
        }
    }

    pub(super) fn unique_request_id(&mut self) -> String {
        self.request_count += 1;
        format!("{}#{}{}", self.session_name(), self.request_prefix, self.request_count)
    }

    pub(super) fn session_name(&self) -> &str {
        self.root_session.as_deref().unwrap_or("acp")
    }
}
