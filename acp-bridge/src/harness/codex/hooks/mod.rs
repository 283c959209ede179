//! Hook payloads. `session_id` is always the root's, and an event inside a child adds `agent_id`.

mod crew;

use offshoot_sdk::event::{AgentInfo, Link, Role, SessionInfo, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status, ToolCallId, ToolStatus};

use self::crew::Crew;
use super::agent_state::AgentState;
use super::names::thread_in;
use super::patch::paths_in;
use super::records::{Answer, Arguments, Hook, embedded, entries};
use super::tools::{self, PATCH, SPAWN};
use super::voice::Voice;
use crate::harness::{Decoder, Output};

#[derive(Default)]
pub(super) struct Hooks {
    session: Option<String>,
    crew: Crew,
}

/// Hooks run a tool's namespace and name together.
fn tool_name(hook: &Hook<'_>) -> String {
    let name = hook.tool_name.str().unwrap_or_default();
    ["collaboration", "multi_agent_v1"].iter().find_map(|space| name.strip_prefix(space)).unwrap_or(&name).to_owned()
}

impl Hooks {
    /// A log may hold other sessions' payloads too. Threads that an editor runs on the side have no transcript.
    fn is_own(&mut self, hook: &Hook<'_>, voice: &mut Voice<'_, '_>) -> bool {
        let Some(id) = hook.session_id.filled() else { return true };
        if self.session.is_none() {
            voice.say(SessionInfo::new().id(&*id));
        }
        let is_own = *self.session.get_or_insert_with(|| id.to_string()) == id;
        if !is_own && hook.transcript_path.is_some() {
            voice.out.report(DiagnosticKind::Orphaned, "payloads of another session were left out");
        }
        is_own
    }

    /// Any sign of work makes the agent known, so a lost start heals.
    fn works(&mut self, hook: &Hook<'_>, voice: &mut Voice<'_, '_>) -> bool {
        let role = hook.agent_type.filled().filter(|role| role != "default");
        let info = AgentInfo::new().agent_type(role.as_deref()).background(voice.agent != AgentId::root());
        voice.say(info.model(hook.model.filled()).cwd(hook.cwd.filled()));
        self.crew.works(role.as_deref(), hook.turn_id.filled().as_deref(), voice)
    }

    fn before_tool(&mut self, hook: &Hook<'_>, voice: &mut Voice<'_, '_>) {
        let Some(id) = hook.tool_use_id.filled().map(ToolCallId::from) else { return };
        let name = tool_name(hook);
        let update = tools::begin(&id, &name, hook.tool_input, voice);
        self.crew.calls(&id, &name, update.launch.as_ref(), voice);
        voice.say(update);
    }

    fn after_tool(&mut self, hook: &Hook<'_>, voice: &mut Voice<'_, '_>) {
        let Some(id) = hook.tool_use_id.filled().map(ToolCallId::from) else { return };
        let name = tool_name(hook);
        let response = hook.tool_response.str().unwrap_or(hook.tool_response.json().into());
        let (output, status) = tools::result(&name, &response);
        if name == PATCH && status == ToolStatus::Completed {
            let patch = tools::patch_text(hook.tool_input);
            paths_in(&patch).for_each(|path| voice.say(EventKind::FileModified { path: path.to_owned() }));
        }
        let update = tools::begin(&id, &name, hook.tool_input, voice).status(status);
        let launch = update.launch.clone();
        voice.say(update.output(Some(output).filter(|output| voice.wants_blocks() && !output.is_empty())));
        self.crew.returned(&id, &voice.agent);

        let (arguments, answer): (Arguments<'_>, Answer<'_>) = (hook.tool_input.object(), embedded(&response).object());
        let target = arguments.target.filled().or_else(|| arguments.id.filled());
        let target = target.and_then(|target| self.crew.named(&target, &voice.agent));
        match (&*name, target) {
            (SPAWN, _) => self.crew.launched(id, launch.unwrap_or_default(), &answer, voice),
            ("wait" | "wait_agent", _) if answer.status.is_some() => {
                for (child, state) in entries(answer.status) {
                    AgentState::of(state)
                        .into_iter()
                        .for_each(|state| self.crew.fared(&child.as_str().into(), &state, voice));
                }
            }
            ("wait_agent", _) if answer.message.is("Wait completed.") => self.crew.woke(voice),
            ("send_input" | "followup_task", Some(child)) => self.crew.tasked(&child, voice),
            ("send_message", Some(agent)) => self.crew.mailed(&agent),
            ("close_agent" | "interrupt_agent", Some(child)) => {
                let before = [answer.previous_status, answer.status].into_iter().find_map(AgentState::of);
                let state = before.filter(|state| *state != AgentState::Working).unwrap_or(AgentState::Interrupted);
                self.crew.fared(&child, &state, voice);
                if name == "close_agent" {
                    self.crew.cancel_below(&child, voice);
                }
            }
            _ => {}
        }
    }

