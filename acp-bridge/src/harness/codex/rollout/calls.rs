//! A thread's tool calls, their results, and the files that they change.

use std::collections::HashMap;
use std::path::Path;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{EventKind, Launch, Status, ToolCallId, ToolStatus};

use super::scripts::Scripts;
use crate::harness::codex::patch::paths_in;
use crate::harness::codex::records::{Arguments, Payload, embedded, words};
use crate::harness::codex::tools::{self, PATCH, SCRIPT, SPAWN};
use crate::harness::codex::voice::Voice;

#[derive(Default)]
pub(super) struct Calls {
    open: HashMap<ToolCallId, Call>,
    open_launches: usize,
    pub scripts: Scripts,
    cwd: Option<String>,
}

#[derive(Default)]
struct Call {
    name: String,
    is_launch: bool,
    has_child: bool,
    target: Option<String>,
    /// What a patch will change, until an event has said so.
    paths: Vec<String>,
    /// As an event has stated it, which is surer than the output's text.
    status: Option<ToolStatus>,
}

/// A call to one of the agent tools that has its result.
pub(super) struct Ended {
    pub id: ToolCallId,
    pub name: String,
    pub target: Option<String>,
    pub output: String,
}

fn id_of(payload: &Payload<'_>) -> Option<ToolCallId> {
    [payload.call_id, payload.event_id, payload.id].into_iter().find_map(Lazy::filled).map(ToolCallId::from)
}

impl Calls {
    pub fn work_in(&mut self, cwd: Lazy<'_>) {
        self.cwd = cwd.filled().map(String::from).or(self.cwd.take());
    }

    pub fn awaits_launch(&self) -> bool {
        self.open_launches > 0
    }

    pub fn begin(&mut self, kind: &str, item: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        let id = id_of(item).unwrap_or_else(|| format!("line-{}", voice.out.line().unwrap_or(0)).into());
        let name = item.name.filled().unwrap_or(kind.trim_end_matches("_call").into());
        let text = item.arguments.str();
        let written = [item.arguments, item.input, item.action].into_iter().find(|input| input.is_some());
        let input = text.as_deref().map(embedded).or(written).unwrap_or_default();
        let update = tools::begin(&id, &name, input, voice);
        if kind == "web_search_call" {
            // The API runs it, and no output follows.
            return voice.say(update.status(tools::stated_status(item)));
        }
        let mut call = Call { name: name.to_string(), is_launch: update.launch.is_some(), ..Call::default() };
        voice.say(update);
        match &*name {
            SPAWN => self.open_launches += 1,
            SCRIPT => self.scripts.begin(&id, call.is_launch.then(|| input.str().unwrap_or_default().into())),
            PATCH => call.paths = paths_in(&tools::patch_text(input)).map(|path| self.resolve(path)).collect(),
            "update_plan" => voice.say(tools::plan(input)),
            name if tools::addresses_child(name) => {
                let Arguments { target, id, .. } = input.object();
                call.target = target.filled().or_else(|| id.filled()).map(String::from);
            }
            _ => {}
        }
        self.open.insert(id, call);
    }

    fn resolve(&self, path: &str) -> String {
        match self.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_absolute()) {
            Some(cwd) => cwd.join(path).display().to_string(),
            None => path.to_owned(),
        }
    }

    pub fn end(&mut self, item: &Payload<'_>, voice: &mut Voice<'_, '_>) -> Option<Ended> {
        let id = id_of(item)?;
        let call = self.open.remove(&id).unwrap_or_default();
        self.open_launches = self.open_launches.saturating_sub(usize::from(call.name == SPAWN));
        let goes_on = call.name == SCRIPT && call.is_launch && words(item.output).starts_with("Script running");
        self.scripts.end(&id, goes_on);
        let concerns_child = matches!(&*call.name, SPAWN | "wait" | "wait_agent") || call.target.is_some();
        if !(voice.wants_blocks() || concerns_child || call.is_launch || !call.paths.is_empty()) {
            voice.say(ToolUpdate::new(id).status(ToolStatus::Completed));
            return None;
        }
        let written = words(item.output);
        let (output, status) = tools::result(&call.name, &written);
        let raw = voice.out.scope().wants_raw(&voice.agent).then(|| item.output.raw()).flatten();
        let mut update = ToolUpdate::new(&id).status(call.status.unwrap_or(status)).raw_output(raw);
        let succeeded = update.status.value() == Some(&ToolStatus::Completed);
        if succeeded {
            call.paths.into_iter().for_each(|path| voice.say(EventKind::FileModified { path }));
        }
        if call.is_launch && !call.has_child && succeeded {
            // A refusal is plain text with no flag, where a launch answers in JSON.
            if call.name == SPAWN && !output.starts_with('{') {
                update = update.status(ToolStatus::Failed);
            } else if call.name == SCRIPT && !goes_on {
                update = update.outcome(Status::Failed);
            }
        }
        voice.say(update.output(voice.wants_blocks().then(|| output.clone()).filter(|output| !output.is_empty())));
        concerns_child.then_some(Ended { id, name: call.name, target: call.target, output })
    }

    /// The model's call in which this record's child was launched.
    pub fn launcher(&mut self, record: &Payload<'_>, voice: &mut Voice<'_, '_>) -> Option<ToolCallId> {
        let id = id_of(record)?;
        let script =
            id.starts_with("exec-").then(|| self.scripts.launcher(&record.prompt.str().unwrap_or_default())).flatten();
        let id = script.clone().unwrap_or(id);
        match self.open.get_mut(&id) {
            Some(call) => call.has_child = true,
            // The call's own line was lost, or it has returned.
            None if script.is_none() => {
                voice.say(ToolUpdate::new(&id).name(SPAWN).status(ToolStatus::Completed));
            }
            None => {}
        }
        voice.say(tools::launching(ToolUpdate::new(&id), Launch::new()));
        Some(id)
    }

    pub fn command(&mut self, item: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        let Some(id) = id_of(item) else { return };
        match self.open.get_mut(&id) {
            Some(call) => call.status = Some(tools::stated_status(item)),
            None => voice.say(tools::command_item(&id, item, voice)),
        }
    }

    pub fn edit(&mut self, item: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        let Some(id) = id_of(item) else { return };
        if let Some(call) = self.open.get_mut(&id) {
            (call.paths, call.status) = (Vec::new(), Some(tools::stated_status(item)));
        }
        tools::edit_item(&id, item, self.cwd.as_deref(), voice);
    }
}
