//! Skips or shortens transcript lines by byte search, without parsing them as JSON. It applies when the agent's blocks
//! are not wanted, in which case most bytes of a transcript are not needed.
//!
//! The search is safe because quotes inside a JSON string are escaped, so a message's text can never match the patterns
//! here. A line that is formatted in any other way is parsed in full.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use offshoot_sdk::decode;

use super::TranscriptDecoder;
use super::auxiliary::{SESSION_RECORDS, is_ignored, is_relevant_attachment};
use crate::harness::Output;
use crate::harness::claude::records::TranscriptRecord;

/// The fields before a record's payload fit in this many bytes, unless the working directory's path is very long.
const HEAD_BYTES: usize = 640;
/// The fields after a record's payload fit in this many bytes.
const TAIL_BYTES: usize = 2048;

/// A byte pattern to search for. `memchr` is fastest with patterns of up to 32 bytes, so the search is for the last 32
/// bytes, and the rest is compared afterwards.
struct Needle {
    text: &'static [u8],
    end: Finder<'static>,
}

impl Needle {
    fn new(text: &'static [u8]) -> Self {
        Self { text, end: Finder::new(&text[text.len().saturating_sub(32)..]) }
    }

    fn find(&self, bytes: &[u8]) -> Option<usize> {
        let mut end = 0;
        loop {
            end += self.end.find(&bytes[end..])? + self.end.needle().len();
            if bytes[..end].ends_with(self.text) {
                return Some(end - self.text.len());
            }
        }
    }
}

macro_rules! needles {
    ($($name:ident = $bytes:literal;)*) => {$(
        static $name: LazyLock<Needle> = LazyLock::new(|| Needle::new($bytes));
    )*};
}

needles! {
    ASSISTANT = br#""assistant""#;
    USER = br#""user""#;
    HOOK_PROGRESS = br#""type":"progress","data":{"type":"hook_progress""#;
    ATTACHMENT = br#","attachment":{"type":""#;
    RESULT = br#""type":"user","message":{"role":"user","content":[{"tool_use_id":""#;
    ERROR_RESULT = br#""type":"user","message":{"role":"user","content":[{"type":"tool_result""#;
    END_OF_MESSAGE = br#"}]},"uuid":""#;
    ENDS_TURN = br#","toolEndsTurn":"#;
    NEXT_BLOCK = br#"},{""#;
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
        let head = &line[..line.len().min(HEAD_BYTES)];
        // When only tokens are wanted, only launches are kept as open calls. The lines after a launch must be parsed,
        // because they give the type of its child.
        if !out.scope().wants_tree() && !self.messages.decoder.has_open_calls() {
            return self.has_no_tokens(line, head);
        }
        match RESULT.find(head) {
            Some(start) => self.decode_plain_result(line, start, out).is_some(),
            // A `Stop` hook's progress can confirm the end of the turn.
            None if self.messages.unconfirmed_end.is_some() && HOOK_PROGRESS.find(head).is_some() => false,
            None => is_irrelevant(head),
        }
    }

    /// Whether a line can be skipped when only tokens are wanted.
    ///
    /// Prompts are not skipped: they tell apart requests that share an id, and after an exit they show where the stated
    /// total ends.
    fn has_no_tokens(&mut self, line: &[u8], head: &[u8]) -> bool {
        let request_ids = &mut self.messages.decoder.request_ids;
        if RESULT.find(head).or_else(|| ERROR_RESULT.find(head)).is_some() && ASSISTANT.find(head).is_none() {
            request_ids.on_user_record();
            return true;
        }
        // A line in Claude Code's own form names its role near its start.
        let role_part = if line.starts_with(br#"{"parentUuid""#) { head } else { line };
        !(ASSISTANT.find(line).is_some() || is_session_record(line) || USER.find(role_part).is_some())
    }

    /// Decodes the successful result of an ordinary call from a minimal record, built from the line's call id, uuid and
    /// time. Returns `None` if the line needs a full parse: for example, if it has an error, has several results or
    /// ends the turn.
    fn decode_plain_result(&mut self, line: &[u8], start: usize, out: &mut Output<'_>) -> Option<()> {
        let (id, rest) = split_string(&line[start + RESULT.text.len()..])?;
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
        let (_, after_uuid) = split_string(&rest[END_OF_MESSAGE.text.len()..])?;
        let (_, after_time) = split_string(after_uuid.strip_prefix(br#","timestamp":""#)?)?;
        let call = &line[start..start + RESULT.text.len() + id.len()];
        let uuid_and_time = &rest[..rest.len() - after_time.len()];
        let minimal = [b"{", call, br#"","type":"tool_result""#, uuid_and_time, b"}"].concat();
        self.decode(&minimal, &decode::parse::<TranscriptRecord<'_>>(&minimal).ok()?, false, out);
        Some(())
    }
}

/// Whether the line may have one of the types in [`SESSION_RECORDS`]. Claude Code begins such a record with its type,
/// and a record of the conversation with its parent. Only a line in another form has to be searched.
fn is_session_record(line: &[u8]) -> bool {
    if let Some(rest) = line.strip_prefix(br#"{"type":""#) {
        return split_string(rest).is_some_and(|(kind, _)| SESSION_RECORDS.contains(&kind));
    }
    let has_type = |kind: &&str| memchr::memmem::find(line, kind.as_bytes()).is_some();
    !line.starts_with(br#"{"parentUuid""#) && SESSION_RECORDS.iter().any(has_type)
}

/// Whether the start of a line shows that the record says nothing about any agent.
fn is_irrelevant(head: &[u8]) -> bool {
    if let Some(rest) = head.strip_prefix(br#"{"type":""#) {
        return split_string(rest).is_some_and(|(kind, _)| is_ignored(kind));
    }
    let attachment = || split_string(&head[ATTACHMENT.find(head)? + ATTACHMENT.text.len()..]);
    let is_irrelevant =
        HOOK_PROGRESS.find(head).is_some() || attachment().is_some_and(|(kind, _)| !is_relevant_attachment(kind));
    // A reply has its message before its own fields, and the arguments of its calls could match the patterns above.
    is_irrelevant && ASSISTANT.find(head).is_none()
}

/// Splits `bytes` at the closing quote of a JSON string that has no escapes. Returns the string and what follows the
/// quote.
fn split_string(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let end = memchr::memchr(b'"', bytes)?;
    Some((str::from_utf8(&bytes[..end]).ok()?, &bytes[end + 1..]))
}
