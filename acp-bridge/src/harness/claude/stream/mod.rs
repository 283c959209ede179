//! Decodes Claude Code's headless output, from `claude -p --output-format stream-json`. This one stream has the
//! messages of the main agent and of its children, and `system` lines about the start and end of each child.

mod control;
mod partial;
mod result;
mod system;

use std::collections::HashMap;

use offshoot_sdk::decode::{self, Lazy};
use offshoot_sdk::event::{AgentInfo, Link, RequestUsage, Role};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Timestamp, ToolCallId};

use self::control::{ControlRequest, ControlRequests, ControlResponse};
use self::partial::PartialReply;
use self::result::RunningTotal;
use super::agent_decoder::{AgentDecoder, is_launch};
use super::any_shape::AnyShape;
use super::records::{AgentToolArguments, Block, Message, agent_id};
use super::reply_line::{ReplyFacts, ReplyLine};
use super::session_state::SharedSessionState;
use super::usage::ReplyUsage;
use super::user_text::is_automatic;
use crate::harness::{Decoder, Output};

records! {
    "snake_case";
    StreamLine {
        r#type, subtype, uuid, session_id, timestamp, written_at, cwd, model, message: AnyShape<'a, Message<'a>>, error,
        #[serde(rename = "isSynthetic")] is_synthetic, parent_tool_use_id, agent_id, tool_use_result, task_id,
        task_type, tool_use_id, parent_task_id, subagent_type, description, is_backgrounded, workflow_progress, patch,
        status, summary, content, is_error, result, terminal_reason, stop_reason, usage, event, request_id, request,
        response, total_cost_usd, #[serde(rename = "permissionMode")] permission_mode,
        #[serde(rename = "modelUsage")] model_usage, errors, startup_failure_reason, structured_output, hook_name,
        origin,
    }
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
    has_root_reply: bool,
    total: RunningTotal,
    /// The id that the last `init` or `result` line had, unless the conversation was cleared since.
    session: Option<String>,
    has_session: bool,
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
            "result" => {
                if self.session.is_none() || !self.has_root_reply {
                    self.on_session_id(&line, out);
                }
                self.result(&line, out);
            }
            "conversation_reset" => {
                self.session = None;
                self.total.on_clear();
                self.decoder(&AgentId::root()).emit_text(Role::Notice, line.uuid, "/clear", out);
            }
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
            "active_goal" | "command_lifecycle" | "transcript_mirror" => {}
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
        self.has_root_reply |= *agent == AgentId::root() && line.r#type.is("assistant");
        let decoder = self.decoder(agent);
        if line.r#type.is("user") {
            decoder.request_ids.on_user_record();
            decoder.results(message, line.tool_use_result, false, out);
            if line.is_synthetic.bool() == Some(true) {
                return;
            }
            if is_automatic(line.origin) {
                decoder.on_automatic_texts(line.uuid, &message.texts(), false, out);
            } else {
                decoder.on_user_texts(line.uuid, &message.texts(), message.content.list(), false, out);
            }
        } else if message.is_synthetic() && line.error.is_some() {
            decoder.fail(line.uuid, message, out);
        } else {
            decoder.reply(line.uuid, message, |role, text| partial.confirm_text(role, text), out);
            let reply = ReplyLine {
                message,
                facts: &ReplyFacts::of(message, line.timestamp, line.uuid),
                http_id: line.request_id,
                timestamp: line.timestamp,
                uuid: line.uuid,
                advisor_model: Lazy::default(),
                cost: Lazy::default(),
            };
            let suffix = decoder.request_ids.suffix(&reply, false);
            let Some(all) = ReplyUsage::of(&reply, suffix, || line.uuid.json().to_owned()) else { return };
            let usage = all.own.clone();
            all.into_requests().for_each(|request| out.emit(decoder.context.event(request)));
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
}
