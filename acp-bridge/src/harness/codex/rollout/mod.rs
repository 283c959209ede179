//! The decoder for the rollouts of one Codex thread, root or child. This file parses each record, and decides whether
//! it is the thread's own and whether it begins another rollout.

mod calls;
mod children;
mod fork_filter;
mod kinds;
mod messages;
mod own_records;
mod parent_turns;
mod rewinds;
mod scripts;
mod state;
mod thread_files;
mod turns;
mod usage;
mod writer_lock;

use offshoot_sdk::decode;
use offshoot_sdk::event::{AgentInfo, Link, Rank, SessionInfo, WakeFact};
use offshoot_sdk::{AgentId, AgentKind, DiagnosticKind, EventKind, Source, Timestamp};

use self::calls::RolloutCalls;
use self::children::KnownChildren;
use self::fork_filter::ForkFilter;
use self::kinds::LineClass;
use self::rewinds::RewindPoints;
use self::state::StateTracker;
pub(super) use self::thread_files::RolloutFile;
use self::turns::TurnTracker;
use self::usage::UsageTracker;
pub(super) use self::writer_lock::is_held;
use super::date::is_conversation;
use super::emitter::RecordEmitter;
use super::history::{is_continuation, rollout_id};
use super::records::{FormatProbe, HistoryBase, RolloutRecord, SessionMeta, SessionMetaRecord, ThreadSource};
use super::titles::TitleCache;
use crate::harness::Output;
use crate::harness::kit::PromptWatch;

struct RolloutDecoder {
    agent: AgentId,
    /// Which of the thread's rollouts is being read, counted from 0.
    rollout_position: usize,
    /// The ordinal of the latest record. Records without one are counted.
    ordinal: u64,
    /// How many records have been read, in all of the thread's rollouts.
    record_count: u64,
    rewinds: RewindPoints,
    /// Set only for the root, and taken when its `session_meta` is read.
    titles: Option<TitleCache>,
    fork_filter: ForkFilter,
    first_prompt: PromptWatch,
    turns: TurnTracker,
    usage: UsageTracker,
    state: StateTracker,
    calls: RolloutCalls,
    children: KnownChildren,
    /// The time of the latest record. `caught_up` emits it as activity and clears it.
    last_at: Option<Timestamp>,
}

impl RolloutDecoder {
    fn of_root(thread: Option<&str>, titles: TitleCache) -> Self {
        Self { titles: Some(titles), ..Self::new(AgentId::root(), ForkFilter::new(thread)) }
    }

    fn of_child(&self, child: AgentId) -> Self {
        let fork_filter = self.fork_filter.of_child(&child);
        Self { usage: self.usage.of_child(), ..Self::new(child, fork_filter) }
    }

    fn new(agent: AgentId, fork_filter: ForkFilter) -> Self {
        Self {
            agent,
            rollout_position: 0,
            ordinal: 0,
            record_count: 0,
            rewinds: RewindPoints::default(),
            titles: None,
            fork_filter,
            first_prompt: PromptWatch::default(),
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
        if meta.history_base.is_some() && is_continuation(emitter.out.path()) {
            emitter.out.report(DiagnosticKind::Missing, "the rollout that this one continues is gone");
        }
        if self.agent == AgentId::root() {
            emitter.emit(SessionInfo::new().id(meta.id.filled()));
            // A child's result waits in its parent's history until the parent's next turn.
            emitter.emit(WakeFact::ResultsNeverWake);
            if !subagent.is_some() {
                self.first_prompt.begin(emitter.context.at);
            }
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

    /// Goes on in a later rollout, whose first record has the ordinal `start`. What the thread wrote from that ordinal
    /// on is rewound, but its tokens, files and children still count.
    fn continue_at(&mut self, start: Option<u64>, emitter: &mut RecordEmitter<'_, '_>) {
        self.fork_filter.end_copy();
        self.usage.end_turn(emitter);
        let totals = start.and_then(|start| self.rewinds.revert(start, emitter)).unwrap_or(self.usage.totals());
        self.usage.continue_in(rollout_id(emitter.out.path()), totals);
        self.ordinal = start.unwrap_or(self.ordinal);
    }

    /// Decodes a record of the rollout that has this position among the thread's.
    fn decode(&mut self, line: &[u8], rollout_position: usize, out: &mut Output<'_>) -> serde_json::Result<()> {
        self.ordinal = if self.record_count == 0 { 0 } else { self.ordinal.saturating_add(1) };
        self.record_count += 1;
        let begins_rollout = rollout_position > self.rollout_position;
        if !out.scope().wants_tree() && !begins_rollout {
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
        emitter.record_number = Some(self.record_count);
        let ordinal = record.ordinal.u64();
        self.ordinal = ordinal.unwrap_or(self.ordinal);
        let meta =
            if kind == "session_meta" { Some(decode::parse::<SessionMetaRecord<'_>>(line)?.payload) } else { None };
        if begins_rollout {
            self.rollout_position = rollout_position;
            self.continue_at(first_ordinal(meta.as_ref(), ordinal), emitter);
        }
        if let Some(meta) = meta {
            if self.fork_filter.begin(&meta, emitter.out.line()) {
                self.on_session_meta(&meta, emitter);
            }
        } else if !kinds::is_known_record(&kind) {
            if !kinds::is_ignored_record(&kind) {
                emitter.report_unknown("record type", &kind);
            }
        } else if self.fork_filter.accept(&record.payload, ordinal) {
            self.on_own_record(&kind, &record.payload, emitter);
            if self.first_prompt.is_unprompted() && is_conversation(&kind, &record.payload) {
                if self.first_prompt.is_reported() && !self.turns.is_open() {
                    // The work began without the start of a turn, so nothing has replaced the status.
                    emitter.out.read_again();
                }
                self.first_prompt.end();
            }
            self.last_at = at.or(self.last_at);
        } else if record.payload.r#type.is("token_count") {
            self.usage.on_token_count(record.payload.info, &self.fork_filter, emitter);
        }
        Ok(())
    }

    fn caught_up(&mut self, rollout_position: usize, out: &mut Output<'_>) {
        self.first_prompt.caught_up(out);
        let is_first_of_child = rollout_position == 0 && self.agent != AgentId::root();
        if let at @ Some(_) = self.last_at.take() {
            RecordEmitter::new(self.agent.clone(), at, Source::Transcript, out).emit(EventKind::Activity);
        } else if is_first_of_child && !out.is_following() && out.line().is_none() {
            out.report(DiagnosticKind::Missing, "a subagent's rollout is empty");
        }
    }
}

/// The ordinal at which a thread's later rollout begins, from its first record. That is its `session_meta`, unless the
/// file is damaged. A rollout without a base begins the conversation anew.
fn first_ordinal(meta: Option<&SessionMeta<'_>>, ordinal: Option<u64>) -> Option<u64> {
    match meta {
        Some(meta) if meta.history_base.is_some() => {
            meta.history_base.object::<HistoryBase<'_>>().end_ordinal_exclusive.u64().or(ordinal)
        }
        Some(_) => ordinal.or(Some(0)),
        None => ordinal,
    }
}
