//! `AnnouncedCalls`: shows the calls of a session that is known only from its hooks.
//!
//! Payloads have no call id, so ids are made up, and an end is matched with its start by the tool and its input. While
//! a launch is open, any other call may be a child's, and nothing says whose. Such calls are left out.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Link, Rank, ToolUpdate};
use offshoot_sdk::{AgentId, EventKind, Status, ToolCallId, ToolStatus};

use super::Payload;
use crate::harness::Output;
use crate::harness::gemini::launch::{child_ending, launch_of, report_text};
use crate::harness::gemini::records::{ResultDisplay, text_of};
use crate::harness::gemini::tools::{ToolCall, complete_input, is_cancellation};
use crate::harness::kit::{EventContext, fast_hash};

/// More calls than an agent has open at once. Older ones were denied, which fires no hook.
const MAX_OPEN_CALLS: usize = 256;

records! {
    ToolResponse { llm_content, return_display, error }
    ToolError { message }
}

#[derive(Default)]
pub(super) struct AnnouncedCalls {
    open: Vec<OpenCall>,
    count: u64,
    /// Whether the root's own calls are known to fire no hooks.
    pub omits_root: bool,
}

struct OpenCall {
    id: ToolCallId,
    /// A hash of the tool and its input.
    signature: u64,
    /// The placeholder for the child, if the call is a launch.
    child: Option<AgentId>,
}

fn signature(payload: &Payload<'_>) -> u64 {
    fast_hash(payload.tool_name.json().as_bytes()) ^ fast_hash(payload.tool_input.json().as_bytes())
}

impl AnnouncedCalls {
    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn start(&mut self, payload: &Payload<'_>, context: &EventContext, out: &mut Output<'_>) {
        let name = payload.tool_name.str().unwrap_or_default();
        let launch = launch_of(&name, payload.tool_input, &ResultDisplay::default());
        if launch.is_none() && (self.omits_root || self.open.iter().any(|call| call.child.is_some())) {
            return;
        }
        self.count += 1;
        let id = ToolCallId::from(format!("hook-call-{}", self.count));
        let tool = ToolCall { name: &name, args: payload.tool_input };
        out.emit(context.event(tool.update(&id, launch.as_ref(), &context.agent, out.scope()).local_id(true)));
        let child = launch.map(|_| AgentId::from(format!("child-of-{id}")));
        if let Some(child) = &child {
            out.emit(context.event_about(child, AgentInfo::new().provisional(true)));
            out.emit(context.event_about(child, Link::new(&context.agent).call(id.clone())));
            out.emit(context.event_about(child, Status::Running));
        }
        if self.open.len() == MAX_OPEN_CALLS {
            self.open.remove(0);
        }
        self.open.push(OpenCall { id, signature: signature(payload), child });
    }

    pub fn end(&mut self, payload: &Payload<'_>, context: &EventContext, out: &mut Output<'_>) {
        let signature = signature(payload);
        let Some(position) = self.open.iter().position(|call| call.signature == signature) else {
            return out.emit(context.event(EventKind::Activity));
        };
        let call = self.open.remove(position);
        let response: ToolResponse<'_> = payload.tool_response.object();
        let display: ResultDisplay<'_> = response.return_display.object();
        let output = text_of(response.llm_content);
        let status = match response.error.object::<ToolError<'_>>().message.str() {
            _ if !response.error.is_some() => ToolStatus::Completed,
            Some(error) if is_cancellation(&error) => ToolStatus::Cancelled,
            _ => ToolStatus::Failed,
        };
        let name = payload.tool_name.str().unwrap_or_default();
        let tool = ToolCall { name: &name, args: payload.tool_input };
        let mut update = ToolUpdate::new(&call.id);
        if let Some(child) = &call.child {
            let ending = match status {
                ToolStatus::Completed => child_ending(&display, &output),
                ToolStatus::Cancelled => Status::Cancelled.into(),
                _ => Status::Failed.into(),
            };
            let report: Lazy<'_> = if ending.status == Status::Completed { display.result } else { Lazy::default() };
            if let Some(text) = report_text(report) {
                out.emit(context.event_about(child, EventKind::Report { text }));
            }
            update = update.outcome(ending.status);
            // Use Strong, so that the reducer does not blame a failure on a cancellation that follows it.
            out.emit(context.event_about(child, ending).rank(Rank::Strong));
        } else if status == ToolStatus::Completed {
            update = tool.update(&call.id, None, &context.agent, out.scope());
            complete_input(&mut update, &display, &output);
            if let Some(path) = tool.edited_path(&display) {
                out.emit(context.event(EventKind::FileModified { path }));
            } else if let Some(plan) = tool.plan(&display) {
                out.emit(context.event(plan));
            }
        }
        out.emit(context.event(update.status(status).output(output)));
    }

    /// Gives up on the open calls, and gives their children this status.
    pub fn end_all(&mut self, status: Status, context: &EventContext, out: &mut Output<'_>) {
        for call in self.open.drain(..) {
            if status == Status::Cancelled {
                out.emit(context.event(ToolUpdate::new(call.id).status(ToolStatus::Cancelled)));
            }
            if let Some(child) = call.child {
                out.emit(context.event_about(child, status));
            }
        }
    }
}
