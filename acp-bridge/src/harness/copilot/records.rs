//! The envelope that all of Copilot CLI's events share, and the list of their types.

use offshoot_sdk::decode::Lazy;

records! {
    /// One event. Its `parentId` is only the event before it, and says nothing about the tree.
    Record { r#type, data, id, timestamp, agent_id, ephemeral, session_id, exit_code }
    /// The `data` of `session.start` or `session.resume`.
    SessionStart { session_id, copilot_version, selected_model, context, session_was_active, continue_pending_work }
    SessionContext { cwd }
    /// The fields of `data` that the events of a conversation use. No event has all of them.
    Data {
        parent_tool_call_id, content, message, model, source, delivery, is_autopilot_continuation, attachments,
        message_id, api_call_id, chunk_index, chunk_count, phase, output_tokens, reasoning_text, reasoning_id,
        delta_content, tool_requests,
        tool_call_id, tool_name, arguments, success, result, error, file_edits, shell_execution, tool_usage,
        request_id, permission_request, resolved_by_hook, response,
        agent_name, agent_display_name, agent_description, execution_mode, parent_id, cancelled, duration_ms,
        usage, compaction_tokens_used, agent_metrics, model_metrics, shutdown_type, error_reason,
        info_type, new_model, new_mode, summary, outcome, kind,
    }
}

impl Record<'_> {
    pub fn kind(&self) -> Option<RecordKind> {
        RecordKind::of(&self.r#type.str()?)
    }
}

impl SessionStart<'_> {
    pub fn cwd(&self) -> Option<String> {
        self.context.object::<SessionContext<'_>>().cwd.filled().map(String::from)
    }
}

impl<'a> Data<'a> {
    /// Whether a record of the type `session.info` says that the session with this id began as a fork.
    pub fn starts_fork(&self, session: &str) -> bool {
        self.info_type.is("fork") && self.message.json().contains(session)
    }

    /// The id of the launch that an event of a child names.
    pub fn launch(&self, kind: RecordKind) -> Lazy<'a> {
        let is_about_child = matches!(kind, RecordKind::ChildStarted | RecordKind::ChildDone | RecordKind::ChildFailed);
        if is_about_child { self.tool_call_id } else { self.parent_tool_call_id }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RecordKind {
    Start,
    Resume,
    Shutdown,
    /// The last line of headless output.
    Result,
    Prompt,
    RequestStart,
    Reply,
    ReplyDelta,
    Thought,
    ThoughtDelta,
    CallStart,
    UserCall,
    CallEnd,
    PermissionAsked,
    PermissionAnswered,
    QuestionAnswered,
    ChildStarted,
    ChildDone,
    ChildFailed,
    Notification,
    Info,
    Error,
    Abort,
    TaskComplete,
    Usage,
    Compaction,
    ModelChange,
    ModeChange,
    /// An event that says nothing about agents or their conversations.
    Ignored,
}

impl RecordKind {
    /// Returns `None` for a type that is not known.
    pub fn of(name: &str) -> Option<Self> {
        Some(match name {
            "session.start" => Self::Start,
            "session.resume" => Self::Resume,
            "session.shutdown" => Self::Shutdown,
            "result" => Self::Result,
            "user.message" => Self::Prompt,
            "assistant.turn_start" => Self::RequestStart,
            "assistant.message" => Self::Reply,
            "assistant.message_delta" => Self::ReplyDelta,
            "assistant.reasoning" => Self::Thought,
            "assistant.reasoning_delta" => Self::ThoughtDelta,
            "tool.execution_start" => Self::CallStart,
            "tool.user_requested" => Self::UserCall,
            "tool.execution_complete" => Self::CallEnd,
            "permission.requested" => Self::PermissionAsked,
            "permission.completed" => Self::PermissionAnswered,
            "human_response.recorded" => Self::QuestionAnswered,
            "subagent.started" => Self::ChildStarted,
            "subagent.completed" => Self::ChildDone,
            "subagent.failed" => Self::ChildFailed,
            "system.notification" => Self::Notification,
            "session.info" | "session.warning" => Self::Info,
            "session.error" => Self::Error,
            "abort" => Self::Abort,
            "session.task_complete" => Self::TaskComplete,
            "session.usage_record" => Self::Usage,
            "session.compaction_complete" => Self::Compaction,
            "session.model_change" => Self::ModelChange,
            "session.mode_changed" => Self::ModeChange,
            _ if is_ignored(name) => Self::Ignored,
            _ => return None,
        })
    }

    /// Whether the event is part of a conversation, and not bookkeeping that merely opening a session also writes.
    pub fn is_conversation(self) -> bool {
        matches!(
            self,
            Self::Prompt | Self::Reply | Self::CallStart | Self::UserCall | Self::ChildStarted | Self::ChildFailed
        )
    }
}

fn is_ignored(name: &str) -> bool {
    let Some((group, event)) = name.split_once('.') else { return false };
    match group {
        // The events of `model` repeat a compaction's usage and the whole conversation.
        "hook" | "model" | "skill" | "permission" | "mcp" | "tool_search" | "external_tool" => true,
        "system" => event == "message",
        "subagent" => matches!(event, "selected" | "deselected" | "configured"),
        "assistant" => event == "turn_end" || event.starts_with("fusion_"),
        "session" => {
            ["fusion_", "schedule_", "canvas."].iter().any(|prefix| event.starts_with(prefix))
                || IGNORED_SESSION_EVENTS.contains(&event)
        }
        _ => false,
    }
}

const IGNORED_SESSION_EVENTS: &[&str] = &[
    "auto_mode_resolved",
    "autopilot_objective_changed",
    "binary_asset",
    "compaction_start",
    "completion_receipt",
    "context_changed",
    "context_cleared",
    "handoff",
    "mode_notice_delivered",
    "model_deselected",
    "permission_recovery",
    "permissions_changed",
    "plan_changed",
    "remote_steerable_changed",
    "request_body_compression_disabled",
    "session_limits_changed",
    "title_changed",
    "truncation",
    "usage_checkpoint",
    "workspace_file_changed",
];
