//! Reads `_meta.offshoot`, in which Offshoot's encoder states what other streams leave to be inferred.

use std::collections::BTreeMap;

use super::Normalizer;
use super::updates::Frame;
use super::wire::{Stated, StatedAgent, StatedCall, text_of};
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
pub(super) struct Statements {
    status: Option<(StatusReport, Option<Timestamp>)>,
    open_calls: BTreeMap<ToolCallId, ToolStatus>,
    charged: BTreeMap<String, Tokens>,
    /// Requests that were counted while the usage was a lower bound.
    doubtful: Vec<RequestUsage>,
}

impl Normalizer {
    /// Returns false for an update of a kind that states nothing here, to be read like any other.
    pub(super) fn stated_update(&mut self, tag: &str, frame: &Frame<'_>) -> bool {
        let stated: Stated<'_> = frame.meta.offshoot.object();
        let agent = stated.agent_id.filled().map_or_else(AgentId::root, AgentId::from);
        if stated.call.is_some() {
            self.stated_call(&agent, frame, stated.call.object());
        } else if let Some(plan) = stated.plan.parse::<Plan>() {
            self.emit(&agent, plan);
        } else if let Some(text) = stated_text(tag, frame, &stated) {
            self.emit(&agent, text);
        } else if !stated.agent.is_some() && !matches!(tag, "state_update" | "tool_call") {
            return false;
        }
        if let (Some(title), "session_info_update") = (frame.update.title.filled(), tag) {
            self.emit(&agent, SessionInfo::new().title(title));
        }
        self.stated_agent(stated.agent.object());
        true
    }

    fn stated_call(&mut self, agent: &AgentId, frame: &Frame<'_>, stated: StatedCall<'_>) {
        let Some(call) = stated.id.filled() else { return };
        let call = ToolCallId::from(call);
        let mut update = self.fields(agent, &call, frame).ready(frame.meta.subagent_session_ready.bool());
        update.name = frame.update.name.filled().map_or(Field::Keep, |name| Field::Set(name.into()));
        update.outcome = stated.outcome.parse().map_or(Field::Clear, Field::Set);
        update = update.preview(stated.preview.parse::<Preview>()).launch(stated.launch.parse::<Launch>());
        // The standard status may be another word for it, or that of a flat child.
        let status = stated.status.parse().unwrap_or(ToolStatus::InProgress);
        self.emit(agent, update.status(status.clone()));
        if let Some(ended_at) = stated.ended_at.time() {
            self.emit_at(agent, ToolUpdate::new(&call).status(status.clone()), Some(ended_at));
        }
        let open = &mut self.statements.entry(agent.clone()).or_default().open_calls;
        open.remove(&call);
        if stated.abandoned.bool() == Some(true) {
            self.emit_at(agent, EventKind::TurnStarted, None);
            self.restate(agent, true);
        } else if !status.is_terminal() {
            open.insert(call, status);
        }
    }

    fn stated_agent(&mut self, stated: StatedAgent<'_>) {
        let Some(id) = stated.id.filled() else { return };
        let agent = if stated.parent_id.is_some() { AgentId::from(&*id) } else { AgentId::root() };
        let (started_at, ready) = (stated.started_at.time(), stated.ready.bool() == Some(true));
        // The reducer takes a child that ACP tells of for one that can be opened.
        let source = if ready { Source::Acp } else { Source::Stream };
        if let Some(parent) = stated.parent_id.filled() {
            let link = Link::new(parent).call(stated.tool_call_id.filled().map(ToolCallId::from));
            // A child whose launch is unknown may only be lodged under the root.
            let rank = if link.call.is_some() { Rank::Normal } else { Rank::Weak };
            self.events.push(Event::new(&agent, link).source(source).rank(rank).at(started_at));
        } else {
            self.emit_at(&agent, SessionInfo::new().id(id).harness(stated.harness.filled()), None);
            self.emit_at(&agent, EventKind::Activity, started_at);
        }
        let info = AgentInfo::new()
            .kind(stated.kind.parse::<AgentKind>())
            .agent_type(stated.agent_type.filled())
            .description(stated.description.filled())
            .name(stated.name.filled())
            .model(stated.model.filled())
            .cwd(stated.cwd.filled())
            .background(stated.background.bool().unwrap_or(false))
            .position(stated.order.u64());
        self.events.push(Event::new(&agent, info).source(source));
        let mut facts = vec![ProcessInfo::new(stated.gone.bool() != Some(true)).into()];
        facts.extend(ready.then_some(EventKind::Ready));
        facts.extend(stated.report.filled().map(|text| EventKind::Report { text: text.into() }));
        let strings = |list: Lazy<'_>| list.parse::<Vec<String>>().unwrap_or_default().into_iter();
        facts.extend(strings(stated.aliases).map(|alias| EventKind::Alias { alias: alias.into() }));
        facts.extend(strings(stated.files_modified).map(|path| EventKind::FileModified { path }));
        facts.into_iter().for_each(|fact| self.emit_at(&agent, fact, None));
        self.emit_at(&agent, EventKind::Activity, stated.last_activity_at.time());

        let status = stated.status.parse().unwrap_or(Status::Unknown);
        let at = stated.ended_at.time().or(stated.last_activity_at.time());
        let report = StatusReport::new(status).message(stated.message.filled());
        let known = self.statements.entry(agent.clone()).or_default();
        if known
            .status
            .replace((report, at))
            .is_some_and(|(before, _)| status.is_active() && !before.status.is_active())
        {
            known.open_calls.clear();
            self.emit_at(&agent, EventKind::TurnStarted, None);
        }
        self.restate(&agent, status == Status::Cancelled);
        if let Some(usage) = stated.usage.parse::<Usage>().filter(|usage| usage.certainty != Certainty::Unknown) {
            self.stated_usage(&agent, usage, stated.model.filled().as_deref());
        }
    }

