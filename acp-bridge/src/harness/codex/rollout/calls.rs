//! Matches the tool calls in a rollout with their results, and emits their updates and the files that they modify.

use std::collections::HashMap;
use std::path::Path;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{EventKind, Launch, QuestionField, Status, ToolCallId, ToolStatus};

use super::scripts::ScriptTracker;
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::{Payload, ToolArguments, parse_embedded, text_of};
use crate::harness::codex::tools::{self, PATCH, SCRIPT, SPAWN};
use crate::harness::codex::{images, items};
use crate::harness::kit::paths_in_patch;
use crate::harness::kit::raw_output;

#[derive(Default)]
pub(super) struct RolloutCalls {
    open: HashMap<ToolCallId, OpenRolloutCall>,
    open_launches: usize,
    pub scripts: ScriptTracker,
    cwd: Option<String>,
    /// The latest call that the API ran, until the second of its two records is read.
    unpaired: Option<ApiCall>,
}

/// A call that the API ran itself, such as a web search. Codex writes both a response item and an event for it.
struct ApiCall {
    id: ToolCallId,
    is_from_response: bool,
    /// Older releases leave the id out of the response item.
    has_own_id: bool,
}

#[derive(Default)]
struct OpenRolloutCall {
    name: String,
    /// The call is `spawn_agent`, or a script that calls it.
    is_launch: bool,
    has_child: bool,
    /// The id or path of the agent that the call addresses.
    target: Option<String>,
    /// The files that a patch will change. Cleared when an end event lists the files instead.
    paths: Vec<String>,
    /// The status from an end event, which is more reliable than one parsed from the output's text.
    status: Option<ToolStatus>,
    /// What a question tool asks.
    questions: Option<Vec<QuestionField>>,
}

/// A finished call to an agent tool, such as `spawn_agent` or `wait`.
pub(super) struct AgentCallResult {
    pub id: ToolCallId,
    pub name: String,
    pub target: Option<String>,
    pub output: String,
}

fn call_id_of(payload: &Payload<'_>) -> Option<ToolCallId> {
    [payload.call_id, payload.event_id, payload.id].into_iter().find_map(Lazy::filled).map(ToolCallId::from)
}

fn made_up_id(emitter: &RecordEmitter<'_, '_>) -> ToolCallId {
    format!("line-{}", emitter.record_number.unwrap_or(0)).into()
}

impl RolloutCalls {
    pub fn set_cwd(&mut self, cwd: Lazy<'_>) {
        if let Some(cwd) = cwd.filled() {
            self.cwd = Some(cwd.into_owned());
        }
    }

    pub fn has_open_launch(&self) -> bool {
        self.open_launches > 0
    }

    pub fn begin(&mut self, kind: &str, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let id = call_id_of(item).unwrap_or_else(|| made_up_id(emitter));
        let name = item.name.filled().unwrap_or(kind.trim_end_matches("_call").into());
        let text = item.arguments.str();
        let written = [item.arguments, item.input, item.action].into_iter().find(|input| input.is_some());
        let input = text.as_deref().map(parse_embedded).or(written).unwrap_or_default();
        let update = tools::begin_call(&id, &name, input, emitter);
        let mut call = OpenRolloutCall {
            name: name.to_string(),
            is_launch: update.launch.is_some(),
            questions: update.questions.value().cloned(),
            ..OpenRolloutCall::default()
        };
        emitter.emit(update);
        match &*name {
            SPAWN => self.open_launches += 1,
            SCRIPT => self.scripts.begin(&id, call.is_launch.then(|| input.str().unwrap_or_default().into())),
            PATCH => {
                call.paths = paths_in_patch(&tools::patch_text(input)).map(|path| self.resolve_path(path)).collect()
            }
            "update_plan" => emitter.emit(tools::parse_plan(input)),
            name if tools::targets_agent(name) => {
                let ToolArguments { target, id, .. } = input.object();
                call.target = target.filled().or_else(|| id.filled()).map(String::from);
            }
            _ => {}
        }
        self.open.insert(id, call);
    }

