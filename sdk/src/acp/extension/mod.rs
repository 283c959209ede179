//! Reads `_meta.offshoot`, Offshoot's own extension of ACP. Offshoot's encoder uses it to send the exact state of
//! agents, tool calls and token usage, which the normalizer has to infer from any other ACP stream.
//! `docs/acp-output.md` describes its keys.

mod content;

use std::collections::BTreeMap;

use foldhash::HashMap;

use self::content::Content;
use super::Normalizer;
use super::calls::sorted_ids;
use super::dialect::UpdateReader;
use super::updates::ParsedUpdate;
use super::wire::{ExtAgent, ExtCall, ExtMeta};
use crate::decode::Lazy;
use crate::event::{
    AgentInfo, AgentState, Billing, Event, EventKind, Field, Link, ProcessInfo, Rank, RequestUsage, Role, SessionInfo,
    StatusReport, TextUpdate, ToolUpdate, TurnInfo,
};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{
    AgentKind, Certainty, Launch, Plan, Preview, RequestCost, Source, Status, Tokens, ToolStatus, Usage, Usd,
};
use crate::time::Timestamp;

/// What `_meta.offshoot` has said about one agent so far.
#[derive(Debug, Default)]
pub(super) struct ExtState {
    /// The latest status, and its time.
    status: Option<(StatusReport, Option<Timestamp>)>,
    /// The calls that have not ended, with their latest status.
    open_calls: HashMap<ToolCallId, ToolStatus>,
    /// For each model, the sum of the tokens that have been emitted as usage events.
    emitted_tokens: BTreeMap<String, Tokens>,
    /// The cost that was stated together with those tokens.
    emitted_usd: Usd,
    /// The requests that were emitted as partial, because the agent's usage was a lower bound at the time.
    partial_requests: Vec<RequestUsage>,
}

impl Normalizer {
    /// Reads an update that has `_meta.offshoot`. Returns false if the extension holds nothing for this update; the
    /// caller then reads it as a standard ACP update.
    pub(super) fn read_ext_update(&mut self, tag: &str, parsed: &ParsedUpdate<'_>) -> bool {
        let ext: ExtMeta<'_> = parsed.meta.offshoot.object();
        let agent = ext.agent_id.filled().map_or_else(AgentId::root, AgentId::from);
        if ext.call.is_some() {
            self.read_ext_call(&agent, parsed, ext.call.object());
        } else if let Some(plan) = ext.plan.parse::<Plan>() {
            self.emit(&agent, plan);
        } else if let Some(text) = ext_text(tag, parsed, &ext) {
            self.emit(&agent, text);
        } else if let Some(state) = ext.state.parse::<AgentState>() {
            self.emit_at(&agent, state, None);
        } else if let Some(turns) = ext.turns.parse::<Vec<TurnInfo>>() {
            for turn in turns {
                self.emit_at(&agent, turn, None);
            }
        } else if !ext.agent.is_some() && !matches!(tag, "state_update" | "tool_call") {
            return false;
        }
        if let Some(title) = parsed.update.title.filled()
            && tag == "session_info_update"
        {
            self.emit(&agent, SessionInfo::new().title(title));
        }
        self.read_ext_agent(ext.agent.object());
        true
    }

    /// Emits a tool call. The values in `_meta.offshoot.call` replace the standard ones.
    fn read_ext_call(&mut self, agent: &AgentId, parsed: &ParsedUpdate<'_>, ext: ExtCall<'_>) {
        let Some(call) = ext.id.filled() else { return };
        let call = ToolCallId::from(call);
        let facts = parsed.meta.dialects.call_facts(&parsed.update);
        let mut update = self.read_tool_fields(agent, &call, &parsed.update, &facts).ready(facts.ready);
        update.name = parsed.update.name.filled().map_or(Field::Keep, |name| Field::Set(name.into()));
        update.outcome = ext.outcome.parse().map_or(Field::Clear, Field::Set);
        update = update.preview(ext.preview.parse::<Preview>()).launch(ext.launch.parse::<Launch>());
        if let Some(kind) = ext.tool_kind.filled() {
            update.tool_kind = Field::Set(kind.into());
        }
        update.locations = ext.locations.parse().map_or(Field::Clear, Field::Set);
        update.questions = ext.questions.parse().map_or(Field::Clear, Field::Set);
        update.terminal = ext.terminal.parse().map_or(Field::Clear, Field::Set);
        if parsed.update.content.is_some() {
            let content = Content::of_call(parsed.update.content);
            update.output = content.text.map_or(Field::Clear, Field::Set);
            update.attachments = Field::Set(content.attachments);
        }
        // Ignore ACP's own `status`. It may be only an approximation (`failed` for a cancelled call), or it may be the
        // status of a flat child.
        let status = ext.status.parse().unwrap_or(ToolStatus::InProgress);
        self.emit(agent, update.status(status.clone()));
        if let Some(ended_at) = ext.ended_at.time() {
            self.emit_at(agent, ToolUpdate::new(&call).status(status.clone()), Some(ended_at));
        }
        let open = &mut self.ext_states.entry(agent.clone()).or_default().open_calls;
        open.remove(&call);
        if ext.abandoned.bool() == Some(true) {
            // The reducer marks a call as abandoned when a new turn starts. So start a turn, and then restore the
            // agent's status and its other open calls.
            self.emit_at(agent, EventKind::TurnStarted, None);
            self.reemit_status(agent, true);
        } else if !status.is_terminal() {
            open.insert(call, status);
        }
    }

