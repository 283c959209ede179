//! The start of a file, whose records can be read only in the light of later ones.
//!
//! A copied prompt bears no mark, but the reply to it does. And 2.1.50 may write a child's prompt after its first reply.

use std::time::{Duration, Instant};

use offshoot_sdk::AgentId;
use offshoot_sdk::decode;

use super::{Place, Transcript};
use crate::harness::Output;
use crate::harness::claude::layout;
use crate::harness::claude::records::{Record, key};
use crate::harness::is_safe_name;

/// Far more than stand between two replies, or between a reply and its late prompt.
const HELD_LINES: usize = 64;

/// A late prompt comes in the same flush as its reply. Waiting for it spares reading the whole session again.
const PROMPT_DELAY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Opening {
    /// The agent has made a reply of its own.
    over: bool,
    held: Vec<Held>,
    /// The parent of a reply that came first in the file.
    awaited: Option<u64>,
    /// Lines were taken for the agent's own because the file ended there, and no reply has borne that out yet.
    guessed: bool,
    /// When the file first ended with that parent still missing.
    paused_at: Option<Instant>,
    /// The next reply is a copy of the one that launched this fork.
    pub fork_follows: bool,
}

struct Held {
    line: Vec<u8>,
    number: Option<u64>,
    accounted: bool,
}

impl Opening {
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// Whether this prompt came too late to be put before its reply.
    pub fn is_late(&self, record: &Record<'_>) -> bool {
        self.awaited.is_some() && self.awaited == key(record.uuid)
    }
}

impl Transcript {
    pub(super) fn admit(&mut self, line: &[u8], record: &Record<'_>, out: &mut Output<'_>) {
        let is_reply = record.r#type.is("assistant");
        if self.opening.over && self.opening.is_late(record) && std::mem::take(&mut self.opening.guessed) {
            out.read_again();
        }
        if self.opening.over || !(is_reply || record.r#type.is("user") || record.r#type.is("system")) {
            let inherited = is_reply && self.is_copy(record, out);
            return self.decode(line, record, inherited, out);
        }
        if self.opening.is_late(record) {
            self.opening.awaited = None;
            self.decode(line, record, false, out);
            self.opening.over = true;
            return self.release(false, out);
        }
        let copied = self.is_copy(record, out) || (is_reply && std::mem::take(&mut self.opening.fork_follows));
        if is_reply && std::mem::take(&mut self.opening.guessed) && copied {
            out.read_again();
        }
        if is_reply && !copied && self.place == Place::Child && !self.introduced && self.opening.held.is_empty() {
            self.opening.awaited = key(record.parent_uuid);
        }
        if copied || (is_reply && self.opening.awaited.is_none()) || self.opening.held.len() >= HELD_LINES {
            self.release(copied, out);
            self.opening.over = is_reply && !copied && !self.is_inline(record);
            self.decode(line, record, copied, out);
        } else {
            self.opening.held.push(Held { line: line.to_owned(), number: out.line, accounted: out.accounted });
        }
    }

    /// The file has no more for now.
    pub(super) fn pause(&mut self, out: &mut Output<'_>) {
        // Only its prompt tells which teammate a file is.
        let needs_prompt = self.opening.awaited.is_some() && self.files.shared.lock().has_turn_files;
        let prompt_may_come = self.opening.awaited.is_some()
            && !self.opening.over
            && self.opening.paused_at.get_or_insert_with(Instant::now).elapsed() < PROMPT_DELAY;
        if prompt_may_come && out.is_following() {
            out.recall();
        } else if !(needs_prompt && out.is_following()) {
            self.opening.guessed |= !self.opening.held.is_empty();
            self.opening.over |= self.opening.awaited.is_some();
            self.release(false, out);
        }
    }

    fn release(&mut self, inherited: bool, out: &mut Output<'_>) {
        let position = (out.line, out.accounted);
        for held in std::mem::take(&mut self.opening.held) {
            (out.line, out.accounted) = (held.number, held.accounted);
            if let Ok(record) = decode::parse(&held.line) {
                self.decode(&held.line, &record, inherited, out);
            }
        }
        (out.line, out.accounted) = position;
    }

    fn is_copy(&self, record: &Record<'_>, out: &Output<'_>) -> bool {
        let origin = record.request_session_id;
        if record.forked_from.is_some() || (origin.is_some() && origin.json() != record.session_id.json()) {
            return true;
        }
        if self.voice.speaker.agent != AgentId::root() {
            let reply = record.message.object().and_then(|message| key(message.id));
            return reply.is_some_and(|id| self.files.shared.lock().root_replies.contains(&id));
        }
        // Early releases resume into a new file, which begins with the old one's records as they were.
        let is_foreign = |id: &str| layout::session_of(out.path()).is_some_and(|own| own != id);
        let exists = |id: &str| is_safe_name(id) && out.path().with_file_name(format!("{id}.jsonl")).is_file();
        !self.opening.over && record.session_id.str().is_some_and(|id| is_foreign(&id) && exists(&id))
    }
}
