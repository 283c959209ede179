use offshoot_sdk::{Launch, Readiness, Status, ToolCallId};
use serde_json::{Value, json};

/// One launch, as its agent reports it. Each method gives the `update` of an ACP `session/update` to send.
///
/// Every frame and the result carry `subagentSessionReady`: false until [`ready`](Self::ready), and true ever after.
///
/// ```
/// use offshoot_acp_bridge::produce::LaunchHandle;
/// use offshoot_sdk::{Launch, Status};
///
/// let mut launch = LaunchHandle::new("call-1", Launch::new().description("Survey the tests"));
/// assert_eq!(launch.preparing()["_meta"]["subagentSessionReady"], false);
/// // Register the task and create its transcript here.
/// launch.ready();
/// assert_eq!(launch.result(Status::Failed, "Out of quota")["rawOutput"]["subagentSessionReady"], true);
/// ```
#[derive(Clone, Debug)]
pub struct LaunchHandle {
    call: ToolCallId,
    launch: Launch,
    readiness: Readiness,
}

impl LaunchHandle {
    /// A launch whose child does not exist yet.
    pub fn new(call: impl Into<ToolCallId>, launch: Launch) -> Self {
        Self { call: call.into(), launch, readiness: Readiness::NOT_READY }
    }

    /// Whether [`ready`](Self::ready) has been called.
    pub fn is_ready(&self) -> bool {
        self.readiness.is_ready()
    }

    /// The first frame, which can be sent while the model is still writing the call.
    pub fn preparing(&self) -> Value {
        let mut update = self.tool_call_update(
            json!({"status": "pending", "title": self.title(), "kind": "other", "rawInput": self.arguments()}),
        );
        update["sessionUpdate"] = "tool_call".into();
        update["_meta"]["phase"] = "preparing".into();
        update
    }

    /// The call has begun, with its arguments as they finally are.
    pub fn started(&mut self, launch: Launch) -> Value {
        self.launch = launch;
        self.tool_call_update(json!({"status": "in_progress", "title": self.title(), "rawInput": self.arguments()}))
    }

    /// The child can be opened. Call this once its task is registered and its transcript exists, and no sooner.
    pub fn ready(&mut self) -> Value {
        self.readiness.latch(Readiness::READY);
        self.tool_call_update(json!({}))
    }

    /// A line about what goes on.
    pub fn progress(&self, text: &str) -> Value {
        self.tool_call_update(json!({"status": "in_progress", "content": content(text)}))
    }

    /// Tags an update of the child's own, so that it is shown as the child's.
    pub fn of_child(&self, mut update: Value) -> Value {
        if let Some(meta) =
            update.as_object_mut().and_then(|update| update.entry("_meta").or_insert(json!({})).as_object_mut())
        {
            meta.insert("parentToolCallId".into(), json!(self.call));
            meta.insert("subagentType".into(), self.agent_type().into());
        }
        update
    }

    /// The call's result. [`Status::Running`] means that it returns while its child goes on in the background.
    pub fn result(&self, outcome: Status, text: &str) -> Value {
        // ACP version 1 has no cancelled call, so the display says that.
        let status =
            if matches!(outcome, Status::Failed | Status::Cancelled | Status::Lost) { "failed" } else { "completed" };
        self.tool_call_update(
            json!({"status": status, "content": content(text), "rawOutput": self.display(outcome, text)}),
        )
    }

    pub(super) fn call(&self) -> &ToolCallId {
        &self.call
    }

    pub(super) fn launch(&self) -> &Launch {
        &self.launch
    }

    pub(super) fn agent_type(&self) -> &str {
        self.launch.agent_type.as_deref().unwrap_or("general-purpose")
    }

    pub(super) fn arguments(&self) -> Value {
        let Launch { description, prompt, background, .. } = &self.launch;
        json!({"description": description, "prompt": prompt, "subagent_type": self.agent_type(), "run_in_background": background})
    }

    pub(super) fn display(&self, outcome: Status, text: &str) -> Value {
        let mut display = json!({
            "type": "task_execution",
            "subagentName": self.agent_type(),
            "taskDescription": self.launch.description,
            "subagentSessionReady": self.readiness,
            "status": match outcome {
                Status::Running | Status::Waiting => "background",
                Status::Completed | Status::Cancelled => outcome.as_str(),
                _ => "failed",
            },
        });
        if !outcome.is_active() {
            display[if outcome == Status::Completed { "result" } else { "terminateReason" }] = text.into();
        }
        display
    }

    fn title(&self) -> String {
        self.launch.description.as_ref().map_or("Agent".to_owned(), |description| format!("Agent: {description}"))
    }

    fn tool_call_update(&self, mut fields: Value) -> Value {
        fields["sessionUpdate"] = "tool_call_update".into();
        fields["toolCallId"] = json!(self.call);
        fields["_meta"] = json!({"toolName": "agent", "subagentSessionReady": self.readiness});
        fields
    }
}

fn content(text: &str) -> Value {
    json!([{"type": "content", "content": {"type": "text", "text": text}}])
}
