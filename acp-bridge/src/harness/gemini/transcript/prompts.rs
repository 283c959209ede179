//! Decodes the messages that are not the model's: prompts, and what the harness tells the model or the user.

use offshoot_sdk::event::{AgentInfo, Link, Rank, Role, TextUpdate};
use offshoot_sdk::{AgentId, AgentKind, EventKind, Timestamp};

use super::conversation::{Conversation, KnownMessage};
use crate::harness::Output;
use crate::harness::gemini::launch::error_message;
use crate::harness::gemini::records::{Part, Record, parts_of, text_of};
use crate::harness::gemini::user_text::{UserText, classify, joined_text, task_of};
use crate::harness::gemini::{lock, project};
use crate::harness::kit::fast_hash;

/// A prompt that is ready to be emitted.
pub(super) struct Prompt {
    key: u64,
    text_hash: u64,
    at: Option<Timestamp>,
    update: TextUpdate,
}

impl Conversation {
    fn text(&self, role: Role, id: &str, text: impl Into<String>) -> TextUpdate {
        TextUpdate::new(role, text).key(id).inherited(self.context.copied)
    }

    pub(super) fn on_user_message(&mut self, key: u64, id: &str, message: &Record<'_>, out: &mut Output<'_>) {
        let parts = parts_of(message.content);
        let text = joined_text(&parts);
        let text_hash = fast_hash(text.as_bytes());
        let has_results = parts.iter().any(|part| part.function_response.is_some());
        let kind = classify(&text, &text_of(message.display_content), has_results);
        if let Some(known) = self.messages.get_mut(&key) {
            if std::mem::replace(&mut known.text_hash, text_hash) != text_hash
                && let UserText::Prompt(words) = kind
                && known.mark == key
                && !self.is_child
            {
                out.emit(self.untimed(self.prompt_text(id, words, &parts, out)));
            }
            return;
        }
        let is_task = self.is_child && self.turn.number == 0;
        let previous_time = self.context.at;
        let known = self.remember(key, message, text_hash);
        self.on_responses(&parts, out);
        let original = self.user_texts.get(&text_hash).copied();
        if let Some(mark) = original.filter(|_| self.is_restating) {
            self.messages.insert(key, KnownMessage { mark, ..known });
            self.context.at = previous_time;
            return;
        }
        match kind {
            UserText::Prompt(_) if is_task => return self.on_task(key, id, text_hash, &parts, out),
            // Nobody types to a child, so a prompt that it has had before is a copy.
            UserText::Prompt(_) if self.is_child && original.is_some() => return,
            UserText::Prompt(words) => {
                let update = self.prompt_text(id, words, &parts, out);
                if !update.text.is_empty() || parts.iter().any(|part| part.inline_data.is_some()) {
                    self.held_prompts.push(Prompt { key, text_hash, at: known.at, update });
                }
                if original.is_none() {
                    self.release_prompts(out);
                }
                return;
            }
            _ => {}
        }
        self.release_prompts(out);
        self.user_texts.insert(text_hash, key);
        self.mark(key, out);
        match kind {
            UserText::Nothing | UserText::Prompt(_) => {}
            UserText::SessionContext => {
                self.is_restating |= original.is_some();
                out.emit(self.untimed(AgentInfo::new().cwd(project::folder_in_context(&text))).rank(Rank::Weak));
            }
            UserText::Snapshot(summary) => {
                self.is_restating = true;
                self.emit(self.text(Role::Notice, id, summary), out);
                // The requests that wrote the snapshot are in no file.
                if !self.context.copied {
                    self.emit(EventKind::UsageGap, out);
                }
            }
            UserText::Nudge(text) => {
                self.continue_turn(out);
                self.emit(self.text(Role::Notice, id, text), out);
            }
            UserText::Notice(text) => self.emit(self.text(Role::Notice, id, text), out),
            UserText::Hint(words) => self.emit(self.text(Role::User, id, words), out),
        }
    }

