//! Tracks each agent's turn: when it starts, and when and how it ends. Many ACP agents never send their state, so
//! this file infers it from prompts, responses and other activity.

use std::borrow::Cow;
use std::time::Duration;

use foldhash::HashSet;

use super::Normalizer;
use super::plans::Plans;
use super::prompts::Prompts;
use super::wire::{StatusInfo, WireState};
use crate::event::{EventKind, Role, StatusReport, TextUpdate, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Status, ToolStatus};
use crate::time::Timestamp;

/// An agent may send its last chunks after its response to the prompt. Text within this time belongs to that turn.
const MAX_TEXT_DELAY: Duration = Duration::from_secs(1);

/// What is known about the current turn of one agent.
#[derive(Debug, Default)]
pub(super) struct TurnState {
    pub status: Option<Status>,
    /// Whether the agent's state arrives in state updates. If so, its other updates do not start a new turn.
    pub has_explicit_state: bool,
    /// Whether the client has sent a cancellation and the agent has not ended the turn yet.
    pub cancelling: bool,
    /// The status to return to when the agent's last request to the user ends. `None` if the agent itself has said that
    /// it waits, because it then also says when it goes on.
    pub status_after_wait: Option<Status>,
    pub prompts: Prompts,
    pub plans: Plans,
    /// The calls that failed with no new work after them. ACP version 1 reports a cancelled call as failed, so these
    /// calls become cancelled if the turn ends as cancelled.
    pub trailing_failures: Vec<ToolCallId>,
    /// The notices that have been emitted, and that the agent will send again when it gives them to the model.
    pub undelivered_notices: HashSet<String>,
    /// Whether the agent has reported usage for single requests. If so, totals are ignored, to avoid counting twice.
    pub has_message_usage: bool,
    /// The model that is selected for the session, if that names one.
    pub selected_model: Option<String>,
    /// The number of single requests whose usage the agent has sent in the latest replay.
    pub replayed_requests: u64,
    /// Whether a state update has given the usage of the current turn.
    pub has_turn_usage: bool,
    /// Whether the agent's latest activity is a reply, and not a prompt, a thought or a tool call.
    pub ended_with_reply: bool,
    /// An error that the agent sent as text, with no work after it. Some agents then end the turn as if it had
    /// succeeded.
    pub last_error: Option<String>,
    /// When the last turn ended.
    pub ended_at: Option<Timestamp>,
    /// Whether the session was created on this connection, and has had no prompt yet.
    pub is_new_session: bool,
    /// Whether the current turn began without a prompt. No response will say when such a turn ends.
    pub is_unprompted: bool,
}

impl TurnState {
    /// Whether the turn ended in a way that cancels its open calls.
    pub fn was_cut_short(&self) -> bool {
        self.status.is_some_and(Status::is_cut_short)
    }

    /// Forgets what held only for a connection that has ended. The next prompt then starts a new turn.
    pub fn disconnect(&mut self) {
        self.status.take_if(|status| status.is_active());
        self.cancelling = false;
        self.prompts = Prompts::default();
    }
}

impl Normalizer {
    /// Whether the client has cancelled the agent's turn, alone or together with the root's, and has no response yet.
    pub(super) fn is_cancelling(&self, agent: &AgentId) -> bool {
        let root_is_cancelling = || self.turns.get(&AgentId::root()).is_some_and(|root| root.cancelling);
        let turn = self.turns.get(agent);
        turn.is_some_and(|turn| turn.cancelling || (turn.status == Some(Status::Cancelled) && root_is_cancelling()))
    }

    pub(super) fn turn(&mut self, agent: &AgentId) -> &mut TurnState {
        self.turns.entry(agent.clone()).or_default()
    }

    /// Records an agent's status, and emits it if it has changed or has a message. If an agent that had stopped runs
    /// again, this emits the start of a new turn instead.
    pub(super) fn set_status(&mut self, agent: &AgentId, status: Status, message: Option<Cow<'_, str>>) {
        let at = self.at;
        let turn = self.turn(agent);
        let before = turn.status.replace(status);
        if status.is_outcome() {
            turn.ended_at = at;
        }
        turn.has_turn_usage &= !status.is_active();
        if status == Status::Running && before.is_some_and(|before| !before.is_active()) {
            self.emit(agent, EventKind::TurnStarted);
        } else if before != Some(status) || message.is_some() {
            self.emit(agent, StatusReport::new(status).message(message));
        }
    }

    /// Records that an agent has produced new text or started a tool call.
    ///
    /// An agent with no status becomes running. An agent that had stopped starts a new turn, unless it reports its own
    /// state or is being cancelled. For example, text that arrives just after `session/cancel` does not restart it.
    pub(super) fn mark_active(&mut self, agent: &AgentId) {
        let turn = self.turn(agent);
        turn.trailing_failures.clear();
        turn.last_error = None;
        turn.ended_with_reply = false;
        let may_resume = !turn.has_explicit_state && !turn.status.is_some_and(Status::is_active);
        if turn.status.is_none() || (may_resume && !self.is_cancelling(agent)) {
            self.set_status(agent, Status::Running, None);
            let sees_prompts = self.sees_client && self.replay.is_live();
            let turn = self.turn(agent);
            turn.is_unprompted = sees_prompts && !turn.prompts.has_unanswered();
        }
    }

