//! Tells the user's own words from everything else that Gemini CLI stores as a `user` message.

use std::borrow::Cow;

use super::records::Part;
use crate::harness::kit::tagged;

/// What the text of a `user` message is.
pub(super) enum UserText {
    /// Nothing to show, such as a message that has only results, or the state of the user's editor.
    Nothing,
    /// The description of the working folder that opens every session.
    SessionContext,
    /// The summary that replaces the history at a compaction.
    Snapshot(String),
    /// A message with which the harness makes the model go on.
    Nudge(String),
    /// Something that the harness reports to the model, such as the output of a command that the user ran.
    Notice(String),
    /// What the user typed while the agent worked. It does not start a turn.
    Hint(String),
    Prompt(String),
}

/// The files that a prompt names with `@` are appended to it after this line.
const REFERENCED_FILES: &str = "--- Content from referenced files ---";

/// The texts of a message's parts, joined by line breaks.
pub(super) fn joined_text(parts: &[Part<'_>]) -> String {
    parts.iter().filter_map(|part| part.text.filled()).collect::<Vec<_>>().join("\n")
}

/// Classifies a message by its `text`. `typed` is the text of its `displayContent`, which the harness writes only if it
/// sent the model something other than what the user typed.
pub(super) fn classify(text: &str, typed: &str, has_results: bool) -> UserText {
    let text = text.trim();
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    if starts_with_any(&["User steering update:\n", "User hints:\n"])
        && let Some(hint) = tagged(text, "user_input")
    {
        UserText::Hint(hint.to_owned())
    } else if text.starts_with("Background execution update:\n")
        && let Some(output) = tagged(text, "background_output")
    {
        UserText::Notice(output.to_owned())
    } else if has_results || starts_with_any(&["Here is the user's editor context", EDITOR_CHANGES]) {
        UserText::Nothing
    } else if text.starts_with("<session_context>") {
        UserText::SessionContext
    } else if let Some(summary) = snapshot_in(text) {
        UserText::Snapshot(summary.to_owned())
    } else if text.starts_with("I ran the following shell command:\n```") {
        UserText::Notice(text.to_owned())
    } else if is_nudge(text, typed) {
        UserText::Nudge(text.to_owned())
    } else {
        UserText::Prompt(own_words(if typed.is_empty() { text } else { typed }))
    }
}

const EDITOR_CHANGES: &str = "Here is a summary of changes in the user's editor context";

/// The model writes the snapshot, and may put its notes before it or a code fence around it.
fn snapshot_in(text: &str) -> Option<&str> {
    let is_whole = text.starts_with(['<', '`']) || text.ends_with("</state_snapshot>");
    if is_whole { tagged(text, "state_snapshot") } else { None }
}

fn is_nudge(text: &str, typed: &str) -> bool {
    const STARTS: [&str; 3] = ["System: Potential loop detected.", "System: Please continue.", "[System: You "];
    // A user may type "Please continue." too. The harness's own has the turn's prompt as its `displayContent`.
    STARTS.iter().any(|start| text.starts_with(start))
        || (text == "Please continue." && !typed.is_empty())
        || (text.starts_with("You have ") && text.contains("You have one final chance to complete the task"))
}

/// A prompt without the files and the context from hooks that the harness has added to it.
pub(super) fn own_words(prompt: &str) -> String {
    let mut rest = prompt.split_once(REFERENCED_FILES).map_or(prompt, |(typed, _)| typed);
    let mut words = String::new();
    while let Some((before, context)) = rest.split_once("<hook_context>")
        && let Some((_, after)) = context.split_once("</hook_context>")
    {
        words.push_str(before);
        rest = after;
    }
    words.push_str(rest);
    words.trim().to_owned()
}

/// The task in a child's first message.
///
/// The project's memory and the user's hints may come first, as parts of their own. Some built-in agents put the task
/// into a template, such as "Your task is to answer the following question…: `<question>`…`</question>`".
pub(super) fn task_of(parts: &[Part<'_>]) -> String {
    let text = parts.iter().rev().find_map(|part| part.text.filled()).unwrap_or(Cow::Borrowed(""));
    let inside = |tag: &str| {
        let (introduction, rest) = text.split_once(&format!(":\n<{tag}>\n"))?;
        let is_template = introduction.starts_with("Your task is") && !introduction.contains('\n');
        if is_template { Some(rest.rsplit_once(&format!("\n</{tag}>"))?.0) } else { None }
    };
    ["objective", "question", "task"].into_iter().find_map(inside).unwrap_or(&text).trim().to_owned()
}