    /// Emits the stated status and, after a new turn or a cancel has closed them all, the calls that are still open.
    fn restate(&mut self, agent: &AgentId, with_calls: bool) {
        let Some(stated) = self.statements.get(agent) else { return };
        let event = |kind: EventKind| Event::new(agent, kind).source(Source::Acp);
        self.events.extend(stated.status.clone().map(|(report, at)| {
            // Or it would be put down to its parent's cancel.
            let rank = if report.status == Status::Failed { Rank::Strong } else { Rank::Normal };
            event(report.into()).rank(rank).at(at)
        }));
        for (call, status) in with_calls.then_some(&stated.open_calls).into_iter().flatten() {
            self.events.push(event(ToolUpdate::new(call).status(status.clone()).into()));
        }
    }

    /// Usage is stated as running sums, so what each has grown by counts as one request.
    fn stated_usage(&mut self, agent: &AgentId, usage: Usage, last_model: Option<&str>) {
        let (partial, session) =
            (usage.certainty == Certainty::LowerBound, self.root_session.as_deref().unwrap_or("acp"));
        let Statements { charged, doubtful, .. } = self.statements.entry(agent.clone()).or_default();
        let mut requests: Vec<_> =
            doubtful.extract_if(.., |_| !partial).map(|request| request.partial(false)).collect();
        // Tokens can move to another model once that is known, and must not count twice.
        let mut room = charged.values().fold(usage.tokens, |room, sum| room.zip(*sum, u64::saturating_sub));
        for (model, sum) in usage.by_model {
            let known = charged.entry(model.clone()).or_default();
            let growth = sum.zip(*known, u64::saturating_sub).zip(room, u64::min);
            if growth != Tokens::default() {
                room = room.zip(growth, u64::saturating_sub);
                *known += growth;
                self.requests_counted += 1;
                let request =
                    RequestUsage::new(format!("{session}#{}", self.requests_counted), growth).partial(partial);
                let request = request.model(Some(model).filter(|model| model != "unknown"));
                doubtful.extend(partial.then(|| request.clone()));
                requests.push(request);
            }
        }
        let has_gap = partial && doubtful.is_empty();
        // An empty request names the latest model, and makes no tokens an exact zero.
        let empty = format!("{session}#{agent}#{}", last_model.unwrap_or_default());
        requests.push(RequestUsage::new(empty, Tokens::default()).model(last_model));
        let events = requests.into_iter().map(EventKind::from).chain(has_gap.then_some(EventKind::UsageGap));
        events.for_each(|event| self.emit_at(agent, event, None));
    }
}

fn stated_text(tag: &str, frame: &Frame<'_>, stated: &Stated<'_>) -> Option<TextUpdate> {
    let key = stated.block.u64()?.to_string();
    let of_harness = [(Role::Notice, stated.notice), (Role::Error, stated.error)];
    if let Some(whole) = of_harness.into_iter().find_map(|(role, text)| Some(TextUpdate::new(role, text.str()?))) {
        return Some(whole.key(key));
    }
    let role = match tag.trim_end_matches("_chunk") {
        "user_message" => Role::User,
        "agent_message" => Role::Assistant,
        "agent_thought" => Role::Thought,
        _ => return None,
    };
    Some(TextUpdate::new(role, text_of(frame.update.content)).key(key).chunk(stated.appends.bool() == Some(true)))
}
