//! The dialect of Gemini CLI, which sends nothing of a child but the call that launches it.
//!
//! That call is `completed` also when the child failed. Only the child's transcript tells the two apart.

use std::marker::PhantomData;

use super::facts::{CallFacts, ChildNaming, LaunchFacts, TurnUsage};
use super::{CallView, Dialect, UpdateReader};
use crate::acp::Normalizer;
use crate::acp::updates::ParsedUpdate;
use crate::acp::wire::{Update, text_of};
use crate::decode::Lazy;
use crate::event::AgentState;
use crate::ids::AgentId;
use crate::model::{Tokens, ToolStatus};

pub(super) const DIALECT: Dialect = Dialect {
    harness: Some(("gemini", &["gemini"])),
    sends_empty_old_text: true,
    turn_tokens: Some(turn_tokens),
    ..Dialect::EMPTY
};

/// How the messages begin that Gemini CLI gives to the model in the user's name, and replays as the user's.
const INJECTED_MESSAGES: [&str; 4] =
    ["<session_context>", "[Function Response: ", "<state_snapshot>", "<hook_context>"];

/// Gemini CLI has no keys of its own in an update's `_meta`.
#[derive(Default)]
pub(super) struct Reader<'a>(PhantomData<Lazy<'a>>);

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn call_facts(&self, update: &Update<'a>) -> CallFacts<'a> {
        let rejected = is_launch(update) && update.content.json().contains("\"Aborted\"");
        CallFacts { rejected, ..CallFacts::default() }
    }

    /// A launch that is refused fails without ever having run, so one that runs has a child.
    fn launch_facts(&self, call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        if !is_launch(call.update) {
            return None;
        }
        let agent_type =
            || Some(call.title?.strip_prefix("Delegating to agent '")?.strip_suffix('\'')?.to_owned().into());
        let has_run = matches!(call.status, Some(ToolStatus::InProgress | ToolStatus::Completed));
        Some(LaunchFacts {
            is_launch: true,
            ready: Some(has_run),
            agent_type: agent_type(),
            unnamed_child: has_run.then_some(ChildNaming::Generic),
            ..LaunchFacts::default()
        })
    }

    fn on_update(&self, normalizer: &mut Normalizer, agent: &AgentId, tag: &str, parsed: &ParsedUpdate<'a>) -> bool {
        if !tag.ends_with("_message_chunk") || !normalizer.is_harness("gemini") {
            return false;
        }
        let text = text_of(parsed.update.content);
        if tag == "user_message_chunk" {
            return INJECTED_MESSAGES.iter().any(|start| text.trim_ascii_start().starts_with(start));
        }
        let Some(mode) = text.strip_prefix("[MODE_UPDATE] ") else { return false };
        normalizer.emit(agent, AgentState::new().mode(mode));
        true
    }
}

/// The id of a call begins with the name of its tool.
fn is_launch(update: &Update<'_>) -> bool {
    update.tool_call_id.json().starts_with("\"invoke_agent__")
}

/// The usage is the root's own. Its input includes the cached tokens, and its output lacks the thoughts.
fn turn_tokens(_: &mut Normalizer, usage: TurnUsage) -> Option<Tokens> {
    Some(usage.without_cached_input().with_thoughts().tokens)
}
