//! Decides whether a record is Claude Code's, and in which of its formats it is.
//!
//! Other programs imitate these formats. Qwen Code's headless output has the same record types, and Cursor and Copilot
//! CLI run the hooks in Claude Code's settings with payloads of their own.

use offshoot_sdk::decode::parse;

use super::hook_settings::is_known_event;
use crate::harness::Format;

records! {
    /// The fields that tell a transcript's record from a line of headless output.
    FormatFields {
        r#type, subtype, uuid, session_id, leaf_uuid, is_sidechain, message, role, content, parts, snapshot, usage,
        #[serde(rename = "session_id")] live_session_id, #[serde(rename = "hook_event_name")] hook_event_name,
    }
}

records! {
    "snake_case";
    HookFields { hook_event_name, transcript_path, timestamp, cursor_version, conversation_id }
    /// Fields that only Qwen Code's headless output has.
    ForeignStreamFields { qwen_code_version, stats, data, total_tokens }
}

/// A hook payload has `hook_event_name`. Headless output has `session_id`, where a transcript has `sessionId`. A
/// transcript's record must also have a type that Claude Code writes, with the fields of that type: for example, a
/// `summary` counts only if it has a `leafUuid`.
pub(super) fn format_of(record: &[u8]) -> Option<Format> {
    let fields: FormatFields<'_> = parse(record).ok()?;
    if fields.hook_event_name.is_some() {
        let hook: HookFields<'_> = parse(record).ok()?;
        return (!hook.is_foreign() && hook.has_own_form()).then_some(Format::Hooks);
    }
    let kind = fields.r#type.str()?;
    let message = fields.message.object::<FormatFields<'_>>();
    let is_message = matches!(&*kind, "user" | "assistant") && message.content.is_some() && !message.parts.is_some();
    if fields.live_session_id.is_some() && !fields.session_id.is_some() {
        let line: ForeignStreamFields<'_> = parse(record).ok()?;
        let totals = [fields.usage, message.usage].map(|usage| usage.object::<ForeignStreamFields<'_>>().total_tokens);
        let is_foreign = [line.qwen_code_version, line.stats, line.data].iter().chain(&totals).any(|f| f.is_some());
        let is_stream = is_message || (matches!(&*kind, "system" | "result") && fields.subtype.is_some());
        return (is_stream && !is_foreign).then_some(Format::Stream);
    }
    let is_own = match &*kind {
        "user" | "assistant" => {
            is_message && (fields.session_id.is_some() || fields.uuid.is_some() || message.role.is_some())
        }
        "attachment" | "progress" => fields.uuid.is_some() && fields.is_sidechain.is_some(),
        "summary" => fields.leaf_uuid.is_some(),
        "file-history-snapshot" => fields.snapshot.is_some(),
        "queue-operation" | "permission-mode" | "mode" | "agent-setting" | "cost-state" | "continued-in" => {
            fields.session_id.is_some()
        }
        kind => kind == "fork-context-ref",
    };
    is_own.then_some(Format::Transcript)
}

/// Whether a payload that was sent to Claude Code's hook comes from another program.
pub(super) fn is_foreign_hook(payload: &[u8]) -> bool {
    parse::<HookFields<'_>>(payload).is_ok_and(|hook| hook.is_foreign())
}

impl HookFields<'_> {
    /// The parts of the transcript's path, from its end. The path may be from another system.
    fn path_parts(&self) -> Vec<String> {
        self.transcript_path.str().iter().flat_map(|path| path.rsplit(['/', '\\'])).map(String::from).collect()
    }

    /// Whether the transcript is where Claude Code keeps one: `projects/<project>/<session>.jsonl`.
    fn names_own_transcript(&self) -> bool {
        matches!(&self.path_parts()[..], [name, _, projects, ..] if name.ends_with(".jsonl") && projects == "projects")
    }

    /// Cursor names its release, and begins its events with a small letter. Qwen Code, Gemini CLI and Copilot CLI send
    /// a `timestamp`, which Claude Code does not, and keep their transcripts in `chats/` or in an `events.jsonl`.
    fn is_foreign(&self) -> bool {
        let is_camel_case = self.hook_event_name.str().is_some_and(|name| name.starts_with(char::is_lowercase));
        let has_foreign_path =
            matches!(&self.path_parts()[..], [name, folder, ..] if name == "events.jsonl" || folder == "chats");
        let is_from_cursor = self.cursor_version.is_some() || self.conversation_id.is_some() || is_camel_case;
        // A script that logs payloads may add a time to Claude Code's.
        is_from_cursor || (!self.names_own_transcript() && (self.timestamp.is_some() || has_foreign_path))
    }

    /// Whether the payload names a transcript of Claude Code. In a log whose paths were shortened or left out, one of
    /// Claude Code's events will do, unless the path leads into another program's hidden directory.
    fn has_own_form(&self) -> bool {
        let has_known_event = self.hook_event_name.str().is_some_and(|name| is_known_event(&name));
        let nearest_hidden = self.path_parts().into_iter().find(|part| part.starts_with('.') && part.len() > 2);
        let is_elsewhere =
            self.transcript_path.is_null() || nearest_hidden.is_some_and(|part| !part.starts_with(".claude"));
        self.names_own_transcript() || (has_known_event && !is_elsewhere)
    }
}
