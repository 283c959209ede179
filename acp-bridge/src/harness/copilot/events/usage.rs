//! Counts tokens. Releases write them in three ways, and one file can have all three:
//!
//! - a `session.usage_record` before each reply;
//! - nothing for a request, but running totals for each agent in each `session.shutdown`;
//! - only the output of each reply, and running totals for the whole session.
//!
//! So the replies that have no usage record are added up as a lower bound, which a shutdown's totals then complete.

use std::collections::BTreeMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, AgentState, Billing, Link, RequestUsage, StatedUsage};
use offshoot_sdk::{AgentKind, ContextWindow, EventKind, RequestCost, Source, Status, Tokens, Usd};

use super::agent::Agent;
use super::{Entry, EventDecoder, ROOT};
use crate::harness::Output;
use crate::harness::copilot::records::RecordKind;
use crate::harness::kit::EventContext;

/// The housekeeping agent that gets the tokens of compactions, and of tools that call a model.
const SIDE_CALLS: &str = "side-calls";

records! {
    /// The token counts of one request or of many. The input includes the cached tokens, and the output the thoughts.
    Counts {
        model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, max_prompt_tokens, request_count,
        copilot_usage,
    }
    /// What GitHub charges for a request, in billionths of an AI credit.
    Credits { total_nano_aiu }
    /// The totals of an agent, the totals of one model, or the `requests` in those.
    Metrics { model_metrics, usage, requests, count }
}

type ByModel = BTreeMap<String, Tokens>;

impl Counts<'_> {
    fn tokens(&self, api_calls: u64) -> Tokens {
        let [input, output, read, written] =
            [self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens]
                .map(|count| count.u64().unwrap_or(0));
        let mut tokens = Tokens::new(input.saturating_sub(read).saturating_sub(written), written, read, output);
        tokens.api_calls = api_calls;
        tokens
    }

    fn request(&self, id: &str) -> RequestUsage {
        let is_whole = self.input_tokens.u64().is_some() && self.output_tokens.u64().is_some();
        let tokens = self.tokens(self.request_count.u64().unwrap_or(1));
        let billing = Billing::new().stated_cost(self.stated_cost());
        RequestUsage::new(id, tokens).model(self.model.filled()).partial(!is_whole).billing(billing)
    }

    /// The price of the request's AI credits, each of which is a cent. A request to the user's own provider has none.
    /// The record's `cost` is no amount of money: it is the model's multiplier for premium requests.
    fn stated_cost(&self) -> Option<RequestCost> {
        let nano_credits = self.copilot_usage.object::<Credits<'_>>().total_nano_aiu.f64()?;
        Usd::from_f64(nano_credits / 1e11).filter(|usd| *usd > Usd::ZERO).map(RequestCost::Exact)
    }
}

fn read_metrics(model_metrics: Lazy<'_>) -> ByModel {
    let tokens = |metrics: Metrics<'_>| {
        metrics.usage.object::<Counts<'_>>().tokens(metrics.requests.object::<Metrics<'_>>().count.u64().unwrap_or(0))
    };
    let models: BTreeMap<String, Lazy<'_>> = model_metrics.object();
    models.into_iter().map(|(model, metrics)| (model, tokens(metrics.object()))).collect()
}

fn sum<'a>(parts: impl IntoIterator<Item = &'a Tokens>) -> Tokens {
    let mut total = Tokens::default();
    parts.into_iter().for_each(|tokens| total += *tokens);
    total
}

fn minus(total: Tokens, part: Tokens) -> Tokens {
    let mut rest = total;
    rest.input = total.input.saturating_sub(part.input);
    rest.cache_write = total.cache_write.saturating_sub(part.cache_write);
    rest.cache_read = total.cache_read.saturating_sub(part.cache_read);
    rest.output = total.output.saturating_sub(part.output);
    rest.api_calls = total.api_calls.saturating_sub(part.api_calls);
    rest
}

