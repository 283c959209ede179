//! The decoder for `events.jsonl` and for headless output. This file finds each event's agent, and handles the events
//! that are about the whole session. The sibling modules handle the rest.

mod agent;
mod attachments;
mod calls;
mod children;
mod fork;
mod messages;
mod permissions;
mod todos;
mod tools;
mod usage;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::decode::parse;
use offshoot_sdk::event::{AgentInfo, AgentState, Role, SessionInfo, StatusReport, TextUpdate, WakeFact};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status, Timestamp};

use self::agent::{Agent, Turn};
use self::children::LaunchRecord;
use self::fork::ForkState;
use self::todos::TodoList;
use self::usage::SessionUsage;
use super::records::{Data, Record, RecordKind, SessionStart};
use super::{process, session_folder, workspace};
use crate::harness::kit::{PromptWatch, fast_hash, stable_hash};
use crate::harness::{Decoder, Output};

/// The position of the root in `EventDecoder::agents`.
const ROOT: usize = 0;

pub(super) struct EventDecoder {
    agents: Vec<Agent>,
    /// The position in `agents` of each child, by the `agentId` of its events.
    children: HashMap<String, usize>,
    /// The positions of the agents that are in a turn, or were since the process last ended.
    active: HashSet<usize>,
    /// The latest launch with each call id.
    launches: HashMap<String, LaunchRecord>,
    /// Hashes of the events so far, to skip one that was written twice.
    seen: HashSet<u64>,
    fork: ForkState,
    first_prompt: PromptWatch,
    usage: SessionUsage,
    todos: TodoList,
    /// The number by which a cursor knows the latest event.
    sequence: u64,
    /// The time of the latest event that was not ignored.
    last_at: Option<Timestamp>,
}

/// One parsed event.
struct Entry<'a> {
    kind: RecordKind,
    /// The event's id, or a stand-in that is the same in every copy of the event.
    id: &'a str,
    data: Data<'a>,
}

impl EventDecoder {
    pub fn new(source: Source) -> Self {
        Self {
            agents: vec![Agent::new(AgentId::root(), source)],
            children: HashMap::default(),
            active: HashSet::default(),
            launches: HashMap::default(),
            seen: HashSet::default(),
            fork: ForkState::default(),
            first_prompt: PromptWatch::default(),
            usage: SessionUsage::default(),
            todos: TodoList::default(),
            sequence: 0,
            last_at: None,
        }
    }

    /// Numbers an event by its time. A rewind cuts the file, so a cursor that held a byte offset would take the events
    /// that are written next for old ones.
    fn number_event(&mut self, at: Option<Timestamp>, out: &mut Output<'_>) {
        const EVENTS_PER_MILLISECOND: u64 = 1024;
        let millis = at.and_then(|at| u64::try_from(at.millis()).ok()).unwrap_or(0);
        self.sequence = millis.saturating_mul(EVENTS_PER_MILLISECOND).max(self.sequence.saturating_add(1));
        out.set_sequence(self.sequence);
    }

    fn on_entry(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        let agent = &mut self.agents[index];
        let data = &entry.data;
        match entry.kind {
            RecordKind::Prompt => agent.on_prompt(entry, out),
            RecordKind::RequestStart => agent.on_request_start(out),
            RecordKind::Reply => self.on_reply(index, entry, out),
            RecordKind::ReplyDelta | RecordKind::Thought | RecordKind::ThoughtDelta => agent.on_streamed(entry, out),
            RecordKind::CallStart | RecordKind::UserCall => self.on_call_start(index, entry, out),
            RecordKind::CallEnd => self.on_call_end(index, entry, out),
            RecordKind::PermissionAsked => agent.on_permission_asked(data, out),
            RecordKind::PermissionAnswered => agent.on_permission_answered(data, out),
            RecordKind::QuestionAnswered => agent.on_question_answered(data, out),
            RecordKind::ChildStarted if index != ROOT => self.on_child_started(index, entry, out),
            RecordKind::ChildDone | RecordKind::ChildFailed if index != ROOT => self.on_child_ended(index, entry, out),
            RecordKind::Notification | RecordKind::Info => agent.on_notice(entry, out),
            RecordKind::Error => self.on_error(index, entry, out),
            // A headless process also writes this while it exits, after the turn has finished.
            RecordKind::Abort if agent.turn == Turn::Working => self.stop(index, Status::Cancelled.into(), out),
            RecordKind::TaskComplete => agent.on_task_complete(entry, out),
            RecordKind::Usage => agent.on_usage(entry, out),
            RecordKind::Compaction => {
                self.usage.on_compaction(&agent.context, entry, out);
                agent.on_compaction(entry, out);
            }
            RecordKind::ModelChange => agent.emit_setting(AgentInfo::new().model(data.new_model.filled()), out),
            RecordKind::ModeChange => agent.emit_setting(AgentState::new().mode(data.new_mode.filled()), out),
            RecordKind::Shutdown => self.on_shutdown(entry, out),
            _ => {}
        }
        if self.agents[index].turn == Turn::Working {
            self.active.insert(index);
            self.first_prompt.end();
        }
    }