    /// Whether the agent's text must not start a turn. This is true for the root's greeting before the first prompt,
    /// and for its text that arrives just after a turn has ended. Text that may answer a queued prompt starts a turn.
    pub(super) fn is_text_outside_turn(&self, agent: &AgentId) -> bool {
        let Some(turn) = self.turns.get(agent) else { return false };
        if *agent != AgentId::root() || !self.sees_client || !self.replay.is_live() || turn.prompts.has_unanswered() {
            return false;
        }
        let delay = self.at.zip(turn.ended_at).map(|(now, ended_at)| now.since(ended_at));
        match turn.status {
            None => turn.is_new_session,
            Some(Status::Cancelled) if delay.is_none() => true,
            Some(status) => status.is_outcome() && delay.is_some_and(|delay| delay <= MAX_TEXT_DELAY),
        }
    }

    /// Cancels an agent's turn at once, without waiting for the agent to confirm it. A turn that has ended is not
    /// changed.
    pub(super) fn on_cancel(&mut self, agent: &AgentId) {
        if self.turn(agent).status.is_none_or(Status::is_active) {
            self.finish_turn(agent, Status::Cancelled, None);
            self.turn(agent).cancelling = true;
        }
    }

    /// Ends an agent's turn with the status that an ACP stop reason implies.
    ///
    /// `cancelled` gives `Cancelled`, `error` and `refusal` give `Failed`, and any other reason gives `Completed`. But
    /// if the client has cancelled the turn, or there is no reason, an earlier outcome is kept. For example, a turn
    /// stays cancelled when the agent answers `session/cancel` with `end_turn`.
    pub(super) fn on_stop_reason(&mut self, agent: &AgentId, reason: Option<&str>, error: Option<Cow<'_, str>>) {
        let turn = self.turn(agent);
        let cancelling = std::mem::take(&mut turn.cancelling);
        let earlier = turn.status.filter(|status| status.is_outcome());
        let last_error = turn.last_error.take();
        let status = match reason {
            Some("cancelled") => Status::Cancelled,
            Some("error" | "refusal") => Status::Failed,
            Some(_) if !cancelling && last_error.is_some() => Status::Failed,
            Some(_) if !cancelling => Status::Completed,
            _ => earlier.unwrap_or(Status::Completed),
        };
        if let Some(error) = &error
            && earlier != Some(status)
        {
            self.emit(agent, TextUpdate::new(Role::Error, &**error));
        }
        self.finish_turn(agent, status, error.or(last_error.map(Cow::Owned)));
    }

    /// Ends an agent's turn with `status`, and resolves the agent's requests to the user.
    ///
    /// If the turn did not complete, its open calls are cancelled, and so are their foreground children, at every
    /// depth. For example, when the root fails, a child that it was waiting for is cancelled, and a background child
    /// keeps running.
    pub(super) fn finish_turn(&mut self, agent: &AgentId, status: Status, message: Option<Cow<'_, str>>) {
        let mut ending = vec![(agent.clone(), status, message)];
        while let Some((agent, status, message)) = ending.pop() {
            let turn = self.turn(&agent);
            let has_changed = turn.status != Some(status);
            turn.status_after_wait = None;
            self.resolve_waits(|wait| *wait.agent() == agent);
            let failures = std::mem::take(&mut self.turn(&agent).trailing_failures);
            let mut interrupted_calls =
                if status == Status::Completed { Vec::new() } else { self.calls.open_ids(&agent) };
            if status == Status::Cancelled {
                interrupted_calls.extend(failures);
            }
            for call in interrupted_calls {
                self.calls.interrupt(&agent, &call);
                if let Some(child) = self.launches.foreground_child(&agent, &call) {
                    ending.push((child, Status::Cancelled, None));
                }
                let mut outcome = None;
                if status == Status::Cancelled && self.launches.child(&agent, &call).is_some() {
                    outcome = Some(Status::Cancelled);
                    self.launches.entry(&agent, &call).has_cancel_outcome = true;
                }
                self.emit(&agent, ToolUpdate::new(call).status(ToolStatus::Cancelled).outcome(outcome));
            }
            self.set_status(&agent, status, message);
            if has_changed {
                self.close_native_launch(&agent, status);
            }
        }
    }

    /// Applies a state that ACP reports explicitly for an agent.
    pub(super) fn on_state(&mut self, agent: &AgentId, state: WireState<'_>) {
        self.turn(agent).has_explicit_state = true;
        match state.state.str().as_deref() {
            Some("running") => self.set_status(agent, Status::Running, None),
            Some("requires_action") => {
                self.turn(agent).status_after_wait = None;
                self.set_status(agent, Status::Waiting, None);
            }
            Some("idle") => self.on_stop_reason(
                agent,
                state.stop_reason.str().as_deref(),
                state.error.object::<StatusInfo<'_>>().message.str(),
            ),
            // The state `unknown` can arrive after an outcome, and must not erase that outcome.
            _ => {}
        }
    }
}
