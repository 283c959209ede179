//! Tells Qwen Code's three formats from those of other programs. Its hook payloads and its headless output imitate
//! Claude Code's, so only the keys that Qwen Code alone writes count.

use offshoot_sdk::decode::Lazy;

use super::records::Message;
use crate::harness::Format;

records! {
    "snake_case";
    FormatProbe {
        r#type, uuid, message, #[serde(rename = "systemPayload")] system_payload,
        hook_event_name, timestamp, transcript_path, tool_call_id, submitted_prompt, prompt_id, cursor_version, turn_id,
        session_id, qwen_code_version, usage, error, data, event,
    }
    NestedProbe { r#type, usage, total_tokens, task_id, message }
}

pub(super) fn format_of(record: &[u8]) -> Option<Format> {
    let shape: FormatProbe<'_> = serde_json::from_slice(record).ok()?;
    if shape.hook_event_name.is_some() {
        return is_own_hook(&shape).then_some(Format::Hooks);
    }
    let has_body = shape.message.object::<Message<'_>>().parts.is_some() || shape.system_payload.is_some();
    if shape.uuid.is_some() && has_body {
        return Some(Format::Transcript);
    }
    (shape.session_id.is_some() && is_own_output(&shape)).then_some(Format::Stream)
}

fn is_own_hook(hook: &FormatProbe<'_>) -> bool {
    let names_own_file = || {
        let path = hook.transcript_path.str().unwrap_or_default();
        let folders: Vec<_> = path.rsplit(['/', '\\']).skip(1).take(4).collect();
        matches!(folders[..], ["chats", _, "projects", ..] | [_, "chats", _, "projects"])
    };
    // A prompt id has the form `<session>#<agent>#<round>`.
    let has_own_prompt_id = || hook.prompt_id.str().is_some_and(|id| id.matches('#').count() >= 2);
    let has_own_key = hook.tool_call_id.is_some() || hook.submitted_prompt.is_some() || has_own_prompt_id();
    !is_foreign(hook) && (names_own_file() || (hook.timestamp.is_some() && has_own_key))
}

/// Whether a hook's payload shows that Cursor, Codex or Gemini CLI sent it.
pub(super) fn is_foreign_hook(payload: &[u8]) -> bool {
    serde_json::from_slice(payload).is_ok_and(|hook| is_foreign(&hook))
}

fn is_foreign(hook: &FormatProbe<'_>) -> bool {
    let event = hook.hook_event_name.str().unwrap_or_default();
    hook.cursor_version.is_some() || hook.turn_id.is_some() || event.starts_with("Before") || event.starts_with("After")
}

fn is_own_output(line: &FormatProbe<'_>) -> bool {
    fn nested(value: Lazy<'_>) -> NestedProbe<'_> {
        value.object()
    }
    match &*line.r#type.str().unwrap_or_default() {
        "system" => line.qwen_code_version.is_some() || nested(line.data).task_id.is_some(),
        "assistant" => nested(nested(line.message).usage).total_tokens.is_some(),
        "result" => nested(line.usage).total_tokens.is_some() || nested(line.error).message.is_some(),
        "stream_event" => nested(line.event).r#type.is("goal_state"),
        _ => false,
    }
}
