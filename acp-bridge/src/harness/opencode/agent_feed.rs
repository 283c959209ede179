//! `AgentFeed`: turns the changing rows of one stored session into its messages and parts, each once and in order.
//!
//! OpenCode updates rows in place. The last message is *open*: its parts are decoded again when they change. Earlier
//! messages are *closed*. Events cannot be taken back, so a change that matters in a closed message, like a deletion,
//! makes the follower read the session again.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::time::Duration;

use offshoot_sdk::decode::{explain, parse, repair};
use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{Diagnostic, DiagnosticKind, Source, Timestamp};

use super::agent::AgentDecoder;
use super::launches::Launches;
use super::records::{Message, Part, ToolState, time_of_id};
use super::storage::{Changes, LogPosition, MessageRows, SessionRow, Storage};
use crate::harness::Output;
use crate::harness::kit::fast_hash;

/// How long later parts wait for a text that is still being written. OpenCode often stores a text's words only after
/// the call that follows it has begun.
const TEXT_WAIT: Duration = Duration::from_secs(2);

/// The version of a message that could not be parsed, and is to be read once more.
const UNREADABLE: u64 = u64::MAX;

pub(super) struct AgentFeed {
    pub decoder: AgentDecoder,
    log_position: Option<LogPosition>,
    /// The version at which each message was last loaded.
    versions: HashMap<String, u64>,
    /// The open message, and the messages that wait behind it.
    pending: VecDeque<LoadedMessage>,
    open: Option<OpenMessage>,
    /// The [`LoadedMessage::signature`] of each closed message.
    closed: HashMap<String, u64>,
    is_first_read: bool,
}

struct LoadedMessage {
    rows: MessageRows,
    is_reply: bool,
    has_ended: bool,
}

struct OpenMessage {
    /// The hash of each part as it was last decoded. `None` for a text that was passed while it was being written.
    parts: HashMap<String, Option<u64>>,
    waiting_since: Option<Timestamp>,
    /// The hash of the message as it was when its end was decoded.
    ended_as: Option<u64>,
}

impl LoadedMessage {
    /// A hash of the content that was shown. It leaves out what OpenCode routinely rewrites later: a prompt's summary
    /// of changes, reminders for the model, and the marks on old outputs.
    fn signature(&self) -> u64 {
        let mut text = format!("{}", self.has_ended);
        for (id, data) in &self.rows.parts {
            let part: Part<'_> = parse(data).unwrap_or_default();
            if !part.r#type.is("patch") && part.synthetic.bool() != Some(true) {
                text.extend([id, part.text.json(), part.state.object::<ToolState<'_>>().status.json()]);
            }
        }
        fast_hash(text.as_bytes())
    }
}

impl AgentFeed {
    pub fn new(id: &str, is_root: bool) -> Self {
        Self {
            decoder: AgentDecoder::new(id, is_root, Source::Transcript),
            log_position: None,
            versions: HashMap::new(),
            pending: VecDeque::new(),
            open: None,
            closed: HashMap::new(),
            is_first_read: true,
        }
    }

    pub fn is_holding_back(&self) -> bool {
        let prompt = &self.decoder.prompt_watch;
        (prompt.is_unprompted() && !prompt.is_reported())
            || self.open.as_ref().is_some_and(|open| open.waiting_since.is_some())
    }

    pub fn read(
        &mut self,
        row: SessionRow,
        storage: &mut dyn Storage,
        launches: &mut Launches,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        if !self.is_first_read && self.decoder.session.undone_from != row.undone_from {
            out.read_again();
        }
        self.decoder.on_session(&row, launches, out);
        let mut log_position = self.log_position;
        let changes = storage.changes(&row.id, &mut log_position)?;
        let mut is_whole = true;
        for (id, version) in self.changed_messages(changes, storage.hides_changed_parts(), out) {
            let Some(rows) = storage.message(&row.id, &id)? else {
                if self.versions.contains_key(&id) {
                    out.read_again();
                }
                continue;
            };
            // A file may be half written. While a session is followed, it gets one more round before it is reported.
            let may_retry = storage.hides_changed_parts() && out.is_following() && !self.is_first_read;
            let is_retry = self.versions.insert(id.clone(), version) == Some(UNREADABLE);
            if !self.load(rows, may_retry && !is_retry, out) {
                self.versions.insert(id, UNREADABLE);
                is_whole = false;
                break;
            }
            // Decoding at once keeps only a few messages in memory, however long the session is.
            // A prompt that joins others behind an unfinished reply frees none of them, so they are not searched again.
            let may_close = self.pending.len() <= 2 || self.pending.back().is_some_and(|last| last.is_reply);
            if self.is_first_read && may_close {
                self.emit_closable(launches, out);
            }
        }
        self.log_position = log_position;
        if is_whole {
            self.emit_pending(launches, out);
        }
        self.is_first_read = false;
        Ok(())
    }

    /// The messages to load, each with its version.
    fn changed_messages(&self, changes: Changes, reload_open: bool, out: &mut Output<'_>) -> Vec<(String, u64)> {
        let mut all = match changes {
            Changes::Only(ids) => return ids.into_iter().map(|id| (id, 0)).collect(),
            Changes::All(all) => all,
        };
        // The known messages must still be there, and before all new ones.
        if all.iter().take_while(|(id, _)| self.versions.contains_key(id)).count() < self.versions.len() {
            out.read_again();
        }
        let may_grow = |id: &String| self.pending.iter().any(|open| open.rows.id == *id && !open.has_ended);
        all.retain(|(id, version)| self.versions.get(id) != Some(version) || (reload_open && may_grow(id)));
        all
    }

