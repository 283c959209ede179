//! The dialect of OpenCode, which sends nothing of a child but the call that launches it.
//!
//! That call has the title `task` until the child exists, and then the child's description. The child's id arrives
//! only with the call's result.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::facts::{CallFacts, ChildNaming, LaunchFacts, TurnUsage};
use super::{CallView, Dialect, UpdateReader};
use crate::acp::Normalizer;
use crate::acp::updates::ParsedUpdate;
use crate::acp::wire::{Update, text_of, wire};
use crate::decode::Lazy;
use crate::event::{EventKind, Role, TextUpdate};
use crate::ids::AgentId;
use crate::model::{Status, Tokens, ToolStatus};

pub(super) const DIALECT: Dialect = Dialect {
    harness: Some(("opencode", &["opencode"])),
    sends_empty_old_text: true,
    turn_tokens: Some(turn_tokens),
    ..Dialect::EMPTY
};

/// How the errors begin with which a call fails because the user stopped it.
const STOPPED_BY_USER: [&str; 3] = ["Task cancelled", "Tool execution aborted", "The user rejected permission"];

wire! {
    /// The `rawInput` of a launch, the `rawOutput` of any call, or the `metadata` in that output. They share one struct
    /// to keep the WebAssembly build small.
    TaskFields {
        subagent_type: "subagent_type", task_id: "task_id", background, output, error, metadata, session_id, model,
        model_id: "modelID",
    }
}

/// OpenCode has no keys of its own in an update's `_meta`.
#[derive(Default)]
pub(super) struct Reader<'a>(PhantomData<Lazy<'a>>);

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn call_facts(&self, update: &Update<'a>) -> CallFacts<'a> {
        if !update.status.is("failed") {
            return CallFacts::default();
        }
        let error = update.raw_output.object::<TaskFields<'a>>().error.str().unwrap_or_default();
        CallFacts { rejected: STOPPED_BY_USER.iter().any(|start| error.starts_with(start)), ..CallFacts::default() }
    }

    fn launch_facts(&self, call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        if call.harness != Some("opencode") {
            return None;
        }
        let input: TaskFields<'a> = call.update.raw_input.object();
        let has_tool_name = call.title == Some("task") && call.status != Some(&ToolStatus::Completed);
        if !call.is_known_launch && !has_tool_name && !input.subagent_type.is_some() {
            return None;
        }
        let result: TaskFields<'a> = call.raw_output.object();
        let metadata: TaskFields<'a> = result.metadata.object();
        // A call with a `task_id` continues an earlier child.
        let has_new_child = call.status == Some(&ToolStatus::InProgress) && !has_tool_name && !input.task_id.is_some();
        let output = result.output.str().unwrap_or_default();
        let has_child = has_new_child || input.task_id.is_some() || metadata.session_id.is_some();
        Some(LaunchFacts {
            is_launch: true,
            ready: Some(has_child),
            background: [input.background, metadata.background].iter().any(|flag| flag.bool() == Some(true)),
            child_id: metadata.session_id.filled(),
            model: metadata.model.object::<TaskFields<'a>>().model_id.filled(),
            unnamed_child: has_new_child.then_some(ChildNaming::Generic),
            report: between(&output, "<task_result>", "</task_result>").map(|report| Cow::Owned(report.to_owned())),
            stop_cause: result.error,
            ..LaunchFacts::default()
        })
    }

    /// A replay has, as messages of the user that are addressed to the model alone, what OpenCode itself told the
    /// model. Among them is the end of a background child.
    fn on_update(&self, normalizer: &mut Normalizer, agent: &AgentId, tag: &str, parsed: &ParsedUpdate<'a>) -> bool {
        wire! { Annotated { annotations, audience } }
        if tag != "user_message_chunk" || !normalizer.is_harness("opencode") {
            return false;
        }
        let annotations = parsed.update.content.object::<Annotated<'a>>().annotations;
        if !matches!(annotations.object::<Annotated<'a>>().audience.items()[..], [only] if only.is("assistant")) {
            return false;
        }
        on_task_ended(normalizer, agent, &text_of(parsed.update.content));
        true
    }
}

/// Handles a message such as `<task id="…" state="completed"><summary>…</summary><task_result>…</task_result></task>`.
fn on_task_ended(normalizer: &mut Normalizer, agent: &AgentId, text: &str) -> Option<()> {
    let (child, rest) = text.strip_prefix("<task id=\"")?.split_once("\" state=\"")?;
    let child = normalizer.known_child(child.into());
    let status = match rest.split_once('"')?.0 {
        "completed" => Status::Completed,
        "error" => Status::Failed,
        "cancelled" => Status::Cancelled,
        _ => return None,
    };
    if let Some(report) = between(rest, "<task_result>", "</task_result>") {
        normalizer.emit(&child, EventKind::Report { text: report.into() });
    }
    normalizer.finish_turn(&child, status, between(rest, "<task_error>", "</task_error>").map(Cow::Borrowed));
    normalizer.emit(agent, TextUpdate::new(Role::Notice, between(rest, "<summary>", "</summary>")?));
    Some(())
}

fn between<'t>(text: &'t str, open: &str, close: &str) -> Option<&'t str> {
    Some(text.split_once(open)?.1.rsplit_once(close)?.0.trim_ascii())
}

/// The usage is that of the turn's last request alone, and all zeros if that request was cancelled. Releases up to 1.2
/// count the thoughts in the output too.
fn turn_tokens(normalizer: &mut Normalizer, usage: TurnUsage) -> Option<Tokens> {
    let is_old = normalizer.handshake.and_then(|handshake| handshake.release).is_some_and(|release| release <= (1, 2));
    let tokens = if is_old { usage.tokens } else { usage.with_thoughts().tokens };
    (tokens.total() > 0).then_some(tokens)
}
