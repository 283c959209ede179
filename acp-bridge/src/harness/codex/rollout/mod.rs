//! The decoder for one Codex rollout, of the root or of a child. This file parses each record and passes it to the
//! submodule for its subject: turns, token usage, tool calls, messages or children.

mod calls;
mod child_files;
mod children;
mod fork_filter;
mod kinds;
mod messages;
mod scripts;
mod state;
mod turns;
mod usage;

use offshoot_sdk::decode;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Link, Rank, Role, SessionInfo};
use offshoot_sdk::{AgentId, AgentKind, DiagnosticKind, EventKind, Source, Timestamp};

use self::calls::RolloutCalls;
use self::child_files::ChildFiles;
use self::children::KnownChildren;
use self::fork_filter::ForkFilter;
use self::kinds::LineClass;
use self::state::StateTracker;
use self::turns::TurnTracker;
use self::usage::UsageTracker;
use super::emitter::RecordEmitter;
use super::records::{FormatProbe, Payload, RolloutRecord, SessionMeta, SessionMetaRecord, ThreadSource, text_of};
use super::titles::TitleCache;
use crate::harness::{Decoder, Output};

pub(super) struct RolloutDecoder {
    agent: AgentId,
    child_files: ChildFiles<Self>,
    /// Set only for the root, and taken when its `session_meta` is read.
    titles: Option<TitleCache>,
    fork_filter: ForkFilter,
    turns: TurnTracker,
    usage: UsageTracker,
    state: StateTracker,
    calls: RolloutCalls,
    children: KnownChildren,
    /// The time of the latest record. `caught_up` emits it as activity and clears it.
    last_at: Option<Timestamp>,
}

impl RolloutDecoder {
    pub fn of_root(thread: Option<&str>, titles: TitleCache) -> Self {
        let root = Self::new(AgentId::root(), ForkFilter::new(thread, None), ChildFiles::new(thread));
        Self { titles: Some(titles), ..root }
    }

    fn new(agent: AgentId, fork_filter: ForkFilter, child_files: ChildFiles<Self>) -> Self {
        Self {
            agent,
            child_files,
            titles: None,
            fork_filter,
            turns: TurnTracker::default(),
            usage: UsageTracker::default(),
            state: StateTracker::default(),
            calls: RolloutCalls::default(),
            children: KnownChildren::default(),
            last_at: None,
        }
    }

    /// Describes the agent from its own `session_meta`. A thread that `spawn_agent` started is a subagent. Any other
    /// thread that a thread started, such as a review, is housekeeping.
    fn on_session_meta(&mut self, meta: &SessionMeta<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let spawn = meta.spawn();
        let subagent = meta.subagent();
        let mut info = AgentInfo::new().cwd(meta.cwd.filled());
        if spawn.parent_thread_id.is_some() {
            let task = spawn.agent_path.filled().and_then(|path| Some(path.rsplit('/').next()?.to_owned()));
            let role = spawn.agent_role.filled().or_else(|| spawn.agent_type.filled());
            info =
                info.kind(AgentKind::Subagent).agent_type(role).description(task).name(spawn.agent_nickname.filled());
        } else if subagent.is_some() {
            let purpose = subagent.filled().or_else(|| subagent.object::<ThreadSource<'_>>().other.filled());
            info = info.kind(AgentKind::Housekeeping).agent_type(purpose);
        }
        emitter.emit(info);
        self.calls.set_cwd(meta.cwd);
        if self.agent == AgentId::root() {
            emitter.emit(SessionInfo::new().id(meta.id.filled()));
        } else {
            emitter.emit(EventKind::Ready);
            if let Some(parent) = meta.parent() {
                emitter.emit_ranked(Rank::Strong, Link::new(parent));
            }
        }
        if let Some((titles, thread)) = self.titles.take().zip(meta.id.filled()) {
            titles.watch(thread.into(), emitter.out);
        }
    }

    fn on_own_record(&mut self, kind: &str, payload: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        match kind {
            "response_item" => self.on_response_item(payload, emitter),
            "event_msg" => self.on_event(payload, emitter),
            "turn_context" => {
                self.usage.set_model(payload.model, emitter);
                self.calls.set_cwd(payload.cwd);
                self.state.read_mode(payload, emitter);
            }
            "token_usage_record" => self.usage.on_usage_record(payload, emitter),
            "inter_agent_communication" => self.on_agent_message(payload, emitter),
            "compacted" => emitter.emit_text(Role::Notice, "The conversation was compacted."),
            _ => {}
        }
    }

    /// Handles an item of the model's input or output. Prompts and replies are taken from events instead, because
    /// events leave out the context that Codex injects.
    fn on_response_item(&mut self, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let kind = item.r#type.str().unwrap_or_default();
        if kinds::is_model_output(&kind) || item.role.is("assistant") {
            self.usage.expect_usage();
            self.turns.on_model_output();
        }
        match &*kind {
            "function_call" | "custom_tool_call" | "tool_search_call" | "local_shell_call" | "web_search_call" => {
                self.turns.emit_running(emitter);
                self.calls.begin(&kind, item, emitter);
            }
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                self.turns.on_tool_output(emitter);
                if let Some(ended) = self.calls.end(item, emitter) {
                    self.children.on_call_result(&ended, emitter);
                }
            }
            "message" if item.role.is("user") && item.content.json().contains("<subagent_notification>") => {
                self.children.apply_notification(&text_of(item.content), emitter);
            }
            "agent_message" => self.on_agent_message(item, emitter),
            other if kinds::is_ignored_item(other) => {}
            other => emitter.report_unknown("response item", other),
        }
    }