#[derive(Default)]
pub(super) struct AgentUsage {
    /// What is known of the current request.
    request: Request,
    /// The part of the agent's running totals that has been counted.
    counted: ByModel,
    /// For each model, the sum of the replies since the last shutdown that had no usage record.
    unrecorded: BTreeMap<String, RequestUsage>,
}

#[derive(Clone, Copy, Default)]
enum Request {
    #[default]
    Unanswered,
    Recorded,
    /// The reply has no usage record. Its parts have stated this many tokens of output.
    Unrecorded(u64),
}

impl AgentUsage {
    pub fn start_request(&mut self) {
        self.request = Request::Unanswered;
    }
}

impl Agent {
    /// Handles a usage record. Its own id serves as the request's, because a provider may use the same id twice.
    pub fn on_usage(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let counts: Counts<'_> = entry.data.usage.object();
        let request = counts.request(entry.id);
        self.usage.request = Request::Recorded;
        *self.usage.counted.entry(request.model.clone().unwrap_or_default()).or_default() += request.tokens;
        self.emit(request, out);
        if let Some((used, size)) = counts.input_tokens.u64().zip(counts.max_prompt_tokens.u64())
            && out.scope().wants_tree()
        {
            self.emit(AgentState::new().context_window(ContextWindow::new(used, size)), out);
        }
    }

    /// Counts a reply of the model, or a part of one, if it had no usage record. Headless output never has those, so
    /// there only a stated output counts, and the usage is otherwise unknown.
    pub fn count_reply(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let output = entry.data.output_tokens.u64();
        let (earlier_output, api_calls) = match self.usage.request {
            Request::Recorded => return,
            _ if output.is_none() && self.context.source == Source::Stream => return,
            Request::Unanswered => (0, 1),
            Request::Unrecorded(output) => (output, 0),
        };
        let output = output.unwrap_or(0).max(earlier_output);
        self.usage.request = Request::Unrecorded(output);
        let mut tokens = Tokens::new(0, 0, 0, output - earlier_output);
        tokens.api_calls = api_calls;
        let model = entry.data.model.filled();
        let first = || RequestUsage::new(entry.id, Tokens::default()).model(model.clone()).partial(true);
        let sum = self.usage.unrecorded.entry(model.as_deref().unwrap_or_default().to_owned()).or_insert_with(first);
        sum.tokens += tokens;
        out.emit(self.context.event(sum.clone()));
    }

    /// Completes the replies that had no usage record, from the agent's running totals.
    ///
    /// What the totals have gained replaces the sum of those replies. It is exact if it has as many requests. It has
    /// fewer if a process was killed, because its tokens are then in no total.
    fn complete_usage(&mut self, totals: ByModel, shutdown: &str, out: &mut Output<'_>) {
        let mut unrecorded = std::mem::take(&mut self.usage.unrecorded);
        let has_unrecorded = !unrecorded.is_empty();
        for (model, total) in totals.iter().filter(|_| has_unrecorded) {
            let gained = minus(*total, self.usage.counted.get(model).copied().unwrap_or_default());
            if gained.total() == 0 {
                continue;
            }
            // A reply may name its model in another way than the totals, or not at all.
            let other_name = || unrecorded.keys().find(|name| !totals.contains_key(*name)).cloned();
            let name = if unrecorded.contains_key(model) { Some(model.clone()) } else { other_name() };
            let request = match name.and_then(|name| unrecorded.remove(&name)) {
                Some(sum) => RequestUsage::new(sum.request_id, gained).partial(gained.api_calls < sum.tokens.api_calls),
                None => RequestUsage::new(format!("{shutdown}:{}:{model}", self.context.agent), gained),
            };
            self.emit_setting(request.model(model.as_str()), out);
        }
        self.usage.counted.extend(totals);
    }
}

