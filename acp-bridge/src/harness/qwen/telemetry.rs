//! Decodes the telemetry records in a Qwen Code root's transcript, which are the only record there of the work of
//! teammates and housekeeping agents.
//!
//! The telemetry of other children is skipped, because it repeats their own transcripts.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::{AgentInfo, RequestUsage, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, AgentKind, Event, EventKind, Status, ToolCallId, ToolStatus};
use serde::Deserialize;

use super::records::{Record, TokenCounts, tool_kind};
use super::state::QwenDecoder;
use crate::harness::Output;
use crate::harness::kit::call_update;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Telemetry<'a> {
    #[serde(rename = "event.name")]
    name: Lazy<'a>,
    prompt_id: Lazy<'a>,
    subagent_name: Lazy<'a>,
    model: Lazy<'a>,
    response_text: Lazy<'a>,
    input_token_count: Lazy<'a>,
    cached_content_token_count: Lazy<'a>,
    output_token_count: Lazy<'a>,
    thoughts_token_count: Lazy<'a>,
    tool_token_count: Lazy<'a>,
    total_token_count: Lazy<'a>,
    call_id: Lazy<'a>,
    function_name: Lazy<'a>,
    function_args: Lazy<'a>,
    success: Lazy<'a>,
    error_message: Lazy<'a>,
}

impl Telemetry<'_> {
    fn usage(&self, request: &str) -> RequestUsage {
        let counts = TokenCounts {
            input: self.input_token_count,
            cached: self.cached_content_token_count,
            output: self.output_token_count,
            thoughts: self.thoughts_token_count,
            tool_input: self.tool_token_count,
            total: self.total_token_count,
        };
        RequestUsage::new(request, counts.tokens()).model(self.model.filled())
    }
}

impl QwenDecoder {
    /// Handles the root's own telemetry: API errors, and responses that have no assistant record.
    ///
    /// Normally an assistant record follows each `api_response`. If a second `api_response` comes first, the first
    /// response was discarded or was a side call. It still used tokens, so they go to the housekeeping agent
    /// `side-calls`.
    fn on_root_telemetry(&mut self, record: &Record<'_>, event: &Telemetry<'_>, out: &mut Output<'_>) {
        if event.name.is("qwen-code.api_error") {
            out.emit(self.context.event(StatusReport::new(Status::Failed).message(event.error_message.filled())));
        } else if event.name.is("qwen-code.api_response")
            && let Some(superseded) = self.pending_usage.replace(event.usage(&record.uuid.str().unwrap_or_default()))
        {
            let info = AgentInfo::new().kind(AgentKind::Housekeeping).agent_type("side-calls");
            for kind in [EventKind::from(info), superseded.into(), Status::Completed.into()] {
                out.emit(Event::new("side-calls", kind).at(self.context.at));
            }
        }
    }

    /// Emits the events of one telemetry record, for the agent that its prompt id names.
    ///
    /// An id such as `ana@docs` is a teammate, and one that starts with `managed-` is a housekeeping agent. Their
    /// usage, text and tool calls are emitted. An empty id is the root. Any other id is a child with its own
    /// transcript, and is skipped.
    pub(super) fn on_telemetry(&mut self, record: &Record<'_>, event: Lazy<'_>, out: &mut Output<'_>) {
        let event: Telemetry<'_> = event.object();
        // A prompt id has the form `<session>#<agent>#<round>`. The agent is empty for the root.
        let prompt = event.prompt_id.str().unwrap_or_default();
        let Some(id) = prompt.split('#').nth(1) else { return };
        let agent = AgentId::from(id);
        let housekeeping = id.starts_with("managed-");
        if let Some((name, team)) = id.split_once('@') {
            self.teammates.emit_teammate(name, team, &self.context, out);
        } else if housekeeping {
            let info = AgentInfo::new().kind(AgentKind::Housekeeping).agent_type(event.subagent_name.filled());
            out.emit(Event::new(&agent, info).at(self.context.at));
        } else {
            if id.is_empty() {
                self.on_root_telemetry(record, &event, out);
            }
            return;
        }
        let uuid = record.uuid.str().unwrap_or_default();
        let mut events: Vec<EventKind> = vec![if housekeeping { Status::Completed } else { Status::Running }.into()];
        if event.name.is("qwen-code.api_response") {
            events.push(event.usage(&uuid).into());
            if let Some(text) = event.response_text.filled() {
                events.push(TextUpdate::assistant(text).key(uuid).into());
            }
        } else if event.name.is("qwen-code.api_error") {
            events.push(StatusReport::new(Status::Failed).message(event.error_message.filled()).into());
        } else if let Some(name) = event.function_name.filled() {
            let call = ToolCallId::from(event.call_id.filled().unwrap_or(uuid));
            let kind = tool_kind(&name);
            let succeeded = event.success.bool() == Some(true);
            let update = call_update(&call, &name, kind, event.function_args, &agent, out.scope());
            events.push(update.status(if succeeded { ToolStatus::Completed } else { ToolStatus::Failed }).into());
            if let Some(path) = event.function_args.object::<ToolInput<'_>>().path()
                && succeeded
                && kind == "edit"
            {
                events.push(EventKind::FileModified { path: path.into() });
            }
        }
        for kind in events {
            out.emit(Event::new(&agent, kind).at(self.context.at));
        }
    }
}