    fn resolve_path(&self, path: &str) -> String {
        match self.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_absolute()) {
            Some(cwd) => cwd.join(path).display().to_string(),
            None => path.to_owned(),
        }
    }

    /// Emits a call's result, and returns it if the call was to an agent tool.
    ///
    /// A launch that seems to have succeeded but has no child is checked further. `spawn_agent` has failed if its
    /// output is not JSON. A script that has finished without starting a child gets the launch outcome `failed`.
    ///
    /// If blocks are not wanted, the output of a call that involves no agents or files is not parsed, and the call
    /// counts as completed.
    pub fn end(&mut self, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) -> Option<AgentCallResult> {
        let id = call_id_of(item)?;
        let call = self.open.remove(&id).unwrap_or_default();
        if call.name == SPAWN {
            self.open_launches = self.open_launches.saturating_sub(1);
        }
        let still_running = call.name == SCRIPT && call.is_launch && text_of(item.output).starts_with("Script running");
        self.scripts.end(&id, still_running);
        let concerns_child = matches!(&*call.name, SPAWN | "wait" | "wait_agent") || call.target.is_some();
        if !(emitter.wants_blocks() || concerns_child || call.is_launch || !call.paths.is_empty()) {
            emitter.emit(ToolUpdate::new(id).status(call.status.unwrap_or(ToolStatus::Completed)));
            return None;
        }
        let written = text_of(item.output);
        let (output, status) = tools::parse_output(&call.name, &written);
        let mut update = ToolUpdate::new(&id).status(call.status.unwrap_or(status));
        if emitter.wants_blocks() {
            let images = images::in_parts(item.output);
            if emitter.out.scope().wants_raw(&emitter.context.agent) {
                update = update.raw_output(raw_output(item.output, &images));
            }
            update = update
                .attachments(Some(images).filter(|images| !images.is_empty()))
                .questions(call.questions.map(|questions| tools::answered(questions, &output)));
        }
        let succeeded = update.status.value() == Some(&ToolStatus::Completed);
        if succeeded {
            for path in call.paths {
                emitter.emit(EventKind::FileModified { path });
            }
        }
        if call.is_launch && !call.has_child && succeeded {
            // A successful launch returns JSON. A refused one returns plain text, with no error flag.
            if call.name == SPAWN && !output.starts_with('{') {
                update = update.status(ToolStatus::Failed);
            } else if call.name == SCRIPT && !still_running {
                update = update.outcome(Status::Failed);
            }
        }
        let shows_output = emitter.wants_blocks() && !output.is_empty();
        emitter.emit(update.output(shows_output.then(|| output.clone())));
        concerns_child.then_some(AgentCallResult { id, name: call.name, target: call.target, output })
    }

    /// Returns the id of the model's call that launched the child in `record`, and marks that call as a launch.
    ///
    /// Usually the record has that id. A launch inside a script has its own id, such as `exec-1`, which the model never
    /// used, so the id of the script's call is returned instead.
    pub fn find_launch_call(
        &mut self,
        record: &Payload<'_>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) -> Option<ToolCallId> {
        let id = call_id_of(record)?;
        let script = if tools::is_inside_script(&id) {
            self.scripts.find_launch_call(&record.prompt.str().unwrap_or_default())
        } else {
            None
        };
        let id = script.clone().unwrap_or(id);
        match self.open.get_mut(&id) {
            Some(call) => call.has_child = true,
            // The call is not open: its record is missing, or it has already returned.
            None if script.is_none() => {
                emitter.emit(ToolUpdate::new(&id).name(SPAWN).status(ToolStatus::Completed));
            }
            None => {}
        }
        emitter.emit(tools::mark_as_launch(ToolUpdate::new(&id), Launch::new()));
        Some(id)
    }

    /// Stores the status for the open call, or emits the whole command if no call with this id is open.
    pub fn on_command_end(&mut self, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let Some(id) = call_id_of(item) else { return };
        match self.open.get_mut(&id) {
            Some(call) => call.status = Some(tools::item_status(item)),
            None => emitter.emit(tools::command_update(&id, item, emitter)),
        }
    }

    /// Handles a record that has both a call's input and its outcome. If the model made the call directly and it is
    /// still open, only the status is taken, because the output record that follows has none.
    pub fn on_whole_call(&mut self, kind: &str, tool: &str, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let has_own_id = call_id_of(item).is_some();
        let mut id = call_id_of(item).unwrap_or_else(|| made_up_id(emitter));
        if let Some(call) = self.open.get_mut(&id) {
            let status = call.status.insert(items::status_of(item));
            return emitter.emit(ToolUpdate::new(id).status(status.clone()));
        }
        let mut is_repeat = false;
        if items::is_run_by_api(tool) && !tools::is_inside_script(&id) {
            let is_from_response = kind.ends_with("_call");
            let is_same_call = |first: &ApiCall| {
                first.is_from_response != is_from_response && (first.id == id || !first.has_own_id || !has_own_id)
            };
            match self.unpaired.take().filter(is_same_call) {
                Some(first) => {
                    id = first.id;
                    is_repeat = true;
                }
                None => self.unpaired = Some(ApiCall { id: id.clone(), is_from_response, has_own_id }),
            }
        }
        let mut update = items::update_of(&id, tool, item, emitter);
        if is_repeat && !item.status.is_some() {
            update = update.status(None);
        }
        emitter.emit(update);
    }

    /// Shows a call to an agent tool that a script made. The item is its only record.
    pub fn on_agent_tool_in_script(&self, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        if let Some(id) = call_id_of(item).filter(tools::is_inside_script)
            && let Some(tool) = item.tool.filled()
        {
            let name = if tool == "wait" { "wait_agent" } else { &tool };
            emitter.emit(tools::describe_call(&id, name, Lazy::default(), emitter).status(tools::item_status(item)));
        }
    }

    pub fn on_edit_end(&mut self, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let Some(id) = call_id_of(item) else { return };
        if let Some(call) = self.open.get_mut(&id) {
            call.paths = Vec::new();
            call.status = Some(tools::item_status(item));
        }
        tools::emit_edit(&id, item, self.cwd.as_deref(), emitter);
    }
}
