//! Lists the known types of rollout records, so that unknown ones can give a diagnostic. Also classifies a line without
//! parsing it, so that a read which only counts tokens can skip most lines.

use std::sync::LazyLock;

use memchr::memmem::Finder;

pub(super) fn is_known_record(kind: &str) -> bool {
    matches!(kind, "session_meta" | "turn_context" | "response_item" | "event_msg" | "token_usage_record")
        || matches!(kind, "compacted" | "inter_agent_communication")
}

/// Whether a record is internal to Codex. Its payload may have any shape.
pub(super) fn is_ignored_record(kind: &str) -> bool {
    const IGNORED: &str = "world_state inter_agent_communication_metadata security_risk_score realtime_item \
        dynamic_tools_updated retained_context";
    IGNORED.split(' ').any(|ignored| ignored == kind)
}

pub(super) fn is_model_output(item: &str) -> bool {
    item == "reasoning" || item.ends_with("_call")
}

/// Whether a response item is ignored, because an event repeats it or because it is internal to Codex.
pub(super) fn is_ignored_item(item: &str) -> bool {
    const IGNORED: &str = "message reasoning additional_tools configuration_update ghost_snapshot \
        compaction compaction_summary compaction_trigger context_compaction other";
    IGNORED.split(' ').any(|ignored| ignored == item)
}

/// Whether an event or its item is ignored, because a response item repeats it or because it is internal to Codex.
pub(super) fn is_ignored_event(event: &str) -> bool {
    const IGNORED: &str = "thread_name_updated thread_goal_updated context_compacted \
        entered_review_mode exited_review_mode undo_completed guardian_assessment dynamic_tool_call_request \
        collab_waiting_end collab_close_end collab_resume_end collab_agent_interaction_end \
        ContextCompaction EnteredReviewMode ExitedReviewMode HookPrompt FunctionCallOutput";
    IGNORED.split(' ').any(|ignored| ignored == event)
}

/// What a line means to a read that only counts tokens.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum LineClass {
    /// The line must be parsed.
    Needed,
    /// The line is part of a model response, so token usage should follow. Its content does not matter.
    ModelOutput,
    /// The line can be skipped.
    Irrelevant,
}

/// Classifies a line by its first bytes, where Codex writes the record's type and then the payload's type.
///
/// A line with its keys in another order, or of a type that is not listed here, is `Needed`. So is any line that can
/// name a child. For example, a `function_call_output` is normally skipped, but not while a launch is open, because it
/// may hold the child's id.
pub(super) fn classify_line(line: &[u8], has_open_launch: bool) -> LineClass {
    static TYPE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(br#","type":""#));
    let head = &line[..line.len().min(320)];
    let Some(start) = TYPE.find(head).filter(|&start| memchr::memrchr(b'{', &head[..start]) == Some(0)) else {
        return LineClass::Needed;
    };
    let rest = &head[start + TYPE.needle().len()..];
    let has = |text: &str| memchr::memmem::find(rest, text.as_bytes()).is_some();
    let mut strings = rest.split(|&byte| byte == b'"');
    let record = strings.next().unwrap_or_default();
    let payload = strings.nth(5).unwrap_or_default();
    match (record, payload) {
        (b"response_item", b"reasoning" | b"custom_tool_call") => LineClass::ModelOutput,
        (b"response_item", b"function_call") if has(r#""name":""#) && !has("spawn_agent") => LineClass::ModelOutput,
        (b"response_item", b"message") if has(r#""role":"assistant""#) => LineClass::ModelOutput,
        (b"response_item", b"function_call_output") if !has_open_launch => LineClass::Irrelevant,
        (b"response_item", b"message" | b"custom_tool_call_output" | b"additional_tools" | b"tool_search_output")
        | (b"event_msg", b"agent_message" | b"agent_reasoning" | b"exec_command_end" | b"patch_apply_end")
        | (b"compacted" | b"world_state", _) => LineClass::Irrelevant,
        (b"event_msg", b"item_completed") => {
            let bulky = ["Reasoning", "CommandExecution", "AgentMessage", "FileChange", "McpToolCall"];
            let item =
                memchr::memmem::find(rest, br#""item":{"type":""#).map(|at| &rest[at + 16..]).unwrap_or_default();
            if bulky.iter().any(|kind| item.starts_with(kind.as_bytes())) {
                LineClass::Irrelevant
            } else {
                LineClass::Needed
            }
        }
        _ => LineClass::Needed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_in_the_usual_order_are_skipped() {
        let line = |rest: &str| format!(r#"{{"timestamp":"t","ordinal":1,"type":{rest}}}"#);
        let output = line(r#""response_item","payload":{"type":"function_call_output","output":"x"}"#);
        assert_eq!(classify_line(output.as_bytes(), true), LineClass::Needed);
        let cases = [
            (output, LineClass::Irrelevant),
            (line(r#""response_item","payload":{"type":"function_call","name":"wait"}"#), LineClass::ModelOutput),
            (line(r#""response_item","payload":{"type":"function_call","name":"spawn_agent"}"#), LineClass::Needed),
            (
                line(r#""event_msg","payload":{"type":"item_completed","item":{"type":"Reasoning"}}"#),
                LineClass::Irrelevant,
            ),
            (line(r#""event_msg","payload":{"type":"token_count"}"#), LineClass::Needed),
            (r#"{"payload":{"a":1,"type":"compacted"},"type":"event_msg"}"#.into(), LineClass::Needed),
        ];
        for (line, expected) in cases {
            assert_eq!(classify_line(line.as_bytes(), false), expected, "{line}");
        }
    }
}
