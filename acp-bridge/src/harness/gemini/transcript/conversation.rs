//! `Conversation`: the state of one agent's transcript. This file tells the kinds of record apart, and decodes headers.
//! Changes, prompts, replies, calls and the end of a turn are handled in the sibling modules.

use std::collections::BTreeMap;

use foldhash::HashMap;
use offshoot_sdk::decode::{Lazy, parse};
use offshoot_sdk::event::{AgentInfo, Rank, SessionInfo};
use offshoot_sdk::{AgentId, AgentKind, DiagnosticKind, Event, EventKind, Source, Status, Timestamp};

use super::calls::KnownCalls;
use super::links::SharedLinks;
use super::prompts::Prompt;
use super::turn::{Guesses, TurnState};
use crate::harness::Output;
use crate::harness::gemini::launch::report_text;
use crate::harness::gemini::layout::is_document;
use crate::harness::gemini::records::Record;
use crate::harness::kit::{EventContext, fast_hash};

/// The mark before the first message.
pub(super) const START_MARK: u64 = 0;

pub(super) struct Conversation {
    pub context: EventContext,
    pub links: SharedLinks,
    /// Whether the transcript is a child's. A child whose session is gone is read as the root, and is still a child.
    pub is_child: bool,
    pub session_id: Option<String>,
    pub started_at: Option<Timestamp>,
    /// The messages so far, by the hashes of their ids. A message is written again at each change.
    pub messages: HashMap<u64, KnownMessage>,
    /// The hash of each `user` message's text, with the mark of the latest original that has this text.
    pub user_texts: HashMap<u64, u64>,
    /// Whether the harness is writing copies of the history under new ids, as it does after a compaction.
    pub is_restating: bool,
    /// Prompts that repeat earlier ones. The next record shows whether they are copies or were typed again.
    pub held_prompts: Vec<Prompt>,
    pub calls: KnownCalls,
    pub turn: TurnState,
    /// The reply that has no token counts so far.
    pub reply_without_tokens: Option<u64>,
    pub guesses: Guesses,
    pub has_report: bool,
    /// Whether the records are those of an older release, which writes a call only when it has ended.
    pub writes_calls_late: bool,
    has_summary: bool,
    /// The latest number for a cursor while a document is decoded. A log is counted by its byte offsets instead.
    sequence: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct KnownMessage {
    /// The time of the first copy. Later copies may have the time of a resume.
    pub at: Option<Timestamp>,
    /// Where a rewind to this message leads. For a copy, that is the place of its original.
    pub mark: u64,
    pub text_hash: u64,
    /// The number of the turn that the message belongs to.
    pub turn: u64,
    /// Whether the message was imported from another session.
    pub is_imported: bool,
}

impl Conversation {
    pub fn new(agent: AgentId, links: SharedLinks) -> Self {
        Self {
            is_child: agent != AgentId::root(),
            context: EventContext::new(agent, Source::Transcript),
            links,
            session_id: None,
            started_at: None,
            messages: HashMap::default(),
            user_texts: HashMap::default(),
            is_restating: false,
            held_prompts: Vec::new(),
            calls: KnownCalls::default(),
            turn: TurnState::default(),
            reply_without_tokens: None,
            guesses: Guesses::default(),
            has_report: false,
            writes_calls_late: false,
            has_summary: false,
            sequence: None,
        }
    }

    pub fn emit(&self, kind: impl Into<EventKind>, out: &mut Output<'_>) {
        out.emit(self.context.event(kind));
    }

    /// An event for a fact that has no time of its own, and that does not show the agent at work.
    pub fn untimed(&self, kind: impl Into<EventKind>) -> Event {
        Event::new(&self.context.agent, kind)
    }

    pub fn is_root(&self) -> bool {
        self.context.agent == AgentId::root()
    }

    /// Decodes one line. The kinds are tried in the same order as the harness tries them.
    pub fn on_record(&mut self, json: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let record: Record<'_> = parse(json)?;
        if let Some(id) = record.rewind_to.str() {
            self.on_rewind(fast_hash(id.as_bytes()), out);
        } else if record.patch.is_some() {
            self.on_patch(record.patch, out);
        } else if record.id.filled().is_some() {
            self.on_message(&record, out);
        } else if record.set.is_some() {
            self.on_set(&record.set.object(), out);
        } else if record.session_id.is_some() && !record.r#type.is_some() {
            self.on_header(&record, out);
        } else if ["user", "gemini"].iter().any(|kind| record.r#type.is(kind)) {
            out.report(DiagnosticKind::Damaged, "a message has no id");
            if record.tokens.is_some() {
                out.emit(self.untimed(EventKind::UsageGap));
            }
        } else {
            report_unknown(&record, json, out);
        }
        Ok(())
    }

