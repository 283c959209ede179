//! Separates what the user typed from the text that Qwen Code or a hook adds to a prompt.

use offshoot_sdk::decode::Lazy;

/// The starts and ends of the passages that are context for the model.
const CONTEXT_PASSAGES: [(&str, &str); 3] = [
    (HOOK_CONTEXT_START, HOOK_CONTEXT_END),
    ("<system-reminder>", "</system-reminder>"),
    ("--- Content from referenced files ---", "--- End of content ---"),
];
const HOOK_CONTEXT_START: &str = "<qwen:user-prompt-submit-context>";
const HOOK_CONTEXT_END: &str = "</qwen:user-prompt-submit-context>";
/// Qwen Code puts this before a message that the user sends while tools are running.
const MID_TURN_PREFIX: &str = "[User message received during tool execution]: ";
/// The terminal shows a long paste as `[Pasted Content 1234 chars]`, and keeps that in the text for display.
const PASTE_MARKER: &str = "[Pasted Content ";

/// The user's own words. `sent` is the text that the model got, and `displayed` is Qwen Code's own record of what the
/// user submitted, if it made one.
pub(super) fn typed_text(sent: &str, displayed: Lazy<'_>) -> String {
    match displayed.filled().filter(|text| !text.contains(PASTE_MARKER)) {
        Some(text) => text.into(),
        None => without_context(sent),
    }
}

pub(super) fn ends_with_hook_context(sent: &str) -> bool {
    sent.trim_end().ends_with(HOOK_CONTEXT_END)
}

/// The text of a notice without what a hook added, since hooks also run for scheduled prompts and notifications.
pub(super) fn without_hook_context(sent: &str) -> String {
    without_passages(sent, HOOK_CONTEXT_START, HOOK_CONTEXT_END).trim().to_owned()
}

/// Removes the passages of context that begin a line and are complete. The user's own mention of a tag stays.
fn without_context(sent: &str) -> String {
    let mut text = sent.to_owned();
    for (start, end) in CONTEXT_PASSAGES {
        text = without_passages(&text, start, end);
    }
    if let Some(message) = text.trim_start().strip_prefix(MID_TURN_PREFIX) {
        message.trim_end().to_owned()
    } else if text.len() < sent.len() {
        text.trim().to_owned()
    } else {
        text
    }
}

fn without_passages(text: &str, start: &str, end: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(start) {
        kept += before;
        if !kept.is_empty() && !kept.ends_with('\n') {
            kept += start;
            rest = after;
        } else if let Some((_, following)) = after.split_once(end) {
            rest = following;
        } else {
            return kept + start + after;
        }
    }
    kept + rest
}
