//! Buffers the first records of a transcript until later records show how to decode them.
//!
//! There are two reasons. A file can start with records copied from a parent or an earlier session, and a copied prompt
//! can be recognized only by the reply that follows it. Also, release 2.1.50 may write a child's prompt after its first
//! reply.

use offshoot_sdk::Timestamp;

use super::prompt_wait::PromptWait;
use super::{TranscriptDecoder, TranscriptKind};
use crate::harness::claude::layout;
use crate::harness::claude::records::{TranscriptRecord, id_hash, is_root};
use crate::harness::inputs;
use crate::harness::kit::is_safe_name;
use crate::harness::{Output, RecordPosition};

/// The buffer's limit. It is far more than the number of lines between two replies, or between a reply and its late
/// prompt.
const MAX_BUFFERED_LINES: usize = 64;

#[derive(Default)]
pub(super) struct PrefixBuffer {
    /// Whether buffering has ended, because the agent has made a reply of its own.
    finished: bool,
    buffered: Vec<BufferedLine>,
    /// The hashed uuid of the late prompt: the parent of a reply that came first in the file.
    awaited_prompt: Option<u64>,
    /// Whether buffered lines were decoded as the agent's own only because the file ended there, and no later record
    /// has confirmed that guess yet.
    flushed_on_guess: bool,
    /// Waiting a moment for the awaited prompt avoids having to read the whole session again.
    wait: PromptWait,
    /// When the session's first own prompt was queued. A fork writes that record before its copy of the history.
    queued_at: Option<Timestamp>,
    /// Whether a copied reply has been seen, which shows that the file begins with a copy.
    has_copied_reply: bool,
    /// Whether the next reply is a copy of the parent's reply that launched this fork.
    pub fork_follows: bool,
}

/// A line that waits in the buffer, with its position in the file.
struct BufferedLine {
    line: Vec<u8>,
    position: RecordPosition,
}

impl PrefixBuffer {
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    pub fn finish(&mut self) {
        self.finished = true;
    }

    fn is_older_than_fork(&self, record: &TranscriptRecord<'_>) -> bool {
        let is_older = || record.timestamp.time().zip(self.queued_at).is_some_and(|(at, queued_at)| at < queued_at);
        !self.finished && self.has_copied_reply && is_older()
    }

    /// Whether this record is the awaited prompt, which was written after its reply.
    pub fn is_late(&self, record: &TranscriptRecord<'_>) -> bool {
        self.awaited_prompt.is_some() && self.awaited_prompt == id_hash(record.uuid)
    }
}

impl TranscriptDecoder {
    /// Decodes a record, or buffers it while it is unknown whether the record is the agent's own.
    ///
    /// `user` and `system` records wait for the next reply. If that reply is a copy, they are decoded as inherited.
    /// Otherwise they are the agent's own, and buffering ends. For example, in a file with prompt A, a copied reply,
    /// prompt B and a new reply, prompt A is inherited and prompt B is not.
    ///
    /// If a child's file starts with a reply of its own, that reply waits for its prompt, so that the prompt is decoded
    /// first. If a record shows that an earlier flush at the end of the file guessed wrong, the session is read again.
    pub(super) fn decode_or_buffer(&mut self, line: &[u8], record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        if !self.prefix.finished && is_parents_reminder(record, out) {
            return;
        }
        let is_reply = record.r#type.is("assistant");
        if self.prefix.finished && self.prefix.is_late(record) && self.prefix.flushed_on_guess {
            self.prefix.flushed_on_guess = false;
            out.read_again();
        }
        if self.prefix.finished || !(is_reply || record.r#type.is("user") || record.r#type.is("system")) {
            if !self.identified && self.prefix.buffered.is_empty() && record.r#type.is("queue-operation") {
                self.prefix.queued_at = self.prefix.queued_at.or(record.timestamp.time());
            }
            // No reply follows a prompt that was the last before an exit, so that prompt is the agent's own.
            if (record.r#type.is("cost-state") || record.r#type.is("continued-in"))
                && self.prefix.awaited_prompt.is_none()
            {
                self.flush_buffered(false, out);
            }
            let inherited = (is_reply || !self.prefix.finished) && self.is_copy(record, out);
            return self.decode(line, record, inherited, out);
        }
        if self.prefix.is_late(record) {
            self.prefix.awaited_prompt = None;
            self.decode(line, record, false, out);
            self.prefix.finished = true;
            return self.flush_buffered(false, out);
        }
        let mut copied = self.is_copy(record, out);
        if !copied && is_reply && self.prefix.fork_follows {
            self.prefix.fork_follows = false;
            copied = true;
        }
        self.prefix.has_copied_reply |= is_reply && copied;
        if is_reply && self.prefix.flushed_on_guess {
            self.prefix.flushed_on_guess = false;
            if copied {
                out.read_again();
            }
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
            self.prefix.buffered.push(BufferedLine { line: line.to_owned(), position: out.record_position() });
        }
    }

