//! The dialect of Claude Code's ACP adapter, which puts all of its fields in `_meta.claudeCode`.
//!
//! A flat child's updates name their launch in `parentToolUseId`. The child's own id arrives only in the launch's
//! result, which is often after those updates.

use super::facts::{CallFacts, LaunchFacts, TagFacts};
use super::{CallView, Dialect, UpdateReader};
use crate::acp::wire::{Update, wire};
use crate::decode::Lazy;
use crate::model::DiffOperation;

pub(super) const DIALECT: Dialect = Dialect {
    harness: Some(("claude", &["claude"])),
    launch_tools: &["Agent", "Task"],
    question_tools: &["AskUserQuestion"],
    // In a replay for JetBrains AIR, a child's session is `<root id>:replay-subagent:<id of the launching call>`.
    launch_of_session: |session| Some(session.rsplit_once(":replay-subagent:")?.1),
    // The answer of a foreground child is the message `<id of the launching call>:reply`.
    launch_of_reply: |message| message.strip_suffix(":reply"),
    ..Dialect::EMPTY
};

wire! {
    /// `_meta.claudeCode`.
    ClaudeMeta { tool_name, parent_tool_use_id, tool_response, non_execution_kind }
    /// `_meta.claudeCode.toolResponse`: the structured result of a tool call.
    ToolResponse { r#type, status, agent_id, agent_type, resolved_model, task_id: "task_id" }
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    claude_code: Lazy<'a>,
    /// The parsed form of `claude_code`.
    meta: ClaudeMeta<'a>,
}

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn meta_field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
        (key == "claudeCode").then_some(&mut self.claude_code)
    }

    fn parse_nested(&mut self) {
        self.meta = self.claude_code.object();
    }

    fn tag_facts(&self) -> TagFacts<'a> {
        TagFacts { launch: self.meta.parent_tool_use_id.filled(), ..TagFacts::default() }
    }

    fn call_facts(&self, update: &Update<'a>) -> CallFacts<'a> {
        let rejected = self.meta.non_execution_kind.is("user-rejected");
        // A diff without `oldText` can also be a write over an existing file. Only the result of `Write` tells.
        let overwrites =
            update.content.is_some() && self.meta.tool_response.object::<ToolResponse<'a>>().r#type.is("update");
        let diff_operation = overwrites.then_some(DiffOperation::Modify);
        CallFacts { name: self.meta.tool_name, rejected, diff_operation, ..CallFacts::default() }
    }

    fn launch_facts(&self, _call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        if !self.meta.tool_response.is_some() {
            return None;
        }
        let response: ToolResponse<'a> = self.meta.tool_response.object();
        Some(LaunchFacts {
            is_launch: response.agent_id.is_some(),
            agent_type: response.agent_type.filled(),
            background: response.status.is("async_launched"),
            child_id: response.agent_id.filled(),
            model: response.resolved_model.filled(),
            stopped_task: response.task_id.filled().filter(|_| self.meta.tool_name.is("TaskStop")),
            ..LaunchFacts::default()
        })
    }
}
