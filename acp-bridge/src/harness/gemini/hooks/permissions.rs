//! `PermissionRequests`: shows that a session waits for permission, which no transcript records.
//!
//! The payload does not say which agent asks, so the root is shown as waiting. No hook reports the answer either. The
//! request counts as answered when a call or the turn ends.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{AgentId, Permission};
use serde_json::Value;

use super::Payload;
use crate::harness::Output;
use crate::harness::gemini::launch::is_launch_tool;
use crate::harness::kit::EventContext;

const SHELL: &str = "run_shell_command";

records! {
    /// What a request is about.
    Details { r#type, title }
}

#[derive(Default)]
pub(super) struct PermissionRequests {
    /// The terminal asks one question at a time.
    open: Option<OpenRequest>,
    running_children: usize,
}

struct OpenRequest {
    request: Permission,
    /// The tools that the request can be about. Empty if it can be any.
    tools: &'static [&'static str],
}

impl PermissionRequests {
    pub fn on_event(&mut self, event: &str, payload: &Payload<'_>, context: &EventContext, out: &mut Output<'_>) {
        let tool = payload.tool_name.str().unwrap_or_default();
        match event {
            "Notification" => self.open_request(payload, context, out),
            "BeforeTool" if is_launch_tool(&tool) => self.running_children += 1,
            "AfterTool" => {
                // While one child waits, the calls of the others go on ending.
                let is_other = |open: &OpenRequest| !open.tools.is_empty() && !open.tools.contains(&&*tool);
                if self.running_children < 2 || !self.open.as_ref().is_some_and(is_other) {
                    self.close_request(context, out);
                }
                if is_launch_tool(&tool) {
                    self.running_children = self.running_children.saturating_sub(1);
                }
            }
            "BeforeAgent" | "AfterAgent" | "SessionStart" | "SessionEnd" => {
                self.running_children = 0;
                self.close_request(context, out);
            }
            _ => {}
        }
    }

    fn open_request(&mut self, payload: &Payload<'_>, context: &EventContext, out: &mut Output<'_>) {
        let details: Details<'_> = payload.details.object();
        // The transcript has a question with its options, and its call already makes the agent wait.
        if !payload.notification_type.is("ToolPermission") || details.r#type.is("ask_user") {
            return;
        }
        self.close_request(context, out);
        let mut title = [details.title, payload.message].into_iter().find_map(Lazy::filled).map(String::from);
        let mut tools: &[&str] = &[];
        if details.r#type.is("exec") {
            // With the title of its call, the wait also ends when the transcript shows the end of that call.
            let call = payload.details.object::<ToolInput<'_>>().describe(SHELL, ToolUpdate::new(""));
            title = call.title.value().cloned();
            tools = &[SHELL];
        } else if details.r#type.is("edit") {
            tools = &["write_file", "replace"];
        }
        let request = Permission::new(Value::Null, AgentId::root(), Vec::new()).title(title);
        out.emit(context.event(request.clone()));
        self.open = Some(OpenRequest { request, tools });
    }

    fn close_request(&mut self, context: &EventContext, out: &mut Output<'_>) {
        if let Some(OpenRequest { mut request, .. }) = self.open.take() {
            request.pending = false;
            out.emit(context.event(request));
        }
    }
}
