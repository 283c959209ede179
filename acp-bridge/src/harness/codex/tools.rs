//! Converts the arguments and output of Codex's tool calls into tool updates, with a title, kind, preview and status.
//! The decoders of rollouts, hooks and headless output share this code.

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{
    Diff, EventKind, Launch, Location, Plan, PlanEntry, Preview, QuestionField, Source, ToolCallId, ToolStatus,
};

use super::emitter::RecordEmitter;
use super::patch;
use super::records::{
    Answers, Payload, PlanStep, ToolArguments, WrappedOutput, object_entries, parse_embedded, text_of,
};
use crate::harness::kit::{call_update, with_answers};
use crate::harness::kit::{diffs_in_patch, paths_in_patch};

pub(super) const SPAWN: &str = "spawn_agent";
pub(super) const PATCH: &str = "apply_patch";
/// The only tool in Codex's code mode. Its input is a script that calls the other tools.
pub(super) const SCRIPT: &str = "exec";
pub(super) const WEB_SEARCH: &str = "web_search";
const COMMAND: &str = "exec_command";
const QUESTION: &str = "request_user_input";

fn tool_kind(name: &str) -> &'static str {
    match name {
        PATCH => "edit",
        SCRIPT | COMMAND | "Bash" | "shell" | "shell_command" | "local_shell" | "write_stdin" => "execute",
        "read_file" | "view_image" => "read",
        "tool_search" | "grep_files" | "list_dir" => "search",
        WEB_SEARCH => "fetch",
        "update_plan" => "think",
        _ => "other",
    }
}

/// Sets a title such as `apply_patch: src/lib.rs`, from the first line of `subject` that is not blank.
pub(super) fn with_title(update: ToolUpdate, name: &str, subject: Option<&str>) -> ToolUpdate {
    const SUBJECT_CHARS: usize = 80;
    let Some(line) = subject.and_then(|subject| subject.lines().find(|line| !line.trim().is_empty())) else {
        return update;
    };
    let cut = line.char_indices().nth(SUBJECT_CHARS).map(|(end, _)| format!("{}…", &line[..end]));
    update.title(format!("{name}: {}", cut.as_deref().unwrap_or(line)))
}

/// Marks a call as the launch of a background child that cannot be opened yet.
pub(super) fn mark_as_launch(update: ToolUpdate, launch: Launch) -> ToolUpdate {
    update.launch(launch.background(true)).ready(false)
}

/// The update for a call of any tool, with nothing that is special to Codex's own tools.
pub(super) fn describe_call(
    id: &ToolCallId,
    name: &str,
    input: Lazy<'_>,
    emitter: &RecordEmitter<'_, '_>,
) -> ToolUpdate {
    call_update(id, name, tool_kind(name), input, &emitter.context.agent, emitter.out.scope())
}

