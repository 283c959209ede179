//! The text of `user` records, much of which no user wrote.

use std::borrow::Cow;

use offshoot_sdk::Status;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, Role};

use super::team::LEAD;
use super::{Speaker, Turn};
use crate::harness::Output;
use crate::harness::claude::words::{Words, classify};
use crate::harness::team_files::protocol_kind;

impl Speaker {
    /// Takes in the texts of one record. If `may_begin`, those that call for a reply begin a turn.
    pub fn hear(&mut self, record: Lazy<'_>, texts: &[Cow<'_, str>], may_begin: bool, out: &mut Output<'_>) {
        let words: Vec<_> = texts.iter().map(|text| classify(text)).collect();
        if may_begin
            && words.iter().any(|words| matches!(words, Words::Prompt(_) | Words::Notification(_) | Words::Mail(_)))
        {
            self.start_turn(out);
        }
        let mut prompt = Vec::new();
        for words in words {
            match words {
                Words::Prompt(text) => prompt.push(text),
                Words::Command(text) | Words::Printed(text) if self.turn == Turn::NotBegun => {
                    self.printed(record, &text, out)
                }
                Words::Command(text) => self.say(Role::Notice, record, &text, out),
                Words::Printed(text) => self.printed(record, &text, out),
                Words::Interrupt(text) => {
                    self.say(Role::Notice, record, text, out);
                    self.state(Status::Cancelled, Rank::Normal, out);
                }
                Words::Notification(text) => {
                    let summary = self.notified(text, false, out);
                    self.say(Role::Notice, record, &summary, out);
                }
                Words::Mail(mail) => mail.into_iter().for_each(|(from, text)| self.read_mail(record, from, text, out)),
                Words::Context => {}
            }
        }
        // The first line becomes a title, so it should be the person's.
        prompt.sort_by_key(|text| matches!(&**text, "[image]" | "[document]"));
        if !prompt.is_empty() {
            self.say(Role::User, record, &prompt.join("\n"), out);
        }
    }

    /// A command that the harness answered itself ends a turn in which the model was never asked.
    fn printed(&mut self, record: Lazy<'_>, text: &str, out: &mut Output<'_>) {
        self.say(Role::Notice, record, text, out);
        if matches!(self.turn, Turn::NotBegun | Turn::Prompted) {
            self.state(Status::Completed, Rank::Normal, out);
        }
    }

    fn read_mail(&mut self, record: Lazy<'_>, from: &str, text: &str, out: &mut Output<'_>) {
        if let Some(kind) = protocol_kind(text) {
            return self.say(Role::Notice, record, &format!("{from}: {}", kind.replace('_', " ")), out);
        }
        self.received(from, text, out);
        if from == LEAD {
            self.say(Role::User, record, text, out);
        } else {
            self.say(Role::Notice, record, &format!("{from}: {text}"), out);
        }
    }
}
