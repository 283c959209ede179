//! Decodes one agent's `user` and `assistant` records in a transcript. It emits their blocks and token usage, and
//! decides from them whether the agent's turn is running or has ended.

use offshoot_sdk::event::{Rank, Role, WakeFact};
use offshoot_sdk::{DiagnosticKind, EventKind, Status, Timestamp, Tokens};

use crate::harness::Output;
use crate::harness::claude::agent_decoder::{AgentDecoder, TurnPhase};
use crate::harness::claude::any_shape::AnyShape;
use crate::harness::claude::records::{Message, NestedFields, TranscriptRecord, is_root};
use crate::harness::claude::reply_line::ReplyLine;
use crate::harness::claude::root_replies::CopyEvidence;
use crate::harness::claude::usage::ReplyUsage;
use crate::harness::claude::user_text::{is_automatic, is_hook_feedback};

/// How long a text without a `stop_reason` may be followed by a call of the same reply. The call is written only when
/// the model has produced all of its input, which can take more than a minute for a large file.
const STREAMING_SECONDS: u32 = 90;
/// The same for a text that was written when its whole reply had arrived.
const WRITING_SECONDS: u32 = 2;
/// While a reply is streamed, its lines have the output count of its first chunk, which is no higher than this.
const MAX_FIRST_CHUNK_TOKENS: u64 = 50;

pub(super) struct MessageDecoder {
    pub decoder: AgentDecoder,
    /// Whether a text reply without a `stop_reason` may end the turn. It is set for an agent whose outcome no other
    /// file states. Up to release 2.1.50 the agent's own file does not state it either, so a reply without a tool call
    /// is the only sign.
    pub infers_turn_end: bool,
    /// The time of the reply that ended the turn, until a record shows that the turn is over or goes on.
    pub unconfirmed_end: Option<Timestamp>,
    /// The hashed id of the latest reply, and the suffix that makes it unique.
    request: (Option<u64>, Option<u64>),
    /// Whether the latest reply has made a call. Calls of earlier replies have had their results, even if compaction
    /// kept those from being written.
    has_called: bool,
    /// The latest reply's counts as they were last emitted. Each block of a reply has its own line, and those lines
    /// usually repeat the same usage.
    emitted_usage: Option<UsageKey>,
}

/// What can differ between the lines of one reply.
#[derive(Clone, Copy, PartialEq)]
struct UsageKey {
    tokens: Option<Tokens>,
    model: Option<u64>,
    iterations_length: Option<usize>,
    is_final: bool,
}

impl MessageDecoder {
    pub fn new(decoder: AgentDecoder, infers_turn_end: bool) -> Self {
        Self {
            decoder,
            infers_turn_end,
            unconfirmed_end: None,
            request: (None, None),
            has_called: false,
            emitted_usage: None,
        }
    }

    /// Decodes a prompt or a reply. `late` marks a prompt that was written after its reply, and so must not start a
    /// turn. An inherited reply emits no usage, because its tokens belong to the agent that it was copied from.
    pub fn decode(&mut self, record: &TranscriptRecord<'_>, late: bool, out: &mut Output<'_>) {
        let message = record.message.object();
        let is_reply = record.r#type.is("assistant");
        if let Some(line) = record.reply_line() {
            let is_copy = self.identify_request(&line, out);
            if !is_copy && !self.decoder.context.copied {
                self.emit_usage(&line, out);
            }
        } else {
            self.decoder.request_ids.on_user_record();
        }
        match message.filter(|message| matches!(message.content, AnyShape::Text(_) | AnyShape::List(_))) {
            Some(message) if is_reply => self.reply(record, message, out),
            Some(message) => self.prompt(record, message, late, out),
            None => out.report(DiagnosticKind::Damaged, "a message has no content of a known shape"),
        }
        if self.decoder.turn != TurnPhase::Ended {
            self.unconfirmed_end = None;
        }
    }

    /// Finds the request that a line belongs to. Returns whether the line is a child's copy of the main agent's reply.
    /// If that is a guess which may leave a request out, the agent's usage becomes a lower bound.
    fn identify_request(&mut self, line: &ReplyLine<'_, '_>, out: &mut Output<'_>) -> bool {
        let decoder = &mut self.decoder;
        let is_root = is_root(&decoder.context.agent);
        let replies = &mut decoder.shared.lock().root_replies;
        let request = (line.facts.id, decoder.request_ids.suffix(line, replies.has_reuse));
        if request != self.request || request.0.is_none() {
            self.has_called &= request.0.is_none();
            self.request = request;
            self.emitted_usage = None;
        }
        let copy = if is_root { None } else { replies.original_of(line) };
        let is_guess =
            copy == Some(CopyEvidence::Likely) || (decoder.request_ids.may_hide_requests() && !decoder.context.copied);
        if is_guess {
            out.emit(decoder.context.event(EventKind::UsageGap));
        }
        if !is_root {
            return copy.is_some();
        }
        replies.insert(line, decoder.context.at);
        if decoder.request_ids.has_reuse && !replies.has_reuse {
            replies.has_reuse = true;
            if replies.has_assumed_copy {
                out.read_again();
            }
        }
        false
    }

