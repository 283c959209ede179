//! What Claude Code's tools are, by their names: their kinds, the titles of their calls, and what their results mean.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::ToolUpdate;

use super::calls::CallPurpose;
use crate::harness::claude::records::AgentToolArguments;
use crate::harness::claude::tasks::{TaskCall, TaskChange};

records! {
    "snake_case";
    SubjectArguments { task_id, bash_id, shell_id, to, recipient, summary }
}

pub(in crate::harness::claude) fn is_launch(tool: &str) -> bool {
    matches!(tool, "Task" | "Agent")
}

pub(super) fn may_start_child(tool: &str) -> bool {
    is_launch(tool) || matches!(tool, "Skill" | "Workflow")
}

pub(in crate::harness::claude) fn is_question(tool: &str) -> bool {
    tool == "AskUserQuestion"
}

/// The title of a call of this tool with this input.
pub(in crate::harness::claude) fn title_of(tool: &str, input: Lazy<'_>) -> Option<String> {
    if tool == "Skill" {
        let skill = input.object::<AgentToolArguments<'_>>().skill.filled();
        return Some(format!("{tool}: {}", skill.unwrap_or_default()));
    }
    let general = || input.object::<ToolInput<'_>>().describe(tool, ToolUpdate::new("")).title.value().cloned();
    special_title(tool, input).or_else(general)
}

/// The title of a call that is about a task, a background command or a message. These have no command or path to show.
pub(super) fn special_title(tool: &str, input: Lazy<'_>) -> Option<String> {
    let task = || input.object::<TaskCall<'_>>();
    let arguments = || input.object::<SubjectArguments<'_>>();
    let parts = match tool {
        "TaskCreate" => [task().subject, Lazy::default()],
        "TaskGet" | "TaskUpdate" => [task().task_id, task().status],
        "TaskOutput" | "TaskStop" => [arguments().task_id, Lazy::default()],
        "BashOutput" | "KillBash" | "KillShell" => [arguments().bash_id, arguments().shell_id],
        "SendMessage" => {
            let SubjectArguments { to, recipient, summary, .. } = arguments();
            [if to.is_some() { to } else { recipient }, summary]
        }
        _ => return None,
    };
    let subject = parts.into_iter().filter_map(Lazy::filled).collect::<Vec<_>>().join(" · ");
    Some(format!("{tool}: {}", subject.lines().next()?))
}

pub(in crate::harness::claude) fn tool_kind(tool: &str) -> &'static str {
    match tool {
        "Read" | "NotebookRead" => "read",
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => "edit",
        "Bash" | "PowerShell" => "execute",
        "Glob" | "Grep" | "LS" | "ToolSearch" => "search",
        "WebFetch" | "WebSearch" | "web_fetch" | "web_search" => "fetch",
        "TodoWrite" | "TaskCreate" | "TaskUpdate" | "advisor" => "think",
        "EnterPlanMode" | "ExitPlanMode" => "switch_mode",
        _ => "other",
    }
}

/// The purpose of a call that was copied from a parent or from an earlier session.
pub(super) fn inherited_purpose(tool: &str, input: Lazy<'_>) -> CallPurpose {
    match tool {
        "TaskCreate" | "TaskUpdate" => CallPurpose::InheritedTask(Box::new(TaskChange::new(input))),
        _ => CallPurpose::Inherited,
    }
}

pub(super) fn purpose(tool: &str, input: Lazy<'_>) -> CallPurpose {
    let edited = || input.object::<ToolInput<'_>>().path().map(|path| CallPurpose::Edit(path.into()));
    match tool {
        _ if tool_kind(tool) == "edit" => edited().unwrap_or(CallPurpose::Plain),
        "Skill" => CallPurpose::Skill,
        "Workflow" => CallPurpose::Workflow,
        "TaskStop" | "KillShell" => CallPurpose::Stop,
        "TaskOutput" | "AgentOutputTool" => CallPurpose::TaskQuery,
        "TaskCreate" | "TaskUpdate" => CallPurpose::Task(Box::new(TaskChange::new(input))),
        "TaskList" => CallPurpose::ListTasks,
        "TeamCreate" => CallPurpose::CreateTeam(input.object::<ToolInput<'_>>().launch().description),
        "TeamDelete" => CallPurpose::DeleteTeam,
        "SendMessage" => {
            let arguments: AgentToolArguments<'_> = input.object();
            let to = arguments.to.filled().or_else(|| arguments.recipient.filled());
            let text = arguments.message.filled().or_else(|| arguments.content.filled());
            to.zip(text).map_or(CallPurpose::Plain, |(to, text)| CallPurpose::Send { to: to.into(), text: text.into() })
        }
        _ => CallPurpose::Plain,
    }
}