    /// Handles an `event_msg`. Codex's paginated history mode writes `item_completed` with an item where the legacy
    /// mode writes an event. Both have the same keys, so one branch handles both, as in `user_message` and
    /// `UserMessage`.
    fn on_event(&mut self, event: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        match &*event.r#type.str().unwrap_or_default() {
            "item_completed" if event.item.is_some() => {
                self.on_event(&Payload { item: Lazy::default(), ..event.item.object() }, emitter);
            }
            "task_started" | "turn_started" => {
                self.usage.end_turn(emitter);
                self.calls.scripts.start_turn();
                self.turns.start(emitter);
                self.state.read_mode(event, emitter);
            }
            "task_complete" | "turn_complete" => {
                self.turns.complete(event, self.usage.has_records(), emitter);
                self.usage.end_turn(emitter);
            }
            "turn_aborted" => {
                self.turns.abort(emitter);
                self.usage.end_turn(emitter);
            }
            "thread_rolled_back" => self.turns.roll_back(event.num_turns, emitter),
            "error" => self.turns.error(event.message, emitter),
            "token_count" => {
                self.usage.on_token_count(event.info, &self.fork_filter, emitter);
                self.state.read_context_window(event.info, emitter);
            }
            "user_message" | "UserMessage" => {
                self.turns.on_prompt(emitter);
                messages::emit_prompt(event, emitter);
            }
            "agent_message" | "AgentMessage" => {
                self.turns.on_reply(emitter);
                messages::emit_reply(event, emitter);
            }
            "agent_reasoning" | "agent_reasoning_raw_content" | "Reasoning" => messages::emit_thought(event, emitter),
            "Plan" => messages::emit_proposed_plan(event, emitter),
            "exec_command_end" | "CommandExecution" => self.calls.on_command_end(event, emitter),
            "patch_apply_end" | "FileChange" => self.calls.on_edit_end(event, emitter),
            "sub_agent_activity" | "SubAgentActivity" => self.children.on_activity(event, &mut self.calls, emitter),
            "collab_agent_spawn_end" | "CollabAgentToolCall" => {
                self.children.on_agent_tool(event, &mut self.calls, emitter)
            }
            other if kinds::is_ignored_event(other) => {}
            other => emitter.report_unknown("event", other),
        }
    }

    fn on_agent_message(&mut self, message: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        // Some releases interrupt a response when a message arrives, and never write its token usage.
        self.usage.emit_gap_if_pending(emitter);
        let text = text_of(message.content);
        if !self.children.apply_notification(&text, emitter) {
            let final_answer = messages::emit_agent_message(message, &text, emitter);
            self.children.apply_final_answer(message.author, final_answer, emitter);
        }
    }

    /// Asks for the rollouts of the children that the last record launched.
    fn read_children(&mut self, out: &mut Output<'_>) {
        for child in self.children.take_new() {
            let fork_filter = ForkFilter::new(Some(&child), self.fork_filter.oldest_known_thread());
            self.child_files.read(child.clone(), |child_files| Self::new(child, fork_filter, child_files), out);
        }
    }
}

impl Decoder for RolloutDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        self.child_files.set_search_start(out);
    }

    fn record(&mut self, line: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        if !out.scope().wants_tree() {
            match kinds::classify_line(line, self.calls.has_open_launch()) {
                LineClass::Needed => {}
                LineClass::ModelOutput if self.fork_filter.is_own() => {
                    self.usage.expect_usage();
                    return Ok(());
                }
                LineClass::ModelOutput | LineClass::Irrelevant => return Ok(()),
            }
        }
        let record: RolloutRecord<'_> = decode::parse(line).or_else(|error| {
            // A record from a later release may have a payload of any shape.
            let r#type = decode::parse::<FormatProbe<'_>>(line)?.r#type;
            let is_known = r#type.str().is_some_and(|kind| kinds::is_known_record(&kind));
            if is_known { Err(error) } else { Ok(RolloutRecord { r#type, ..RolloutRecord::default() }) }
        })?;
        let kind = record.r#type.str().unwrap_or_default();
        let at = record.timestamp.time();
        let emitter = &mut RecordEmitter::new(self.agent.clone(), at, Source::Transcript, out);
        if !kinds::is_known_record(&kind) {
            emitter.report_unknown("record type", &kind);
        } else if kind == "session_meta" {
            let meta = decode::parse::<SessionMetaRecord<'_>>(line)?.payload;
            if self.fork_filter.begin(&meta, emitter.out.line()) {
                self.on_session_meta(&meta, emitter);
            }
        } else if self.fork_filter.accept(&record.payload) {
            self.on_own_record(&kind, &record.payload, emitter);
            self.last_at = self.last_at.max(at);
            self.read_children(out);
        } else if record.payload.r#type.is("token_count") {
            self.usage.on_token_count(record.payload.info, &self.fork_filter, emitter);
        }
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        if let at @ Some(_) = self.last_at.take() {
            RecordEmitter::new(self.agent.clone(), at, Source::Transcript, out).emit(EventKind::Activity);
        } else if !out.is_following() && out.line().is_none() && self.agent != AgentId::root() {
            out.report(DiagnosticKind::Missing, "a subagent's rollout is empty");
        }
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        out.report(DiagnosticKind::Missing, child_files::MISSING_ROLLOUT);
    }
}