    fn prompt_text(&self, id: &str, words: String, parts: &[Part<'_>], out: &Output<'_>) -> TextUpdate {
        let mut update = self.text(Role::User, id, words);
        // A prompt that is only an image has to make a block at every scope, so that the counts agree.
        if out.scope().wants_blocks(&self.context.agent) || update.text.is_empty() {
            update.attachments = parts.iter().filter_map(Part::attachment).collect();
        }
        update
    }

    /// Handles a child's first message. The child is announced only now, so that it can be matched with its launch in
    /// the same read, and is never shown beside that launch.
    fn on_task(&mut self, key: u64, id: &str, text_hash: u64, parts: &[Part<'_>], out: &mut Output<'_>) {
        let task = task_of(parts);
        self.announce_child(&task, out);
        let update = self.prompt_text(id, task, parts, out);
        self.held_prompts.push(Prompt { key, text_hash, at: self.context.at, update });
        self.release_prompts(out);
    }

    pub(super) fn announce_child(&mut self, task: &str, out: &mut Output<'_>) {
        // The agent that extracts skills from earlier sessions is started by the harness, and has no launch.
        let is_housekeeping = task.contains("\nAnalyze the session index above.");
        let kind = if is_housekeeping { AgentKind::Housekeeping } else { AgentKind::Subagent };
        let started_at = self.started_at.or(self.context.at);
        out.emit(self.context.event(AgentInfo::new().kind(kind)).at(started_at));
        if self.is_root() {
            return;
        }
        out.emit(self.untimed(Link::new(AgentId::root())).rank(Rank::Weak));
        self.emit(EventKind::Ready, out);
        if !is_housekeeping {
            lock(&self.links).add_child(&self.context.agent, started_at, task);
        }
    }

    /// Emits the prompts that were held back, because what followed them shows that they are no copies.
    pub(super) fn release_prompts(&mut self, out: &mut Output<'_>) {
        self.guesses.has_repeated_prompts = false;
        let current_time = self.context.at;
        for prompt in std::mem::take(&mut self.held_prompts) {
            self.is_restating = false;
            self.user_texts.insert(prompt.text_hash, prompt.key);
            self.context.at = prompt.at;
            self.start_turn(prompt.key, out);
            self.mark(prompt.key, out);
            self.emit(prompt.update, out);
        }
        self.context.at = current_time;
    }

    /// Drops the prompts that were held back, because a copy of a reply follows them.
    pub(super) fn drop_copied_prompts(&mut self, out: &mut Output<'_>) {
        if std::mem::take(&mut self.guesses.has_repeated_prompts) {
            out.read_again();
        }
        for prompt in self.held_prompts.drain(..) {
            if let (Some(known), Some(mark)) =
                (self.messages.get_mut(&prompt.key), self.user_texts.get(&prompt.text_hash))
            {
                known.mark = *mark;
            }
        }
    }

    /// Decodes an `info`, `warning` or `error` message, which the terminal showed to the user.
    pub(super) fn on_harness_message(&mut self, key: u64, id: &str, message: &Record<'_>, out: &mut Output<'_>) {
        if self.messages.contains_key(&key) {
            return;
        }
        self.release_prompts(out);
        self.is_restating = false;
        let is_first = self.messages.is_empty();
        self.remember(key, message, 0);
        self.mark(key, out);
        let is_error = message.r#type.is("error");
        let text = text_of(message.content);
        let text = if is_error { error_message(&text).into() } else { text };
        if !text.is_empty() {
            self.emit(self.text(if is_error { Role::Error } else { Role::Notice }, id, &*text), out);
        }
        if is_error {
            self.on_error(&text, out);
        } else if matches!(&*text, "Request cancelled." | "User cancelled the request.") {
            self.cancel_turn(out);
        }
        // `--session-file` starts a session with this message and a copy of another session's history. The copy ends
        // where the session is resumed.
        self.context.copied |= is_first && id.starts_with("import-");
    }
}
