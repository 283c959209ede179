//! Decodes the records that change earlier ones: `$set`, `$patch` and `$rewindTo`.

use offshoot_sdk::EventKind;
use offshoot_sdk::decode::Lazy;

use super::conversation::{Conversation, START_MARK};
use crate::harness::Output;
use crate::harness::gemini::records::{Call, Patch, Record, parts_of};
use crate::harness::kit::fast_hash;

impl Conversation {
    pub(super) fn on_set(&mut self, fields: &Record<'_>, out: &mut Output<'_>) {
        // The id is set again at a resume and at a compaction.
        if fields.session_id.is_some() {
            self.release_prompts(out);
            self.turn.forget_prompt();
            self.context.copied = false;
        }
        if fields.messages.is_some() {
            self.writes_calls_late = true;
            self.release_prompts(out);
            for message in fields.messages.items() {
                let message: Record<'_> = message.object();
                let is_known = message.id.str().is_some_and(|id| self.messages.contains_key(&fast_hash(id.as_bytes())));
                if !is_known || message.tool_calls.is_some() {
                    self.is_restating = true;
                    self.on_message(&message, out);
                }
            }
            self.is_restating = false;
        }
        self.on_summary(fields.summary, out);
    }

    /// Decodes a `$patch`. Its new contents are ignored: they are the old messages in the form in which the model is
    /// sent them, with long outputs cut. Removed messages stay too.
    pub(super) fn on_patch(&mut self, value: Lazy<'_>, out: &mut Output<'_>) {
        self.writes_calls_late = false;
        let patch: Patch<'_> = value.object();
        self.release_prompts(out);
        for update in patch.updates.items().into_iter().chain([value]) {
            for call in update.object::<Patch<'_>>().tool_calls.items() {
                self.on_responses(&parts_of(call.object::<Call<'_>>().result), out);
            }
        }
        if !std::mem::take(&mut self.is_restating) {
            let mut removed = patch.remove_ids.items().into_iter().filter_map(Lazy::str);
            if removed.any(|id| self.turn.is_open_prompt(fast_hash(id.as_bytes()))) {
                self.on_rollback(out);
            }
        }
    }

    pub(super) fn on_rewind(&mut self, message: u64, out: &mut Output<'_>) {
        self.release_prompts(out);
        if self.turn.is_open_prompt(message) {
            self.on_rollback(out);
        } else if !self.is_child && !std::mem::take(&mut self.is_restating) {
            let mark = self.messages.get(&message).map_or(START_MARK, |known| known.mark);
            out.emit(self.untimed(EventKind::RewindToMark { mark }));
        }
    }
}