/// The update for a call that has just been made. `input` is an object, or the text of a patch or a script.
pub(super) fn begin_call(id: &ToolCallId, name: &str, input: Lazy<'_>, emitter: &RecordEmitter<'_, '_>) -> ToolUpdate {
    let update = describe_call(id, name, input, emitter);
    match name {
        PATCH => {
            let text = patch_text(input);
            let update = with_title(update, name, paths_in_patch(&text).next());
            if emitter.wants_blocks() { with_diffs(update, diffs_in_patch(&text)) } else { update }
        }
        QUESTION => update.questions(input.object::<ToolInput<'_>>().questions()),
        SCRIPT => describe_script(update, &input.str().unwrap_or_default(), emitter),
        SPAWN => {
            let ToolArguments { message, task_name, agent_type, .. } = input.object();
            // If a task has a name, its message is usually encrypted. A long message without spaces is taken to be
            // encrypted, and is not shown as the prompt.
            let prompt = message.filled().filter(|text| !task_name.is_some() || text.len() < 64 || text.contains(' '));
            let update = with_title(update, name, task_name.filled().or(prompt.clone()).as_deref());
            let launch = Launch::new().agent_type(agent_type.filled().filter(|role| role != "default"));
            // A hook announces a launch inside a script under an id of its own. The rollout has only the script's call.
            mark_as_launch(update.local_id(is_inside_script(id)), launch.description(task_name.filled()).prompt(prompt))
        }
        _ if targets_agent(name) => {
            with_title(update, name, input.object::<ToolArguments<'_>>().target.filled().as_deref())
        }
        _ => update,
    }
}

/// Whether Codex made this id up for a call inside a script, as in `exec-1`.
pub(super) fn is_inside_script(id: &ToolCallId) -> bool {
    id.starts_with("exec-")
}

/// Sets the preview of an edit, and its locations. A move has both the old and the new path as locations.
fn with_diffs(update: ToolUpdate, diffs: Vec<Diff>) -> ToolUpdate {
    let paths = diffs.iter().flat_map(|diff| diff.old_path.iter().chain([&diff.path]));
    update.locations(paths.map(Location::new).collect::<Vec<_>>()).preview(Preview::Diff { diffs })
}

/// Adds the answers in a question tool's output, which has the form `{"answers": {ID: {"answers": [TEXT]}}}`.
pub(super) fn answered(questions: Vec<QuestionField>, output: &str) -> Vec<QuestionField> {
    let by_id = object_entries(parse_embedded(output).object::<Answers<'_>>().answers);
    with_answers(questions, |question| Some(by_id.get(&question.id)?.object::<Answers<'_>>().answers))
}

/// The update for a call that is known from an item. In headless output, an item's id is not the id that the model
/// gave to the call.
pub(super) fn item_update(id: &ToolCallId, name: &str, item: &Payload<'_>, source: Source) -> ToolUpdate {
    ToolUpdate::new(id)
        .name(name)
        .tool_kind(tool_kind(name))
        .status(item_status(item))
        .local_id(source == Source::Stream)
}

/// Whether the tool's arguments name another agent.
pub(super) fn targets_agent(name: &str) -> bool {
    matches!(name, "followup_task" | "send_message" | "send_input" | "interrupt_agent" | "close_agent")
}

pub(super) fn patch_text(input: Lazy<'_>) -> String {
    let arguments: ToolArguments<'_> = input.object();
    [input, arguments.input, arguments.command].into_iter().find_map(Lazy::str).unwrap_or_default().into()
}

/// Sets the title and preview of a script, and marks it as a launch if it calls `spawn_agent`.
///
/// The title names the first tool that the script calls. For `exec_command` it shows the command instead:
/// `tools.exec_command({cmd: "ls"})` gets the title `exec: ls`.
fn describe_script(update: ToolUpdate, code: &str, emitter: &RecordEmitter<'_, '_>) -> ToolUpdate {
    let mut calls = code.split("tools.").skip(1).filter_map(|rest| {
        let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
        Some((name.rsplit("__").next()?, rest.strip_prefix('(')?))
    });
    let command = |arguments: &str| {
        let literal = arguments.split_once("cmd")?.1.trim_start_matches(['"', ' ']).strip_prefix(':')?;
        serde_json::Deserializer::from_str(literal).into_iter::<String>().next()?.ok()
    };
    let first = calls.clone().next();
    let subject = match first {
        Some((COMMAND, rest)) => Some(command(rest).unwrap_or(COMMAND.into())),
        Some((name, _)) => Some(name.into()),
        None => None,
    };
    let preview = emitter.wants_blocks().then(|| Preview::Command { command: code.to_owned() });
    let update = with_title(update, SCRIPT, subject.as_deref()).preview(preview);
    if calls.any(|(name, _)| name == SPAWN) { mark_as_launch(update, Launch::new()) } else { update }
}

pub(super) fn parse_plan(input: Lazy<'_>) -> Plan {
    let steps = input.object::<ToolArguments<'_>>().plan.items().into_iter().map(Lazy::object::<PlanStep<'_>>);
    Plan::new(steps.filter_map(|step| Some(PlanEntry::new(step.step.str()?, step.status.str()?))))
}

/// Splits a call's output into its body and the call's status.
///
/// Codex puts a text header or a JSON object around the body, and the output has no status field. An exit code in the
/// header or the object decides: `Exit code: 0` is completed, and any other code is failed. Without an exit code, known
/// phrases decide, such as `aborted` or `Script failed`. A patch has failed unless its output starts with `Success`.
pub(super) fn parse_output(name: &str, output: &str) -> (String, ToolStatus) {
    let wrapped = output.starts_with('{').then(|| parse_embedded(output).object::<WrappedOutput<'_>>());
    let wrapped = wrapped.filter(|wrapped| wrapped.metadata.is_some()).unwrap_or_default();
    let mut header = output.lines().take(5).take_while(|line| *line != "Output:");
    let header_code =
        header.find_map(|line| line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code ")));
    let code = header_code.unwrap_or(wrapped.metadata.object::<Payload<'_>>().exit_code.json());
    let status = match code {
        "0" => ToolStatus::Completed,
        "" if output.starts_with("aborted") || output.lines().nth(1) == Some("aborted by user") => {
            ToolStatus::Cancelled
        }
        "" if name == PATCH && !output.starts_with("Success") => ToolStatus::Failed,
        "" if !output.starts_with("Script failed") => ToolStatus::Completed,
        _ => ToolStatus::Failed,
    };
    let body = output.split_once("\nOutput:").filter(|(header, _)| header.len() < 256 && header.contains("Wall time"));
    let body = body.map_or(output, |(_, body)| body.strip_prefix('\n').unwrap_or(body));
    (wrapped.output.str().unwrap_or(body.into()).into(), status)
}

/// The status of a call, from the fields of its item or end event. `success: false` or an exit code other than 0
/// overrides the `status` field.
pub(super) fn item_status(item: &Payload<'_>) -> ToolStatus {
    match item.status.str().as_deref() {
        _ if item.success.bool() == Some(false) || item.exit_code.i64().is_some_and(|code| code != 0) => {
            ToolStatus::Failed
        }
        Some("failed" | "declined") => ToolStatus::Failed,
        Some("interrupted" | "cancelled") => ToolStatus::Cancelled,
        Some("in_progress") => ToolStatus::InProgress,
        _ => ToolStatus::Completed,
    }
}

/// The complete update for a shell command whose only record is this item.
pub(super) fn command_update(id: &ToolCallId, item: &Payload<'_>, emitter: &RecordEmitter<'_, '_>) -> ToolUpdate {
    let command = match item.command.items()[..] {
        [_shell, flag, script] if flag.is("-lc") || flag.is("-c") => text_of(script).into_owned(),
        [] => text_of(item.command).into_owned(),
        _ => text_of(item.command).replace('\n', " "),
    };
    let update = item_update(id, COMMAND, item, emitter.context.source);
    let update = with_title(update, COMMAND, Some(&command));
    if emitter.wants_blocks() {
        update.preview(Preview::Command { command }).output(item.aggregated_output.filled())
    } else {
        update
    }
}

/// Emits the update for an edit from its item or end event. If the edit succeeded, also emits each modified file.
pub(super) fn emit_edit(id: &ToolCallId, item: &Payload<'_>, cwd: Option<&str>, emitter: &mut RecordEmitter<'_, '_>) {
    let status = item_status(item);
    let paths = patch::paths_in_changes(item.changes);
    let first =
        paths.first().map(|path| cwd.and_then(|cwd| path.strip_prefix(cwd)?.strip_prefix(['/', '\\'])).unwrap_or(path));
    let mut update = with_title(item_update(id, PATCH, item, emitter.context.source), PATCH, first);
    if emitter.wants_blocks() {
        update = with_diffs(update, patch::diffs_in_changes(item.changes));
    }
    emitter.emit(update);
    if status == ToolStatus::Completed {
        for path in paths {
            emitter.emit(EventKind::FileModified { path });
        }
    }
}