    /// Decodes a header, or a whole document. Only the first header counts: a resume may write another.
    pub fn on_header(&mut self, header: &Record<'_>, out: &mut Output<'_>) {
        if self.session_id.is_none() && self.messages.is_empty() {
            self.is_child |= header.kind.is("subagent");
            self.started_at = header.start_time.time();
            self.context.at = self.started_at;
            if !self.is_child {
                self.emit(EventKind::Activity, out);
                // A document is decoded again only when it changes, so there the prompt cannot be waited for.
                self.turn.first_prompt.begin(self.started_at.filter(|_| !is_document(out.path())));
            } else if self.is_root() {
                let folder = header.directories.items().first().and_then(|folder| folder.filled());
                out.emit(self.untimed(AgentInfo::new().kind(AgentKind::Subagent).cwd(folder)).rank(Rank::Weak));
            }
        }
        if self.session_id.is_none() {
            self.session_id = header.session_id.filled().map(String::from);
            if self.is_root() {
                out.emit(self.untimed(SessionInfo::new().id(self.session_id.clone())));
            }
        }
        for message in header.messages.items() {
            self.on_message(&message.object(), out);
        }
        self.on_summary(header.summary, out);
    }

    /// In the root's file, the summary is the session's title. In a child's, it is the start of the report, and the
    /// only sign that the child has finished its task.
    pub fn on_summary(&mut self, summary: Lazy<'_>, out: &mut Output<'_>) {
        if !summary.is_some() {
            return;
        }
        if !self.is_child {
            out.emit(self.untimed(SessionInfo::new().title(summary.filled())));
        } else if !std::mem::replace(&mut self.has_summary, true) {
            if !self.has_report
                && let Some(text) = report_text(summary)
            {
                self.emit(EventKind::Report { text }, out);
            }
            // Use Strong, because a cancelled batch may mark the launch of a finished child as cancelled too.
            out.emit(self.context.event(Status::Completed).rank(Rank::Strong));
        }
    }

    pub fn on_message(&mut self, message: &Record<'_>, out: &mut Output<'_>) {
        let Some(id) = message.id.filled() else {
            return out.report(DiagnosticKind::Damaged, "a message has no id");
        };
        if self.messages.is_empty() {
            self.mark(START_MARK, out);
        }
        let key = fast_hash(id.as_bytes());
        match &*message.r#type.str().unwrap_or_default() {
            "user" => self.on_user_message(key, &id, message, out),
            "gemini" => self.on_gemini_message(key, &id, message, out),
            "info" | "warning" | "error" => self.on_harness_message(key, &id, message, out),
            kind => out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`")),
        }
    }

    /// Remembers a new message, and makes its time the current one.
    pub fn remember(&mut self, key: u64, message: &Record<'_>, text_hash: u64) -> KnownMessage {
        self.context.at = message.timestamp.time().or(self.context.at);
        let (at, is_imported) = (self.context.at, self.context.copied);
        let known = KnownMessage { at, mark: key, text_hash, turn: self.turn.number, is_imported };
        self.messages.insert(key, known);
        known
    }

    /// Names the current end of the conversation, so that a rewind can return to it. Only the root can be rewound.
    pub fn mark(&self, mark: u64, out: &mut Output<'_>) {
        if !self.is_child && out.scope().wants_tree() {
            out.emit(self.untimed(EventKind::Mark { mark }));
        }
    }

    /// Runs `decode` on one version of a document, with its tokens and edits numbered from the start.
    pub fn with_sequence<T>(
        &mut self,
        out: &mut Output<'_>,
        decode: impl FnOnce(&mut Self, &mut Output<'_>) -> T,
    ) -> T {
        self.sequence = Some(0);
        out.set_sequence(0);
        let result = decode(self, out);
        self.sequence = None;
        result
    }

    /// Numbers the tokens or the edit that follows, for a cursor in a document.
    ///
    /// The number comes from the time, so that it keeps rising after a rewind has shortened the document. It is also
    /// always above the previous number, so that a clock which steps back loses nothing.
    pub fn advance_sequence(&mut self, at: Option<Timestamp>, out: &mut Output<'_>) {
        const NUMBERS_PER_MILLISECOND: u64 = 1000;
        let Some(sequence) = &mut self.sequence else { return };
        let millis = at.and_then(|at| u64::try_from(at.millis()).ok()).unwrap_or(0);
        *sequence = sequence.saturating_add(1).max(millis.saturating_mul(NUMBERS_PER_MILLISECOND));
        out.set_sequence(*sequence);
    }
}

/// Reports a record by its `type`, or else by the name of its change, such as `$set`.
fn report_unknown(record: &Record<'_>, json: &[u8], out: &mut Output<'_>) {
    let change = || {
        let fields: BTreeMap<String, Lazy<'_>> = serde_json::from_slice(json).ok()?;
        fields.into_keys().find(|key| key.starts_with('$'))
    };
    match record.r#type.filled().map(String::from).or_else(change) {
        Some(kind) => out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`")),
        None => out.report(DiagnosticKind::Damaged, "a record is neither a header, a message nor a change"),
    }
}