/// The tokens that make the session's requests differ from the totals of a shutdown.
#[derive(Default)]
pub(super) struct SessionUsage {
    /// The tokens of the history that a fork has copied, which are in its totals.
    inherited: Tokens,
    /// The running totals of the origin's root, from which those of the fork's root go on.
    inherited_by_root: ByModel,
    /// The tokens of compactions, which are in no total.
    compactions: Tokens,
}

impl SessionUsage {
    pub fn on_inherited(&mut self, entry: &Entry<'_>, is_root: bool) {
        if entry.kind == RecordKind::Usage {
            let request = entry.data.usage.object::<Counts<'_>>().request(entry.id);
            self.inherited += request.tokens;
            if is_root {
                *self.inherited_by_root.entry(request.model.unwrap_or_default()).or_default() += request.tokens;
            }
        } else {
            let totals = read_metrics(entry.data.model_metrics);
            self.inherited = sum(totals.values());
            self.inherited_by_root = totals_by_agent(entry).remove("main").unwrap_or(totals);
        }
    }

    pub fn on_compaction(&mut self, agent: &EventContext, entry: &Entry<'_>, out: &mut Output<'_>) {
        self.compactions += emit_side_call(agent, entry, entry.data.compaction_tokens_used, out);
    }

    pub fn on_tool_usage(&self, agent: &EventContext, entry: &Entry<'_>, out: &mut Output<'_>) {
        emit_side_call(agent, entry, entry.data.tool_usage, out);
    }
}

/// Emits a request that is no turn of `agent`, for a housekeeping agent below it. Returns its tokens.
fn emit_side_call(agent: &EventContext, entry: &Entry<'_>, counts: Lazy<'_>, out: &mut Output<'_>) -> Tokens {
    if !counts.is_some() {
        return Tokens::default();
    }
    let request = counts.object::<Counts<'_>>().request(entry.id);
    let tokens = request.tokens;
    let mut context = agent.clone();
    context.agent = format!("{SIDE_CALLS}:{}", agent.agent).into();
    let info = AgentInfo::new().kind(AgentKind::Housekeeping).agent_type(SIDE_CALLS);
    for kind in [EventKind::from(info), Link::new(&agent.agent).into(), request.into(), Status::Completed.into()] {
        out.emit(context.event(kind));
    }
    tokens
}

fn totals_by_agent(shutdown: &Entry<'_>) -> BTreeMap<String, ByModel> {
    let agents: BTreeMap<String, Lazy<'_>> = shutdown.data.agent_metrics.object();
    agents.into_iter().map(|(id, metrics)| (id, read_metrics(metrics.object::<Metrics<'_>>().model_metrics))).collect()
}

impl EventDecoder {
    /// Handles the totals in a `session.shutdown`. In a session without children, those of the session are the root's.
    pub(super) fn on_totals(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let of_session = read_metrics(entry.data.model_metrics);
        let mut stated = minus(sum(of_session.values()), self.usage.inherited);
        let mut by_agent = totals_by_agent(entry);
        if by_agent.is_empty() && self.children.is_empty() {
            by_agent.insert("main".to_owned(), of_session);
        }
        for (model, tokens) in std::mem::take(&mut self.usage.inherited_by_root) {
            *self.agents[ROOT].usage.counted.entry(model).or_default() += tokens;
        }
        let at = self.agents[ROOT].context.at;
        for (id, totals) in by_agent {
            let index = if id == "main" { Some(ROOT) } else { self.children.get(&id).copied() };
            let Some(index) = index else { continue };
            self.agents[index].context.at = at;
            self.agents[index].complete_usage(totals, entry.id, out);
        }
        // Headless output lacks the requests of earlier processes, which the totals include.
        if self.agents[ROOT].context.source == Source::Transcript && stated.total() > 0 {
            stated += self.usage.compactions;
            self.agents[ROOT].emit(StatedUsage::new(stated).api_calls(stated.api_calls), out);
        }
    }
}
