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
use crate::harness::{ChangeTracker, Output};

/// The same limit as the reader has for a document that is a whole session.
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;

/// Reads a whole document outside any session, with its text repaired if that is needed.
pub(in crate::harness::gemini) fn read_document(path: &Path) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_DOCUMENT_BYTES)?;
    let bytes = std::fs::read(path).ok()?;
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
        let Self::Document(tracker) = self else {
            return conversation.on_record(json, out);
        };
        conversation.restart_sequence(out);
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
}

/// Decodes a `.json` file that is not a whole document: a log that was saved under that extension, as lines or as one
/// array, or a document that breaks off.
fn decode_other_form(json: &[u8], conversation: &mut Conversation, out: &mut Output<'_>) -> serde_json::Result<()> {
    let values: serde_json::Result<Vec<Lazy<'_>>> = serde_json::Deserializer::from_slice(json).into_iter().collect();
    if let Ok(values) = values {
        for value in values {
            for record in if value.json().starts_with('[') { value.items() } else { vec![value] } {
                conversation.on_record(record.json().as_bytes(), out)?;
            }
        }
        return Ok(());
    }
    out.report(DiagnosticKind::Damaged, "the file breaks off, so only the messages before the damage were read");
    if let Some(whole) = close_after_last_message(json) {
        conversation.on_record(&whole, out)?;
    }
    conversation.emit(EventKind::UsageGap, out);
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
