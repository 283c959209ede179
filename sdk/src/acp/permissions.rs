//! Tracks ACP permission requests, in which an agent asks the user to allow a tool call. An agent has the status
//! `Waiting` from its request until all of its requests are resolved.

use super::Normalizer;
use super::updates::ParsedUpdate;
use super::wire::{Params, Update, WireOption};
use crate::decode::Lazy;
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Permission, PermissionOption, Status};

/// The most requests that can be pending, which bounds memory. An agent normally asks about only a few calls at a time.
/// At this limit, the normalizer assumes that the oldest request got an answer that it did not see.
const MAX_PENDING: usize = 256;

/// A permission request that has no answer yet.
#[derive(Debug)]
pub(super) struct PendingPermission {
    /// The id of the request as JSON text, for matching the response.
    id: String,
    request: Permission,
}

impl Normalizer {
    /// Emits a permission request and its tool call, and marks the agent that asks as waiting.
    pub(super) fn on_permission_request(&mut self, session: &AgentId, id: Lazy<'_>, params: &Params<'_>) {
        let parsed = ParsedUpdate::from(params.tool_call.object::<Update<'_>>());
        let call = parsed.update.tool_call_id.filled().map(ToolCallId::from);
        // Some agents, such as Qwen Code, ask about a child's call on the root's session, and do not name the child. So
        // a request that seems to be the root's belongs to the agent that has that call open.
        let target_agent = self.target_agent(session, &parsed);
        let agent = call
            .as_ref()
            .map_or(target_agent.clone(), |call| self.open_calls.latest_owner(call).unwrap_or(&target_agent).clone());
        let agent = if target_agent == AgentId::root() { agent } else { target_agent };
        if call.is_some() {
            self.on_tool_update(&agent, &parsed);
        }
        let option = |option: Lazy<'_>| {
            let option: WireOption<'_> = option.object();
            Some(PermissionOption::new(
                option.option_id.str()?,
                option.name.str().unwrap_or_default(),
                option.kind.str().unwrap_or_default(),
            ))
        };
        let options = params.options.items().into_iter().filter_map(option).collect();
        let request = Permission::new(id.parse::<serde_json::Value>().unwrap_or_default(), &agent, options);
        let request = request.tool_call_id(call).title(parsed.update.title.filled());
        if self.permissions.len() == MAX_PENDING {
            self.resolve_permission(0, None);
        }
        self.emit(&agent, request.clone());
        self.set_status(&agent, Status::Waiting, parsed.update.title.filled());
        self.permissions.push(PendingPermission { id: id.json().to_owned(), request });
    }

    pub(super) fn on_permission_response(&mut self, id: Lazy<'_>, outcome: Lazy<'_>) {
        if let Some(index) = self.permissions.iter().position(|pending| pending.id == id.json()) {
            self.resolve_permission(index, outcome.object::<WireOption<'_>>().option_id.str().map(Into::into));
        }
    }

    /// Resolves an agent's requests about `call`, or all of its requests if `call` is `None`. This is for requests
    /// whose answer was not seen, but whose call has started or ended, or whose turn has ended.
    pub(super) fn resolve_stale_permissions(&mut self, agent: &AgentId, call: Option<&ToolCallId>) {
        let concerns = |request: &Permission| {
            request.agent_id == *agent && (call.is_none() || request.tool_call_id.as_ref() == call)
        };
        while let Some(index) = self.permissions.iter().position(|pending| concerns(&pending.request)) {
            self.resolve_permission(index, None);
        }
    }

    /// Emits the request at `index` as resolved. A waiting agent runs again if it has no other pending request.
    fn resolve_permission(&mut self, index: usize, selected_option_id: Option<String>) {
        let request = self.permissions.remove(index).request;
        let agent = request.agent_id.clone();
        self.emit(&agent, Permission { pending: false, selected_option_id, ..request });
        let has_pending = self.permissions.iter().any(|pending| pending.request.agent_id == agent);
        if !has_pending && self.turn(&agent).status == Some(Status::Waiting) {
            self.set_status(&agent, Status::Running, None);
        }
    }
}