    /// Emits a reply's token usage, unless the previous line had the same. A real reply that has no counts emits a
    /// `UsageGap`. The request's id is the first that exists of: the message id, `requestId`, the uuid, and the
    /// position in the file.
    fn emit_usage(&mut self, line: &ReplyLine<'_, '_>, out: &mut Output<'_>) {
        let message = line.message;
        let counts = message.usage.object();
        let key = UsageKey {
            tokens: line.facts.tokens,
            model: line.facts.model,
            iterations_length: counts.map(|counts| counts.iterations.json().len()),
            is_final: message.stop_reason.is_some(),
        };
        if self.emitted_usage.replace(key) == Some(key) {
            return;
        }
        let position = || format!("{}:{:?}", out.path().display(), out.line());
        let fallback = || line.http_id.filled().or_else(|| line.uuid.filled()).map_or_else(position, String::from);
        match ReplyUsage::of(line, self.request.1, fallback) {
            Some(usage) => usage.into_requests().for_each(|request| out.emit(self.decoder.context.event(request))),
            None if message.is_synthetic() => {}
            None => out.emit(self.decoder.context.event(EventKind::UsageGap)),
        }
    }

    /// Emits a reply's blocks and the agent's status.
    ///
    /// A reply with a tool call leaves the agent running. Otherwise a final `stop_reason`, such as `end_turn`,
    /// completes the turn. If `infers_turn_end` is set, so does a text with no `stop_reason` while none of its reply's
    /// calls is open. That guess has `Weak` rank, because a tool call may still follow on the next line.
    fn reply(&mut self, record: &TranscriptRecord<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let decoder = &mut self.decoder;
        if record.is_api_error_message.bool() == Some(true) {
            return decoder.fail(record.uuid, message, out);
        } else if message.is_synthetic() && message.texts() == ["No response requested."] {
            return;
        }
        decoder.reply(record.uuid, message, |_, _| None, out);
        if !out.scope().wants_tree() {
            return;
        }
        self.has_called |= message.has("tool_use");
        let awaits_result = self.has_called && decoder.has_open_calls();
        let has_text = message.has("text") || matches!(message.content, AnyShape::Text(_));
        let (status, rank) = match message.stop_reason.str().as_deref() {
            _ if message.has("tool_use") => (Status::Running, Rank::Normal),
            Some("end_turn" | "stop_sequence" | "refusal") => (Status::Completed, Rank::Normal),
            None if self.infers_turn_end && has_text && !awaits_result => (Status::Completed, Rank::Weak),
            _ => (Status::Running, Rank::Normal),
        };
        decoder.set_status(status, rank, out);
        self.unconfirmed_end = decoder.context.at.filter(|_| status == Status::Completed && !decoder.context.copied);
        if rank == Rank::Weak {
            let is_whole = message.usage.object().is_some_and(|counts| counts.tokens().output > MAX_FIRST_CHUNK_TOKENS);
            let seconds = if is_whole { WRITING_SECONDS } else { STREAMING_SECONDS };
            out.emit(decoder.context.event(WakeFact::EndInDoubt { seconds }));
        }
    }

    /// Handles a record that Claude Code writes only after the last reply of a turn.
    pub fn confirm_end(&mut self, out: &mut Output<'_>) {
        if self.unconfirmed_end.take().is_some() {
            out.emit(self.decoder.context.event(WakeFact::EndConfirmed));
        }
    }

    /// Decodes a `user` record, which holds tool results, text or both. Text starts a turn only if the record has no
    /// results and is not `late`.
    fn prompt(&mut self, record: &TranscriptRecord<'_>, message: &Message<'_>, late: bool, out: &mut Output<'_>) {
        let decoder = &mut self.decoder;
        decoder.set_mode(record.permission_mode, out);
        let has_results = message.has("tool_result");
        // The fast path skips such a line, and the session must not depend on whether it could.
        if has_results && !out.scope().wants_tree() && !decoder.has_open_calls() {
            return;
        }
        if has_results {
            decoder.results(message, record.tool_use_result, record.tool_denial_kind.is("user-rejected"), out);
            // The remaining results of a batch must not restart a turn that was interrupted.
            if decoder.turn != TurnPhase::Ended {
                let ends_turn = record.tool_ends_turn.bool() == Some(true);
                decoder.set_status(if ends_turn { Status::Completed } else { Status::Running }, Rank::Normal, out);
            }
        }
        let texts = message.texts();
        if record.is_compact_summary.bool() == Some(true) {
            return decoder.emit_text(Role::Notice, record.uuid, &texts.join("\n"), out);
        }
        // A hook has blocked the stop, so the model goes on. That is a new turn, because other sources have already
        // reported the end of this one.
        if record.is_meta.bool() == Some(true) && texts.first().is_some_and(|text| is_hook_feedback(text)) {
            return decoder.on_automatic_texts(record.uuid, &texts, decoder.turn == TurnPhase::Ended, out);
        }
        // Other text that is marked `isMeta` is skipped, with two exceptions. A skill's text is the first prompt of the
        // child that runs the skill. A follow-up message that was sent to the agent has an `origin`.
        let begins_child = decoder.turn == TurnPhase::NotStarted && record.is_sidechain.bool() == Some(true);
        let is_sent = || record.origin.object::<NestedFields<'_>>().kind.is_some();
        if texts.is_empty() || (record.is_meta.bool() == Some(true) && !begins_child && !is_sent()) {
            return;
        }
        // Claude Code hands a plan over by itself, but the plan is what the user has asked for.
        if is_automatic(record.origin) && !record.plan_content.is_some() && !begins_child {
            decoder.on_automatic_texts(record.uuid, &texts, !has_results && !late, out);
        } else {
            decoder.on_user_texts(record.uuid, &texts, message.content.list(), !has_results && !late, out);
        }
    }
}