    /// Takes in a new or changed message. Returns false if it is damaged and should be tried again.
    fn load(&mut self, mut rows: MessageRows, may_retry: bool, out: &mut Output<'_>) -> bool {
        let mut problems = Vec::new();
        let is_readable = mend(&mut rows.data, &mut problems);
        rows.parts.retain_mut(|(_, data)| mend(data, &mut problems));
        if may_retry && !problems.is_empty() {
            return false;
        }
        self.decoder.on_damage(problems, out);
        let Some(message) = parse::<Message<'_>>(&rows.data).ok().filter(|_| is_readable) else { return true };
        let created = message.times().created.time();
        let (is_reply, has_ended) = (message.role.is("assistant"), message.has_ended());
        // The ids' own order is wrong if their digits wrap, or if the clock is set back during the message.
        rows.parts.sort_by_cached_key(|(id, _)| {
            let made_at = created.and_then(|created| time_of_id(id, created));
            (is_reply && made_at.is_none(), made_at, id.clone())
        });
        let loaded = LoadedMessage { rows, is_reply, has_ended };
        match self.closed.get(&loaded.rows.id) {
            Some(signature) if *signature != loaded.signature() => out.read_again(),
            Some(_) => {}
            None => {
                match self.pending.iter_mut().rfind(|pending| !self.is_first_read && pending.rows.id == loaded.rows.id)
                {
                    Some(pending) => *pending = loaded,
                    None => self.pending.push_back(loaded),
                }
            }
        }
        true
    }

    /// Decodes what is new in the pending messages.
    pub fn emit_pending(&mut self, launches: &mut Launches, out: &mut Output<'_>) {
        self.emit_closable(launches, out);
        self.emit_first(false, launches, out);
        self.decoder.on_caught_up(out);
    }

    /// Decodes and closes each message that a later one has taken over from.
    ///
    /// A prompt that is typed during a reply is stored at once. It waits here until that reply has ended, or until
    /// another reply shows that it never will.
    fn emit_closable(&mut self, launches: &mut Launches, out: &mut Output<'_>) {
        loop {
            let mut messages = self.pending.iter();
            let Some(first) = messages.next().filter(|_| self.pending.len() > 1) else { return };
            if first.is_reply && !first.has_ended && !messages.any(|later| later.is_reply) {
                return;
            }
            self.emit_first(true, launches, out);
            self.open = None;
            if let Some(message) = self.pending.pop_front() {
                self.closed.insert(message.rows.id.clone(), if out.is_following() { message.signature() } else { 0 });
            }
        }
    }

    fn emit_first(&mut self, is_closing: bool, launches: &mut Launches, out: &mut Output<'_>) {
        let Some(loaded) = self.pending.front() else { return };
        let message: Message<'_> = parse(&loaded.rows.data).unwrap_or_default();
        let open = self.open.get_or_insert_with(|| {
            self.decoder.on_message(&loaded.rows.id, &message, out);
            OpenMessage { parts: HashMap::new(), waiting_since: None, ended_as: None }
        });
        let may_wait = !is_closing && !loaded.has_ended && !self.is_first_read && out.is_following();
        let waiting_since = open.waiting_since.take();
        let mut known_count = 0;
        for (position, (id, data)) in loaded.rows.parts.iter().enumerate() {
            let hash = Some(fast_hash(data));
            let earlier = open.parts.get(id).copied();
            known_count += 1;
            if earlier == Some(hash) {
                continue;
            }
            let part: Part<'_> = parse(data).unwrap_or_default();
            if part.is_being_written() && part.text.filled().is_none() {
                let since = waiting_since.unwrap_or(out.home().now());
                if position + 1 == loaded.rows.parts.len() && earlier.is_none() {
                    known_count -= 1;
                    break;
                } else if earlier.is_none() && may_wait && out.home().now().since(since) < TEXT_WAIT {
                    open.waiting_since = Some(since);
                    return;
                }
                open.parts.insert(id.clone(), None);
                continue;
            } else if earlier == Some(None) && part.text.filled().is_some() {
                // The text belongs before blocks that have been sent already.
                out.read_again();
            }
            open.parts.insert(id.clone(), hash);
            open.ended_as = None;
            self.decoder.on_part(id, &part, launches, out);
        }
        if known_count < open.parts.len() {
            out.read_again();
        }
        let hash = Some(fast_hash(&loaded.rows.data));
        if loaded.has_ended && std::mem::replace(&mut open.ended_as, hash) != hash {
            self.decoder.on_message_end(&message, out);
        }
    }
}

/// Repairs the text of an object if it needs that. Returns false, and adds the problem, if it is no JSON object.
fn mend(data: &mut Vec<u8>, problems: &mut Vec<Diagnostic>) -> bool {
    if data.is_empty() {
        let message = format!("a record is empty, unreadable or larger than {} MiB", MAX_LINE_BYTES >> 20);
        problems.push(Diagnostic::new(DiagnosticKind::Damaged, message));
        return false;
    }
    let Err(error) = parse::<Part<'_>>(data).map(drop) else { return true };
    match repair(data).filter(|repaired| parse::<Part<'_>>(repaired.as_bytes()).is_ok()) {
        Some(repaired) => *data = repaired.into_bytes(),
        None => {
            problems.push(explain(&error));
            return false;
        }
    }
    true
}
