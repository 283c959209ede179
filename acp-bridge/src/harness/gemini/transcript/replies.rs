//! Decodes `gemini` messages: the model's thoughts, text and tokens.
//!
//! A reply is written again whenever one of its calls changes, each time with its text and its tokens.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{RequestUsage, Role, TextUpdate};
use offshoot_sdk::{DiagnosticKind, EventKind};

use super::conversation::{Conversation, KnownMessage};
use crate::harness::Output;
use crate::harness::gemini::records::{INTERRUPTED_REPLY, Record, Thought, TokenCounts, is_string, text_of};
use crate::harness::kit::fast_hash;

impl Conversation {
    pub(super) fn on_gemini_message(&mut self, key: u64, id: &str, message: &Record<'_>, out: &mut Output<'_>) {
        if !message.is_from_model() {
            return self.on_reply_by_harness(key, message, out);
        }
        let text = text_of(message.content);
        let text_hash = fast_hash(text.trim().as_bytes());
        let (known, is_new) = match self.messages.get_mut(&key) {
            Some(known) => {
                let before = *known;
                known.text_hash = text_hash;
                (before, false)
            }
            None => (self.begin_reply(key, id, message, text_hash, out), true),
        };
        if (is_new || known.text_hash != text_hash) && !text.is_empty() && text != INTERRUPTED_REPLY {
            let update = TextUpdate::assistant(&*text).key(id).inherited(known.is_imported);
            out.emit(self.context.event(update).at(known.at));
        }
        if message.tokens.is_some() {
            self.emit_usage(key, id, message, known, out);
        } else if is_new && !known.is_imported && !(text.is_empty() && message.tool_calls.is_some()) {
            // A message that has only calls adds them to an earlier reply, which has the tokens.
            self.reply_without_tokens = Some(key);
        }
        let calls = message.tool_calls.items();
        if !calls.is_empty() {
            self.on_calls(key, id, message, &calls, out);
        } else if is_new && !(text.is_empty() && is_string(message.content)) {
            // A reply whose text is an empty string has calls, although older releases write them only at their end.
            self.on_reply_without_calls();
        }
    }

    fn begin_reply(
        &mut self,
        key: u64,
        id: &str,
        message: &Record<'_>,
        text_hash: u64,
        out: &mut Output<'_>,
    ) -> KnownMessage {
        self.release_prompts(out);
        self.report_missing_tokens(out);
        self.is_restating = false;
        let mut known = self.remember(key, message, text_hash);
        if self.turn.number == 0 {
            // The prompt is missing, for example because its line is damaged.
            if self.is_child {
                self.announce_child("", out);
            }
            self.start_turn(key, out);
            known = self.remember(key, message, text_hash);
        }
        self.mark(key, out);
        if message.tokens.is_some() || !message.tool_calls.is_some() {
            self.on_new_reply(out);
        }
        let thoughts = message.thoughts.items().into_iter().map(Lazy::object::<Thought<'_>>);
        let thoughts: Vec<_> = thoughts.map(|thought| thought.text()).collect();
        if !thoughts.is_empty() {
            let update = TextUpdate::new(Role::Thought, thoughts.join("\n\n")).key(id).inherited(known.is_imported);
            self.emit(update, out);
        }
        known
    }

    /// Handles a fixed line or a copy that the harness has written in the model's name. Neither is shown.
    fn on_reply_by_harness(&mut self, key: u64, message: &Record<'_>, out: &mut Output<'_>) {
        if self.messages.contains_key(&key) {
            return;
        }
        if text_of(message.content) == INTERRUPTED_REPLY {
            self.release_prompts(out);
        } else {
            self.drop_copied_prompts(out);
            self.is_restating = true;
        }
        let previous_time = self.context.at;
        self.remember(key, message, 0);
        self.context.at = previous_time;
        self.mark(key, out);
    }

    fn emit_usage(&mut self, key: u64, id: &str, message: &Record<'_>, known: KnownMessage, out: &mut Output<'_>) {
        self.reply_without_tokens.take_if(|reply| *reply == key);
        if self.guesses.reply_without_tokens.take_if(|reply| *reply == key).is_some() {
            out.read_again();
        }
        self.advance_sequence(known.at, out);
        if known.is_imported {
            return;
        }
        let counts: TokenCounts<'_> = message.tokens.object();
        if !counts.is_complete() {
            out.report(DiagnosticKind::Damaged, "a reply's token counts cannot be read");
            out.emit(self.untimed(EventKind::UsageGap));
        }
        // A copy of the session in another folder has the same id and time, and so counts once.
        let request = format!("{id}@{}", known.at.map_or(0, |at| at.millis()));
        let usage = RequestUsage::new(request, counts.tokens()).model(message.model.filled());
        out.emit(self.context.event(usage).at(known.at));
    }

    /// Marks the usage as too low if a record that cannot be read was a reply.
    pub(super) fn on_damage(&self, remains: &[u8], out: &mut Output<'_>) {
        if memchr::memmem::find(remains, br#""gemini""#).is_some() {
            out.emit(self.untimed(EventKind::UsageGap));
        }
    }

    /// Marks the usage as too low if the last reply has no counts. That is not known at once, because the harness may
    /// add the counts in a later copy of the reply.
    pub(super) fn report_missing_tokens(&mut self, out: &mut Output<'_>) {
        if self.reply_without_tokens.take().is_some() {
            out.emit(self.untimed(EventKind::UsageGap));
        }
    }
}