    /// Emits the events that reproduce the agent described in `_meta.offshoot.agent`. An agent with no parent is the
    /// root.
    fn read_ext_agent(&mut self, ext: ExtAgent<'_>) {
        let Some(id) = ext.id.filled() else { return };
        let agent = if ext.parent_id.is_some() { AgentId::from(&*id) } else { AgentId::root() };
        let started_at = ext.started_at.time();
        let ready = ext.ready.bool() == Some(true);
        // The reducer assumes that a child announced with `Source::Acp` can be opened. So use another source until the
        // child is ready.
        let source = if ready { Source::Acp } else { Source::Stream };
        if let Some(parent) = ext.parent_id.filled() {
            let link = Link::new(parent).call(ext.tool_call_id.filled().map(ToolCallId::from));
            // If the launch is unknown, the encoder may have put the child under the root only because its real parent
            // is unknown too. Use `Weak`, so that a better link can replace this one.
            let rank = if link.call.is_some() { Rank::Normal } else { Rank::Weak };
            self.events.push(Event::new(&agent, link).source(source).rank(rank).at(started_at));
        } else {
            self.emit_at(&agent, SessionInfo::new().id(id).harness(ext.harness.filled()), None);
            self.emit_at(&agent, EventKind::Activity, started_at);
        }
        let info = AgentInfo::new()
            .kind(ext.kind.parse::<AgentKind>())
            .agent_type(ext.agent_type.filled())
            .description(ext.description.filled())
            .name(ext.name.filled())
            .model(ext.model.filled())
            .cwd(ext.cwd.filled())
            .background(ext.background.bool().unwrap_or(false))
            .position(ext.order.u64());
        self.events.push(Event::new(&agent, info).source(source));
        let mut kinds = vec![ProcessInfo::new(ext.gone.bool() != Some(true)).into()];
        if ready {
            kinds.push(EventKind::Ready);
        }
        kinds.extend(ext.report.filled().map(|text| EventKind::Report { text: text.into() }));
        let strings = |list: Lazy<'_>| list.parse::<Vec<String>>().unwrap_or_default().into_iter();
        kinds.extend(strings(ext.aliases).map(|alias| EventKind::Alias { alias: alias.into() }));
        kinds.extend(strings(ext.files_modified).map(|path| EventKind::FileModified { path }));
        for kind in kinds {
            self.emit_at(&agent, kind, None);
        }
        self.emit_at(&agent, EventKind::Activity, ext.last_activity_at.time());

        let status = ext.status.parse().unwrap_or(Status::Unknown);
        let at = ext.ended_at.time().or(ext.last_activity_at.time());
        let report = StatusReport::new(status).message(ext.message.filled());
        let known = self.ext_states.entry(agent.clone()).or_default();
        if known
            .status
            .replace((report, at))
            .is_some_and(|(before, _)| status.is_active() && !before.status.is_active())
        {
            known.open_calls.clear();
            self.emit_at(&agent, EventKind::TurnStarted, None);
        }
        self.reemit_status(&agent, status == Status::Cancelled);
        if let Some(usage) = ext.usage.parse::<Usage>().filter(|usage| usage.certainty != Certainty::Unknown) {
            self.read_ext_usage(&agent, usage, ext.model.filled().as_deref());
        }
    }

