//! Removes what Claude Code adds to the words of a prompt: context for the model, the markers around pasted text, and
//! the fixed lines with which it passes on a plan, a task or a message.

use std::borrow::Cow;

/// Whether an element with this name holds context for the model. Editors and hooks each have several.
fn is_context(name: &str) -> bool {
    let others = [
        "system-reminder",
        "system_reminder",
        "local-command-caveat",
        "fork-boilerplate",
        "new-diagnostics",
        "browser_instruction",
    ];
    name.starts_with("ide_") || name.ends_with("-hook") || others.contains(&name)
}

/// The name of the element with which `text` starts.
pub(super) fn leading_tag(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<')?;
    let (name, rest) = rest.split_at(rest.find(|c: char| !(c.is_ascii_alphabetic() || matches!(c, '-' | '_')))?);
    rest.starts_with(['>', ' ']).then_some(name)
}

/// Removes the context before and after a prompt. An element inside the text stays, because a person may quote it.
pub(super) fn without_context(text: &str) -> &str {
    let mut text = text.trim();
    while let Some(tag) = leading_tag(text).filter(|tag| is_context(tag)) {
        let Some((_, rest)) = text.split_once(&format!("</{tag}>")) else { break };
        text = rest.trim_start();
        if tag == "fork-boilerplate" {
            text = text.strip_prefix("Your directive: ").unwrap_or(text);
        }
    }
    while let Some(before) = before_trailing_context(text) {
        text = before.trim_end();
    }
    text
}

/// The text before an element of context that ends the text. An element after a space is part of a sentence.
fn before_trailing_context(text: &str) -> Option<&str> {
    let (body, tag) = text.strip_suffix('>')?.rsplit_once("</").filter(|(_, tag)| is_context(tag))?;
    let (before, element) = body.split_at(body.rfind(&format!("<{tag}"))?);
    (leading_tag(element) == Some(tag) && !before.ends_with(' ')).then_some(before)
}

/// The words of a prompt that has no context any more.
pub(super) fn own_words(text: &str) -> Cow<'_, str> {
    let mut text = without_frame(text);
    if text.contains("\n<") {
        text = without_inner_context(&text).into();
    }
    if text.contains(PASTE_START) { without_paste_markers(&text).into() } else { text }
}

/// Removes each element of context that has lines of its own. One in pasted text or in a code block is the user's.
fn without_inner_context(text: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    // The closing tag of the element that is open, and the number of kept lines before it.
    let mut open: Option<(String, usize)> = None;
    let (mut is_in_code, mut is_in_paste) = (false, false);
    for line in text.split_inclusive('\n') {
        if open.is_none() {
            is_in_code ^= line.starts_with("```");
            is_in_paste = (is_in_paste || line.contains(PASTE_START)) && !line.contains(PASTE_END);
            let tag = leading_tag(line).filter(|tag| is_context(tag) && !is_in_code && !is_in_paste);
            open = tag.map(|tag| (format!("</{tag}>"), kept.len()));
        }
        kept.push(line);
        if let Some((end, start)) = open.take_if(|(end, _)| line.contains(&**end))
            && line.trim_end().ends_with(&end)
        {
            kept.truncate(start);
        }
    }
    kept.concat()
}

/// Removes the lines around a plan, a workflow's task, a message to a busy agent or a skill's text.
fn without_frame(text: &str) -> Cow<'_, str> {
    let Some((frame, body)) = text.split_once('\n') else { return text.into() };
    let frame = frame.trim_end();
    if frame == "Implement the following plan:" {
        handed_over_plan(&body.replace("\r\n", "\n")).into()
    } else if frame.starts_with("[Workflow harness") {
        body.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).collect::<Vec<_>>().join("\n").into()
    } else if frame.starts_with("The coordinator sent a message") {
        before_last(body, "\n\nAddress this").into()
    } else if frame == "The user sent a new message while you were working:" {
        before_last(body, "\n\nIMPORTANT: ").into()
    } else if frame.starts_with("Base directory for this skill:") {
        body.trim_start().into()
    } else {
        text.into()
    }
}

fn before_last<'a>(text: &'a str, pattern: &str) -> &'a str {
    text.rsplit_once(pattern).map_or(text, |(before, _)| before)
}

/// The plan with which plan mode starts a new session, followed by the user's remarks on it, if there are any.
fn handed_over_plan(text: &str) -> String {
    let (plan, remarks) = text.rsplit_once("\n\nUser feedback on this plan: ").unwrap_or((text, ""));
    let plan = before_last(plan, "\n\nIf this plan can be broken down into multiple independent tasks");
    let plan = before_last(plan, "\n\nIf you need specific details from before exiting plan mode").trim();
    if remarks.is_empty() { plan.into() } else { format!("{plan}\n\n{remarks}") }
}

const PASTE_START: &str = "<pasted_content id=\"";
const PASTE_END: &str = "</pasted_content id=\"";

/// Removes each pair of `<pasted_content id="f34a">` and `</pasted_content id="f34a">`, and keeps what was pasted.
pub(super) fn without_paste_markers(text: &str) -> String {
    let mut words = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(PASTE_START)
        && let Some((id, after)) = after.split_once("\">")
        && let Some((pasted, after)) = after.split_once(&format!("{PASTE_END}{id}\">"))
    {
        words.push_str(before);
        words.push_str(pasted.trim_matches(['\r', '\n']));
        rest = after;
    }
    words.push_str(rest);
    words.trim().to_owned()
}

/// A title without markup. Claude Code may make a title from the start of a prompt, which cuts off the closing marker.
pub(super) fn plain_title(title: &str) -> String {
    let title = own_words(without_context(title));
    let Some((before, marker)) = title.split_once(PASTE_START) else { return title.trim().to_owned() };
    let pasted = marker.split_once("\">").map_or("", |(_, pasted)| pasted);
    format!("{} {}", before.trim(), pasted.trim()).trim().to_owned()
}
