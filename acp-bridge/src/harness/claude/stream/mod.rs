//! Decodes Claude Code's headless output, from `claude -p --output-format stream-json`. This one stream has the
//! messages of the main agent and of its children, and `system` lines about the start and end of each child.

mod control;
mod partial;

use std::collections::HashMap;

use offshoot_sdk::decode::{self, Lazy};
use offshoot_sdk::event::{AgentInfo, AgentState, Link, Rank, RequestUsage, Role, SessionInfo, StatusReport};
use offshoot_sdk::{
    AgentId, ContextWindow, DiagnosticKind, EventKind, ReportedCost, Source, Status, Timestamp, Tokens, ToolCallId,
};

use self::control::{ControlRequest, ControlRequests, ControlResponse};
use self::partial::PartialReply;
use super::agent_decoder::{AgentDecoder, is_launch, usage_of};
use super::any_shape::AnyShape;
use super::records::{AgentToolArguments, Block, Message, Usage, agent_id, parse_outcome};
use super::session_state::SharedSessionState;
use super::sidecar::emit_workflow_steps;
use crate::harness::{Decoder, Output};

records! {
    "snake_case";
    StreamLine {
        r#type, subtype, uuid, session_id, timestamp, written_at, cwd, model, message: AnyShape<'a, Message<'a>>, error,
        #[serde(rename = "isSynthetic")] is_synthetic, parent_tool_use_id, agent_id, tool_use_result, task_id,
        task_type, tool_use_id, parent_task_id, subagent_type, description, is_backgrounded, workflow_progress, patch,
        status, summary, content, is_error, result, terminal_reason, stop_reason, usage, event, request_id, request,
        response, total_cost_usd, #[serde(rename = "permissionMode")] permission_mode,
        #[serde(rename = "modelUsage")] model_usage,
    }
    ModelUsage { #[serde(rename = "contextWindow")] context_window }
}

#[derive(Default)]
pub(super) struct StreamDecoder {
    shared: SharedSessionState,
    decoders: HashMap<AgentId, AgentDecoder>,
    /// The agent that made each call that can start children.
    callers: HashMap<ToolCallId, AgentId>,
    /// The child of each launch call. In some releases a child's messages name only the call, and not the child.
    children: HashMap<ToolCallId, AgentId>,
    /// The main agent's requests whose token counts no `result` line has made final yet.
    partial_requests: Vec<RequestUsage>,
    partial_replies: HashMap<AgentId, PartialReply>,
    requests: ControlRequests,
    /// The time of the current line or, if it has none, of the last line that had one.
    at: Option<Timestamp>,
}

impl Decoder for StreamDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let line: StreamLine<'_> = decode::parse(record)?;
        self.at = line.timestamp.time().or_else(|| line.written_at.time()).or(out.received_at()).or(self.at);
        match line.r#type.str().unwrap_or_default().as_ref() {
            "assistant" | "user" => self.message(&line, out),
            "system" => self.system(&line, out),
            "result" => self.result(&line, out),
            "stream_event" => {
                let agent = self.resolve_agent(&line, out);
                let context = self.decoder(&agent).context.clone();
                self.partial_replies.entry(agent).or_default().on_event(line.event, &context, out);
            }
            "tool_progress" => {
                out.emit(self.decoder(&AgentId::root()).context.event(EventKind::Activity));
                let answer = self.requests.close_for_call(&line.tool_use_id.str().unwrap_or_default());
                self.emit_answer(answer, out);
            }
            "control_request" => self.on_request(&line, out),
            "control_response" => {
                let response: ControlResponse<'_> = line.response.object();
                let answer = self.requests.close(response.request_id, response.response);
                self.emit_answer(answer, out);
            }
            "control_cancel_request" => {
                let answer = self.requests.close(line.request_id, Lazy::default());
                self.emit_answer(answer, out);
            }
            "tool_use_summary" | "rate_limit_event" | "auth_status" | "prompt_suggestion" | "keep_alive" => {}
            kind if kind.starts_with("control_") => {}
            kind => out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`")),
        }
        Ok(())
    }
}

impl StreamDecoder {
    /// Returns the agent's decoder, ready for the current line. Discoveries are dropped, because they only lead to
    /// files, and a stream is decoded without other files.
    fn decoder(&mut self, agent: &AgentId) -> &mut AgentDecoder {
        let decoder = self
            .decoders
            .entry(agent.clone())
            .or_insert_with(|| AgentDecoder::new(agent.clone(), Source::Stream, &self.shared));
        decoder.context.at = self.at;
        decoder.discoveries.clear();
        decoder
    }

    /// Builds a child's link. The parent is `parent` if given, or else the agent that made `call`, or else the root.
    fn link(&self, call: Option<ToolCallId>, parent: Option<AgentId>) -> Link {
        let caller = || self.callers.get(call.as_ref()?).cloned();
        Link::new(parent.or_else(caller).unwrap_or_else(AgentId::root)).call(call)
    }

    /// Decides which agent a message belongs to, and emits a child's link and type when it is first seen.
    ///
    /// A message without `parent_tool_use_id` is the main agent's. Any other belongs to the child that its `agent_id`
    /// names, or else to the known child of that call. If neither exists, the call's id, such as `toolu_01`, serves as
    /// the child's provisional id.
    fn resolve_agent(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) -> AgentId {
        let Some(call) = line.parent_tool_use_id.filled().map(ToolCallId::from) else { return AgentId::root() };
        let named = agent_id(line.agent_id).or_else(|| self.children.get(&call).cloned());
        let agent = named.clone().unwrap_or_else(|| call.as_str().into());
        if !self.decoders.contains_key(&agent) {
            // A skill that was started by a slash command has a generated parent id, which names no real call.
            let link = self.link(Some(call).filter(|call| !call.starts_with("forked-command-")), None);
            let info =
                AgentInfo::new().agent_type(line.subagent_type.filled()).provisional(named.is_none().then_some(true));
            let decoder = self.decoder(&agent);
            out.emit(decoder.context.event(link));
            out.emit(decoder.context.event(info));
            out.emit(decoder.context.event(EventKind::UsageGap));
        }
        agent
    }

    fn message(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let Some(message) = line.message.object() else {
            return out.report(DiagnosticKind::Damaged, "a message has no content of a known shape");
        };
        let agent = self.resolve_agent(line, out);
        for block in message.content.list().iter().filter(|block| block.r#type.is("tool_use")) {
            self.on_call(&agent, block, out);
        }
        for call in message.content.list().iter().filter_map(|block| block.tool_use_id.filled()) {
            let answer = self.requests.close_for_call(&call);
            self.emit_answer(answer, out);
        }
        let mut partial = self.partial_replies.remove(&agent).unwrap_or_default();
        self.decode_message(&agent, line, message, &mut partial, out);
        self.partial_replies.insert(agent, partial);
    }

    fn decode_message(
        &mut self,
        agent: &AgentId,
        line: &StreamLine<'_>,
        message: &Message<'_>,
        partial: &mut PartialReply,
        out: &mut Output<'_>,
    ) {
        let decoder = self.decoder(agent);
        if line.r#type.is("user") {
            decoder.results(message, line.tool_use_result, false, out);
            if line.is_synthetic.bool() != Some(true) {
                decoder.on_user_texts(line.uuid, &message.texts(), message.content.list(), false, out);
            }
        } else if message.is_synthetic() && line.error.is_some() {
            decoder.fail(line.uuid, message, out);
        } else {
            decoder.reply(line.uuid, message, |role, text| partial.confirm_text(role, text), out);
            let Some(usage) = usage_of(message, || line.uuid.json().to_owned()) else { return };
            out.emit(decoder.context.event(usage.clone()));
            if *agent == AgentId::root()
                && self.partial_requests.last().is_none_or(|last| last.request_id != usage.request_id)
            {
                self.partial_requests.push(usage);
            }
        }
    }

    /// Remembers who made a call that can start children. A call that resumes a child also starts that child's turn.
    fn on_call(&mut self, caller: &AgentId, block: &Block<'_>, out: &mut Output<'_>) {
        let (Some(call), Some(tool)) = (block.id.filled().map(ToolCallId::from), block.name.str()) else { return };
        if let Some(partial) = self.partial_replies.get_mut(caller) {
            partial.confirm_call(&call);
        }
        if is_launch(&tool)
            && let Some(child) = agent_id(block.input.object::<AgentToolArguments<'_>>().resume)
        {
            self.decoder(&child).start_turn(out);
            self.children.insert(call.clone(), child);
        }
        if is_launch(&tool) || matches!(&*tool, "Skill" | "Workflow") {
            self.callers.insert(call, caller.clone());
        }
    }

    /// Emits a request for permission. If it names no known agent, it belongs to the agent that has its call open.
    fn on_request(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let request: ControlRequest<'_> = line.request.object();
        if !request.subtype.is("can_use_tool") {
            return;
        }
        let Some(id) = line.request_id.filled() else {
            return out.report(DiagnosticKind::Damaged, "a request for permission has no id");
        };
        let call = request.tool_use_id.str().unwrap_or_default();
        let known = agent_id(request.agent_id).filter(|agent| self.decoders.contains_key(agent));
        let caller = || self.decoders.iter().find(|(_, decoder)| decoder.is_open(&call)).map(|(id, _)| id.clone());
        let agent = known.or_else(caller).unwrap_or_else(AgentId::root);
        let event = self.requests.open(id.into(), &agent, &request);
        out.emit(self.decoder(&agent).context.event(event));
    }

    fn emit_answer(&mut self, answer: Option<(AgentId, EventKind)>, out: &mut Output<'_>) {
        if let Some((agent, event)) = answer {
            out.emit(self.decoder(&agent).context.event(event));
        }
    }

    fn system(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let task = agent_id(line.task_id);
        let call = line.tool_use_id.filled().map(ToolCallId::from);
        match (line.subtype.str().unwrap_or_default().as_ref(), task) {
            ("init", _) => {
                let root = self.decoder(&AgentId::root());
                out.emit(root.context.event(SessionInfo::new().id(line.session_id.filled())));
                out.emit(root.context.event(AgentInfo::new().cwd(line.cwd.filled()).model(line.model.filled())));
                root.start_turn(out);
                root.set_mode(line.permission_mode, out);
            }
            ("status", _) => self.decoder(&AgentId::root()).set_mode(line.permission_mode, out),
            ("informational", _) => {
                self.decoder(&AgentId::root()).emit_text(
                    Role::Notice,
                    line.uuid,
                    &line.content.str().unwrap_or_default(),
                    out,
                );
            }
            ("task_started", Some(agent)) if line.task_type.is("local_agent") => {
                self.on_task_started(agent, call, line, out)
            }
            ("task_progress", Some(task)) => {
                let link = self.link(call, None);
                for agent in emit_workflow_steps(line.workflow_progress, Source::Stream, out) {
                    out.emit(self.decoder(&agent).context.event(link.clone()).at(None));
                }
                if self.decoders.contains_key(&task) {
                    out.emit(self.decoder(&task).context.event(EventKind::Activity));
                }
            }
            ("task_updated" | "task_notification", Some(task)) => self.on_task_ended(&task, call, line, out),
            _ => {}
        }
    }

    fn on_task_started(
        &mut self,
        agent: AgentId,
        call: Option<ToolCallId>,
        line: &StreamLine<'_>,
        out: &mut Output<'_>,
    ) {
        // Release 2.1.50 may write `task_started` for a foreground child after the launch's result. The child has then
        // already ended, and must not start a new turn.
        let is_answered = |call: &ToolCallId| {
            self.callers
                .get(call)
                .and_then(|caller| self.decoders.get(caller))
                .is_some_and(|caller| !caller.is_open(call))
        };
        let has_ended = call.as_ref().is_some_and(is_answered) && !line.is_backgrounded.is_some();
        if let Some(call) = &call {
            self.children.insert(call.clone(), agent.clone());
        }
        let link = self.link(call, agent_id(line.parent_task_id));
        let is_new = !self.decoders.contains_key(&agent);
        let info = AgentInfo::new().agent_type(line.subagent_type.filled()).description(line.description.filled());
        let decoder = self.decoder(&agent);
        if is_new {
            out.emit(decoder.context.event(link));
            let background = line.is_backgrounded.bool().filter(|background| *background);
            out.emit(decoder.context.event(info.background(background)));
            // The stream leaves out some of a child's requests.
            out.emit(decoder.context.event(EventKind::UsageGap));
        }
        if !has_ended {
            decoder.start_turn(out);
        }
    }

    /// Handles a status update of a task, if the status is an outcome. A task that is not a known child may be a
    /// workflow, and then the outcome goes to the workflow's call.
    fn on_task_ended(&mut self, task: &AgentId, call: Option<ToolCallId>, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let status = line.status.str().or_else(|| line.patch.object::<StreamLine<'_>>().status.str());
        let Some(status) = status.as_deref().and_then(parse_outcome) else { return };
        if self.decoders.contains_key(task) {
            let summary = |wanted| if status == wanted { line.summary.filled() } else { None };
            let decoder = self.decoder(task);
            decoder.set_status(StatusReport::new(status).message(summary(Status::Failed)), Rank::Normal, out);
            // A foreground child's text is not streamed, so its summary serves as its report. A background child's
            // summary starts with `Agent "` and is not its report.
            if let Some(text) = summary(Status::Completed).filter(|text| !text.starts_with("Agent \"")) {
                out.emit(decoder.context.event(EventKind::Report { text: text.into() }).rank(Rank::Weak));
            }
        } else if let Some(call) = call {
            let caller = self.link(Some(call.clone()), None).parent;
            self.decoder(&caller).workflow_ended(&call, status, out);
        }
    }

    /// Ends the main agent's turn. The turn is cancelled if it was aborted. It has failed if the subtype is not
    /// `success`, or if `is_error` is set and the model did not end the turn itself. Otherwise it is completed.
    fn result(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let finalized = self.finalize_usage(line.usage.object::<Usage<'_>>().tokens());
        let state = AgentState::new()
            .reported_cost(line.total_cost_usd.parse().map(|amount| ReportedCost::new(amount, "USD")))
            .context_window(finalized.last().and_then(|request| context_window(request, line.model_usage)));
        let partial = self.partial_replies.remove(&AgentId::root());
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
        let root = self.decoder(&AgentId::root());
        for usage in finalized {
            out.emit(root.context.event(usage));
        }
        if let Some(mut partial) = partial {
            partial.cancel_calls(&root.context, out);
        }
        if state != AgentState::new() {
            out.emit(root.context.event(state));
        }
        root.set_status(report, Rank::Normal, out);
    }

    /// Returns the final token counts of the requests that a turn's `result` line covers.
    ///
    /// Streamed messages have correct input counts, but only the `result` has the true output count. The turn covers
    /// the first requests whose input counts add up to its own, and the last of them gets the missing output. For
    /// example, with requests of (input 10, output 1) and (20, 1) and a result of (30, 50), the second request gets an
    /// output of 49. If no sum matches, all requests stay partial.
    fn finalize_usage(&mut self, turn: Tokens) -> Vec<RequestUsage> {
        let input = |tokens: &Tokens| (tokens.input, tokens.cache_write, tokens.cache_read);
        let mut sum = Tokens::default();
        for (index, usage) in self.partial_requests.iter_mut().enumerate() {
            sum += usage.tokens;
            if input(&sum) == input(&turn) {
                usage.tokens.output += turn.output.saturating_sub(sum.output);
                return self.partial_requests.drain(..=index).map(|usage| usage.partial(false)).collect();
            }
        }
        Vec::new()
    }
}

/// How full the context window was for a turn's last request. Its output is left out, because only the output of the
/// whole turn is known.
fn context_window(request: &RequestUsage, by_model: Lazy<'_>) -> Option<ContextWindow> {
    let by_model: HashMap<String, ModelUsage<'_>> = by_model.object();
    let size = by_model.get(request.model.as_ref()?)?.context_window.u64()?;
    Some(ContextWindow::new(request.tokens.total().saturating_sub(request.tokens.output), size))
}