    fn on_start(&mut self, start: &SessionStart<'_>, out: &mut Output<'_>) {
        let root = &self.agents[ROOT];
        if root.context.source == Source::Transcript {
            self.first_prompt.begin(root.context.at);
        }
        self.fork.on_start(start.session_id.filled().as_deref(), root.context.at);
        out.emit(root.context.event(SessionInfo::new().id(start.session_id.filled())));
        out.emit(root.context.event(WakeFact::ResultsWakeParents).copied(false));
        out.emit(root.context.event(AgentInfo::new().cwd(start.cwd()).model(start.selected_model.filled())));
    }

    /// Handles another process that opens the session. The agents that were still working died with the earlier one,
    /// unless this one joins it or takes over its work.
    fn on_resume(&mut self, resume: &SessionStart<'_>, at: Option<Timestamp>, out: &mut Output<'_>) {
        if [resume.session_was_active, resume.continue_pending_work].iter().any(|flag| flag.bool() == Some(true)) {
            return;
        }
        for index in self.take_working() {
            self.agents[index].context.at = at;
            self.agents[index].lose(out);
        }
    }

    /// Handles the orderly exit of the process, which stops every agent.
    fn on_shutdown(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        self.on_totals(entry, out);
        out.emit(self.agents[ROOT].context.event(WakeFact::Exited));
        self.on_exit(entry.data.shutdown_type.is("error"), entry.data.error_reason.filled().as_deref(), out);
    }

    fn on_exit(&mut self, has_failed: bool, reason: Option<&str>, out: &mut Output<'_>) {
        let at = self.agents[ROOT].context.at;
        for index in self.take_working() {
            let failure = StatusReport::new(Status::Failed).message(reason);
            let agent = &mut self.agents[index];
            agent.context.at = at;
            agent.end_turn(if has_failed && index == ROOT { failure } else { Status::Cancelled.into() }, out);
        }
    }

    /// The agents that are in a turn, in a fixed order. The caller must end their turns.
    fn take_working(&mut self) -> Vec<usize> {
        let mut working: Vec<_> =
            self.active.drain().filter(|&index| self.agents[index].turn == Turn::Working).collect();
        working.sort_unstable();
        working
    }

    /// Handles an error. It ends the turn if it is that of a request, which it cannot be while calls are running.
    fn on_error(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        let agent = &self.agents[index];
        let message = entry.data.message.filled();
        out.emit(agent.context.event(TextUpdate::new(Role::Error, message.clone().unwrap_or_default()).key(entry.id)));
        if agent.turn == Turn::Working && agent.open_calls.is_empty() {
            self.stop(index, StatusReport::new(Status::Failed).message(message), out);
        }
    }
}

impl Decoder for EventDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        let Some(folder) = session_folder(out.path()).map(ToOwned::to_owned) else { return };
        if self.agents[ROOT].context.source == Source::Transcript && out.scope().wants_tree() {
            out.read_document(folder.join(workspace::FILE_NAME), workspace::TitleDecoder);
            process::watch(folder, out);
        }
    }

    fn record(&mut self, bytes: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let record: Record<'_> = parse(bytes)?;
        let at = record.timestamp.time();
        self.number_event(at, out);
        let Some(kind) = record.kind() else {
            // An ephemeral event only shows progress, and is never stored.
            if record.ephemeral.bool() != Some(true) {
                let name = record.r#type.str().unwrap_or_default();
                out.report(DiagnosticKind::Newer, format!("unknown record type `{name}`"));
            }
            return Ok(());
        };
        if kind != RecordKind::Start {
            self.fork.on_record(at, out);
        }
        let is_delta = matches!(kind, RecordKind::ReplyDelta | RecordKind::ThoughtDelta);
        if kind == RecordKind::Ignored || (!is_delta && record.id.is_some() && !self.seen.insert(fast_hash(bytes))) {
            return Ok(());
        }
        if kind != RecordKind::Result && !record.data.json().starts_with('{') {
            let name = record.r#type.str().unwrap_or_default();
            out.report(DiagnosticKind::Damaged, format!("a record of type `{name}` has no data"));
            return Ok(());
        }
        let id = record.id.filled().unwrap_or_else(|| format!("{:x}:{}", stable_hash(bytes), self.sequence).into());
        let entry = Entry { kind, id: &id, data: record.data.object() };
        self.agents[ROOT].context.at = at;
        if self.on_copied(&record, &entry, out) {
            return Ok(());
        }
        if let Some(after) = std::mem::replace(&mut self.last_at, at)
            && entry.data.info_type.is("rewind")
        {
            // The file has lost the turns since the event before, but a follower still has their hooks.
            self.agents[ROOT].emit_setting(EventKind::Erased { after }, out);
        }
        match kind {
            RecordKind::Start => self.on_start(&record.data.object(), out),
            RecordKind::Resume => self.on_resume(&record.data.object(), at, out),
            RecordKind::Result => {
                out.emit(self.agents[ROOT].context.event(SessionInfo::new().id(record.session_id.filled())));
                self.on_exit(record.exit_code.i64().is_some_and(|code| code != 0), None, out);
            }
            _ => {
                let index = self.agent_of(&record, &entry, out);
                self.on_entry(index, &entry, out);
            }
        }
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        self.first_prompt.caught_up(out);
    }
}
