//! The output of `claude -p --output-format stream-json`.

use std::collections::HashMap;

use offshoot_sdk::decode;
use offshoot_sdk::event::{AgentInfo, Link, Rank, RequestUsage, Role, SessionInfo, StatusReport};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status, Timestamp, Tokens, ToolCallId};

use super::records::{Arguments, Block, Message, Usage, agent_id, outcome_named};
use super::shapes::Shaped;
use super::shared::Shared;
use super::sidecar::workflow_steps;
use super::speaker::{Speaker, is_launch, usage_of};
use crate::harness::{Decoder, Output};

records! {
    "snake_case";
    Line {
        r#type, subtype, uuid, session_id, timestamp, written_at, cwd, model, message: Shaped<'a, Message<'a>>, error,
        #[serde(rename = "isSynthetic")] is_synthetic, parent_tool_use_id, agent_id, tool_use_result, task_id,
        task_type, tool_use_id, parent_task_id, subagent_type, description, is_backgrounded, workflow_progress, patch,
        status, summary, content, is_error, result, terminal_reason, stop_reason, usage,
    }
}

#[derive(Default)]
pub(super) struct Stream {
    shared: Shared,
    speakers: HashMap<AgentId, Speaker>,
    /// Who made each launch.
    callers: HashMap<ToolCallId, AgentId>,
    /// The child of each launch, for the releases whose messages name only that.
    children: HashMap<ToolCallId, AgentId>,
    /// The main agent's requests that no `result` has accounted for yet.
    unsettled: Vec<RequestUsage>,
    /// The time of the line, or else of the last one that had any.
    at: Option<Timestamp>,
}

