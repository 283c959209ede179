//! The start of a file, whose records can be read only in the light of later ones.
//!
//! A copied prompt bears no mark, but the reply to it does. And 2.1.50 may write a child's prompt after its first reply.

use std::time::{Duration, Instant};

use offshoot_sdk::AgentId;
use offshoot_sdk::decode;

use super::{TranscriptDecoder, TranscriptKind};
use crate::harness::Output;
use crate::harness::claude::layout;
use crate::harness::claude::records::{TranscriptRecord, id_hash};
use crate::harness::is_safe_name;

/// Far more than stand between two replies, or between a reply and its late prompt.
const MAX_BUFFERED_LINES: usize = 64;

/// A late prompt comes in the same flush as its reply. Waiting for it spares reading the whole session again.
const PROMPT_DELAY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct PrefixBuffer {
    /// The agent has made a reply of its own.
    finished: bool,
    buffered: Vec<BufferedLine>,
    /// The parent of a reply that came first in the file.
    awaited_prompt: Option<u64>,
    /// Lines were taken for the agent's own because the file ended there, and no reply has borne that out yet.
    flushed_on_guess: bool,
    /// When the file first ended with that parent still missing.
    waiting_since: Option<Instant>,
    /// The next reply is a copy of the one that launched this fork.
    pub fork_follows: bool,
}

struct BufferedLine {
    line: Vec<u8>,
    number: Option<u64>,
    accounted: bool,
}

impl PrefixBuffer {
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether this prompt came too late to be put before its reply.
    pub fn is_late(&self, record: &TranscriptRecord<'_>) -> bool {
        self.awaited_prompt.is_some() && self.awaited_prompt == id_hash(record.uuid)
    }
}

impl TranscriptDecoder {
    pub(super) fn decode_or_buffer(&mut self, line: &[u8], record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        let is_reply = record.r#type.is("assistant");
        if self.prefix.finished && self.prefix.is_late(record) && std::mem::take(&mut self.prefix.flushed_on_guess) {
            out.read_again();
        }
        if self.prefix.finished || !(is_reply || record.r#type.is("user") || record.r#type.is("system")) {
            let inherited = is_reply && self.is_copy(record, out);
            return self.decode(line, record, inherited, out);
        }
        if self.prefix.is_late(record) {
            self.prefix.awaited_prompt = None;
            self.decode(line, record, false, out);
            self.prefix.finished = true;
            return self.flush_buffered(false, out);
        }
        let copied = self.is_copy(record, out) || (is_reply && std::mem::take(&mut self.prefix.fork_follows));
        if is_reply && std::mem::take(&mut self.prefix.flushed_on_guess) && copied {
            out.read_again();
        }
        if is_reply
            && !copied
            && self.kind == TranscriptKind::Child
            && !self.identified
            && self.prefix.buffered.is_empty()
        {
            self.prefix.awaited_prompt = id_hash(record.parent_uuid);
        }
        if copied
            || (is_reply && self.prefix.awaited_prompt.is_none())
            || self.prefix.buffered.len() >= MAX_BUFFERED_LINES
        {
            self.flush_buffered(copied, out);
            self.prefix.finished = is_reply && !copied && !self.is_inline(record);
            self.decode(line, record, copied, out);
        } else {
            self.prefix.buffered.push(BufferedLine {
                line: line.to_owned(),
                number: out.line,
                accounted: out.accounted,
            });
        }
    }

    /// The file has no more for now.
    pub(super) fn on_end_of_file(&mut self, out: &mut Output<'_>) {
        // Only its prompt tells which teammate a file is.
        let needs_prompt = self.prefix.awaited_prompt.is_some() && self.files.shared.lock().has_turn_files;
        let prompt_may_come = self.prefix.awaited_prompt.is_some()
            && !self.prefix.finished
            && self.prefix.waiting_since.get_or_insert_with(Instant::now).elapsed() < PROMPT_DELAY;
        if prompt_may_come && out.is_following() {
            out.recall();
        } else if !(needs_prompt && out.is_following()) {
            self.prefix.flushed_on_guess |= !self.prefix.buffered.is_empty();
            self.prefix.finished |= self.prefix.awaited_prompt.is_some();
            self.flush_buffered(false, out);
        }
    }

    fn flush_buffered(&mut self, inherited: bool, out: &mut Output<'_>) {
        let position = (out.line, out.accounted);
        for buffered in std::mem::take(&mut self.prefix.buffered) {
            (out.line, out.accounted) = (buffered.number, buffered.accounted);
            if let Ok(record) = decode::parse(&buffered.line) {
                self.decode(&buffered.line, &record, inherited, out);
            }
        }
        (out.line, out.accounted) = position;
    }

    fn is_copy(&self, record: &TranscriptRecord<'_>, out: &Output<'_>) -> bool {
        let origin = record.request_session_id;
        if record.forked_from.is_some() || (origin.is_some() && origin.json() != record.session_id.json()) {
            return true;
        }
        if self.messages.decoder.agent != AgentId::root() {
            let reply = record.message.object().and_then(|message| id_hash(message.id));
            return reply.is_some_and(|id| self.files.shared.lock().root_replies.contains(&id));
        }
        // Early releases resume into a new file, which begins with the old one's records as they were.
        let is_foreign = |id: &str| layout::session_of(out.path()).is_some_and(|own| own != id);
        let exists = |id: &str| is_safe_name(id) && out.path().with_file_name(format!("{id}.jsonl")).is_file();
        !self.prefix.finished && record.session_id.str().is_some_and(|id| is_foreign(&id) && exists(&id))
    }
}
