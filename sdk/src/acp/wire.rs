//! The structs that ACP messages are parsed into, with only the fields that the normalizer reads. Every leaf field is a
//! [`Lazy`], so a value of the wrong type loses that field and not the whole message. The structs of one vendor are in
//! that vendor's file in `dialect`.
//!
//! The names `Message`, `Params` and `Update` can appear in diagnostics, as in "expected struct Params".

use super::content::Content;
use super::dialect::{Readers, UPDATE_FIELD_COUNT, UpdateReader, update_field_index};
use super::fields::{Fields, deserialize_by_fields};
use crate::decode::Lazy;

/// Declares structs of optional [`Lazy`] fields. A field's key is its name in camelCase, unless it is written as
/// `name: "key"`.
macro_rules! wire {
    ($($(#[$meta:meta])* $name:ident { $($field:ident $(: $key:literal)?),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Default)]
        pub(super) struct $name<'a> {
            $(pub $field: $crate::decode::Lazy<'a>,)*
        }

        impl<'a> $crate::acp::fields::Fields<'a> for $name<'a> {
            fn field(&mut self, key: &str) -> Option<&mut $crate::decode::Lazy<'a>> {
                $(if key == wire!(@key $field $($key)?) {
                    return Some(&mut self.$field);
                })*
                None
            }
        }

        $crate::acp::fields::deserialize_by_fields!($name);
    )*};
    (@key $field:ident $key:literal) => { $key };
    (@key $field:ident) => {
        const_str::convert_ascii_case!(lower_camel, const_str::replace!(stringify!($field), "r#", ""))
    };
}
pub(super) use wire;

/// Like [`wire`], but a field can have another type. Such a nested struct is parsed in the same pass as its parent.
macro_rules! nested_wire {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident $(: $type:ty)?),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
        pub(super) struct $name<'a> {
            $($(#[$field_meta])* pub $field: nested_wire!(@type 'a $($type)?),)*
        }
    )*};
    (@type $life:lifetime) => { Lazy<$life> };
    (@type $life:lifetime $type:ty) => { $type };
}

nested_wire! {
    /// Any top-level input: a JSON-RPC message, the parameters of one, a bare update, or an envelope with a `type`
    /// and `data`. The nested structs are large, and are boxed so that the parser does not copy them at each level.
    Message {
        id, method, params: Option<Box<Params<'a>>>, result, error, update, session_update, r#type, data,
        #[serde(rename = "_meta")] meta,
    }
    /// The parameters of any method that is read.
    Params {
        session_id, update: Option<Box<Update<'a>>>, tool_call, options, prompt, cwd, title, description, subject,
        message, requested_schema, url, elicitation_id, tool_call_id, request_id, mode_id, terminal_id, replay_from,
        r#type, data, agent_id, model_id,
    }
}

wire! {
    /// Only the id and the method of a message, for a message whose parameters do not fit `Params`.
    MethodOnly { id, method }
    /// The `result` of any JSON-RPC response that is read.
    RpcResult {
        protocol_version, agent_info, info, session_id, stop_reason, usage, message_id, outcome, action, content, modes,
        config_options, output, exit_status, exit_code, signal, answers, models, meta: "_meta",
    }
    /// `_meta.offshoot`, Offshoot's own extension. `docs/acp-output.md` describes its keys.
    ExtMeta { agent_id, agent, call, plan, block, appends, notice, error, state, turns }
    /// `_meta.offshoot.agent`: the complete state of one agent.
    ExtAgent {
        id, parent_id, tool_call_id, order, kind, agent_type, description, name, model, cwd, background, ready, aliases,
        harness, status, message, gone, report, started_at, ended_at, last_activity_at, usage, files_modified,
    }
    /// `_meta.offshoot.call`: the facts about a tool call that ACP has no fields for.
    ExtCall { id, launch, preview, status, outcome, ended_at, abandoned, tool_kind, locations, questions, terminal }
    /// The token counts of a turn.
    WireUsage { input_tokens, output_tokens, cached_read_tokens, cached_write_tokens, thought_tokens }
    /// An item of a tool call's content, or the `patch` of one.
    ContentItem {
        r#type, text, content, path, old_text, new_text, changes, patch, session_id, terminal_id, meta: "_meta",
    }
    /// The state of a session: `running`, `requires_action`, or `idle` with a stop reason.
    WireState { state, stop_reason, error }
    /// An option of a permission request, or the outcome that names the selected option.
    WireOption { option_id, name, kind }
    /// A JSON-RPC error, or an agent program's description of itself.
    StatusInfo { code, message, name, version }
}

/// Declares `Update` from its standard fields and their keys.
macro_rules! update {
    ($($field:ident: $key:literal,)*) => {
        /// A session update of any kind. The field `session_update` is the tag that names the kind.
        #[derive(Clone, Default)]
        pub(super) struct Update<'a> {
            $(pub $field: Lazy<'a>,)*
            /// The values of the fields that dialects add, in the order of `update_field_index`.
            dialect_fields: [Lazy<'a>; UPDATE_FIELD_COUNT],
        }

        impl<'a> Fields<'a> for Update<'a> {
            fn field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
                match key {
                    $($key => Some(&mut self.$field),)*
                    _ => self.dialect_fields.get_mut(update_field_index(key)?),
                }
            }
        }
    };
}

update! {
    session_update: "sessionUpdate",
    session_id: "sessionId",
    message_id: "messageId",
    sender_session_id: "senderSessionId",
    recipient_session_id: "recipientSessionId",
    content: "content",
    tool_call_id: "toolCallId",
    name: "name",
    title: "title",
    description: "description",
    kind: "kind",
    status: "status",
    locations: "locations",
    raw_input: "rawInput",
    raw_output: "rawOutput",
    entries: "entries",
    plan: "plan",
    state: "state",
    stop_reason: "stopReason",
    error: "error",
    usage: "usage",
    cwd: "cwd",
    prompt: "prompt",
    severity: "severity",
    plan_id: "planId",
    used: "used",
    size: "size",
    cost: "cost",
    current_mode_id: "currentModeId",
    config_options: "configOptions",
    terminal_id: "terminalId",
    command: "command",
    data: "data",
    output: "output",
    exit_status: "exitStatus",
    meta: "_meta",
}

impl<'a> Update<'a> {
    /// Returns a field that a dialect has declared in its `update_fields`. Any other key gives an absent field.
    #[inline]
    pub fn dialect_field(&self, key: &str) -> Lazy<'a> {
        update_field_index(key).map(|index| self.dialect_fields[index]).unwrap_or_default()
    }
}

deserialize_by_fields!(Update);

/// The `_meta` of an update. Offshoot's encoder sends the first two fields. All other keys are offered to the dialects.
#[derive(Default)]
pub(super) struct Meta<'a> {
    pub timestamp: Lazy<'a>,
    pub offshoot: Lazy<'a>,
    pub dialects: Readers<'a>,
}

impl<'a> Fields<'a> for Meta<'a> {
    fn field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
        match key {
            "timestamp" => Some(&mut self.timestamp),
            "offshoot" => Some(&mut self.offshoot),
            _ => self.dialects.meta_field(key),
        }
    }
}

deserialize_by_fields!(Meta);

/// Returns the text of a content block or of a list of blocks, without their attachments.
pub(super) fn text_of(content: Lazy<'_>) -> String {
    Content::read(content).text
}
