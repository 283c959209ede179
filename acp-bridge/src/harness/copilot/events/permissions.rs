//! Handles requests for permission. Such a request is written at once, and a child's other events with some delay, so
//! the request can come before the call that it is about.

use offshoot_sdk::Permission;
use offshoot_sdk::decode::Lazy;
use serde_json::Value;

use super::agent::Agent;
use crate::harness::Output;
use crate::harness::copilot::records::Data;

records! {
    /// The `permissionRequest` of a request, or the `result` of its answer.
    Fields { kind, tool_call_id, intention, full_command_text, file_name, path, url, tool_name }
}

/// A request that has no answer yet.
pub(super) struct OpenRequest {
    permission: Permission,
    /// Copilot's id of the call.
    call: Option<String>,
}

impl Agent {
    /// Makes the agent wait. The request gets no id, because only Copilot's own interface can answer it.
    pub fn on_permission_asked(&mut self, data: &Data<'_>, out: &mut Output<'_>) {
        if data.resolved_by_hook.bool() == Some(true) {
            return;
        }
        let request: Fields<'_> = data.permission_request.object();
        let call = request.tool_call_id.filled().map(String::from);
        let shown_id = |id: &str| self.open_calls.get(id).map_or_else(|| self.next_call_id(id), |call| call.id.clone());
        let subjects = [request.full_command_text, request.file_name, request.path, request.url, request.tool_name];
        let subject = subjects.into_iter().find_map(Lazy::filled);
        let permission = Permission::new(Value::Null, &self.context.agent, Vec::new())
            .tool_call_id(call.as_deref().map(shown_id))
            .title(request.intention.filled().or(subject.clone()))
            .description(subject);
        self.emit(permission.clone(), out);
        self.open_requests.insert(data.request_id.json().to_owned(), OpenRequest { permission, call });
    }

    pub fn on_permission_answered(&mut self, data: &Data<'_>, out: &mut Output<'_>) {
        let Some(OpenRequest { mut permission, call }) = self.open_requests.remove(data.request_id.json()) else {
            return;
        };
        if let Some(call) = call.and_then(|id| self.open_calls.get_mut(&id)) {
            let answer = data.result.object::<Fields<'_>>().kind;
            call.is_rejected = answer.is("denied-interactively-by-user") || answer.is("cancelled");
        }
        permission.pending = false;
        self.emit(permission, out);
    }
}
