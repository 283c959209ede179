//! Decodes the parts of a user message. Only some are the user's words: OpenCode writes others for the model.

use offshoot_sdk::EventKind;
use offshoot_sdk::event::{Role, TextUpdate, WakeFact};

use super::agent::{AgentDecoder, attachment};
use super::records::Part;
use crate::harness::Output;
use crate::harness::kit::tagged;

impl AgentDecoder {
    pub(super) fn on_prompt_part(&mut self, id: &str, part: &Part<'_>, out: &mut Output<'_>) {
        let update = if part.synthetic.bool() == Some(true) {
            return self.on_notification(id, part, out);
        } else if part.r#type.is("file") {
            TextUpdate::user("").attachments(vec![attachment(part)])
        } else if part.r#type.is("subtask") {
            let command = part.command.filled().map(|name| format!("/{name}"));
            TextUpdate::user(command.or(part.prompt.str().map(String::from)).unwrap_or_default())
        } else {
            let text = part.text.str().unwrap_or_default();
            let typed = if self.is_root && self.session.is_headless { unquoted(&text) } else { None };
            TextUpdate::user(typed.unwrap_or(text.into_owned()))
        };
        self.add_to_prompt(id, update, out);
    }

    fn start_turn(&mut self, out: &mut Output<'_>) {
        self.prompt_watch.end();
        self.emit(EventKind::TurnStarted, out);
    }

    /// Adds a part to the one block of the current prompt. Its first part starts the turn.
    fn add_to_prompt(&mut self, id: &str, mut update: TextUpdate, out: &mut Output<'_>) {
        let is_first = self.message.prompt_parts.is_empty();
        if !self.message.prompt_parts.insert(id.to_owned()) {
            return;
        }
        self.context.at = self.message.created;
        if is_first {
            self.start_turn(out);
        } else if !update.text.is_empty() {
            update.text.insert(0, '\n');
        }
        self.emit(update.key(&*self.message.id).chunk(!is_first).inherited(self.context.copied), out);
    }

    /// Shows the end of a background child, which starts a turn. Any other text that OpenCode writes in the user's
    /// name, such as a reminder or an attached file's content, is only for the model.
    fn on_notification(&mut self, id: &str, part: &Part<'_>, out: &mut Output<'_>) {
        let text = part.text.str().unwrap_or_default();
        if let Some(rest) = text.strip_prefix("<task id=")
            && self.message.prompt_parts.insert(id.to_owned())
        {
            self.start_turn(out);
            if let Some(child) = rest.split('"').nth(1) {
                self.emit(WakeFact::delivered(child), out);
            }
            self.emit_text(Role::Notice, id, tagged(&text, "summary").unwrap_or("A background task ended"), out);
        }
    }
}

/// The argument that was given to `opencode run`, which stores one that has a space inside quotes.
fn unquoted(text: &str) -> Option<String> {
    let inner = text.trim_end_matches('\n').strip_prefix('"')?.strip_suffix('"')?;
    let is_one_argument = inner.contains(' ') && !inner.replace("\\\"", "").contains('"');
    is_one_argument.then(|| inner.replace("\\\"", "\""))
}
