//! `TranscriptFile`: passes the records of either form of transcript to a conversation.
//!
//! The older form is one document, with the header's keys and a list of `messages`. It is overwritten at each change,
//! so it can lose messages, and a crash can leave half of it.

use std::path::Path;

use offshoot_sdk::decode::{Lazy, parse, repair};
use offshoot_sdk::{DiagnosticKind, EventKind};

use super::conversation::Conversation;
use crate::harness::gemini::layout;
use crate::harness::gemini::records::Record;
use crate::harness::kit::read_small_file;
use crate::harness::{ChangeTracker, Output};

/// The same limit as the reader has for a document that is a whole session.
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;

/// Reads a whole document outside any session, with its text repaired if that is needed.
pub(in crate::harness::gemini) fn read_document(path: &Path) -> Option<Vec<u8>> {
    let bytes = read_small_file(path, MAX_DOCUMENT_BYTES)?;
    let document = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii();
    Some(repair(document).map_or_else(|| document.to_vec(), String::into_bytes))
}

pub(super) enum TranscriptFile {
    Log,
    /// The tracker notices a message that has disappeared, as after a rewind.
    Document(ChangeTracker),
}

impl TranscriptFile {
    pub fn new(path: &Path) -> Self {
        if layout::is_document(path) { Self::Document(ChangeTracker::new()) } else { Self::Log }
    }

    pub fn decode(
        &mut self,
        json: &[u8],
        conversation: &mut Conversation,
        out: &mut Output<'_>,
    ) -> serde_json::Result<()> {
        match self {
            Self::Log => conversation.on_record(json, out),
            Self::Document(tracker) => {
                conversation.with_sequence(out, |conversation, out| decode_document(json, tracker, conversation, out))
            }
        }
    }
}

fn decode_document(
    json: &[u8],
    tracker: &mut ChangeTracker,
    conversation: &mut Conversation,
    out: &mut Output<'_>,
) -> serde_json::Result<()> {
    let document = match parse::<Record<'_>>(json) {
        Ok(document) if document.messages.is_some() => document,
        // The reader offers the document again with its text repaired.
        Err(error) if repair(json).is_some() => return Err(error),
        _ => return decode_other_form(json, conversation, out),
    };
    for message in document.messages.items() {
        if let Some(id) = message.object::<Record<'_>>().id.filled() {
            tracker.is_new_or_changed(&id, b"", out);
        }
    }
    tracker.finish_pass(out);
    conversation.on_header(&document, out);
    Ok(())
}

/// Decodes a `.json` file that is not just one whole document. It may be a log that was saved under that extension, as
/// lines or as one array. It may have other text around it, or it may break off.
fn decode_other_form(json: &[u8], conversation: &mut Conversation, out: &mut Output<'_>) -> serde_json::Result<()> {
    let has_banner = !json.starts_with(b"{") && !json.starts_with(b"[");
    let start = if has_banner { memchr::memmem::find(json, b"\n{").unwrap_or(0) } else { 0 };
    let mut values = serde_json::Deserializer::from_slice(&json[start..]).into_iter::<Lazy<'_>>();
    let Some(Ok(first)) = values.next() else {
        out.report(DiagnosticKind::Damaged, "the file breaks off, so only the messages before the damage were read");
        if let Some(whole) = close_after_last_message(&json[start..]) {
            conversation.on_record(&whole, out)?;
        }
        conversation.emit(EventKind::UsageGap, out);
        return Ok(());
    };
    let records = if first.json().starts_with('[') { first.items() } else { vec![first] };
    let lines = json[start + values.byte_offset()..].split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let mut has_damage = has_banner;
    for record in records.iter().map(|record| record.json().as_bytes()).chain(lines.filter(|line| !line.is_empty())) {
        has_damage |= conversation.on_record(record, out).is_err();
    }
    if has_damage {
        out.report(DiagnosticKind::Damaged, "some text in the file is not a record");
    }
    Ok(())
}

/// Makes a whole document from the start of one, by ending it after its last complete message.
fn close_after_last_message(json: &[u8]) -> Option<Vec<u8>> {
    let key = memchr::memmem::find(json, b"\"messages\"")?;
    let mut end = key + memchr::memchr(b'[', &json[key..])? + 1;
    let mut next = end;
    loop {
        let mut values = serde_json::Deserializer::from_slice(&json[next..]).into_iter::<Lazy<'_>>();
        let Some(Ok(_)) = values.next() else { break };
        end = next + values.byte_offset();
        let Some(rest) = json[end..].trim_ascii_start().strip_prefix(b",") else { break };
        next = json.len() - rest.len();
    }
    Some([&json[..end], b"]}"].concat())
}
