//! An agent's `user` and `assistant` records: its blocks, its tokens and the state of its turn.

use offshoot_sdk::event::{Rank, Role};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Status};

use crate::harness::Output;
use crate::harness::claude::records::{Inner, Message, Record, key};
use crate::harness::claude::shapes::Shaped;
use crate::harness::claude::speaker::{Speaker, Turn, usage_of};

pub(super) struct Voice {
    pub speaker: Speaker,
    /// No other file states its outcome. Up to 2.1.50 its own does not either, and a reply with no call has to do.
    pub ends_unannounced: bool,
    /// Each block of a reply has its own line, which mostly repeats these: id, output count and whether it is final.
    last_charged: Option<(u64, Option<u64>, bool)>,
}

impl Voice {
    pub fn new(speaker: Speaker, ends_unannounced: bool) -> Self {
        Self { speaker, ends_unannounced, last_charged: None }
    }

    /// `late` marks a prompt that was written after its reply.
    pub fn decode(&mut self, record: &Record<'_>, late: bool, out: &mut Output<'_>) {
        let message = record.message.object();
        let is_reply = record.r#type.is("assistant");
        if let Some(message) = message.filter(|_| is_reply && !self.speaker.inherited) {
            self.charge(record, message, out);
        }
        match message.filter(|message| matches!(message.content, Shaped::Text(_) | Shaped::List(_))) {
            Some(message) if is_reply => self.reply(record, message, out),
            Some(message) => self.prompt(record, message, late, out),
            None => out.report(DiagnosticKind::Damaged, "a message has no content of a known shape"),
        }
    }

    fn charge(&mut self, record: &Record<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let output = message.usage.object().and_then(|usage| usage.output.u64());
        let charge = key(message.id).map(|id| (id, output, message.stop_reason.is_some()));
        if charge.is_some() && std::mem::replace(&mut self.last_charged, charge) == charge {
            return;
        }
        if self.speaker.agent == AgentId::root() {
            self.speaker.shared.lock().root_replies.extend(charge.map(|(id, ..)| id));
        }
        let position = || format!("{}:{:?}", out.path().display(), out.line());
        let fallback =
            || record.request_id.filled().or_else(|| record.uuid.filled()).map_or_else(position, String::from);
        match usage_of(message, fallback) {
            Some(usage) => out.emit(self.speaker.event(usage)),
            None if message.is_synthetic() => {}
            None => out.emit(self.speaker.event(EventKind::UsageGap)),
        }
    }

    fn reply(&mut self, record: &Record<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let speaker = &mut self.speaker;
        if record.is_api_error_message.bool() == Some(true) {
            return speaker.fail(record.uuid, message, out);
        } else if message.is_synthetic() && message.texts() == ["No response requested."] {
            return;
        }
        speaker.reply(record.uuid, message, out);
        if !out.scope().wants_tree() {
            return;
        }
        let has_text = message.has("text") || matches!(message.content, Shaped::Text(_));
        let (status, rank) = match message.stop_reason.str().as_deref() {
            _ if message.has("tool_use") => (Status::Running, Rank::Normal),
            Some("end_turn" | "stop_sequence" | "refusal") => (Status::Completed, Rank::Normal),
            None if self.ends_unannounced && has_text && !speaker.has_open_calls() => (Status::Completed, Rank::Weak),
            _ => (Status::Running, Rank::Normal),
        };
        speaker.state(status, rank, out);
    }

    fn prompt(&mut self, record: &Record<'_>, message: &Message<'_>, late: bool, out: &mut Output<'_>) {
        let speaker = &mut self.speaker;
        let has_results = message.has("tool_result");
        if has_results {
            speaker.results(message, record.tool_use_result, record.tool_denial_kind.is("user-rejected"), out);
            // The rest of a batch of results does not revive a turn that was interrupted.
            if speaker.turn != Turn::Ended {
                let ends_turn = record.tool_ends_turn.bool() == Some(true);
                speaker.state(if ends_turn { Status::Completed } else { Status::Running }, Rank::Normal, out);
            }
        }
        let texts = message.texts();
        if record.is_compact_summary.bool() == Some(true) {
            return speaker.say(Role::Notice, record.uuid, &texts.join("\n"), out);
        }
        // A skill's text is the prompt of the child that runs it, and a follow-up is marked as the harness's too.
        let begins_child = speaker.turn == Turn::NotBegun && record.is_sidechain.bool() == Some(true);
        let is_sent = || record.origin.object::<Inner<'_>>().kind.is_some();
        if !texts.is_empty() && (record.is_meta.bool() != Some(true) || begins_child || is_sent()) {
            speaker.hear(record.uuid, &texts, !has_results && !late, out);
        }
    }
}
