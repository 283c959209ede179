//! Helpers that all harnesses use to decode tool calls and notifications.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::limits::MAX_INLINE_ATTACHMENT_BYTES;
use offshoot_sdk::{AgentId, Attachment, DiffOperation, Preview, RawJson, Scope, ToolCallId, ToolStatus};

/// The update for a call that has just been made, with as much of its input as `scope` wants for `agent`.
///
/// `name` is the harness's name for the tool, and `kind` is one of ACP's tool kinds, such as `read`, `edit` or
/// `execute`. `input` is the object that holds the call's arguments, from which the call's title, preview and
/// location are taken. The call's status is "in progress".
pub fn call_update(
    id: &ToolCallId,
    name: &str,
    kind: &str,
    input: Lazy<'_>,
    agent: &AgentId,
    scope: &Scope,
) -> ToolUpdate {
    let arguments: ToolInput<'_> = input.object();
    let update = arguments.describe(name, ToolUpdate::new(id)).tool_kind(kind).status(ToolStatus::InProgress);
    if !scope.wants_blocks(agent) {
        return update;
    }
    let mut preview = arguments.preview();
    if let Some(Preview::Diff { diffs }) = &mut preview {
        // A call that has no old text writes a whole file. Only its result shows whether that file existed.
        for diff in diffs.iter_mut().filter(|diff| diff.old_text.is_some()) {
            diff.operation = Some(DiffOperation::Modify);
        }
    }
    let location = if matches!(kind, "read" | "edit" | "delete" | "move") { arguments.location() } else { None };
    let raw_input = if scope.wants_raw(agent) { input.raw() } else { None };
    update.preview(preview).locations(location.map(|location| vec![location])).raw_input(raw_input)
}

/// A call's result as raw JSON, without the content of its large `attachments`.
///
/// Large content is fetched on demand. If the raw result repeated it, it would still be sent with the call's block.
pub fn raw_output(result: Lazy<'_>, attachments: &[Attachment]) -> Option<RawJson> {
    /// Each removal reads the whole result, so their number is limited. Real results have a few images.
    const MAX_REMOVALS: usize = 64;
    let contents = attachments.iter().filter_map(|attachment| attachment.data.as_deref());
    let mut shortened: Option<String> = None;
    for content in contents.filter(|content| content.len() > MAX_INLINE_ATTACHMENT_BYTES).take(MAX_REMOVALS) {
        shortened = Some(shortened.as_deref().unwrap_or(result.json()).replace(content, ""));
    }
    match shortened {
        Some(json) => serde_json::from_str::<Lazy<'_>>(&json).ok()?.raw(),
        None => result.raw(),
    }
}

/// The text between the first `<tag>` and the next `</tag>`, without the whitespace around it. Harnesses use such tags
/// in the notifications that they send to a model.
///
/// ```
/// use offshoot_acp_bridge::harness::kit::tagged;
///
/// assert_eq!(tagged("<status> failed </status>", "status"), Some("failed"));
/// assert_eq!(tagged("<status>failed", "status"), None);
/// ```
pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let split_at_tag = |text: &'a str, opening: &str| {
        let after = |at: usize| text[at..].strip_prefix(opening)?.strip_prefix(tag)?.strip_prefix('>');
        memchr::memchr_iter(b'<', text.as_bytes()).find_map(|at| Some((&text[..at], after(at)?)))
    };
    Some(split_at_tag(split_at_tag(text, "<")?.1, "</")?.0.trim())
}
