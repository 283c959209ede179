//! Turns the text of an agent's `user` records into events. Besides prompts, that text can be a local command, an
//! interruption, a notification about a background task, or a message from a teammate.

use std::borrow::Cow;

use offshoot_sdk::Status;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, Role};

use super::team::LEAD;
use super::{AgentDecoder, TurnPhase};
use crate::harness::Output;
use crate::harness::claude::records::Block;
use crate::harness::claude::user_text::{UserText, classify};
use crate::harness::team_files::protocol_kind;

impl AgentDecoder {
    /// Handles the texts of one record that a person or a parent agent may have written. The images and documents among
    /// its `blocks` are attached to the prompt.
    ///
    /// If `may_start_turn` is true, a text that the model will reply to starts a turn.
    /// Prompts, notifications and teammates' messages are such texts. A local command such as `/clear` is not.
    pub fn on_user_texts(
        &mut self,
        record: Lazy<'_>,
        texts: &[Cow<'_, str>],
        blocks: &[Block<'_>],
        may_start_turn: bool,
        out: &mut Output<'_>,
    ) {
        // Claude Code adds this text beside the result of a search for tools.
        let has_results = blocks.iter().any(|block| block.tool_use_id.is_some());
        let texts = texts.iter().filter(|text| !(has_results && text.starts_with("Tool loaded.")));
        self.on_classified(record, texts.map(|text| classify(text)).collect(), blocks, may_start_turn, out);
    }

    /// Handles the texts of a record that Claude Code has marked as its own. What would be a prompt is a notice.
    pub fn on_automatic_texts(
        &mut self,
        record: Lazy<'_>,
        texts: &[Cow<'_, str>],
        may_start_turn: bool,
        out: &mut Output<'_>,
    ) {
        let classified = texts.iter().map(|text| match classify(text) {
            UserText::Prompt(text) => UserText::Automatic(text),
            other => other,
        });
        self.on_classified(record, classified.collect(), &[], may_start_turn, out);
    }

    fn on_classified(
        &mut self,
        record: Lazy<'_>,
        classified: Vec<UserText<'_>>,
        blocks: &[Block<'_>],
        may_start_turn: bool,
        out: &mut Output<'_>,
    ) {
        if may_start_turn && classified.iter().any(UserText::gets_reply) {
            self.start_turn(out);
        }
        let mut prompt = Vec::new();
        for classified in classified {
            match classified {
                UserText::Prompt(text) => {
                    self.request_ids.on_prompt(&text);
                    prompt.push(text);
                }
                UserText::Command(text) | UserText::CommandOutput(text) if self.turn == TurnPhase::NotStarted => {
                    self.on_command_output(record, &text, out)
                }
                UserText::Command(text) => self.emit_text(Role::Notice, record, &text, out),
                UserText::CommandOutput(text) => self.on_command_output(record, &text, out),
                UserText::Interrupt(text) => {
                    self.emit_text(Role::Notice, record, text, out);
                    self.set_status(Status::Cancelled, Rank::Normal, out);
                }
                UserText::Notification(text) => {
                    let summary = self.on_notifications(text, false, out);
                    self.emit_text(Role::Notice, record, &summary, out);
                }
                UserText::TeammateMessages(messages) => {
                    for (from, text) in messages {
                        self.on_teammate_message(record, from, text, out);
                    }
                }
                UserText::Automatic(text) => self.emit_text(Role::Notice, record, &text, out),
                UserText::Context => {}
            }
        }
        // The first line becomes a title, so put the person's own text before the placeholders of attachments.
        prompt.sort_by_key(|text| matches!(&**text, "[image]" | "[document]"));
        if !prompt.is_empty() && out.scope().wants_tree() {
            let mut update = self.text_update(Role::User, record, &prompt.join("\n"));
            if out.scope().wants_blocks(&self.context.agent) {
                update.attachments = blocks.iter().filter_map(Block::attachment).collect();
            }
            out.emit(self.context.event(update));
        }
    }

    /// Emits the output of a command that Claude Code ran itself. If the model has not started to work, no reply will
    /// follow, so the turn is completed.
    fn on_command_output(&mut self, record: Lazy<'_>, text: &str, out: &mut Output<'_>) {
        self.emit_text(Role::Notice, record, text, out);
        if matches!(self.turn, TurnPhase::NotStarted | TurnPhase::Prompted) {
            self.set_status(Status::Completed, Rank::Normal, out);
        }
    }

    /// Emits a message that this agent received. A message from the lead is shown as a prompt, and any other as a
    /// notice. For a message of the team's own protocol, such as a shutdown request, only the kind is shown.
    fn on_teammate_message(&mut self, record: Lazy<'_>, from: &str, text: &str, out: &mut Output<'_>) {
        if let Some(kind) = protocol_kind(text) {
            if kind == "idle_notification" {
                self.on_teammate_idle(from, text, out);
            }
            return self.emit_text(Role::Notice, record, &format!("{from}: {}", kind.replace('_', " ")), out);
        }
        self.on_message_received(from, text, out);
        if from == LEAD {
            self.emit_text(Role::User, record, text, out);
        } else {
            self.emit_text(Role::Notice, record, &format!("{from}: {text}"), out);
        }
    }
}
