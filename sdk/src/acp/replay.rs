//! Tracks the replay of a session's history, which an agent sends for `session/load`, for `session/resume` with
//! `replayFrom`, and sometimes for `session/fork`. Replayed updates look like live ones, but they do not mean that the
//! agent is working, and they are less reliable than the session's files.

use super::Normalizer;
use super::rpc::id_key;
use crate::decode::Lazy;
use crate::event::{Event, EventKind, Rank};
use crate::ids::AgentId;
use crate::model::Status;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Live,
    Replaying,
    /// A resume has no response yet, and nothing more is replayed. The agent reports the state that the session was
    /// left in, which is no new outcome.
    Resuming,
}

/// What is assumed about a `session/load` that is not seen, because only the agent's messages are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum UnseenLoad {
    #[default]
    None,
    /// No session has been opened since `initialize`. Only the next response tells whether the updates are a replay.
    Possible,
    /// The same, but an earlier connection had the session. So it is not new, and its updates are a replay.
    Certain,
}

#[derive(Debug, Default)]
pub(super) struct ReplayState {
    phase: Phase,
    /// The id of the request whose response ends the phase. `None` if the request or its id was not seen.
    request: Option<String>,
    /// Whether `Resumed` must still be emitted.
    owes_resumed: bool,
    unseen_load: UnseenLoad,
}

impl ReplayState {
    pub fn is_replaying(&self) -> bool {
        self.phase == Phase::Replaying
    }

    /// Whether the agent's messages describe what is happening now, and not an earlier state.
    pub fn is_live(&self) -> bool {
        self.phase == Phase::Live
    }

    /// Whether a replay is running whose end is sure to be recognized.
    pub fn awaits_known_response(&self) -> bool {
        self.is_replaying() && self.request.is_some()
    }

    pub fn expect_unseen_load(&mut self, is_possible: bool, had_session: bool) {
        self.unseen_load = match (is_possible, had_session) {
            (false, _) => UnseenLoad::None,
            (true, false) => UnseenLoad::Possible,
            (true, true) => UnseenLoad::Certain,
        };
    }

    /// Marks an event that is history. Returns false if the event must be dropped.
    ///
    /// - Events that say that an agent is working are dropped.
    /// - Other statuses and tool updates get `Rank::Weak`. For example, if the replay shows a call as completed and the
    ///   transcript shows it as failed, the transcript wins.
    /// - Unless the message states its own time, the event is `copied`, and a block gets no time at all.
    pub fn adjust(&self, event: &mut Event, has_own_time: bool) -> bool {
        match (self.phase, &event.kind) {
            (Phase::Live, _) => return true,
            (Phase::Resuming, EventKind::Status(report)) if report.status.is_outcome() => event.rank = Rank::Weak,
            // The request gives the working directory. That must not count as activity of the agent.
            (Phase::Resuming, EventKind::Agent(_)) => {}
            (Phase::Resuming, _) => return true,
            (Phase::Replaying, EventKind::TurnStarted) => return false,
            (Phase::Replaying, EventKind::Status(report)) if report.status.is_active() => return false,
            (Phase::Replaying, EventKind::Status(_) | EventKind::Tool(_)) => event.rank = Rank::Weak,
            (Phase::Replaying, _) => {}
        }
        event.copied = !has_own_time;
        if event.copied && matches!(event.kind, EventKind::Text(_) | EventKind::Tool(_) | EventKind::Plan(_)) {
            event.at = None;
        }
        true
    }
}

impl Normalizer {
    /// Handles `session/load` or `session/resume`.
    ///
    /// A request without an id counts as a replay that the next response or prompt ends. The proxy of release 0.1 sends
    /// such a `session/resume` in place of every request that opens a session.
    pub(super) fn on_load(&mut self, id: Lazy<'_>, replays: bool) {
        if replays || !id.is_some() {
            self.start_replay();
        } else if self.replay.is_live() {
            self.replay.phase = Phase::Resuming;
        }
        self.replay.request = id.is_some().then(|| id_key(id));
        self.replay.owes_resumed = true;
        self.replay.unseen_load = UnseenLoad::None;
    }

    pub(super) fn start_replay(&mut self) {
        self.replay = ReplayState { phase: Phase::Replaying, owes_resumed: true, ..ReplayState::default() };
        self.calls.forget_history();
        self.terminals = Default::default();
        for turn in self.turns.values_mut() {
            turn.replayed_requests = 0;
        }
        self.emit_at(&AgentId::root(), EventKind::ReplayStarted, self.at);
    }

