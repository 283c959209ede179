//! Describes the calls that Codex records as one item with both input and outcome: those of MCP tools and of a client's
//! own tools, web searches, and viewing or generating an image. Inside a script, the item is the call's only record.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{Source, ToolCallId, ToolStatus};

use super::emitter::RecordEmitter;
use super::images;
use super::records::{Payload, StateFields, text_of};
use super::tools::{self, WEB_SEARCH};

const IMAGE_GENERATION: &str = "image_generation";

records! {
    /// The `invocation` of a legacy MCP event.
    Invocation { tool, arguments }
    /// An MCP tool's result. A legacy event wraps it in `Ok`, or has a message in `Err`.
    McpResult { content, is_error, structured_content, #[serde(rename = "Ok")] ok, #[serde(rename = "Err")] err }
}

/// The name of the tool that an item or a legacy event of this type records, or `None` if it records no such call.
pub(super) fn tool_of(kind: &str, item: &Payload<'_>) -> Option<String> {
    let name = match kind {
        "McpToolCall" | "mcp_tool_call" | "DynamicToolCall" | "dynamic_tool_call_response" => item.tool.filled(),
        "mcp_tool_call_end" => item.invocation.object::<Invocation<'_>>().tool.filled(),
        "WebSearch" | "web_search" | "web_search_end" | "web_search_call" => Some(WEB_SEARCH.into()),
        "ImageView" | "view_image_tool_call" => Some("view_image".into()),
        "ImageGeneration" | "image_generation_end" | "image_generation_call" => Some(IMAGE_GENERATION.into()),
        "Sleep" => Some("sleep".into()),
        "Extension" => match item.kind.str().as_deref() {
            Some("web.search") => Some(WEB_SEARCH.into()),
            Some("image_gen.generation") => Some(IMAGE_GENERATION.into()),
            Some("clock.sleep") => Some("sleep".into()),
            _ => item.kind.filled(),
        },
        _ => return None,
    };
    Some(name.map_or_else(|| kind.to_owned(), String::from))
}

/// Whether the API runs the tool itself. The model's call then has no output record.
pub(super) fn is_run_by_api(tool: &str) -> bool {
    matches!(tool, WEB_SEARCH | IMAGE_GENERATION)
}

fn mcp_result(result: Lazy<'_>) -> McpResult<'_> {
    let outer: McpResult<'_> = result.object();
    if outer.ok.is_some() { outer.ok.object() } else { outer }
}

pub(super) fn status_of(item: &Payload<'_>) -> ToolStatus {
    let result = mcp_result(item.result);
    let has_error = [item.error, item.failure, result.err].into_iter().any(Lazy::is_some);
    if has_error || result.is_error.bool() == Some(true) { ToolStatus::Failed } else { tools::item_status(item) }
}

/// The text of an MCP tool's result and whether it is an error, or `None` if the value is no such result.
pub(super) fn mcp_output(result: Lazy<'_>) -> Option<(String, bool)> {
    let result = mcp_result(result);
    result.content.is_some().then(|| (text_of(result.content).into(), result.is_error.bool() == Some(true)))
}

/// The complete update for the call that an item records.
pub(super) fn update_of(
    id: &ToolCallId,
    tool: &str,
    item: &Payload<'_>,
    emitter: &RecordEmitter<'_, '_>,
) -> ToolUpdate {
    let inputs = [item.arguments, item.invocation.object::<Invocation<'_>>().arguments, item.action];
    let input = inputs.into_iter().find(|input| input.is_some()).unwrap_or_default();
    let subject = [item.query, item.path, item.revised_prompt].into_iter().find_map(Lazy::filled);
    let update = tools::with_title(tools::describe_call(id, tool, input, emitter), tool, subject.as_deref());
    let update = update.status(status_of(item)).local_id(emitter.context.source == Source::Stream);
    if !emitter.wants_blocks() {
        return update;
    }
    let result = mcp_result(item.result);
    let content = if result.content.is_some() { result.content } else { item.content_items };
    let error = [item.error, item.error.object::<StateFields<'_>>().message, result.err];
    let output = match error.into_iter().find_map(Lazy::filled) {
        Some(message) => message,
        None if content.items().is_empty() && result.structured_content.is_some() => {
            result.structured_content.json().into()
        }
        None => text_of(content),
    };
    let mut attachments = images::in_parts(content);
    if tool == IMAGE_GENERATION {
        attachments.extend(images::generated(item.result));
    }
    update
        .output(Some(output).filter(|output| !output.is_empty()))
        .attachments(Some(attachments).filter(|attachments| !attachments.is_empty()))
}
