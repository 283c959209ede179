//! Takes apart the text that Claude Code writes in the user's name.

use std::borrow::Cow;

use crate::harness::is_safe_name;
use crate::harness::tools::tagged;

/// What a text in a `user` record is.
#[derive(Debug, PartialEq)]
pub(super) enum UserText<'a> {
    /// What a person or a parent asked, without the harness's frame.
    Prompt(Cow<'a, str>),
    /// A command that the harness runs itself, with no request.
    Command(String),
    /// What such a command printed.
    CommandOutput(String),
    Interrupt(&'a str),
    /// Background tasks have ended.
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

/// The id in the trailer of a launch's result. An id that the child's report quotes is not one.
pub(super) fn trailer_agent_id<'a>(blocks: &'a [Cow<'_, str>]) -> Option<&'a str> {
    const LABEL: &str = "agentId: ";
    let last = blocks.last()?;
    let own_block = last.strip_prefix(LABEL).filter(|_| blocks.len() > 1);
    let rest = own_block.or_else(|| Some(last.rsplit_once("\nagentId: ")?.1))?;
    let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
    let (id, suffix) = line.split_once(' ').unwrap_or((line, ""));
    let closes = after.starts_with("<usage>") && after.trim_end().ends_with("</usage>");
    let is_real = own_block.is_some() || is_async(blocks) || closes || (after.is_empty() && suffix.starts_with('('));
    (is_real && is_safe_name(id)).then_some(id)
}

/// Whether a launch's result says only that the child has started.
pub(super) fn is_async(blocks: &[Cow<'_, str>]) -> bool {
    blocks.first().is_some_and(|text| text.starts_with("Async agent launched"))
}

/// Whether a child's last words are an API's refusal. Up to 2.1.50, only its transcript marks them so.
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
