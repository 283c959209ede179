//! Parses the text of Claude Code's `user` records. Besides real prompts, Claude Code puts commands, notifications,
//! teammates' messages and context for the model there, mostly inside XML-like tags. This file also parses the text of
//! a launch's result.

use std::borrow::Cow;

use crate::harness::kit::{is_safe_name, tagged};

/// The kinds of text in a `user` record.
#[derive(Debug, PartialEq)]
pub(super) enum UserText<'a> {
    /// A request from a person or a parent agent, without the text that Claude Code wraps around it.
    Prompt(Cow<'a, str>),
    /// A command that Claude Code runs itself, without an API request.
    Command(String),
    /// The output of such a command.
    CommandOutput(String),
    /// The marker that Claude Code writes when a person interrupts a turn.
    Interrupt(&'a str),
    /// One or more `<task-notification>` elements, which say that background tasks have ended.
    Notification(&'a str),
    /// Teammates' messages, as sender and text.
    TeammateMessages(Vec<(&'a str, &'a str)>),
    /// Context that is meant for the model alone.
    Context,
}

const CONTEXT_TAGS: [&str; 6] = [
    "system-reminder",
    "local-command-caveat",
    "ide_opened_file",
    "ide_selection",
    "user-prompt-submit-hook",
    "fork-boilerplate",
];
const OUTPUT_TAGS: [&str; 4] = ["local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"];

/// Decides the kind of a text from how it starts, after removing any leading context tags.
///
/// A tag later in the text does not count, because a person may quote it. For example,
/// `Fix the <task-notification> parser` is a prompt, and not a notification.
pub(super) fn classify(text: &str) -> UserText<'_> {
    let text = without_context(text);
    let starts_with_tag = |tag: &str| starts_with_tag(text, tag);
    if text.is_empty() {
        UserText::Context
    } else if text.starts_with("[Request interrupted by user") {
        UserText::Interrupt(text.trim_matches(['[', ']']))
    } else if starts_with_tag("task-notification") {
        UserText::Notification(text)
    } else if starts_with_tag("teammate-message")
        || (text.starts_with("Another Claude session") && !teammate_messages(text).is_empty())
    {
        UserText::TeammateMessages(teammate_messages(text))
    } else if starts_with_tag("command-name") {
        UserText::Command(command(text))
    } else if starts_with_tag("command-message") {
        UserText::Prompt(command(text).into())
    } else if starts_with_tag("bash-input") {
        UserText::Command(format!("! {}", tagged(text, "bash-input").unwrap_or_default()))
    } else if OUTPUT_TAGS.into_iter().any(starts_with_tag) {
        let streams: Vec<_> = OUTPUT_TAGS.into_iter().filter_map(|tag| tagged(text, tag)).collect();
        UserText::CommandOutput(streams.join("\n").trim().to_owned())
    } else {
        UserText::Prompt(strip_wrapper(text))
    }
}

fn starts_with_tag(text: &str, tag: &str) -> bool {
    text.strip_prefix('<').and_then(|rest| rest.strip_prefix(tag)).is_some_and(|rest| rest.starts_with(['>', ' ']))
}

fn without_context(text: &str) -> &str {
    let mut text = text.trim();
    while let Some(tag) = CONTEXT_TAGS.into_iter().find(|tag| starts_with_tag(text, tag)) {
        let Some((_, rest)) = text.split_once(&format!("</{tag}>")) else { break };
        text = rest.trim_start();
        if tag == "fork-boilerplate" {
            text = text.strip_prefix("Your directive: ").unwrap_or(text);
        }
    }
    text
}

fn command(text: &str) -> String {
    let name = tagged(text, "command-name").or_else(|| tagged(text, "command-message")).unwrap_or_default();
    format!("{name} {}", tagged(text, "command-args").unwrap_or_default()).trim_end().to_owned()
}

/// Removes the lines that Claude Code adds around a workflow's task, a coordinator's message or a skill's text.
fn strip_wrapper(text: &str) -> Cow<'_, str> {
    match text.split_once('\n') {
        Some((frame, task)) if frame.starts_with("[Workflow harness") => {
            task.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).collect::<Vec<_>>().join("\n").into()
        }
        Some((frame, message)) if frame.starts_with("The coordinator sent a message") => {
            message.rsplit_once("\n\nAddress this").map_or(message, |(message, _)| message).into()
        }
        Some((frame, skill)) if frame.starts_with("Base directory for this skill:") => skill.trim_start().into(),
        _ => text.into(),
    }
}

