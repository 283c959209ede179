//! Skips or shortens transcript lines by byte search, without parsing them as JSON. It applies when the agent's blocks
//! are not wanted, in which case most bytes of a transcript are not needed.
//!
//! The search is safe because quotes inside a JSON string are escaped, so a message's text can never match the patterns
//! here. A line that is formatted in any other way is parsed in full.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::TranscriptDecoder;
use super::auxiliary::{SESSION_RECORDS, is_ignored, is_relevant_attachment};
use crate::harness::Output;
use crate::harness::claude::records::TranscriptRecord;

/// The fields before a record's payload fit in this many bytes, unless the working directory's path is very long.
const HEAD_BYTES: usize = 640;
/// The fields after a record's payload fit in this many bytes.
const TAIL_BYTES: usize = 2048;

/// How the message of a successful result begins, and that of an error.
const RESULT_START: &[u8] = br#"{"role":"user","content":[{"tool_use_id":""#;
const ERROR_RESULT_START: &[u8] = br#"{"role":"user","content":[{"type":"tool_result""#;
const HOOK_PROGRESS_START: &[u8] = br#"{"type":"hook_progress""#;

macro_rules! needles {
    ($($name:ident = $bytes:literal;)*) => {$(
        static $name: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new($bytes));
    )*};
}

needles! {
    ASSISTANT = br#""assistant""#;
    USER = br#""user""#;
    END_OF_MESSAGE = br#"}]},"uuid":""#;
    ENDS_TURN = br#","toolEndsTurn":"#;
    NEXT_BLOCK = br#"},{""#;
}

