//! The JSON structures of Qwen Code's hook payloads, and the envelope that says which session a payload is about.

use super::prompt::typed_text;
use super::records::Function;
use crate::harness::HookEnvelope;

records! {
    "snake_case";
    /// A hook's payload, or one of the `tool_calls` in that of `PostToolBatch`.
    HookPayload {
        hook_event_name, session_id, cwd, model, source, agent_id, agent_type, prompt, submitted_prompt,
        tool_name, tool_input, tool_use_id, tool_call_id, tool_response, tool_calls, status, error, error_details,
        is_interrupt, last_assistant_message, background_tasks, context_limit, input_tokens, notification_type,
    }
    /// The `tool_response` of `PostToolUse`, or of a call in a batch.
    ToolResponse {
        #[serde(rename = "llmContent")] llm_content, #[serde(rename = "returnDisplay")] return_display, error,
    }
    ListedTask { id, status }
}

impl<'a> HookPayload<'a> {
    /// `tool_call_id` is the id in the transcript. `tool_use_id` is made up for the hooks.
    pub fn call(&self) -> Function<'a> {
        let id = if self.tool_call_id.filled().is_some() { self.tool_call_id } else { self.tool_use_id };
        Function { id, name: self.tool_name, args: self.tool_input, ..Function::default() }
    }

    /// `UserPromptSubmit` also fires before tool results are sent to the model, and then has no words of the user's.
    pub fn typed_prompt(&self) -> Option<String> {
        Some(typed_text(&self.prompt.str().unwrap_or_default(), self.submitted_prompt))
            .filter(|text| !text.trim().is_empty())
    }
}

/// Unlike the common form, a `UserPromptSubmit` is a prompt only if it has words of the user's.
pub(super) fn envelope_of(payload: &[u8]) -> Option<HookEnvelope> {
    let hook: HookPayload<'_> = serde_json::from_slice(payload).ok()?;
    if hook.hook_event_name.is("UserPromptSubmit") && hook.typed_prompt().is_none() {
        return Some(HookEnvelope::new(hook.session_id.str()?));
    }
    HookEnvelope::from_common_form(payload)
}