fn teammate_messages(text: &str) -> Vec<(&str, &str)> {
    fn parse_message(text: &str) -> Option<(&str, &str)> {
        let (from, rest) = text.split_once("<teammate-message teammate_id=\"")?.1.split_once('"')?;
        let (_, body) = rest.split_once(">\n").or_else(|| rest.split_once('>'))?;
        Some((from, body.strip_suffix('\n').unwrap_or(body)))
    }
    text.split("</teammate-message>").filter_map(parse_message).collect()
}

/// Reads the child's id from the trailer, the `agentId: <id>` line that Claude Code adds to a launch's result.
///
/// The child's report may quote a similar line, so only the last one counts, and only if it looks generated. It must
/// start the last of several blocks, be in the result of a background launch, be followed by a closing `<usage>`
/// element, or be the last line and have a remark in parentheses. For example, `agentId: a2 (to go on)` counts as the
/// last line of a report, but not in the middle of one.
pub(super) fn trailer_agent_id<'a>(blocks: &'a [Cow<'_, str>]) -> Option<&'a str> {
    const LABEL: &str = "agentId: ";
    let last = blocks.last()?;
    let own_block = if blocks.len() > 1 { last.strip_prefix(LABEL) } else { None };
    let rest = own_block.or_else(|| Some(last.rsplit_once("\nagentId: ")?.1))?;
    let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
    let (id, suffix) = line.split_once(' ').unwrap_or((line, ""));
    let closes = after.starts_with("<usage>") && after.trim_end().ends_with("</usage>");
    let is_real = own_block.is_some() || is_async(blocks) || closes || (after.is_empty() && suffix.starts_with('('));
    (is_real && is_safe_name(id)).then_some(id)
}

/// Whether a launch's result only says that the child has started in the background.
pub(super) fn is_async(blocks: &[Cow<'_, str>]) -> bool {
    blocks.first().is_some_and(|text| text.starts_with("Async agent launched"))
}

/// Whether a child's final text is an API error, such as `API Error: 500 {"…`. Up to release 2.1.50, only the child's
/// transcript has a flag for this, so the other sources must check the text.
pub(super) fn is_api_error(text: &str) -> bool {
    let status = text.strip_prefix("API Error: ").and_then(|rest| rest.split_once(" {\""));
    status.is_some_and(|(status, _)| status.parse::<u16>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_taken_off_prompts() {
        for (text, prompt) in [
            ("<ide_opened_file>a.rs</ide_opened_file>\nFix it", "Fix it"),
            ("<fork-boilerplate>\nRules\n</fork-boilerplate>\n\nYour directive: Fix it", "Fix it"),
            ("[Workflow harness] It follows:\n  Fix\n    it", "Fix\n  it"),
            ("The coordinator sent a message:\nFix it\n\nAddress this now.", "Fix it"),
            (
                "<command-message>x</command-message><command-name>/fix</command-name><command-args>it</command-args>",
                "/fix it",
            ),
            ("<b>Fix</b> the <task-notification> parser", "<b>Fix</b> the <task-notification> parser"),
        ] {
            assert_eq!(classify(text), UserText::Prompt(prompt.into()));
        }
        assert_eq!(classify("<system-reminder>Be brief.</system-reminder>"), UserText::Context);
    }

    #[test]
    fn only_the_real_trailer_names_an_agent() {
        let id = |blocks: &[&str]| {
            trailer_agent_id(&blocks.iter().map(|&text| text.into()).collect::<Vec<_>>()).map(String::from)
        };
        assert_eq!(id(&["  agentId: a1 (old)\nagentId: a2 (to go on)\n<usage>1</usage>"]).unwrap(), "a2");
        assert_eq!(id(&["It said\nagentId: a1 (old)", "agentId: a2"]).unwrap(), "a2");
        assert_eq!(id(&["Async agent launched.\nagentId: a2 (internal)\nIt works."]).unwrap(), "a2");
        for quoted in [
            "It said\n  agentId: a1 (old)",
            "agentId: a1",
            "It said\nagentId: a1 (old)\nand more",
            "\nagentId: ../a (x)",
        ] {
            assert_eq!(id(&[quoted]), None, "{quoted}");
        }
    }
}
