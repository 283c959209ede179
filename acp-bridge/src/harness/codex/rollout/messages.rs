//! Emits the text in a rollout: prompts, replies, thoughts, proposed plans and messages between agents.

use offshoot_sdk::Plan;
use offshoot_sdk::event::{Rank, Role, SessionInfo, TextUpdate};

use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::images;
use crate::harness::codex::prompt::typed_text;
use crate::harness::codex::records::{IMAGE_PLACEHOLDER, Payload, text_of};

/// The length to which a title is cut, as it is for a session's first prompt.
const TITLE_CHARS: usize = 80;

/// Emits a prompt. If it `gives_title`, it becomes the session's title, unless the thread has a name.
pub(super) fn emit_prompt(event: &Payload<'_>, gives_title: bool, emitter: &mut RecordEmitter<'_, '_>) {
    let text = event.message.str().unwrap_or_else(|| text_of(event.content));
    let image_count = event.images.items().len() + event.local_images.items().len();
    let text = typed_text(&text).to_owned() + &format!("\n{IMAGE_PLACEHOLDER}").repeat(image_count);
    let attachments = if emitter.wants_blocks() { images::in_prompt(event) } else { Vec::new() };
    emitter.emit_keyed(TextUpdate::new(Role::User, text.trim()).attachments(attachments));
    if gives_title {
        emitter.emit_ranked(Rank::Weak, SessionInfo::new().title(title_of(&text)));
    }
}

fn title_of(prompt: &str) -> Option<String> {
    let line = prompt.trim_start().lines().next()?.trim_end();
    Some(match line.char_indices().nth(TITLE_CHARS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    })
}

pub(super) fn emit_reply(event: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
    emitter.emit_text(Role::Assistant, event.message.str().unwrap_or_else(|| text_of(event.content)));
}

pub(super) fn emit_thought(event: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
    if emitter.wants_blocks() {
        emitter.emit_text(Role::Thought, event.text.str().unwrap_or_else(|| text_of(event.summary_text)));
    }
}

/// Emits the plan that the model proposes in plan mode.
pub(super) fn emit_proposed_plan(item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
    let mut plan = Plan::default();
    plan.markdown = item.text.str().map(String::from);
    emitter.emit(plan);
}

/// Emits a message from another agent: a task as a prompt, and anything else as a notice. Returns the message's body if
/// it is a child's final answer.
pub(super) fn emit_agent_message<'a>(
    record: &Payload<'_>,
    text: &'a str,
    emitter: &mut RecordEmitter<'_, '_>,
) -> Option<&'a str> {
    let kind = text.strip_prefix("Message Type: ").and_then(|rest| rest.lines().next());
    let body = match text.split_once("\nPayload:") {
        Some((_, body)) if kind.is_some() => body.trim(),
        _ => text.trim(),
    };
    let is_task = kind == Some("NEW_TASK") || record.trigger_turn.bool() == Some(true);
    let author = record.author.str().unwrap_or_default();
    match (is_task, body) {
        (true, "") => emitter.emit_text(Role::Notice, format!("{author} sent a task, which Codex keeps encrypted.")),
        (false, "") => {
            emitter.emit_text(Role::Notice, format!("{author} sent a message, which Codex keeps encrypted."))
        }
        (true, task) => emitter.emit_text(Role::User, task),
        (false, message) => emitter.emit_text(Role::Notice, format!("{author}: {message}")),
    }
    (kind == Some("FINAL_ANSWER")).then_some(body)
}
