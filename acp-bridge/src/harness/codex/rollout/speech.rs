//! Prompts, replies, thoughts, and mail between agents.

use offshoot_sdk::Plan;
use offshoot_sdk::event::Role;

use crate::harness::codex::records::{Payload, words};
use crate::harness::codex::voice::Voice;

/// Editors put the open files and the selection before this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";

pub(super) fn prompt(event: &Payload<'_>, voice: &mut Voice<'_, '_>) {
    let text = event.message.str().unwrap_or_else(|| words(event.content));
    let typed = text.split_once(REQUEST_HEADING).filter(|(context, _)| context.trim_start().starts_with('#'));
    let images = event.images.items().len() + event.local_images.items().len();
    let text = typed.map_or(&*text, |(_, typed)| typed).to_owned() + &"\n[image]".repeat(images);
    voice.text(Role::User, text.trim());
}

pub(super) fn reply(event: &Payload<'_>, voice: &mut Voice<'_, '_>) {
    voice.text(Role::Assistant, event.message.str().unwrap_or_else(|| words(event.content)));
}

pub(super) fn thought(event: &Payload<'_>, voice: &mut Voice<'_, '_>) {
    if voice.wants_blocks() {
        voice.text(Role::Thought, event.text.str().unwrap_or_else(|| words(event.summary_text)));
    }
}

/// What plan mode proposes.
pub(super) fn proposal(item: &Payload<'_>, voice: &mut Voice<'_, '_>) {
    let mut plan = Plan::default();
    plan.markdown = item.text.str().map(String::from);
    voice.say(plan);
}

/// Shows a task as a prompt, and other mail as a notice. Returns the text of a child's final answer.
pub(super) fn mail<'a>(mail: &Payload<'_>, text: &'a str, voice: &mut Voice<'_, '_>) -> Option<&'a str> {
    let kind = text.strip_prefix("Message Type: ").and_then(|rest| rest.lines().next());
    let body = text.split_once("\nPayload:").filter(|_| kind.is_some()).map_or(text, |(_, body)| body).trim();
    let is_task = kind == Some("NEW_TASK") || mail.trigger_turn.bool() == Some(true);
    let author = mail.author.str().unwrap_or_default();
    match (is_task, body) {
        (true, "") => voice.text(Role::Notice, format!("{author} sent a task, which Codex keeps encrypted.")),
        (false, "") => voice.text(Role::Notice, format!("{author} sent a message, which Codex keeps encrypted.")),
        (true, task) => voice.text(Role::User, task),
        (false, message) => voice.text(Role::Notice, format!("{author}: {message}")),
    }
    (kind == Some("FINAL_ANSWER")).then_some(body)
}
