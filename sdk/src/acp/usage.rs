//! Emits token usage. ACP gives no request ids, and the reducer merges usage that has the same id. So this file makes
//! up ids that differ for different work, also between connections, and are equal when the same history is replayed.

use super::Normalizer;
use super::dialect::{self, facts::TurnUsage};
use super::wire::wire;
use crate::decode::Lazy;
use crate::event::{Billing, RequestUsage};
use crate::ids::AgentId;
use crate::model::Tokens;

wire! {
    /// The objects on the way to a turn's tokens by model: `_meta.quota.model_usage[].token_count`. Several agents send
    /// them with the response to a prompt.
    Quota { quota, model_usage: "model_usage", model, token_count: "token_count", output_tokens }
}

impl Normalizer {
    /// Notes the selected model, which then prices the agent's usage. A selection can have a provider and options
    /// around the model's name, as in `$runtime|openai|name(openai)` or `name[high]`. Some selections name no model.
    pub(super) fn select_model(&mut self, agent: &AgentId, selection: &str) {
        let name = selection.rsplit('|').next().and_then(|name| name.split(['(', '[']).next()).unwrap_or_default();
        let names_model = !matches!(name, "" | "default" | "auto") && !name.starts_with("auto-");
        self.turn(agent).selected_model = names_model.then(|| name.to_owned());
    }

    /// Emits the token usage that a dialect reports for one request, or in a child's summary.
    ///
    /// A replayed request is identified by its position among its agent's. The reducer ignores it if it has seen that
    /// agent's usage live, because a replay can sum up several requests in one. It has no model, because another one
    /// may have been selected at the time.
    pub(super) fn emit_message_usage(&mut self, agent: &AgentId, tokens: Tokens, is_summary: bool) {
        let is_replaying = self.replay.is_replaying();
        self.turn(agent).has_message_usage = true;
        let model = self.turn(agent).selected_model.clone().filter(|_| !is_replaying);
        let billing = Billing::new().summed(is_summary || is_replaying);
        let request = if is_replaying {
            let turn = self.turn(agent);
            turn.replayed_requests += 1;
            let position = turn.replayed_requests;
            format!("{}#{agent}@{position}", self.session_name())
        } else {
            self.unique_request_id()
        };
        self.emit(agent, RequestUsage::new(request, tokens).model(model).billing(billing));
    }

    /// Emits the token usage of a whole turn, unless the agent reports usage for single requests. The usage is marked
    /// as partial: it does not give the number of requests, and it misses what children use after the turn has ended.
    pub(super) fn read_turn_usage(&mut self, agent: &AgentId, usage: Lazy<'_>, meta: Lazy<'_>) {
        if usage.json().starts_with('{')
            && !self.turn(agent).has_message_usage
            && let Some(tokens) = dialect::turn_tokens(self, TurnUsage::read(&usage.object()))
        {
            let request = self.unique_request_id();
            let model = self.model_of_turn(agent, tokens, meta);
            self.emit(agent, RequestUsage::new(request, tokens).model(model).partial(true).summed());
        }
    }

    /// The model that a turn's tokens are of. If the response lists several models, which include those of children, it
    /// is the only one that has written that much. If the response lists none, it is the selected one.
    fn model_of_turn(&mut self, agent: &AgentId, tokens: Tokens, meta: Lazy<'_>) -> Option<String> {
        fn fields(object: Lazy<'_>) -> Quota<'_> {
            object.object()
        }
        let mut models = fields(fields(meta).quota).model_usage.items();
        if models.is_empty() {
            return self.turn(agent).selected_model.clone();
        }
        if models.len() > 1 {
            models.retain(|&model| fields(fields(model).token_count).output_tokens.u64() >= Some(tokens.output));
        }
        let [model] = models[..] else { return None };
        fields(model).model.filled().map(String::from)
    }

    /// Emits the usage in a state update. An agent repeats its last state, for example on a resume, and that is not
    /// counted again.
    pub(super) fn read_state_usage(&mut self, agent: &AgentId, usage: Lazy<'_>) {
        if usage.is_some() && !std::mem::replace(&mut self.turn(agent).has_turn_usage, true) && self.replay.is_live() {
            self.read_turn_usage(agent, usage, Lazy::default());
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
