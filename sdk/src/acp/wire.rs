//! The shapes of ACP messages, as far as they are read. Every leaf is lazy, so a bad one costs only itself.

use serde::Deserialize;

use crate::decode::Lazy;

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
    /// A JSON-RPC message, the parameters of one, a bare update, or the Qwen daemon's envelope.
    Message {
        id, method, params: Option<Params<'a>>, result, error, update, session_update, r#type, data,
        #[serde(rename = "_meta")] meta,
    }
    /// What is left of a message whose parameters have some other shape.
    MethodOnly { method }
    Params {
        session_id, update: Option<Update<'a>>, tool_call, options, prompt, cwd, request_id, outcome, stop_reason, message,
    }
    RpcResult { protocol_version, agent_info, info, session_id, stop_reason, usage, outcome }
    Update {
        session_update, session_id, subagent_session_id, message_id, sender_session_id, recipient_session_id, content,
        tool_call_id, name, title, description, kind, status, locations, raw_input, raw_output, output, result, entries,
        plan, state, stop_reason, error, usage, cwd, task, prompt, severity,
        #[serde(rename = "_meta")] meta,
    }
    Meta {
        subagent_session_ready, parent_tool_call_id, subagent_type, tool_name, claude_code, jetbrains, usage, timestamp,
        server_timestamp, shell_progress, subagent_progress, source, background_task, offshoot,
        #[serde(rename = "terminal_output_delta")] terminal_output_delta,
    }
    /// `_meta.offshoot`.
    ExtMeta { agent_id, agent, call, plan, block, appends, notice, error }
    ExtAgent {
        id, parent_id, tool_call_id, order, kind, agent_type, description, name, model, cwd, background, ready, aliases,
        harness, status, message, gone, report, started_at, ended_at, last_activity_at, usage, files_modified,
    }
    ExtCall { id, launch, preview, status, outcome, ended_at, abandoned }
    ClaudeMeta { tool_name, parent_tool_use_id, tool_response, non_execution_kind }
    ClaudeResult { status, agent_id, agent_type, resolved_model, #[serde(rename = "task_id")] task_id }
    AirMeta { air, subagent }
    /// A launch's `rawOutput` in Qwen Code.
    QwenDisplay {
        r#type, status, subagent_session_ready, subagent_name, task_description, task_prompt, reason,
        terminate_reason, error, result, execution_summary,
    }
    /// An agent tool's `rawInput` in Codex.
    CodexAgentInput { receiver_thread_ids, agents_states, agent_thread_id, agent_path, activity_kind }
    BackgroundTask { task_id, tool_use_id, status, kind }
    WireUsage { input_tokens, output_tokens, cached_read_tokens, cached_write_tokens, cached_tokens, rounds }
    /// A content block, or an item of a tool's content.
    ContentItem {
        r#type, text, content, uri, name, resource, path, old_text, new_text, changes, patch, status, entries, data,
        session_id,
    }
    WireState { state, stop_reason, error }
    WireOption { option_id, name, kind }
    /// An error, a peer's description of itself, or what Codex says of one agent.
    StatusInfo { code, message, name, status }
}

/// The text of a content block or a list of them. What is not text is named in brackets.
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
