//! The text of `user` records, much of which no user wrote.

use std::borrow::Cow;

use offshoot_sdk::Status;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, Role};

use super::team::LEAD;
use super::{AgentDecoder, TurnPhase};
use crate::harness::Output;
use crate::harness::claude::user_text::{UserText, classify};
use crate::harness::team_files::protocol_kind;

impl AgentDecoder {
    /// Takes in the texts of one record. If `may_start_turn`, those that call for a reply begin a turn.
    pub fn on_user_texts(
        &mut self,
        record: Lazy<'_>,
        texts: &[Cow<'_, str>],
        may_start_turn: bool,
        out: &mut Output<'_>,
    ) {
        let classified: Vec<_> = texts.iter().map(|text| classify(text)).collect();
        if may_start_turn
            && classified.iter().any(|classified| {
                matches!(classified, UserText::Prompt(_) | UserText::Notification(_) | UserText::TeammateMessages(_))
            })
        {
            self.start_turn(out);
        }
        let mut prompt = Vec::new();
        for classified in classified {
            match classified {
                UserText::Prompt(text) => prompt.push(text),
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
                    messages.into_iter().for_each(|(from, text)| self.on_teammate_message(record, from, text, out))
                }
                UserText::Context => {}
            }
        }
        // The first line becomes a title, so it should be the person's.
        prompt.sort_by_key(|text| matches!(&**text, "[image]" | "[document]"));
        if !prompt.is_empty() {
            self.emit_text(Role::User, record, &prompt.join("\n"), out);
        }
    }

    /// A command that the harness answered itself ends a turn in which the model was never asked.
    fn on_command_output(&mut self, record: Lazy<'_>, text: &str, out: &mut Output<'_>) {
        self.emit_text(Role::Notice, record, text, out);
        if matches!(self.turn, TurnPhase::NotStarted | TurnPhase::Prompted) {
            self.set_status(Status::Completed, Rank::Normal, out);
        }
    }

    fn on_teammate_message(&mut self, record: Lazy<'_>, from: &str, text: &str, out: &mut Output<'_>) {
        if let Some(kind) = protocol_kind(text) {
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
