//! Builds the ACP updates with which an agent tells its client about a *launch*, a tool call that starts a subagent.
//! The updates use Qwen Code's format, and each says whether the subagent's session can be opened yet.

use offshoot_sdk::{Launch, Readiness, Status, ToolCallId};
use serde_json::{Value, json};

/// Builds the ACP updates for one launch, that is, a tool call that starts a child agent. Each method that returns JSON
/// gives the `update` field of a `session/update` notification for you to send.
///
/// Every update of the launch, including the result, has `subagentSessionReady`. That flag is false until you call
/// [`ready`](Self::ready), and stays true afterwards.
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
    /// Creates the handle of a launch whose child does not exist yet.
    pub fn new(call: impl Into<ToolCallId>, launch: Launch) -> Self {
        Self { call: call.into(), launch, readiness: Readiness::NOT_READY }
    }

    /// Whether [`ready`](Self::ready) has been called.
    pub fn is_ready(&self) -> bool {
        self.readiness.is_ready()
    }

    /// Returns the first update, which can be sent while the model is still writing the call's arguments.
    pub fn preparing(&self) -> Value {
        let mut update = self.tool_call_update(
            json!({"status": "pending", "title": self.title(), "kind": "other", "rawInput": self.arguments()}),
        );
        update["sessionUpdate"] = "tool_call".into();
        update["_meta"]["phase"] = "preparing".into();
        update
    }

    /// Stores the final arguments of the call, and returns the update that says that the call has started.
    pub fn started(&mut self, launch: Launch) -> Value {
        self.launch = launch;
        self.tool_call_update(json!({"status": "in_progress", "title": self.title(), "rawInput": self.arguments()}))
    }

    /// Returns the update that says that the child can be opened. Call this only after the child's task is registered
    /// and its transcript exists.
    pub fn ready(&mut self) -> Value {
        self.readiness.latch(Readiness::READY);
        self.tool_call_update(json!({}))
    }

    /// Returns an update that shows a line of progress text on the call.
    pub fn progress(&self, text: &str) -> Value {
        self.tool_call_update(json!({"status": "in_progress", "content": content(text)}))
    }

    /// Adds this launch's call id and agent type to the `_meta` of one of the child's updates, so that clients show the
    /// update as the child's.
    #[doc(alias = "tag_child_update", alias = "parentToolCallId")]
    pub fn of_child(&self, mut update: Value) -> Value {
        if let Some(meta) =
            update.as_object_mut().and_then(|update| update.entry("_meta").or_insert(json!({})).as_object_mut())
        {
            meta.insert("parentToolCallId".into(), json!(self.call));
            meta.insert("subagentType".into(), self.agent_type().into());
        }
        update
    }

    /// Returns the update with the call's result. [`Status::Running`] means that the call returns while the child
    /// continues in the background.
    pub fn result(&self, outcome: Status, text: &str) -> Value {
        // ACP version 1 has no status for a cancelled call, so only `rawOutput` can say that it was cancelled.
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

    /// Returns the call's arguments, with the names that Qwen Code's `agent` tool uses.
    pub(super) fn arguments(&self) -> Value {
        let Launch { description, prompt, background, .. } = &self.launch;
        json!({"description": description, "prompt": prompt, "subagent_type": self.agent_type(), "run_in_background": background})
    }

    /// Returns Qwen Code's `task_execution` object, which is `rawOutput` in ACP and `resultDisplay` in a transcript.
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

    /// Adds the fields that every update of this launch has to `fields`.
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
