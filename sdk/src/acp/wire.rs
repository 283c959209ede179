//! The structs that ACP messages are parsed into, with only the fields that the normalizer reads. Every leaf field is a
//! [`Lazy`], so a value of the wrong type loses that field and not the whole message.
//!
//! The names `Message`, `Params` and `Update` can appear in diagnostics, as in "expected struct Params".

use serde::Deserialize;

use crate::decode::Lazy;

/// Declares structs whose keys are camelCase and optional. A field with no type is a [`Lazy`].
macro_rules! wire {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident $(: $type:ty)?),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
        pub(super) struct $name<'a> {
            $($(#[$field_meta])* pub $field: wire!(@type 'a $($type)?),)*
        }
    )*};
    (@type $life:lifetime) => { Lazy<$life> };
    (@type $life:lifetime $type:ty) => { $type };
}

wire! {
    /// Any top-level input: a JSON-RPC message, the parameters of one, a bare update, or an event of the Qwen Code
    /// daemon.
    Message {
        id, method, params: Option<Params<'a>>, result, error, update, session_update, r#type, data,
        #[serde(rename = "_meta")] meta,
    }
    /// Only the method of a message, for a message whose parameters do not fit `Params`.
    MethodOnly { method }
    /// The parameters of any method that is read, or the `data` of a Qwen Code daemon event.
    Params {
        session_id, update: Option<Update<'a>>, tool_call, options, prompt, cwd, request_id, outcome, stop_reason, message,
    }
    /// The `result` of any JSON-RPC response that is read.
    RpcResult { protocol_version, agent_info, info, session_id, stop_reason, usage, outcome }
    /// A session update of any kind. The field `session_update` is the tag that names the kind.
    Update {
        session_update, session_id, subagent_session_id, message_id, sender_session_id, recipient_session_id, content,
        tool_call_id, name, title, description, kind, status, locations, raw_input, raw_output, output, result, entries,
        plan, state, stop_reason, error, usage, cwd, task, prompt, severity,
        #[serde(rename = "_meta")] meta,
    }
    /// The `_meta` of a message or an update, where vendors put their own fields.
    Meta {
        subagent_session_ready, parent_tool_call_id, subagent_type, tool_name, claude_code, jetbrains, usage, timestamp,
        server_timestamp, shell_progress, subagent_progress, source, background_task, offshoot,
        #[serde(rename = "terminal_output_delta")] terminal_output_delta,
    }
    /// `_meta.offshoot`, Offshoot's own extension. `docs/acp.md` describes its keys.
    ExtMeta { agent_id, agent, call, plan, block, appends, notice, error }
    /// `_meta.offshoot.agent`: the complete state of one agent.
    ExtAgent {
        id, parent_id, tool_call_id, order, kind, agent_type, description, name, model, cwd, background, ready, aliases,
        harness, status, message, gone, report, started_at, ended_at, last_activity_at, usage, files_modified,
    }
    /// `_meta.offshoot.call`: the facts about a tool call that ACP has no fields for.
    ExtCall { id, launch, preview, status, outcome, ended_at, abandoned }
    /// `_meta.claudeCode`, from Claude Code's ACP adapter.
    ClaudeMeta { tool_name, parent_tool_use_id, tool_response, non_execution_kind }
    /// `_meta.claudeCode.toolResponse`: the structured result of a tool call in Claude Code.
    ClaudeResult { status, agent_id, agent_type, resolved_model, #[serde(rename = "task_id")] task_id }
    /// `_meta.jetbrains` or the `air` object inside it. `_meta.jetbrains.air.subagent` marks a launch.
    AirMeta { air, subagent }
    /// The `rawOutput` of a launch in Qwen Code.
    QwenDisplay {
        r#type, status, subagent_session_ready, subagent_name, task_description, task_prompt, reason,
        terminate_reason, error, result, execution_summary,
    }
    /// The `rawInput` of a Codex tool that starts, contacts or closes other agents.
    CodexAgentInput { receiver_thread_ids, agents_states, agent_thread_id, agent_path, activity_kind }
    /// `_meta.backgroundTask`, in which Qwen Code says which background task ended, and how.
    BackgroundTask { task_id, tool_use_id, status, kind }
    /// The token counts of a request or a turn, or Qwen Code's summary of a child's usage.
    WireUsage { input_tokens, output_tokens, cached_read_tokens, cached_write_tokens, cached_tokens, rounds }
    /// A content block or an item of a tool call's content. Also used for locations, plans and plan entries.
    ContentItem {
        r#type, text, content, uri, name, resource, path, old_text, new_text, changes, patch, status, entries, data,
        session_id,
    }
    /// The state of a session: `running`, `requires_action`, or `idle` with a stop reason.
    WireState { state, stop_reason, error }
    /// An option of a permission request, or the outcome that names the selected option.
    WireOption { option_id, name, kind }
    /// A JSON-RPC error, an agent program's description of itself, or the state of one agent as Codex reports it.
    StatusInfo { code, message, name, status }
}

/// Returns the text of a content block, or the texts of a list of blocks joined by newlines. A block that has no text
/// is shown as its name, URI or type in brackets, for example `[image]`.
pub(super) fn text_of(content: Lazy<'_>) -> String {
    let one = |block: Lazy<'_>| {
        let block: ContentItem<'_> = block.object();
        let named = || {
            let name = block
                .name
                .filled()
                .or_else(|| block.uri.filled())
                .or_else(|| block.resource.object::<ContentItem<'_>>().uri.filled());
            name.or_else(|| block.r#type.filled()).map(|name| format!("[{name}]"))
        };
        block.text.str().map(Into::into).or_else(named)
    };
    if content.json().starts_with('[') {
        content.items().into_iter().filter_map(one).collect::<Vec<String>>().join("\n")
    } else {
        one(content).unwrap_or_default()
    }
}
