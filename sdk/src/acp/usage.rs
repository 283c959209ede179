//! Emits token usage. ACP gives no request ids, and the reducer merges usage that has the same id. So this file makes
//! up ids that differ for different work, also between connections, and are equal when history is replayed.

use super::Normalizer;
use super::wire::WireUsage;
use crate::decode::Lazy;
use crate::event::RequestUsage;
use crate::ids::AgentId;
use crate::model::Tokens;

#[derive(Debug, Default)]
pub(super) struct UsageIds {
    /// Tells this normalizer's ids from those of other connections to the same session.
    pub connection: String,
    /// Whether every request since the start of the session has been seen, live or in a replay. A request is then
    /// identified by its position among its agent's, which is the same on every connection.
    from_first_request: bool,
}

impl UsageIds {
    pub fn start_at_first_request(&mut self) {
        self.from_first_request = true;
    }
}

impl Normalizer {
    /// Call this when a replay starts. Positions can be used again only if the replay turns out to include usage.
    pub(super) fn restart_usage_ids(&mut self) {
        self.usage_ids.from_first_request = false;
        for turn in self.turns.values_mut() {
            turn.request_count = 0;
        }
    }

    /// Emits the token usage that a dialect reports for one request, or in a child's summary.
    pub(super) fn emit_message_usage(&mut self, agent: &AgentId, tokens: Tokens) {
        self.usage_ids.from_first_request |= self.replay.is_replaying();
        let turn = self.turn(agent);
        turn.has_message_usage = true;
        turn.request_count += 1;
        let position = turn.request_count;
        let request = if self.usage_ids.from_first_request {
            format!("{}#{agent}@{position}", self.session_name())
        } else {
            self.unique_request_id()
        };
        self.emit(agent, RequestUsage::new(request, tokens));
    }

    /// Emits the token usage of a whole turn, unless the agent reports usage for single requests. The usage is marked
    /// as partial: it does not give the number of requests, and it misses what children use after the turn has ended.
    pub(super) fn read_turn_usage(&mut self, agent: &AgentId, usage: Lazy<'_>) {
        if usage.json().starts_with('{') && !self.turn(agent).has_message_usage {
            let usage: WireUsage<'_> = usage.object();
            let counts = [usage.input_tokens, usage.cached_write_tokens, usage.cached_read_tokens, usage.output_tokens];
            let [input, cache_write, cache_read, output] = counts.map(|count| count.u64().unwrap_or(0));
            let tokens = Tokens::new(input, cache_write, cache_read, output);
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

    fn unique_request_id(&mut self) -> String {
        self.request_count += 1;
        format!("{}#{}{}", self.session_name(), self.usage_ids.connection, self.request_count)
    }

    fn session_name(&self) -> &str {
        self.root_session.as_deref().unwrap_or("acp")
    }
}
