//! Separates what the user typed from the text that Codex, an editor or a hook adds to a prompt.

use crate::harness::kit::tagged;

/// An editor puts its open files and selection before one of these headings.
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "\n## My request:"];
/// The heading above a project's instructions, which follow in an `INSTRUCTIONS` element.
const INSTRUCTIONS_HEADING: &str = "# AGENTS.md instructions";
/// The elements that hold context for the model. The user's own text may have any other element.
const CONTEXT_TAGS: &str = "environment_context user_instructions INSTRUCTIONS hook_prompt turn_aborted skill \
    subagent_notification user_action startup_context recommended_plugins in-app-browser-context goal_context \
    codex_internal_context apps_instructions skills_instructions plugins_instructions";
/// The elements that wrap a request which another thread or a voice session hands over. Its text is their `input`.
const DELEGATION_TAGS: [&str; 2] = ["<codex_delegation>", "<realtime_delegation>"];
/// The starts of the fixed first lines with which an accepted plan is handed over.
const HAND_OVER_LINES: [&str; 2] = ["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below"];

/// The user's own words in a prompt. The result is empty if the whole prompt is context.
pub(super) fn typed_text(prompt: &str) -> &str {
    let mut text = prompt.trim();
    while let Some(rest) = without_leading_context(text) {
        text = rest.trim_start();
    }
    while let Some(rest) = without_trailing_context(text) {
        text = rest.trim_end();
    }
    if DELEGATION_TAGS.iter().any(|tag| text.starts_with(tag)) {
        text = tagged(text, "input").unwrap_or(text);
    }
    if text.starts_with('#')
        && let Some((_, request)) = REQUEST_HEADINGS.iter().find_map(|heading| text.split_once(heading))
    {
        text = request.trim_start();
    }
    match text.split_once('\n') {
        Some((first, plan)) if HAND_OVER_LINES.iter().any(|line| first.starts_with(line)) => plan.trim_start(),
        _ => text,
    }
}

fn is_context_tag(tag: &str) -> bool {
    CONTEXT_TAGS.split(' ').any(|known| known == tag)
}

fn without_leading_context(text: &str) -> Option<&str> {
    let element = if text.starts_with(INSTRUCTIONS_HEADING) { text.split_once('\n')?.1.trim_start() } else { text };
    let tag = element.strip_prefix('<')?.split(['>', ' ']).next().filter(|tag| is_context_tag(tag))?;
    Some(element.split_once(&format!("</{tag}>"))?.1)
}

/// The element must begin a line, so that a sentence which ends by quoting one stays whole.
fn without_trailing_context(text: &str) -> Option<&str> {
    let tag = text.strip_suffix('>')?.rsplit_once("</").map(|(_, tag)| tag).filter(|tag| is_context_tag(tag))?;
    Some(text.rsplit_once(&format!("\n<{tag}"))?.0)
}
