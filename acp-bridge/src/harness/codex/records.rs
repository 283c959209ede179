//! The JSON structures of Codex's rollouts, hook payloads and headless output, with helpers that read token counts and
//! text from them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use offshoot_sdk::Tokens;
use offshoot_sdk::decode::{self, Lazy, repair};

use crate::harness::kit::first_record;

/// The text that stands for an image in a prompt or in a call's output.
pub(super) const IMAGE_PLACEHOLDER: &str = "[image]";

records! {
    "snake_case";
    /// The keys that show which format a line has.
    FormatProbe { r#type, payload, item, hook_event_name, transcript_path }
    RolloutRecord { timestamp, ordinal, r#type, payload: Payload<'a> }
    /// The keys of every type of payload, and of the items inside payloads. One struct for all lets a line be parsed in
    /// one pass.
    Payload {
        r#type, id, turn_id, item, cwd, model, role, status, error, message, text, content, summary_text, images,
        local_images, author, trigger_turn, last_agent_message, num_turns, thread_name,
        call_id, name, arguments, input, action, output, command, aggregated_output, exit_code, changes, success,
        tool, kind, event_id, agent_thread_id, agent_path, new_thread_id, sender_thread_id, receiver_thread_ids,
        agents_states, prompt, items, query, invocation, result, content_items, path, failure,
        #[serde(alias = "revisedPrompt")] revised_prompt,
        info, usage, thread_id, thread_token_usage, response_id, collaboration_mode, collaboration_mode_kind,
        thread_settings, service_tier,
    }
    SessionMetaRecord { r#type, payload: SessionMeta<'a> }
    SessionMeta {
        id, cwd, cli_version, source, parent_thread_id, forked_from_id, thread_source, history_mode, history_base,
        subagent_history_start_ordinal,
    }
    HistoryBase { thread_id, end_ordinal_exclusive }
    ThreadSource { subagent, thread_spawn, other }
    ThreadSpawn { parent_thread_id, agent_nickname, agent_role, agent_type, agent_path }
    ContentPart {
        r#type, text, completed, path, data, #[serde(alias = "imageUrl")] image_url,
        #[serde(rename = "mimeType")] mime_type,
    }
    CollaborationMode { mode }
    ThreadSettings { service_tier }
    /// The result of `request_user_input`, or the entry for one question in it.
    Answers { answers }
    TokenInfo { total_token_usage, last_token_usage, model_context_window }
    TokenCounts {
        input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens, reasoning_output_tokens,
        total_tokens,
    }
    ToolArguments { message, task_name, agent_type, target, id, input, command, plan }
    PlanStep { step, status }
    /// The result of an agent tool such as `spawn_agent` or `wait`, or the body of a notification about a child.
    AgentToolResult { agent_id, agent_path, task_name, status, previous_status, timed_out, message }
    /// A child's state in object form. Also used to read the `message` of an error object.
    StateFields { completed, errored, status, message }
    WrappedOutput { output, metadata }
    FileChange { r#type, kind, path, content, unified_diff, move_path }
    HookPayload {
        hook_event_name, session_id, turn_id, transcript_path, cwd, model, agent_id, agent_type, prompt,
        tool_name, tool_input, tool_use_id, tool_response, last_assistant_message,
    }
    StreamLine { r#type, thread_id, item: Payload<'a>, usage, error, message }
}

impl ContentPart<'_> {
    pub fn is_image(&self) -> bool {
        self.r#type.json().to_ascii_lowercase().contains("image")
    }
}

impl<'a> SessionMeta<'a> {
    /// The `source.subagent` field. It is present if another thread started this one, by a launch or for a review.
    pub fn subagent(&self) -> Lazy<'a> {
        self.source.object::<ThreadSource<'_>>().subagent
    }

    pub fn spawn(&self) -> ThreadSpawn<'a> {
        self.subagent().object::<ThreadSource<'_>>().thread_spawn.object()
    }

    pub fn parent(&self) -> Option<Cow<'a, str>> {
        self.spawn().parent_thread_id.filled().or_else(|| self.parent_thread_id.filled())
    }
}

/// Passes the `session_meta` record at the start of a rollout to `read`.
pub(super) fn read_meta<T>(rollout: &Path, read: impl Fn(&SessionMeta<'_>) -> Option<T>) -> Option<T> {
    let parse = |record: &[u8]| {
        let record: SessionMetaRecord<'_> = decode::parse(record).ok()?;
        record.r#type.is("session_meta").then(|| read(&record.payload))
    };
    first_record(rollout, |record| parse(record).or_else(|| parse(repair(record)?.as_bytes()))).ok()??
}

/// Converts Codex's token counts. Codex's input count includes cache reads and cache writes, so both are subtracted.
///
/// The output count normally includes the reasoning. Some providers count the reasoning apart, and their total then
/// exceeds input and output by that much. An excess that the reasoning cannot explain is an estimate, and is ignored.
pub(super) fn tokens(counts: Lazy<'_>) -> Tokens {
    let counts: TokenCounts<'_> = counts.object();
    let [input, written, read, output] =
        [counts.input_tokens, counts.cache_write_input_tokens, counts.cached_input_tokens, counts.output_tokens]
            .map(|count| count.u64().unwrap_or(0));
    let excess = counts.total_tokens.u64().unwrap_or(0).saturating_sub(input).saturating_sub(output);
    let reasoning_apart = if Some(excess) <= counts.reasoning_output_tokens.u64() { excess } else { 0 };
    Tokens::new(input.saturating_sub(written).saturating_sub(read), written, read, output + reasoning_apart)
}

/// The entries of an object whose keys are ids or paths.
pub(super) fn object_entries(object: Lazy<'_>) -> BTreeMap<String, Lazy<'_>> {
    object.object()
}

/// Parses JSON that was stored inside a string. Text that is not JSON gives an absent value.
pub(super) fn parse_embedded(text: &str) -> Lazy<'_> {
    serde_json::from_str(text).unwrap_or_default()
}

/// The text of a field that is either a string or a list of parts. Parts are joined with newlines, and an image becomes
/// `[image]`.
pub(super) fn text_of(content: Lazy<'_>) -> Cow<'_, str> {
    let of_part = |part| {
        let fields: ContentPart<'_> = Lazy::object(part);
        match part.str().or_else(|| fields.text.str()) {
            None if fields.is_image() => Some(IMAGE_PLACEHOLDER.into()),
            text => text,
        }
    };
    content.str().unwrap_or_else(|| {
        let parts: Vec<_> = content.items().into_iter().filter_map(of_part).collect();
        parts.iter().map(|part| part.trim_end_matches('\n')).collect::<Vec<_>>().join("\n").into()
    })
}
