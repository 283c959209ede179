//! Recognizes the calls that launch a child, and reads from their results how the child ended.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::StatusReport;
use offshoot_sdk::{Launch, Status};

use super::records::ResultDisplay;

records! {
    "snake_case";
    /// In older releases each kind of agent is a tool of its own, with its own name for the prompt.
    LaunchArguments { agent_name, prompt, request, objective, question, task, query }
    /// The report of the `generalist`.
    GeneralistReport { response }
}

const BUILT_IN_AGENTS: [&str; 4] = ["generalist", "codebase_investigator", "cli_help", "browser_agent"];

/// The tools that take the kind of agent as an argument.
const DELEGATING_TOOLS: [&str; 2] = ["invoke_agent", "delegate_to_agent"];

/// Whether the tool's name alone shows that it launches a child.
pub(super) fn is_launch_tool(tool: &str) -> bool {
    DELEGATING_TOOLS.contains(&tool) || BUILT_IN_AGENTS.contains(&tool)
}

/// The launch that a call makes, if it is one. A user's own agent that is called by its name can only be recognized by
/// the `display` of its result.
pub(super) fn launch_of(tool: &str, args: Lazy<'_>, display: &ResultDisplay<'_>) -> Option<Launch> {
    if !is_launch_tool(tool) && display.is_subagent_progress.bool() != Some(true) {
        return None;
    }
    let LaunchArguments { agent_name, prompt, request, objective, question, task, query } = args.object();
    let prompt = [prompt, request, objective, question, task, query].into_iter().find_map(Lazy::filled);
    let agent_type = if DELEGATING_TOOLS.contains(&tool) { agent_name.filled() } else { Some(tool.into()) };
    Some(Launch::new().agent_type(agent_type).prompt(prompt))
}

/// How the child of a launch with the status `success` ended. `output` is the text that the model was given.
///
/// The call succeeds whenever the child ran, and its display says `completed` even if the child ran out of turns or
/// time. Only the reason `GOAL` means that the child finished its task.
pub(super) fn child_ending(display: &ResultDisplay<'_>, output: &str) -> StatusReport {
    let first_line = output.lines().next().unwrap_or_default();
    let error = if first_line.starts_with("Subagent '") { first_line.split_once("' failed. Error: ") } else { None };
    let written_reason = output.lines().nth(1).and_then(|line| line.strip_prefix("Termination Reason: "));
    let displayed_reason = display.terminate_reason.filled();
    if display.state.is("error") || error.is_some() {
        return StatusReport::new(Status::Failed).message(error.map(|(_, error)| error_message(error)));
    }
    match displayed_reason.as_deref().or(written_reason) {
        Some("ABORTED") => Status::Cancelled.into(),
        None if display.state.is("cancelled") => Status::Cancelled.into(),
        Some("GOAL") | None => Status::Completed.into(),
        Some(reason) => StatusReport::new(Status::Failed).message(display.result.filled().unwrap_or(reason.into())),
    }
}

/// The message inside an error of the API, which the harness passes on as JSON text, sometimes as `[API Error: …]`.
pub(super) fn error_message(error: &str) -> String {
    let inner = error.strip_prefix("[API Error: ").and_then(|rest| rest.strip_suffix(']')).unwrap_or(error);
    let json: serde_json::Value = serde_json::from_str(inner).unwrap_or_default();
    json["error"]["message"].as_str().unwrap_or(inner).to_owned()
}

/// A child's report as text. It is a string, or JSON in the form that the agent's definition asks for.
pub(super) fn report_text(report: Lazy<'_>) -> Option<String> {
    let text = match report.str() {
        Some(text) => text.into_owned(),
        None if report.is_some() => serde_json::to_string_pretty(&report.parse::<serde_json::Value>()?).ok()?,
        None => return None,
    };
    let response = serde_json::from_str::<GeneralistReport<'_>>(&text).ok().filter(|_| text.starts_with('{'));
    Some(response.and_then(|report| report.response.filled()).map_or_else(|| text.clone(), String::from))
}
