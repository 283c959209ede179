//! Recognizes Gemini CLI's transcripts, headless output and hook payloads by signs that other programs do not have.

use offshoot_sdk::decode::{Lazy, parse};

use super::records::{Record, TokenCounts, is_string};
use crate::harness::{Format, HookEnvelope};

records! {
    "snake_case";
    /// The fields that identify a hook's payload or headless output.
    Signs {
        session_id, timestamp, hook_event_name, transcript_path, r#type, model, role, content, tool_id, stats, error,
        // Other harnesses put these in their hooks' payloads, and Gemini CLI does not.
        permission_mode, conversation_id, cursor_version, turn_id, agent_id,
    }
    StatsSigns { total_tokens, models, tools }
    ErrorSigns { r#type, message }
}

/// The events that only Gemini CLI has.
const OWN_EVENTS: [&str; 8] = [
    "BeforeAgent",
    "AfterAgent",
    "BeforeTool",
    "AfterTool",
    "BeforeModel",
    "AfterModel",
    "BeforeToolSelection",
    "PreCompress",
];

/// The events whose names other harnesses use too.
const SHARED_EVENTS: [&str; 3] = ["SessionStart", "SessionEnd", "Notification"];

pub(super) fn format_of(record: &[u8]) -> Option<Format> {
    let signs: Signs<'_> = parse(record).ok()?;
    if signs.hook_event_name.is_some() {
        let is_own = signs.is_event(&OWN_EVENTS) || (signs.is_event(&SHARED_EVENTS) && signs.names_own_transcript());
        is_own.then_some(Format::Hooks)
    } else if signs.is_stream_line() || signs.is_output_document() {
        Some(Format::Stream)
    } else {
        is_transcript_record(&parse(record).ok()?).then_some(Format::Transcript)
    }
}

pub(super) fn is_header(record: &Record<'_>) -> bool {
    is_string(record.session_id) && is_string(record.project_hash)
}

fn is_transcript_record(record: &Record<'_>) -> bool {
    let has_counts = || record.tokens.object::<TokenCounts<'_>>().cached.is_some();
    let is_reply = record.r#type.is("gemini") && record.id.is_some() && (record.model.is_some() || has_counts());
    is_header(record) || is_reply
}

/// The envelope of a payload that was sent to `offshoot hook gemini`. Another program may run that command too, if it
/// reads Gemini CLI's settings.
pub(super) fn hook_envelope(payload: &[u8]) -> Option<HookEnvelope> {
    let signs: Signs<'_> = parse(payload).ok()?;
    // `transcript_path` is empty when the session is not recorded, so the path cannot be the only sign here.
    let has_own_form = signs.names_own_transcript() || (is_string(signs.timestamp) && !signs.has_foreign_field());
    if !(signs.is_event(&OWN_EVENTS) || (signs.is_event(&SHARED_EVENTS) && has_own_form)) {
        return None;
    }
    let mut envelope = HookEnvelope::new(signs.session_id.filled()?);
    if let Some(path) = signs.transcript_path.filled() {
        envelope = envelope.transcript(&*path);
    }
    Some(match &*signs.hook_event_name.str()? {
        "SessionStart" => envelope.starts_session(),
        "BeforeAgent" => envelope.prompts_session(),
        "SessionEnd" => envelope.ends_session(),
        _ => envelope,
    })
}

impl Signs<'_> {
    fn is_event(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.hook_event_name.is(name))
    }

    fn has_foreign_field(&self) -> bool {
        [self.permission_mode, self.conversation_id, self.cursor_version, self.turn_id, self.agent_id, self.model]
            .into_iter()
            .any(Lazy::is_some)
    }

    /// Whether the payload's transcript is `chats/session-…`. The payload may come from another operating system.
    fn names_own_transcript(&self) -> bool {
        let path = self.transcript_path.str().unwrap_or_default();
        let mut parts = path.rsplit(['/', '\\']);
        parts.next().is_some_and(|name| name.starts_with("session-")) && parts.next() == Some("chats")
    }

    fn is_stream_line(&self) -> bool {
        let has_fields_of_type = match &*self.r#type.str().unwrap_or_default() {
            "init" => self.session_id.is_some() && self.model.is_some(),
            "message" => is_string(self.role) && is_string(self.content),
            "tool_use" | "tool_result" => self.tool_id.is_some(),
            "result" => self.stats.object::<StatsSigns<'_>>().total_tokens.is_some(),
            _ => false,
        };
        has_fields_of_type && is_string(self.timestamp)
    }

    /// Whether this is the one object that `--output-format json` prints. After an error it has no `stats`.
    fn is_output_document(&self) -> bool {
        let stats: StatsSigns<'_> = self.stats.object();
        let error: ErrorSigns<'_> = self.error.object();
        let has_stats = stats.models.is_some() && stats.tools.is_some();
        let has_error = is_string(error.r#type) && is_string(error.message);
        is_string(self.session_id) && !self.r#type.is_some() && !self.timestamp.is_some() && (has_stats || has_error)
    }
}
