//! Requests for permission, and who is waiting on them.

use super::Normalizer;
use super::updates::Frame;
use super::wire::{Choice, Params, Update};
use crate::decode::Lazy;
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Permission, PermissionOption, Status};

/// An agent asks about a few calls at a time. Past this, the oldest request is taken as answered unseen.
const MAX_PENDING: usize = 256;

#[derive(Debug)]
pub(super) struct PendingPermission {
    id: String,
    request: Permission,
}

impl Normalizer {
    pub(super) fn request_permission(&mut self, session: &AgentId, id: Lazy<'_>, params: &Params<'_>) {
        let frame = Frame::from(params.tool_call.object::<Update<'_>>());
        let call = frame.update.tool_call_id.filled().map(ToolCallId::from);
        // Qwen Code names a child's call without naming the child.
        let speaker = self.speaker(session, &frame);
        let agent = call
            .as_ref()
            .map_or(speaker.clone(), |call| self.open_calls.latest_owner(call).unwrap_or(&speaker).clone());
        let agent = if speaker == AgentId::root() { agent } else { speaker };
        if call.is_some() {
            self.tool(&agent, &frame);
        }
        let option = |option: Lazy<'_>| {
            let option: Choice<'_> = option.object();
            Some(PermissionOption::new(
                option.option_id.str()?,
                option.name.str().unwrap_or_default(),
                option.kind.str().unwrap_or_default(),
            ))
        };
        let options = params.options.items().into_iter().filter_map(option).collect();
        let request = Permission::new(id.parse::<serde_json::Value>().unwrap_or_default(), &agent, options);
        let request = request.tool_call_id(call).title(frame.update.title.filled());
        if self.permissions.len() == MAX_PENDING {
            self.settle(0, None);
        }
        self.emit(&agent, request.clone());
        self.set_status(&agent, Status::Waiting, frame.update.title.filled());
        self.permissions.push(PendingPermission { id: id.json().to_owned(), request });
    }

    pub(super) fn answer_permission(&mut self, id: Lazy<'_>, outcome: Lazy<'_>) {
        if let Some(index) = self.permissions.iter().position(|pending| pending.id == id.json()) {
            self.settle(index, outcome.object::<Choice<'_>>().option_id.str().map(Into::into));
        }
    }

    /// Settles requests whose answer was not seen, because their call or their agent has moved on.
    pub(super) fn drop_permissions(&mut self, agent: &AgentId, call: Option<&ToolCallId>) {
        let concerns = |request: &Permission| {
            request.agent_id == *agent && (call.is_none() || request.tool_call_id.as_ref() == call)
        };
        while let Some(index) = self.permissions.iter().position(|pending| concerns(&pending.request)) {
            self.settle(index, None);
        }
    }

    fn settle(&mut self, index: usize, selected_option_id: Option<String>) {
        let request = self.permissions.remove(index).request;
        let agent = request.agent_id.clone();
        self.emit(&agent, Permission { pending: false, selected_option_id, ..request });
        let still_asks = self.permissions.iter().any(|pending| pending.request.agent_id == agent);
        if !still_asks && self.turn(&agent).status == Some(Status::Waiting) {
            self.set_status(&agent, Status::Running, None);
        }
    }
}
