//! Decodes the requests for permission in headless output. With `--permission-prompt-tool stdio`, Claude Code writes a
//! `control_request` of subtype `can_use_tool`, and waits for a `control_response` with the same id on its input.

use std::collections::VecDeque;

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::{AgentId, EventKind, Permission, PermissionOption, Question, ToolCallId};
use serde_json::Value;

use crate::harness::claude::agent_decoder::{answered, is_question, title_of};

/// The output has responses only with `--replay-user-messages`, so requests must also be forgotten without one. No
/// session has this many open at once.
const MAX_REQUESTS: usize = 256;

records! {
    "snake_case";
    ControlRequest { subtype, tool_name, input, tool_use_id, agent_id, decision_reason }
    ControlResponse { request_id, response }
    Decision { behavior, #[serde(rename = "updatedInput")] updated_input }
}

/// The requests that have had no response in the output, oldest first.
#[derive(Default)]
pub(super) struct ControlRequests {
    open: VecDeque<OpenRequest>,
}

struct OpenRequest {
    id: Value,
    agent: AgentId,
    call: Option<ToolCallId>,
    event: EventKind,
}

impl ControlRequests {
    /// Returns the event for a request. The options' ids are the values of `behavior` in a response. A request to run
    /// the question tool is a question, because its response carries the answers.
    pub fn open(&mut self, id: Value, agent: &AgentId, request: &ControlRequest<'_>) -> EventKind {
        let tool = request.tool_name.str().unwrap_or_default();
        let call = request.tool_use_id.filled().map(ToolCallId::from);
        let event: EventKind = if is_question(&tool) {
            let fields = request.input.object::<ToolInput<'_>>().questions();
            Question::new(id.clone(), agent, fields).tool_call_id(call.clone()).into()
        } else {
            let options = vec![
                PermissionOption::new("allow", "Allow", "allow_once"),
                PermissionOption::new("deny", "Deny", "reject_once"),
            ];
            let permission = Permission::new(id.clone(), agent, options).tool_call_id(call.clone());
            permission.title(title_of(&tool, request.input)).description(request.decision_reason.filled()).into()
        };
        if self.open.len() == MAX_REQUESTS {
            self.open.pop_front();
        }
        self.open.push_back(OpenRequest { id, agent: agent.clone(), call, event: event.clone() });
        event
    }

    /// Ends the request with this id. `decision` is absent if the request was withdrawn or got an error.
    pub fn close(&mut self, id: Lazy<'_>, decision: Lazy<'_>) -> Option<(AgentId, EventKind)> {
        let id: Value = id.parse()?;
        let position = self.open.iter().position(|request| request.id == id)?;
        let Decision { behavior, updated_input } = decision.object();
        let behavior = behavior.filled();
        let action = match behavior.as_deref() {
            Some("allow") => "accept",
            Some(_) => "decline",
            None => "cancel",
        };
        Some(self.open.remove(position)?.end(behavior.as_deref(), Some(action), updated_input))
    }

    /// Ends the request of a call that shows progress or has a result. It was answered, but the output does not say
    /// how.
    pub fn close_for_call(&mut self, call: &str) -> Option<(AgentId, EventKind)> {
        let position = self.open.iter().position(|request| request.call.as_deref() == Some(call))?;
        Some(self.open.remove(position)?.end(None, None, Lazy::default()))
    }
}

impl OpenRequest {
    fn end(mut self, behavior: Option<&str>, action: Option<&str>, updated_input: Lazy<'_>) -> (AgentId, EventKind) {
        match &mut self.event {
            EventKind::Permission(permission) => {
                permission.pending = false;
                permission.selected_option_id = behavior.map(String::from);
            }
            EventKind::Question(question) => {
                question.pending = false;
                question.action = action.map(String::from);
                question.fields = answered(std::mem::take(&mut question.fields), updated_input);
            }
            _ => {}
        }
        (self.agent, self.event)
    }
}