    /// Call this before each update is read.
    pub(super) fn detect_unseen_replay(&mut self) {
        if self.replay.unseen_load == UnseenLoad::Certain {
            self.start_replay();
        }
    }

    /// Handles the response to the load with this id. `None` stands for a response whose request was not seen. Returns
    /// whether the response ended a load.
    pub(super) fn on_load_response(&mut self, id: Option<&str>, succeeded: bool) -> bool {
        if self.replay.unseen_load != UnseenLoad::None && self.root_session.is_some() {
            self.replay.unseen_load = UnseenLoad::None;
            if !succeeded {
                return false;
            }
            // The updates so far were a replay, but have been emitted as live.
            self.replay.phase = Phase::Replaying;
            self.replay.owes_resumed = true;
        }
        let ends_load = !self.replay.is_live() && self.replay.request.as_deref() == id;
        if !ends_load {
            return false;
        }
        // In protocol version 2, the last state before the response is the current one.
        let root = AgentId::root();
        let is_current = succeeded && id.is_some() && self.replay.is_replaying() && self.turn(&root).has_explicit_state;
        let current = self.turn(&root).status.filter(|status| is_current && status.is_active());
        self.end_replay(succeeded);
        if let Some(status) = current {
            self.set_status(&root, status, None);
        }
        true
    }

    /// Handles the response that gives the id of a new or forked session.
    pub(super) fn on_created(&mut self, is_fork: bool) {
        self.replay.owes_resumed |= is_fork;
        self.end_replay(true);
    }

    /// Handles `replay_complete`, after which the response is still to come.
    pub(super) fn on_replay_complete(&mut self) {
        if self.replay.is_replaying() {
            let request = self.replay.request.take();
            self.end_replay(true);
            // A prompt that waited for the end of the replay has started a turn, whose outcome is new.
            if !self.turn(&AgentId::root()).prompts.has_unanswered() {
                self.replay = ReplayState { phase: Phase::Resuming, request, ..ReplayState::default() };
            }
        }
    }

    /// Returns to live traffic. `is_complete` says whether the whole history has been replayed.
    pub(super) fn end_replay(&mut self, is_complete: bool) {
        let root = AgentId::root();
        let was_replaying = self.replay.is_replaying();
        if was_replaying && is_complete {
            self.complete_replayed_turn();
        }
        if std::mem::take(&mut self.replay).owes_resumed {
            self.emit_at(&root, EventKind::Resumed, self.at);
        }
        if !was_replaying {
            return;
        }
        // Active statuses were not emitted during the replay, so they are forgotten here. The next activity of such an
        // agent then emits its status.
        let mut unfinished = Vec::new();
        for (agent, turn) in &mut self.turns {
            let is_at_work = turn.prompts.has_unanswered() || self.waits.iter().any(|wait| wait.agent() == agent);
            if turn.status.is_some_and(Status::is_active) && !is_at_work {
                turn.status = None;
                if !turn.has_explicit_state {
                    unfinished.push(agent.clone());
                }
            }
        }
        if is_complete && self.process_id.is_some() {
            self.mark_lost(unfinished);
        }
        self.start_deferred_prompts();
    }

    /// Reports agents as lost whose replayed history stops in the middle of a turn. They would otherwise stay `running`
    /// for as long as the connection is open. An outcome in the files replaces this status, and so does new activity.
    fn mark_lost(&mut self, mut agents: Vec<AgentId>) {
        agents.sort();
        for agent in agents {
            self.events.push(self.event(&agent, Status::Lost).rank(Rank::Weak).copied(true));
        }
    }

    /// Marks the root as completed if the history that was just replayed ends with a reply. A replay has no stop
    /// reason, so the root would otherwise never get an outcome.
    fn complete_replayed_turn(&mut self) {
        let root = AgentId::root();
        let has_final_reply = self.turns.get(&root).is_some_and(|turn| {
            let is_open = turn.has_explicit_state || turn.prompts.has_unanswered();
            turn.ended_with_reply && turn.status == Some(Status::Running) && !is_open
        });
        if has_final_reply && self.ext_states.is_empty() {
            self.set_status(&root, Status::Completed, None);
        }
    }
}