    /// Flushes the buffer as the agent's own records, because the file has no more lines at the moment.
    ///
    /// A followed file that awaits a late prompt is an exception. It waits for a moment, or without limit
    /// if it may be a teammate's turn.
    pub(super) fn on_end_of_file(&mut self, out: &mut Output<'_>) {
        // Only the prompt shows which teammate a file belongs to.
        let needs_prompt = self.prefix.awaited_prompt.is_some() && self.files.shared.lock().has_turn_files;
        let awaits_prompt = self.prefix.awaited_prompt.is_some() && !self.prefix.finished;
        if awaits_prompt && self.prefix.wait.is_waiting(out) {
            return;
        }
        if !(needs_prompt && out.is_following()) {
            self.prefix.flushed_on_guess |= !self.prefix.buffered.is_empty();
            self.prefix.finished |= self.prefix.awaited_prompt.is_some();
            self.flush_buffered(false, out);
        }
    }

    /// Decodes all buffered lines, each at its original position.
    fn flush_buffered(&mut self, inherited: bool, out: &mut Output<'_>) {
        for buffered in std::mem::take(&mut self.prefix.buffered) {
            let mut record = TranscriptRecord::default();
            if record.read(&buffered.line).is_ok() {
                out.at_position(buffered.position, |out| self.decode(&buffered.line, &record, inherited, out));
            }
        }
    }

    /// Whether the record was copied from a parent or from an earlier session. Any of these signs is enough:
    ///
    /// The record has `forkedFrom`, or a `requestSessionId` that differs from its `sessionId`. In a child's file, it is
    /// a reply that repeats one of the main agent's replies. At the start of the root's file, it names another
    /// session whose transcript exists: for example, a record with `sessionId` A in `B.jsonl`, next to `A.jsonl`.
    ///
    /// A fork's copy can also end with records that have no such sign, such as an interruption. They are recognized
    /// because they are older than the fork.
    fn is_copy(&self, record: &TranscriptRecord<'_>, out: &Output<'_>) -> bool {
        let origin = record.request_session_id;
        if record.forked_from.is_some() || (origin.is_some() && origin.json() != record.session_id.json()) {
            return true;
        }
        if self.prefix.is_older_than_fork(record) {
            return true;
        }
        if !is_root(&self.messages.decoder.context.agent) {
            return record
                .reply_line()
                .is_some_and(|line| self.files.shared.lock().root_replies.original_of(&line).is_some());
        }
        // Early releases resume a session in a new file, which starts with unchanged copies of the old file's records.
        let is_foreign = |id: &str| layout::session_of(out.path()).is_some_and(|own| own != id);
        let exists = |id: &str| is_safe_name(id) && inputs::exists(&out.path().with_file_name(format!("{id}.jsonl")));
        !self.prefix.finished && record.session_id.str().is_some_and(|id| is_foreign(&id) && exists(&id))
    }
}

/// Whether a record at the start of a compaction's file is a reminder that the main agent was given. Claude Code leaves
/// such reminders out of the main transcript, and writes them here with their original times. Decoding them would make
/// the compaction start long before it did.
fn is_parents_reminder(record: &TranscriptRecord<'_>, out: &Output<'_>) -> bool {
    let is_reminder = |text: &str| text.starts_with("<system-reminder>");
    record.is_meta.bool() == Some(true)
        && layout::agent_of(out.path()).is_some_and(|agent| layout::housekeeping_type(agent) == Some("compact"))
        && record.message.object().is_some_and(|message| message.texts().iter().all(|text| is_reminder(text)))
}
