//! Decodes the blocks of a reply that the API adds itself: the results of the tools that it runs, such as the advisor
//! and web search, and the marks of a compaction or of a change of model.

use offshoot_sdk::ToolStatus;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Role, ToolUpdate};

use super::AgentDecoder;
use crate::harness::Output;
use crate::harness::claude::records::{Block, texts_of};

records! {
    "snake_case";
    /// The content of a server tool's result, or one item of it.
    ServerResult { r#type, text, error_code, stdout, stderr, title, url }
    FallbackModel { model }
}

impl AgentDecoder {
    /// Handles a block that is no text, no thought and no call. A block of an unknown type is ignored.
    pub(super) fn on_server_block(&mut self, record: Lazy<'_>, block: &Block<'_>, out: &mut Output<'_>) {
        match &*block.r#type.str().unwrap_or_default() {
            "compaction" => self.emit_text(Role::Notice, record, &block.content.str().unwrap_or_default(), out),
            "fallback" => {
                if let Some(model) = block.to.object::<FallbackModel<'_>>().model.filled() {
                    self.emit_text(Role::Notice, record, &format!("→ {model}"), out);
                }
            }
            kind if kind.ends_with("_tool_result") => self.on_server_result(block, out),
            _ => {}
        }
    }

    fn on_server_result(&mut self, block: &Block<'_>, out: &mut Output<'_>) {
        let Some(id) = block.tool_use_id.filled() else { return };
        self.open.remove(&*id);
        let result: ServerResult<'_> = block.content.object();
        let has_failed = block.is_error.bool() == Some(true) || result.error_code.is_some();
        let status = if has_failed { ToolStatus::Failed } else { ToolStatus::Completed };
        let mut update = ToolUpdate::new(id).status(status).inherited(self.context.copied);
        if out.scope().wants_blocks(&self.context.agent) {
            update = update.output(Some(output_of(block.content)).filter(|text| !text.is_empty()));
        }
        if out.scope().wants_raw(&self.context.agent) {
            update = update.raw_output(block.content.raw());
        }
        out.emit(self.context.event(update));
    }
}

/// The readable parts of a result. An advisor's answer has none if the API has encrypted it.
fn output_of(content: Lazy<'_>) -> String {
    let mut lines = texts_of(content);
    let result: ServerResult<'_> = content.object();
    let parts = [result.text, result.stdout, result.stderr, result.url, result.error_code];
    lines.extend(parts.into_iter().filter_map(Lazy::filled));
    for page in content.items().into_iter().map(Lazy::object::<ServerResult<'_>>) {
        lines.extend([page.title, page.url].into_iter().filter_map(Lazy::filled));
    }
    lines.join("\n")
}