impl Decoder for Stream {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let line: Line<'_> = decode::parse(record)?;
        self.at = line.timestamp.time().or_else(|| line.written_at.time()).or(out.received_at).or(self.at);
        match line.r#type.str().unwrap_or_default().as_ref() {
            "assistant" | "user" => self.message(&line, out),
            "system" => self.system(&line, out),
            "result" => self.result(&line, out),
            "stream_event" | "tool_progress" => out.emit(self.speaker(&AgentId::root()).event(EventKind::Activity)),
            "tool_use_summary" | "rate_limit_event" | "auth_status" | "prompt_suggestion" | "keep_alive" => {}
            kind if kind.starts_with("control_") => {}
            kind => out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`")),
        }
        Ok(())
    }
}

impl Stream {
    fn speaker(&mut self, agent: &AgentId) -> &mut Speaker {
        let speaker = self
            .speakers
            .entry(agent.clone())
            .or_insert_with(|| Speaker::new(agent.clone(), Source::Stream, &self.shared));
        speaker.at = self.at;
        speaker.findings.clear();
        speaker
    }

    fn link(&self, call: Option<ToolCallId>, parent: Option<AgentId>) -> Link {
        let caller = || self.callers.get(call.as_ref()?).cloned();
        Link::new(parent.or_else(caller).unwrap_or_else(AgentId::root)).call(call)
    }

    fn author(&mut self, line: &Line<'_>, out: &mut Output<'_>) -> AgentId {
        let Some(call) = line.parent_tool_use_id.filled().map(ToolCallId::from) else { return AgentId::root() };
        let named = agent_id(line.agent_id).or_else(|| self.children.get(&call).cloned());
        let agent = named.clone().unwrap_or_else(|| call.as_str().into());
        if !self.speakers.contains_key(&agent) {
            // A slash skill's parent is no call.
            let link = self.link(Some(call).filter(|call| !call.starts_with("forked-command-")), None);
            let info =
                AgentInfo::new().agent_type(line.subagent_type.filled()).provisional(named.is_none().then_some(true));
            let speaker = self.speaker(&agent);
            [link.into(), info.into(), EventKind::UsageGap].into_iter().for_each(|kind| out.emit(speaker.event(kind)));
        }
        agent
    }

    fn message(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        let Some(message) = line.message.object() else {
            return out.report(DiagnosticKind::Damaged, "a message has no content of a known shape");
        };
        let agent = self.author(line, out);
        for block in message.content.list().iter().filter(|block| block.r#type.is("tool_use")) {
            self.called(&agent, block, out);
        }
        let speaker = self.speaker(&agent);
        if line.r#type.is("user") {
            speaker.results(message, line.tool_use_result, false, out);
            if line.is_synthetic.bool() != Some(true) {
                speaker.hear(line.uuid, &message.texts(), false, out);
            }
        } else if message.is_synthetic() && line.error.is_some() {
            speaker.fail(line.uuid, message, out);
        } else {
            speaker.reply(line.uuid, message, out);
            let Some(usage) = usage_of(message, || line.uuid.json().to_owned()) else { return };
            out.emit(speaker.event(usage.clone()));
            if agent == AgentId::root() && self.unsettled.last().is_none_or(|last| last.request_id != usage.request_id)
            {
                self.unsettled.push(usage);
            }
        }
    }

    fn called(&mut self, caller: &AgentId, block: &Block<'_>, out: &mut Output<'_>) {
        let (Some(call), Some(tool)) = (block.id.filled().map(ToolCallId::from), block.name.str()) else { return };
        if is_launch(&tool)
            && let Some(child) = agent_id(block.input.object::<Arguments<'_>>().resume)
        {
            self.speaker(&child).start_turn(out);
            self.children.insert(call.clone(), child);
        }
        if is_launch(&tool) || matches!(&*tool, "Skill" | "Workflow") {
            self.callers.insert(call, caller.clone());
        }
    }

    fn system(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        let (task, call) = (agent_id(line.task_id), line.tool_use_id.filled().map(ToolCallId::from));
        match (line.subtype.str().unwrap_or_default().as_ref(), task) {
            ("init", _) => {
                let root = self.speaker(&AgentId::root());
                out.emit(root.event(SessionInfo::new().id(line.session_id.filled())));
                out.emit(root.event(AgentInfo::new().cwd(line.cwd.filled()).model(line.model.filled())));
                root.start_turn(out);
            }
            ("informational", _) => {
                self.speaker(&AgentId::root()).say(
                    Role::Notice,
                    line.uuid,
                    &line.content.str().unwrap_or_default(),
                    out,
                );
            }
            ("task_started", Some(agent)) if line.task_type.is("local_agent") => self.started(agent, call, line, out),
            ("task_progress", Some(task)) => {
                let link = self.link(call, None);
                for agent in workflow_steps(line.workflow_progress, Source::Stream, out) {
                    out.emit(self.speaker(&agent).event(link.clone()).at(None));
                }
                if self.speakers.contains_key(&task) {
                    out.emit(self.speaker(&task).event(EventKind::Activity));
                }
            }
            ("task_updated" | "task_notification", Some(task)) => self.ended(&task, call, line, out),
            _ => {}
        }
    }

    fn started(&mut self, agent: AgentId, call: Option<ToolCallId>, line: &Line<'_>, out: &mut Output<'_>) {
        // 2.1.50 may tell of a foreground child only after its end.
        let is_answered = |call: &ToolCallId| {
            self.callers
                .get(call)
                .and_then(|caller| self.speakers.get(caller))
                .is_some_and(|caller| !caller.is_open(call))
        };
        let is_over = call.as_ref().is_some_and(is_answered) && !line.is_backgrounded.is_some();
        self.children.extend(call.clone().map(|call| (call, agent.clone())));
        let (link, is_new) = (self.link(call, agent_id(line.parent_task_id)), !self.speakers.contains_key(&agent));
        let info = AgentInfo::new().agent_type(line.subagent_type.filled()).description(line.description.filled());
        let speaker = self.speaker(&agent);
        if is_new {
            out.emit(speaker.event(link));
            out.emit(speaker.event(info.background(line.is_backgrounded.bool().filter(|background| *background))));
            // The stream leaves out some of a child's requests.
            out.emit(speaker.event(EventKind::UsageGap));
        }
        if !is_over {
            speaker.start_turn(out);
        }
    }

    fn ended(&mut self, task: &AgentId, call: Option<ToolCallId>, line: &Line<'_>, out: &mut Output<'_>) {
        let status = line.status.str().or_else(|| line.patch.object::<Line<'_>>().status.str());
        let Some(status) = status.as_deref().and_then(outcome_named) else { return };
        if self.speakers.contains_key(task) {
            let summary = |wanted| line.summary.filled().filter(|_| status == wanted);
            let speaker = self.speaker(task);
            speaker.state(StatusReport::new(status).message(summary(Status::Failed)), Rank::Normal, out);
            // A foreground child's text is not streamed, and a background child's summary is not its report.
            if let Some(text) = summary(Status::Completed).filter(|text| !text.starts_with("Agent \"")) {
                out.emit(speaker.event(EventKind::Report { text: text.into() }).rank(Rank::Weak));
            }
        } else if let Some(call) = call {
            let caller = self.link(Some(call.clone()), None).parent;
            self.speaker(&caller).workflow_ended(&call, status, out);
        }
    }

    fn result(&mut self, line: &Line<'_>, out: &mut Output<'_>) {
        let settled = self.settle(line.usage.object::<Usage<'_>>().tokens());
        let aborted = line
            .terminal_reason
            .str()
            .map_or(line.subtype.is("error_during_execution"), |why| why.starts_with("aborted"));
        let report = if aborted {
            Status::Cancelled.into()
        } else if !line.subtype.is("success")
            || (line.is_error.bool() == Some(true) && !line.stop_reason.is("end_turn"))
        {
            StatusReport::new(Status::Failed).message(line.result.filled().or_else(|| line.subtype.filled()))
        } else {
            Status::Completed.into()
        };
        let root = self.speaker(&AgentId::root());
        settled.into_iter().for_each(|usage| out.emit(root.event(usage)));
        root.state(report, Rank::Normal, out);
    }

    /// Only a turn's `result` has its true output. Its input tells which requests it covers, and the last gets the rest.
    fn settle(&mut self, turn: Tokens) -> Vec<RequestUsage> {
        let (input, mut sum) =
            (|tokens: &Tokens| (tokens.input, tokens.cache_write, tokens.cache_read), Tokens::default());
        let covers = |usage: &RequestUsage| {
            sum += usage.tokens;
            input(&sum) == input(&turn)
        };
        let Some(last) = self.unsettled.iter().position(covers) else { return Vec::new() };
        self.unsettled[last].tokens.output += turn.output.saturating_sub(sum.output);
        self.unsettled.drain(..=last).map(|usage| usage.partial(false)).collect()
    }
}
