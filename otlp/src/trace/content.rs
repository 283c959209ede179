//! Adds conversation text to spans. Nothing here runs unless the user has asked for content.

use offshoot_sdk::{Agent, Body, Session, Tool};
use serde_json::json;

use super::span::{Outcome, Span, truncate};
use super::timeline::TurnTimeline;

/// Rather than cut every part of a message shorter than this, the earliest parts are left out.
const MIN_PART_LENGTH: usize = 256;

/// One part of a message: its type in the conventions, and its text.
type Part<'a> = (&'static str, &'a str);

pub(super) fn of_session(span: &mut Span, session: &Session) {
    span.text("offshoot.session.title", session.title.as_deref());
    span.text("offshoot.session.cwd", session.cwd.as_deref());
}

/// The messages go on the turn and not on its requests, because no transcript has what a request really contained.
pub(super) fn of_turn(span: &mut Span, agent: &Agent, turn: &TurnTimeline<'_>, is_last: bool) {
    let mut input = Vec::new();
    let mut output = Vec::new();
    let mut error = None;
    for step in &turn.steps {
        match &step.block.body {
            Body::User(prompt) => input.push(("text", prompt.text.as_str())),
            // A notice before any reply is what woke the agent, such as a child's result.
            Body::Notice(notice) if output.is_empty() => input.push(("text", notice.text.as_str())),
            Body::Thought(thought) => output.push(("reasoning", thought.text.as_str())),
            Body::Assistant(reply) => output.push(("text", reply.text.as_str())),
            Body::Error(notice) => error = Some(notice.text.as_str()),
            _ => {}
        }
    }
    if is_last {
        error = error.or(agent.evidence.as_ref().and_then(|evidence| evidence.message.as_deref()));
        // A child without a transcript has only the answer that its parent received.
        if output.is_empty() {
            output.extend(agent.report.as_deref().map(|report| ("text", report)));
        }
    }
    let finish_reason = if turn.outcome == Outcome::Completed { "stop" } else { "error" };
    let limit = span.length_limit();
    span.text("gen_ai.agent.description", agent.description.as_deref());
    span.text("offshoot.agent.name", agent.name.as_deref());
    span.text("gen_ai.input.messages", messages("user", None, input, limit).as_deref());
    span.text("gen_ai.output.messages", messages("assistant", Some(finish_reason), output, limit).as_deref());
    if let Some(error) = error.filter(|_| turn.outcome == Outcome::Failed) {
        span.set_error_message(error);
    }
}

pub(super) fn of_tool(span: &mut Span, tool: &Tool) {
    // Parsing the JSON sorts its keys, so that the text does not depend on how a source wrote it.
    let arguments = tool.raw_input.as_ref().map(|input| input.to_value().to_string());
    let result = match &tool.output {
        Some(output) => Some(truncate(output, span.length_limit()).to_owned()),
        None => tool.raw_output.as_ref().map(|output| output.to_value().to_string()),
    };
    span.text("offshoot.tool.title", tool.title.as_deref());
    span.text("gen_ai.tool.call.arguments", arguments.as_deref());
    span.text("gen_ai.tool.call.result", result.as_deref());
    if let Some(result) = result.filter(|_| span.outcome == Outcome::Failed) {
        span.set_error_message(&result);
    }
}

/// A list of one message, as JSON of at most `limit` characters. `None` if there is no text, or no room for any.
///
/// Back ends parse this attribute, so the texts inside it are shortened, and never the JSON itself.
fn messages(role: &str, finish_reason: Option<&str>, mut parts: Vec<Part<'_>>, limit: usize) -> Option<String> {
    parts.retain(|(_, text)| !text.is_empty());
    let mut parts = parts.as_slice();
    let mut part_length = limit;
    while !parts.is_empty() && part_length > 0 {
        let shortened = parts.iter().map(|(kind, text)| json!({"type": kind, "content": shorten(text, part_length)}));
        let mut message = json!({"role": role, "parts": shortened.collect::<Vec<_>>()});
        if let Some(reason) = finish_reason {
            message["finish_reason"] = reason.into();
        }
        let list = format!("[{message}]");
        if list.chars().count() <= limit {
            return Some(list);
        }
        if part_length > MIN_PART_LENGTH || parts.len() == 1 {
            part_length = part_length * 3 / 4;
        } else {
            parts = &parts[parts.len() / 2..];
        }
    }
    None
}

fn shorten(text: &str, characters: usize) -> String {
    let kept = truncate(text, characters);
    if kept.len() < text.len() { format!("{kept}…") } else { text.to_owned() }
}
