//! Reads `_meta.offshoot`, in which Offshoot's encoder states what other streams leave to be inferred.

use std::collections::BTreeMap;

use super::Normalizer;
use super::updates::ParsedUpdate;
use super::wire::{ExtAgent, ExtCall, ExtMeta, text_of};
use crate::decode::Lazy;
use crate::event::{
    AgentInfo, Event, EventKind, Field, Link, ProcessInfo, Rank, RequestUsage, Role, SessionInfo, StatusReport,
    TextUpdate, ToolUpdate,
};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{AgentKind, Certainty, Launch, Plan, Preview, Source, Status, Tokens, ToolStatus, Usage};
use crate::time::Timestamp;

/// What has been stated of one agent.
#[derive(Debug, Default)]
pub(super) struct ExtState {
    status: Option<(StatusReport, Option<Timestamp>)>,
    open_calls: BTreeMap<ToolCallId, ToolStatus>,
    emitted_tokens: BTreeMap<String, Tokens>,
    /// Requests that were counted while the usage was a lower bound.
    partial_requests: Vec<RequestUsage>,
}

impl Normalizer {
    /// Returns false for an update of a kind that states nothing here, to be read like any other.
    pub(super) fn read_ext_update(&mut self, tag: &str, parsed: &ParsedUpdate<'_>) -> bool {
        let ext: ExtMeta<'_> = parsed.meta.offshoot.object();
        let agent = ext.agent_id.filled().map_or_else(AgentId::root, AgentId::from);
        if ext.call.is_some() {
            self.read_ext_call(&agent, parsed, ext.call.object());
        } else if let Some(plan) = ext.plan.parse::<Plan>() {
            self.emit(&agent, plan);
        } else if let Some(text) = ext_text(tag, parsed, &ext) {
            self.emit(&agent, text);
        } else if !ext.agent.is_some() && !matches!(tag, "state_update" | "tool_call") {
            return false;
        }
        if let (Some(title), "session_info_update") = (parsed.update.title.filled(), tag) {
            self.emit(&agent, SessionInfo::new().title(title));
        }
        self.read_ext_agent(ext.agent.object());
        true
    }

    fn read_ext_call(&mut self, agent: &AgentId, parsed: &ParsedUpdate<'_>, ext: ExtCall<'_>) {
        let Some(call) = ext.id.filled() else { return };
        let call = ToolCallId::from(call);
        let mut update = self.read_tool_fields(agent, &call, parsed).ready(parsed.meta.subagent_session_ready.bool());
        update.name = parsed.update.name.filled().map_or(Field::Keep, |name| Field::Set(name.into()));
        update.outcome = ext.outcome.parse().map_or(Field::Clear, Field::Set);
        update = update.preview(ext.preview.parse::<Preview>()).launch(ext.launch.parse::<Launch>());
        // The standard status may be another word for it, or that of a flat child.
        let status = ext.status.parse().unwrap_or(ToolStatus::InProgress);
        self.emit(agent, update.status(status.clone()));
        if let Some(ended_at) = ext.ended_at.time() {
            self.emit_at(agent, ToolUpdate::new(&call).status(status.clone()), Some(ended_at));
        }
        let open = &mut self.ext_states.entry(agent.clone()).or_default().open_calls;
        open.remove(&call);
        if ext.abandoned.bool() == Some(true) {
            self.emit_at(agent, EventKind::TurnStarted, None);
            self.reemit_status(agent, true);
        } else if !status.is_terminal() {
            open.insert(call, status);
        }
    }

    fn read_ext_agent(&mut self, ext: ExtAgent<'_>) {
        let Some(id) = ext.id.filled() else { return };
        let agent = if ext.parent_id.is_some() { AgentId::from(&*id) } else { AgentId::root() };
        let (started_at, ready) = (ext.started_at.time(), ext.ready.bool() == Some(true));
        // The reducer takes a child that ACP tells of for one that can be opened.
        let source = if ready { Source::Acp } else { Source::Stream };
        if let Some(parent) = ext.parent_id.filled() {
            let link = Link::new(parent).call(ext.tool_call_id.filled().map(ToolCallId::from));
            // A child whose launch is unknown may only be lodged under the root.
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
        kinds.extend(ready.then_some(EventKind::Ready));
        kinds.extend(ext.report.filled().map(|text| EventKind::Report { text: text.into() }));
        let strings = |list: Lazy<'_>| list.parse::<Vec<String>>().unwrap_or_default().into_iter();
        kinds.extend(strings(ext.aliases).map(|alias| EventKind::Alias { alias: alias.into() }));
        kinds.extend(strings(ext.files_modified).map(|path| EventKind::FileModified { path }));
        kinds.into_iter().for_each(|kind| self.emit_at(&agent, kind, None));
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

    /// Emits the stated status and, after a new turn or a cancel has closed them all, the calls that are still open.
    fn reemit_status(&mut self, agent: &AgentId, with_calls: bool) {
        let Some(ext) = self.ext_states.get(agent) else { return };
        let event = |kind: EventKind| Event::new(agent, kind).source(Source::Acp);
        self.events.extend(ext.status.clone().map(|(report, at)| {
            // Or it would be put down to its parent's cancel.
            let rank = if report.status == Status::Failed { Rank::Strong } else { Rank::Normal };
            event(report.into()).rank(rank).at(at)
        }));
        for (call, status) in with_calls.then_some(&ext.open_calls).into_iter().flatten() {
            self.events.push(event(ToolUpdate::new(call).status(status.clone()).into()));
        }
    }

    /// Usage is stated as running sums, so what each has grown by counts as one request.
    fn read_ext_usage(&mut self, agent: &AgentId, usage: Usage, last_model: Option<&str>) {
        let (partial, session) =
            (usage.certainty == Certainty::LowerBound, self.root_session.as_deref().unwrap_or("acp"));
        let ExtState { emitted_tokens, partial_requests, .. } = self.ext_states.entry(agent.clone()).or_default();
        let mut requests: Vec<_> =
            partial_requests.extract_if(.., |_| !partial).map(|request| request.partial(false)).collect();
        // Tokens can move to another model once that is known, and must not count twice.
        let mut remaining =
            emitted_tokens.values().fold(usage.tokens, |remaining, sum| remaining.zip(*sum, u64::saturating_sub));
        for (model, sum) in usage.by_model {
            let known = emitted_tokens.entry(model.clone()).or_default();
            let growth = sum.zip(*known, u64::saturating_sub).zip(remaining, u64::min);
            if growth != Tokens::default() {
                remaining = remaining.zip(growth, u64::saturating_sub);
                *known += growth;
                self.request_count += 1;
                let request = RequestUsage::new(format!("{session}#{}", self.request_count), growth).partial(partial);
                let request = request.model(Some(model).filter(|model| model != "unknown"));
                partial_requests.extend(partial.then(|| request.clone()));
                requests.push(request);
            }
        }
        let has_gap = partial && partial_requests.is_empty();
        // An empty request names the latest model, and makes no tokens an exact zero.
        let empty = format!("{session}#{agent}#{}", last_model.unwrap_or_default());
        requests.push(RequestUsage::new(empty, Tokens::default()).model(last_model));
        let events = requests.into_iter().map(EventKind::from).chain(has_gap.then_some(EventKind::UsageGap));
        events.for_each(|event| self.emit_at(agent, event, None));
    }
}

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
    Some(TextUpdate::new(role, text_of(parsed.update.content)).key(key).chunk(ext.appends.bool() == Some(true)))
}
