//! The JSON structures of Qwen Code's transcript records and sidecars, and the functions that convert their statuses,
//! tool names and token counts.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{Attachment, AttachmentKind, Status, Tokens, ToolStatus};

records! {
    Record {
        uuid, parent_uuid, session_id, timestamp, cwd, r#type, subtype, provenance, agent_id, agent_name, model,
        message, usage_metadata, tool_call_result, system_payload, forked_from, context_window_size,
    }
    Message { role, parts }
    Part { text, thought, function_call, function_response, inline_data, file_data }
    /// A part's `inlineData` or `fileData`.
    Media { mime_type, data, file_uri, display_name }
    Function { id, name, args, response, parts }
    Response { output, error }
    /// The arguments of a launch that `ToolInput` does not have. `name` is a teammate's name.
    LaunchArguments { name, #[serde(rename = "run_in_background")] run_in_background }
    CallResult { call_id, status, error, result_display }
    ResultDisplay {
        r#type, status, subagent_name, subagent_session_ready, execution_summary, terminate_reason, team_name, action,
    }
    UsageMetadata {
        prompt_token_count, candidates_token_count, cached_content_token_count, cache_creation_token_count,
        thoughts_token_count, tool_use_prompt_token_count, total_token_count,
    }
    Payload {
        call_id, subagent_session_ready, background_task, display_text, hook_context, ui_event, state, custom_title,
        history, compressed_history,
    }
    BackgroundTask { task_id, status, kind }
    AgentMeta {
        agent_id, agent_type, description, tool_use_id, parent_agent_id, status, is_backgrounded, created_at,
        last_updated_at, last_error, model, persisted_cli_flags,
    }
}

/// The text that stands for a part's inline data in a prompt.
pub(super) const INLINE_PLACEHOLDER: &str = "[image]";

impl Part<'_> {
    /// The image, sound or file in this part, if it has one.
    pub fn attachment(&self) -> Option<Attachment> {
        let media: Media<'_> = [self.inline_data, self.file_data].into_iter().find(|media| media.is_some())?.object();
        let mime_type = media.mime_type.filled();
        let kind = match mime_type.as_deref().and_then(|mime_type| mime_type.split('/').next()) {
            Some("image") => AttachmentKind::Image,
            Some("audio") => AttachmentKind::Audio,
            _ if self.inline_data.is_some() => AttachmentKind::Resource,
            _ => AttachmentKind::Link,
        };
        let attachment = Attachment::new(kind).mime_type(mime_type).name(media.display_name.filled());
        Some(attachment.data(media.data.filled()).uri(media.file_uri.filled()))
    }
}

/// The status of a finished call. In a child's transcript, a failed call has no `status` field, so an `error` in the
/// result or the response also means failure.
pub(crate) fn result_status(result: &CallResult<'_>, response: &Response<'_>) -> ToolStatus {
    match result.status.str().as_deref() {
        Some("cancelled") => ToolStatus::Cancelled,
        Some("success") | None if !response.error.is_some() && !result.error.is_some() => ToolStatus::Completed,
        _ => ToolStatus::Failed,
    }
}

pub(super) fn parse_status(name: &str) -> Option<Status> {
    match name {
        "running" => Some(Status::Running),
        "completed" => Some(Status::Completed),
        "failed" | "error" => Some(Status::Failed),
        "cancelled" | "canceled" => Some(Status::Cancelled),
        _ => None,
    }
}

pub(super) fn tool_kind(name: &str) -> &'static str {
    match name {
        "read_file" | "read_many_files" => "read",
        "write_file" | "edit" | "replace" | "notebook_edit" => "edit",
        "run_shell_command" => "execute",
        "glob" | "grep_search" | "search_file_content" | "list_directory" => "search",
        "web_fetch" | "web_search" => "fetch",
        "todo_write" => "think",
        _ => "other",
    }
}

/// The token counts of a request, which transcripts, telemetry and headless output each name differently.
#[derive(Default)]
pub(super) struct TokenCounts<'a> {
    /// This includes `cached`.
    pub input: Lazy<'a>,
    pub cached: Lazy<'a>,
    pub output: Lazy<'a>,
    pub thoughts: Lazy<'a>,
    /// The input for tools that the provider runs itself.
    pub tool_input: Lazy<'a>,
    pub total: Lazy<'a>,
}

impl TokenCounts<'_> {
    /// Qwen Code stores the counts as the provider gives them. Most providers include the thoughts in the output, but
    /// Gemini does not, and only the total shows which. For example, input 1,000, output 10 and thoughts 4,000 with the
    /// total 5,010 give the output 4,010.
    pub fn tokens(&self) -> Tokens {
        let [input, cached, output, tool_input] =
            [self.input, self.cached, self.output, self.tool_input].map(|count| count.u64().unwrap_or(0));
        let thoughts = self.thoughts.u64();
        let (tool_input, thoughts_apart) = match self.total.u64().filter(|total| *total > 0) {
            Some(total) => {
                let rest = total.saturating_sub(input).saturating_sub(output);
                let tool_input = tool_input.min(rest);
                (tool_input, thoughts.unwrap_or(u64::MAX).min(rest - tool_input))
            }
            // The output cannot include more thoughts than it has tokens.
            None => (tool_input, thoughts.filter(|thoughts| *thoughts > output).unwrap_or(0)),
        };
        let uncached = input.saturating_sub(cached).saturating_add(tool_input);
        Tokens::new(uncached, 0, cached, output.saturating_add(thoughts_apart))
    }
}