/// The first object inside a record, which shows what kind of record it is. Each variant has the rest of the line from
/// that object's opening brace.
enum Payload<'a> {
    UserMessage(&'a [u8]),
    Progress(&'a [u8]),
    Attachment(&'a [u8]),
    Other,
}

impl<'a> Payload<'a> {
    /// The keys before the second opening brace of a line are the record's own. So text in a nested object, such as the
    /// arguments of a call, is never taken for them.
    fn of(line: &'a [u8]) -> Self {
        let head = &line[1..line.len().min(HEAD_BYTES)];
        let Some(start) = memchr::memchr(b'{', head) else { return Self::Other };
        let (before, object) = line.split_at(start + 1);
        if before.ends_with(br#""type":"user","message":"#) {
            Self::UserMessage(object)
        } else if before.ends_with(br#""type":"progress","data":"#) {
            Self::Progress(object)
        } else if before.ends_with(br#","attachment":"#) {
            Self::Attachment(object)
        } else {
            Self::Other
        }
    }
}

impl TranscriptDecoder {
    /// Handles the line without a full parse if possible, and returns whether it did.
    ///
    /// When only tokens are wanted and no call is open, nearly every line but the replies is skipped.
    /// Otherwise, records that cannot produce an event are skipped, and the successful result of an ordinary call is
    /// shortened. For example, of the result of a `Read`, only the call's id, the uuid and the time are parsed, and not
    /// the file's content.
    pub(super) fn try_fast_path(&mut self, line: &[u8], out: &mut Output<'_>) -> bool {
        let is_whole = line.starts_with(b"{") && line.ends_with(b"}");
        if !is_whole || self.is_turn_file || out.scope().wants_blocks(&self.messages.decoder.context.agent) {
            return false;
        }
        let payload = Payload::of(line);
        // When only tokens are wanted, only launches are kept as open calls. The lines after a launch must be parsed,
        // because they give the type of its child.
        if !out.scope().wants_tree() && !self.messages.decoder.has_open_calls() {
            return self.has_no_tokens(line, payload);
        }
        match payload {
            Payload::UserMessage(message) => self.decode_plain_result(message, out).is_some(),
            // A `Stop` hook's progress can confirm the end of the turn.
            Payload::Progress(data) => data.starts_with(HOOK_PROGRESS_START) && self.messages.unconfirmed_end.is_none(),
            Payload::Attachment(attachment) => {
                leading_type(attachment).is_some_and(|kind| !is_relevant_attachment(kind))
            }
            Payload::Other => leading_type(line).is_some_and(is_ignored),
        }
    }

    /// Whether a line can be skipped when only tokens are wanted.
    ///
    /// Prompts are not skipped: they tell apart requests that share an id, and after an exit they show where the stated
    /// total ends.
    fn has_no_tokens(&mut self, line: &[u8], payload: Payload<'_>) -> bool {
        // A line in Claude Code's own form names its role near its start.
        let has_own_form = line.starts_with(br#"{"parentUuid""#);
        match payload {
            Payload::UserMessage(message) => {
                let is_result = message.starts_with(RESULT_START) || message.starts_with(ERROR_RESULT_START);
                if is_result {
                    self.messages.decoder.request_ids.on_user_record();
                }
                is_result
            }
            Payload::Progress(_) | Payload::Attachment(_) if has_own_form => true,
            _ => {
                let role_part = if has_own_form { &line[..line.len().min(HEAD_BYTES)] } else { line };
                !(ASSISTANT.find(line).is_some() || is_session_record(line) || USER.find(role_part).is_some())
            }
        }
    }

    /// Decodes the successful result of an ordinary call from a minimal record, built from the line's call id, uuid and
    /// time. Returns `None` if the line needs a full parse: for example, if it has an error, has several results or
    /// ends the turn.
    fn decode_plain_result(&mut self, message: &[u8], out: &mut Output<'_>) -> Option<()> {
        let (id, rest) = split_string(message.strip_prefix(RESULT_START)?)?;
        let content = rest.strip_prefix(br#","type":"tool_result","content":"#)?;
        if !self.messages.decoder.is_open_plain(id) {
            return None;
        }
        let (content, rest) = content.split_at(END_OF_MESSAGE.find(content)?);
        let is_success = [&br#"""#[..], br#"","is_error":false"#, b"]"].iter().any(|end| content.ends_with(end));
        let tail = &rest[rest.len().saturating_sub(TAIL_BYTES)..];
        if !is_success || NEXT_BLOCK.find(content).is_some() || ENDS_TURN.find(tail).is_some() {
            return None;
        }
        let (_, after_uuid) = split_string(&rest[END_OF_MESSAGE.needle().len()..])?;
        let (_, after_time) = split_string(after_uuid.strip_prefix(br#","timestamp":""#)?)?;
        let call = &message[..RESULT_START.len() + id.len()];
        let uuid_and_time = &rest[..rest.len() - after_time.len()];
        let minimal =
            [br#"{"type":"user","message":"#, call, br#"","type":"tool_result""#, uuid_and_time, b"}"].concat();
        let mut record = TranscriptRecord::default();
        record.read(&minimal).ok()?;
        self.decode(&minimal, &record, false, out);
        Some(())
    }
}

/// Whether the line may have one of the types in [`SESSION_RECORDS`]. Claude Code begins such a record with its type,
/// and a record of the conversation with its parent. Only a line in another form has to be searched.
fn is_session_record(line: &[u8]) -> bool {
    if let Some(kind) = leading_type(line) {
        return SESSION_RECORDS.contains(&kind);
    }
    let has_type = |kind: &&str| memchr::memmem::find(line, kind.as_bytes()).is_some();
    !line.starts_with(br#"{"parentUuid""#) && SESSION_RECORDS.iter().any(has_type)
}

/// The type of an object whose first key is `type`.
fn leading_type(object: &[u8]) -> Option<&str> {
    Some(split_string(object.strip_prefix(br#"{"type":""#)?)?.0)
}

/// Splits `bytes` at the closing quote of a JSON string that has no escapes. Returns the string and what follows the
/// quote.
fn split_string(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let end = memchr::memchr(b'"', bytes)?;
    Some((str::from_utf8(&bytes[..end]).ok()?, &bytes[end + 1..]))
}