    fn stop(&mut self, hook: &Hook<'_>, status: Status, voice: &mut Voice<'_, '_>) {
        let parent = hook.transcript_path.str().and_then(|path| Some(AgentId::from(thread_in(&path)?)));
        if let Some(parent) = parent.filter(|_| voice.agent != AgentId::root() && self.crew.knows(&voice.agent)) {
            voice.say(Link::new(parent));
        }
        if let Some(answer) = hook.last_assistant_message.filled() {
            voice.say(TextUpdate::assistant(answer).key(hook.turn_id.filled()));
        }
        self.crew.stopped(status, hook.turn_id.filled().as_deref(), voice);
    }
}

impl Decoder for Hooks {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let hook: Hook<'_> = serde_json::from_slice(record)?;
        let child = hook.agent_id.filled().filter(|id| Some(id) != hook.session_id.filled().as_ref());
        let is_child = child.is_some();
        let voice =
            &mut Voice { agent: child.map_or(AgentId::root(), AgentId::from), at: None, source: Source::Hook, out };
        if !self.is_own(&hook, voice) {
            return Ok(());
        }
        match &*hook.hook_event_name.str().unwrap_or_default() {
            "SessionStart" if !is_child => {
                self.crew.saw_start();
                voice.say(AgentInfo::new().model(hook.model.filled()).cwd(hook.cwd.filled()));
            }
            "SubagentStart" if is_child && !self.crew.has_worked(&voice.agent) => drop(self.works(&hook, voice)),
            "UserPromptSubmit" => {
                self.works(&hook, voice);
                let prompt = hook.prompt.str().unwrap_or_default();
                let key = hook.turn_id.filled().map(|turn| format!("{turn}:{}", prompt.len()));
                voice.say(TextUpdate::new(Role::User, prompt).key(key));
            }
            "PreToolUse" if self.works(&hook, voice) => self.before_tool(&hook, voice),
            "PostToolUse" => {
                self.works(&hook, voice);
                self.after_tool(&hook, voice);
            }
            "PermissionRequest" if self.works(&hook, voice) => {
                let call = tools::begin(&"".into(), &tool_name(&hook), hook.tool_input, voice);
                voice.say(StatusReport::new(Status::Waiting).message(call.title.value().cloned()));
            }
            "PreCompact" | "PostCompact" => voice.say(EventKind::Activity),
            "SubagentStop" if is_child => self.stop(&hook, Status::Completed, voice),
            "Stop" => self.stop(&hook, Status::Completed, voice),
            "Interrupt" => self.stop(&hook, Status::Cancelled, voice),
            "SessionEnd" if !is_child => self.crew.end_session(voice),
            "SessionStart" | "SubagentStart" | "PreToolUse" | "PermissionRequest" | "SubagentStop" | "SessionEnd" => {}
            other => voice.unknown("hook event", other),
        }
        Ok(())
    }
}