    /// Emits the latest status that the extension gave for an agent. If `with_calls` is true, also emits the agent's
    /// open calls again, because the reducer closes all calls when a turn starts or is cancelled.
    fn reemit_status(&mut self, agent: &AgentId, with_calls: bool) {
        let Some(ext) = self.ext_states.get(agent) else { return };
        let event = |kind: EventKind| Event::new(agent, kind).source(Source::Acp);
        self.events.extend(ext.status.clone().map(|(report, at)| {
            // Use `Strong`, so that the reducer does not treat this failure as a result of the parent's cancellation.
            let rank = if report.status == Status::Failed { Rank::Strong } else { Rank::Normal };
            event(report.into()).rank(rank).at(at)
        }));
        if with_calls {
            for call in sorted_ids(&ext.open_calls) {
                let status = ext.open_calls.get(&call).cloned();
                self.events.push(event(ToolUpdate::new(call).status(status).into()));
            }
        }
    }

    /// Converts an agent's running token totals into usage events.
    ///
    /// The extension sends one total for each model, but the reducer adds up requests. So each increase is emitted as
    /// one request: totals of 100 and then 130 tokens give requests of 100 and 30. While the totals are a lower bound,
    /// the requests are marked as partial. They are emitted again as complete when the totals become exact.
    ///
    /// Totals cannot be priced as their requests were, so the agent gets the cost that the extension states.
    fn read_ext_usage(&mut self, agent: &AgentId, usage: Usage, last_model: Option<&str>) {
        let partial = usage.certainty == Certainty::LowerBound;
        let session = self.root_session.as_deref().unwrap_or("acp");
        let ExtState { emitted_tokens, emitted_usd, partial_requests, .. } =
            self.ext_states.entry(agent.clone()).or_default();
        let mut requests = Vec::new();
        if !partial {
            requests.extend(partial_requests.drain(..).map(|request| request.partial(false)));
        }
        // Tokens can move from one model's total to another's when their model becomes known. To avoid counting them
        // twice, never emit more than the increase of the agent's overall total.
        let mut remaining =
            emitted_tokens.values().fold(usage.tokens, |remaining, sum| remaining.zip(*sum, u64::saturating_sub));
        let whole_growth = remaining;
        let added_usd = usage.cost.usd.saturating_sub(std::mem::replace(emitted_usd, usage.cost.usd));
        let added_cost = RequestCost::Exact(added_usd).exact_if(usage.cost.certainty == Certainty::Exact);
        for (model, sum) in usage.by_model {
            let known = emitted_tokens.entry(model.clone()).or_default();
            let growth = sum.zip(*known, u64::saturating_sub).zip(remaining, u64::min);
            if growth != Tokens::default() {
                remaining = remaining.zip(growth, u64::saturating_sub);
                *known += growth;
                self.request_count += 1;
                let request = RequestUsage::new(format!("{session}#{}", self.request_count), growth).partial(partial);
                // If several models have grown, the share of each in the cost is not known.
                let cost = if growth == whole_growth { added_cost } else { RequestCost::LowerBound(Usd::ZERO) };
                let request = request.billing(Billing::new().stated_cost(cost));
                let request = request.model(Some(model).filter(|model| model != "unknown"));
                if partial {
                    partial_requests.push(request.clone());
                }
                requests.push(request);
            }
        }
        let has_gap = partial && partial_requests.is_empty();
        // A request with no tokens tells the reducer the latest model. It also makes the usage of an agent that has
        // used no tokens an exact zero, not unknown.
        let empty = format!("{session}#{agent}#{}", last_model.unwrap_or_default());
        requests.push(RequestUsage::new(empty, Tokens::default()).model(last_model));
        for request in requests {
            self.emit_at(agent, EventKind::from(request), None);
        }
        self.emit_at(agent, EventKind::Cost(usage.cost), None);
        if has_gap {
            self.emit_at(agent, EventKind::UsageGap, None);
        }
    }
}

/// Returns the text of an update that has a block number in `_meta.offshoot`. That number becomes the text's key.
fn ext_text(tag: &str, parsed: &ParsedUpdate<'_>, ext: &ExtMeta<'_>) -> Option<TextUpdate> {
    let key = ext.block.u64()?.to_string();
    let harness_texts = [(Role::Notice, ext.notice), (Role::Error, ext.error)];
    if let Some(whole) = harness_texts.into_iter().find_map(|(role, text)| Some(TextUpdate::new(role, text.str()?))) {
        return Some(whole.key(key));
    }
    let role = match tag.trim_end_matches("_chunk") {
        "user_message" => Role::User,
        "agent_message" => Role::Assistant,
        "agent_thought" => Role::Thought,
        _ => return None,
    };
    let content = Content::of_message(parsed.update.content);
    let update = TextUpdate::new(role, content.text.unwrap_or_default()).attachments(content.attachments);
    Some(update.key(key).chunk(ext.appends.bool() == Some(true)))
}
