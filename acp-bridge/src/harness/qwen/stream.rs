//! Decodes Qwen Code's headless output, from `--output-format stream-json` or `json`.
//!
//! The output has the root's conversation, and the prompt and calls of each foreground child of the root. A child's
//! lines name its launch in `parent_tool_use_id`. Children's tokens are only in the total at the end.

use std::collections::HashMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Rank, RequestUsage, Role, StatedUsage, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status, Tokens, ToolStatus};

use super::agents::LiveAgents;
use super::records::{CallResult, Function, Response, TokenCounts, parse_status};
use super::results::FinishedCall;
use crate::harness::{Decoder, Output};

records! {
    "snake_case";
    OutputLine {
        r#type, subtype, uuid, session_id, parent_tool_use_id, cwd, model, message, data,
        is_error, result, error, usage, num_turns, duration_ms,
    }
    OutputMessage { id, model, content, usage, message }
    ContentBlock { r#type, text, thinking, id, name, input, tool_use_id, is_error, content }
    OutputUsage { input_tokens, cache_read_input_tokens, output_tokens, total_tokens }
    TaskData { tool_use_id, status }
}

pub(super) struct QwenStreamDecoder {
    agents: LiveAgents,
    /// The child of each launch, by the launch's id.
    children: HashMap<String, AgentId>,
    in_turn: bool,
    /// The root has replied in this turn, so the result only repeats its answer.
    has_reply: bool,
    /// The error of a child that has failed, until its launch's result shows which child it was.
    child_error: Option<String>,
}

fn tokens_of(usage: Lazy<'_>) -> Tokens {
    let OutputUsage { input_tokens, cache_read_input_tokens, output_tokens, total_tokens } = usage.object();
    let counts = TokenCounts {
        input: input_tokens,
        cached: cache_read_input_tokens,
        output: output_tokens,
        total: total_tokens,
        ..TokenCounts::default()
    };
    counts.tokens()
}

impl QwenStreamDecoder {
    pub fn new() -> Self {
        let agents = LiveAgents::new(Source::Stream);
        Self { agents, children: HashMap::new(), in_turn: false, has_reply: false, child_error: None }
    }

    /// The child of a launch. At its first line it is linked, under the id that Qwen Code gives it on disk.
    fn child_of(&mut self, call: &str, out: &mut Output<'_>) -> AgentId {
        let launch = self.agents.take_launch(|launch| launch.call == call);
        if launch.is_none()
            && let Some(child) = self.children.get(call)
        {
            return child.clone();
        }
        let agent_type = launch.as_ref().map_or("agent", |launch| &launch.agent_type);
        let child = AgentId::from(format!("{agent_type}-{call}"));
        self.agents.emit(&child, Rank::Weak, AgentInfo::new().provisional(true), out);
        if let Some(launch) = &launch {
            self.agents.link(&child, launch, out);
        }
        for kind in [EventKind::Ready, EventKind::TurnStarted, EventKind::UsageGap] {
            self.agents.emit(&child, Rank::Normal, kind, out);
        }
        self.children.insert(call.to_owned(), child.clone());
        child
    }

    fn start_turn(&mut self, out: &mut Output<'_>) {
        if !std::mem::replace(&mut self.in_turn, true) {
            self.has_reply = false;
            self.agents.emit(&AgentId::root(), Rank::Normal, EventKind::TurnStarted, out);
        }
    }

    fn on_message(&mut self, line: &OutputLine<'_>, out: &mut Output<'_>) {
        let launch = line.parent_tool_use_id.filled();
        let agent = launch.as_ref().map_or(AgentId::root(), |call| self.child_of(call, out));
        let is_root = launch.is_none();
        if is_root {
            self.start_turn(out);
        }
        let message: OutputMessage<'_> = line.message.object();
        let id = message.id.filled().or_else(|| line.uuid.filled());
        let tokens = tokens_of(message.usage);
        // Each kind of content has a line of its own, and only a response's last line has its counts.
        if let Some(id) = id.as_deref().filter(|_| tokens.total() > 0) {
            self.agents.emit(&agent, Rank::Normal, RequestUsage::new(id, tokens).model(message.model.filled()), out);
        }
        let text_role = match (line.r#type.is("assistant"), is_root) {
            (true, _) => Role::Assistant,
            (false, false) => Role::User,
            // The user's prompt is not in the output. A text for the root is the notification of a child's end.
            (false, true) => Role::Notice,
        };
        for (index, block) in message.content.items().into_iter().map(Lazy::object::<ContentBlock<'_>>).enumerate() {
            let (role, text) = match &*block.r#type.str().unwrap_or_default() {
                "text" => (text_role, block.text),
                "thinking" => (Role::Thought, block.thinking),
                "tool_use" => {
                    let call = Function { id: block.id, name: block.name, args: block.input, ..Function::default() };
                    self.agents.begin_call(&agent, call, out);
                    continue;
                }
                "tool_result" => {
                    self.on_tool_result(&agent, &block, out);
                    continue;
                }
                _ => continue,
            };
            let text = text.str().unwrap_or_default();
            if is_root && role == Role::Assistant {
                self.has_reply = true;
            }
            let key = line.uuid.filled().map(|uuid| format!("{uuid}:{index}"));
            self.agents.emit(&agent, Rank::Normal, TextUpdate::new(role, text).key(key), out);
        }
    }

    /// A launch's result has only the text that the model gets, so its fixed phrases show what became of the child.
    fn on_tool_result(&mut self, agent: &AgentId, block: &ContentBlock<'_>, out: &mut Output<'_>) {
        let Some(id) = block.tool_use_id.filled() else { return };
        let is_error = block.is_error.bool() == Some(true);
        let first_part = block.content.items().first().map(|part| part.object::<ContentBlock<'_>>().text);
        let content = first_part.unwrap_or(block.content);
        let call = Function { id: block.tool_use_id, ..Function::default() };
        let mut finished =
            FinishedCall::new(call, Response { output: content, ..Response::default() }, &CallResult::default());
        if is_error {
            finished.status = ToolStatus::Failed;
        }
        let open = self.agents.decoder(agent).and_then(|decoder| decoder.calls.open(&id));
        let is_launch = open.is_some_and(|call| call.child_type.is_some());
        if is_launch && is_error {
            self.agents.take_launch(|launch| *launch.call == *id && launch.parent == *agent);
        } else if is_launch {
            let child = self.child_of(&id, out);
            let text = content.str().unwrap_or_default();
            if text.starts_with("Background agent launched") || text.starts_with("Fork started") {
                finished.launch.background = true;
            } else if text.starts_with("Subagent execution failed") || text.starts_with("Failed to run subagent") {
                finished.launch.status = Some(Status::Failed);
                let report = StatusReport::new(Status::Failed).message(self.child_error.take());
                self.agents.emit(&child, Rank::Strong, report, out);
            } else if text.starts_with("Agent was cancelled") {
                finished.launch.status = Some(Status::Cancelled);
            } else {
                self.agents.emit(&child, Rank::Normal, TextUpdate::assistant(text).key(&*id), out);
            }
        }
        if let Some(decoder) = self.agents.decoder(agent) {
            decoder.on_result(finished, out);
        }
    }

    fn on_system_line(&mut self, line: &OutputLine<'_>, out: &mut Output<'_>) {
        if line.subtype.is("init") {
            let info = AgentInfo::new().cwd(line.cwd.filled()).model(line.model.filled());
            return self.agents.emit(&AgentId::root(), Rank::Normal, info, out);
        }
        let task: TaskData<'_> = line.data.object();
        // A background shell command is a task too, but its call is no launch.
        if line.subtype.is("task_notification")
            && let Some(child) = task.tool_use_id.filled().and_then(|call| self.children.get(&*call))
            && let Some(status) = task.status.str().and_then(|status| parse_status(&status))
        {
            self.agents.emit(child, Rank::Normal, status, out);
        }
    }

    fn on_result_line(&mut self, line: &OutputLine<'_>, out: &mut Output<'_>) {
        let root = &AgentId::root();
        let is_error = line.is_error.bool() == Some(true);
        let error = line.error.object::<OutputMessage<'_>>().message.filled().or_else(|| line.error.filled());
        // A child that fails also writes a result. It does not name the child, and has no turns and no duration.
        let has_no_work = line.num_turns.u64() == Some(0) && line.duration_ms.u64() == Some(0);
        if is_error && has_no_work && self.agents.decoder(root).is_some_and(|root| root.calls.has_open_launch()) {
            self.child_error = error.map(String::from);
            return;
        }
        self.start_turn(out);
        self.in_turn = false;
        if let Some(answer) = line.result.filled().filter(|_| !self.has_reply) {
            self.agents.emit(root, Rank::Normal, TextUpdate::assistant(answer).key(line.uuid.filled()), out);
        }
        if line.usage.is_some() {
            self.agents.emit(root, Rank::Normal, StatedUsage::new(tokens_of(line.usage)), out);
        }
        let status = match error.as_deref() {
            _ if !is_error => Status::Completed,
            Some(message) if message.starts_with("Operation cancelled") => Status::Cancelled,
            _ => Status::Failed,
        };
        self.agents.emit(root, Rank::Normal, StatusReport::new(status).message(error), out);
    }
}

impl Decoder for QwenStreamDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let line: OutputLine<'_> = serde_json::from_slice(record)?;
        if !self.agents.is_own_session(line.session_id.filled().as_deref(), out) {
            return Ok(());
        }
        match &*line.r#type.str().unwrap_or_default() {
            "system" => self.on_system_line(&line, out),
            "assistant" | "user" => self.on_message(&line, out),
            "result" => self.on_result_line(&line, out),
            // A whole message follows its partial ones, so they only show that the agent is alive.
            "stream_event" => self.agents.emit(&AgentId::root(), Rank::Normal, EventKind::Activity, out),
            "control_request" | "control_response" | "control_cancel_request" => {}
            other => out.report(DiagnosticKind::Newer, format!("unknown record type `{other}`")),
        }
        Ok(())
    }
}
