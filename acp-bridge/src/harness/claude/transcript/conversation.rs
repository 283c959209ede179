//! An agent's `user` and `assistant` records: its blocks, its tokens and the state of its turn.

use offshoot_sdk::event::{Rank, Role};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Status};

use crate::harness::Output;
use crate::harness::claude::agent_decoder::{AgentDecoder, TurnPhase, usage_of};
use crate::harness::claude::any_shape::AnyShape;
use crate::harness::claude::records::{Message, NestedFields, TranscriptRecord, id_hash};

pub(super) struct MessageDecoder {
    pub decoder: AgentDecoder,
    /// No other file states its outcome. Up to 2.1.50 its own does not either, and a reply with no call has to do.
    pub infers_turn_end: bool,
    /// Each block of a reply has its own line, which mostly repeats these: id, output count and whether it is final.
    last_usage_key: Option<(u64, Option<u64>, bool)>,
}

impl MessageDecoder {
    pub fn new(decoder: AgentDecoder, infers_turn_end: bool) -> Self {
        Self { decoder, infers_turn_end, last_usage_key: None }
    }

    /// `late` marks a prompt that was written after its reply.
    pub fn decode(&mut self, record: &TranscriptRecord<'_>, late: bool, out: &mut Output<'_>) {
        let message = record.message.object();
        let is_reply = record.r#type.is("assistant");
        if let Some(message) = message.filter(|_| is_reply && !self.decoder.inherited) {
            self.emit_usage(record, message, out);
        }
        match message.filter(|message| matches!(message.content, AnyShape::Text(_) | AnyShape::List(_))) {
            Some(message) if is_reply => self.reply(record, message, out),
            Some(message) => self.prompt(record, message, late, out),
            None => out.report(DiagnosticKind::Damaged, "a message has no content of a known shape"),
        }
    }

    fn emit_usage(&mut self, record: &TranscriptRecord<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let output = message.usage.object().and_then(|usage| usage.output.u64());
        let usage_key = id_hash(message.id).map(|id| (id, output, message.stop_reason.is_some()));
        if usage_key.is_some() && std::mem::replace(&mut self.last_usage_key, usage_key) == usage_key {
            return;
        }
        if self.decoder.agent == AgentId::root() {
            self.decoder.shared.lock().root_replies.extend(usage_key.map(|(id, ..)| id));
        }
        let position = || format!("{}:{:?}", out.path().display(), out.line());
        let fallback =
            || record.request_id.filled().or_else(|| record.uuid.filled()).map_or_else(position, String::from);
        match usage_of(message, fallback) {
            Some(usage) => out.emit(self.decoder.event(usage)),
            None if message.is_synthetic() => {}
            None => out.emit(self.decoder.event(EventKind::UsageGap)),
        }
    }

    fn reply(&mut self, record: &TranscriptRecord<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let decoder = &mut self.decoder;
        if record.is_api_error_message.bool() == Some(true) {
            return decoder.fail(record.uuid, message, out);
        } else if message.is_synthetic() && message.texts() == ["No response requested."] {
            return;
        }
        decoder.reply(record.uuid, message, out);
        if !out.scope().wants_tree() {
            return;
        }
        let has_text = message.has("text") || matches!(message.content, AnyShape::Text(_));
        let (status, rank) = match message.stop_reason.str().as_deref() {
            _ if message.has("tool_use") => (Status::Running, Rank::Normal),
            Some("end_turn" | "stop_sequence" | "refusal") => (Status::Completed, Rank::Normal),
            None if self.infers_turn_end && has_text && !decoder.has_open_calls() => (Status::Completed, Rank::Weak),
            _ => (Status::Running, Rank::Normal),
        };
        decoder.set_status(status, rank, out);
    }

    fn prompt(&mut self, record: &TranscriptRecord<'_>, message: &Message<'_>, late: bool, out: &mut Output<'_>) {
        let decoder = &mut self.decoder;
        let has_results = message.has("tool_result");
        if has_results {
            decoder.results(message, record.tool_use_result, record.tool_denial_kind.is("user-rejected"), out);
            // The rest of a batch of results does not revive a turn that was interrupted.
            if decoder.turn != TurnPhase::Ended {
                let ends_turn = record.tool_ends_turn.bool() == Some(true);
                decoder.set_status(if ends_turn { Status::Completed } else { Status::Running }, Rank::Normal, out);
            }
        }
        let texts = message.texts();
        if record.is_compact_summary.bool() == Some(true) {
            return decoder.emit_text(Role::Notice, record.uuid, &texts.join("\n"), out);
        }
        // A skill's text is the prompt of the child that runs it, and a follow-up is marked as the harness's too.
        let begins_child = decoder.turn == TurnPhase::NotStarted && record.is_sidechain.bool() == Some(true);
        let is_sent = || record.origin.object::<NestedFields<'_>>().kind.is_some();
        if !texts.is_empty() && (record.is_meta.bool() != Some(true) || begins_child || is_sent()) {
            decoder.on_user_texts(record.uuid, &texts, !has_results && !late, out);
        }
    }
}
