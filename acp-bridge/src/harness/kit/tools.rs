//! Helpers that all harnesses use to decode tool calls and notifications.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{AgentId, Scope, ToolCallId, ToolStatus};

/// The update for a call that has just been made, with as much of its input as `scope` wants for `agent`.
///
/// `name` is the harness's name for the tool, and `kind` is one of ACP's tool kinds, such as `read`, `edit` or
/// `execute`. `input` is the object that holds the call's arguments, from which the call's title and preview are
/// taken. The call's status is "in progress".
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
    let preview = scope.wants_blocks(agent).then(|| arguments.preview()).flatten();
    update.preview(preview).raw_input(scope.wants_raw(agent).then(|| input.raw()).flatten())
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
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim())
}
