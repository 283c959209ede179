//! Tracks each agent's turn: when it starts, when and how it ends, and how many tokens it used. Many ACP agents never
//! send their state, so this file infers it from prompts, responses and other activity.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::Normalizer;
use super::wire::{StatusInfo, WireState, WireUsage, text_of};
use crate::decode::Lazy;
use crate::event::{EventKind, RequestUsage, Role, StatusReport, TextUpdate, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Status, Tokens, ToolStatus};

/// The JSON-RPC error code for an unknown method.
const METHOD_NOT_FOUND: &str = "-32601";

/// What is known about the current turn of one agent.
#[derive(Debug, Default)]
pub(super) struct TurnState {
    pub status: Option<Status>,
    /// Whether the agent's state arrives in state updates. If so, its other updates do not start a new turn.
    pub has_explicit_state: bool,
    /// Whether the client has sent a cancellation and the agent has not ended the turn yet.
    pub cancelling: bool,
    /// The prompt that the client sent. It is kept so that the agent's echo of it can be skipped.
    pub prompt: Option<String>,
    /// The calls that failed with no new work after them. ACP version 1 reports a cancelled call as failed, so these
    /// calls become cancelled if the turn ends as cancelled.
    pub trailing_failures: Vec<ToolCallId>,
    /// The notices that have been emitted, and that the agent will send again when it gives them to the model.
    pub undelivered_notices: BTreeSet<String>,
    /// Whether the agent has reported usage for single requests. If so, totals are ignored, to avoid counting twice.
    pub has_message_usage: bool,
    /// Whether the agent's latest activity is a reply, and not a prompt, a thought or a tool call.
    pub ended_with_reply: bool,
}

impl Normalizer {
    pub(super) fn turn(&mut self, agent: &AgentId) -> &mut TurnState {
        self.turns.entry(agent.clone()).or_default()
    }

    /// Records an agent's status, and emits it if it has changed or has a message. If an agent that had stopped runs
    /// again, this emits the start of a new turn instead.
    pub(super) fn set_status(&mut self, agent: &AgentId, status: Status, message: Option<Cow<'_, str>>) {
        let before = self.turn(agent).status.replace(status);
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
        turn.ended_with_reply = false;
        let resumed = !turn.has_explicit_state && !turn.cancelling && !turn.status.is_some_and(Status::is_active);
        if turn.status.is_none() || resumed {
            self.set_status(agent, Status::Running, None);
        }
    }

    /// Marks the root as completed if the history that was just replayed ends with a reply. A replay has no stop
    /// reason, so the root would otherwise never get an outcome.
    ///
    /// If only the agent's messages are available, the `session/load` request is not seen. Updates then count as a
    /// replay if they come after the response to `initialize` and before the response that opens the session.
    pub(super) fn complete_replayed_turn(&mut self) {
        let root = AgentId::root();
        let has_final_reply = self.turns.get(&root).is_some_and(|turn| {
            turn.ended_with_reply && turn.status == Some(Status::Running) && !turn.has_explicit_state
        });
        if has_final_reply && (self.loading || self.awaits_session) && self.ext_states.is_empty() {
            self.loading = true;
            self.set_status(&root, Status::Completed, None);
        }
        self.awaits_session &= self.root_session.is_none();
    }

    /// Ends the replay of history. Active statuses were not emitted during the replay, so they are forgotten here. The
    /// next activity of such an agent then emits its status.
    pub(super) fn end_load(&mut self) {
        if std::mem::take(&mut self.loading) {
            for turn in self.turns.values_mut() {
                if turn.status.is_some_and(Status::is_active) {
                    turn.status = None;
                }
            }
        }
    }

    pub(super) fn on_prompt(&mut self, agent: &AgentId, id: Lazy<'_>, prompt: Lazy<'_>) {
        self.end_load();
        self.awaits_session = false;
        let text = text_of(prompt);
        self.pending_prompts.push(id.json().to_owned());
        let turn = self.turn(agent);
        turn.cancelling = false;
        turn.prompt = Some(text.clone());
        turn.trailing_failures.clear();
        self.set_status(agent, Status::Running, None);
        self.emit(agent, TextUpdate::user(text));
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
        let status = match reason {
            Some("cancelled") => Status::Cancelled,
            Some("error" | "refusal") => Status::Failed,
            Some(_) if !cancelling => Status::Completed,
            _ => earlier.unwrap_or(Status::Completed),
        };
        if let Some(error) = &error
            && earlier != Some(status)
        {
            self.emit(agent, TextUpdate::new(Role::Error, &**error));
        }
        self.finish_turn(agent, status, error);
    }

    /// Ends an agent's turn with `status`, and resolves the agent's pending permission requests.
    ///
    /// If the turn did not complete, its open calls are cancelled, and so are their foreground children, at every
    /// depth. For example, when the root fails, a child that it was waiting for is cancelled, and a background child
    /// keeps running.
    pub(super) fn finish_turn(&mut self, agent: &AgentId, status: Status, message: Option<Cow<'_, str>>) {
        let mut ending = vec![(agent.clone(), status, message)];
        while let Some((agent, status, message)) = ending.pop() {
            self.resolve_stale_permissions(&agent, None);
            let failures = std::mem::take(&mut self.turn(&agent).trailing_failures);
            let mut interrupted_calls =
                if status == Status::Completed { Vec::new() } else { self.open_calls.take_all(&agent) };
            if status == Status::Cancelled {
                interrupted_calls.extend(failures);
            }
            for call in interrupted_calls {
                if let Some(child) = self.launches.foreground_child(&agent, &call) {
                    ending.push((child, Status::Cancelled, None));
                }
                let launched = self.launches.child(&agent, &call).is_some();
                let outcome = (launched && status == Status::Cancelled).then_some(Status::Cancelled);
                self.emit(&agent, ToolUpdate::new(call).status(ToolStatus::Cancelled).outcome(outcome));
            }
            self.set_status(&agent, status, message);
            self.close_native_launch(&agent, status);
        }
    }

    /// Handles a JSON-RPC error response. The root's turn fails if the error answers a prompt, unless the error is
    /// "method not found".
    pub(super) fn on_error_response(&mut self, id: Lazy<'_>, error: StatusInfo<'_>) {
        let root = AgentId::root();
        // Prompts are not seen if only the agent's messages are available. In that case, assume that an error during a
        // turn answers the prompt.
        let presumed = self.pending_prompts.is_empty() && error.code.json() != METHOD_NOT_FOUND;
        let answers_prompt =
            self.pending_prompts.iter().any(|prompt| prompt == id.json()) && error.code.json() != METHOD_NOT_FOUND;
        if answers_prompt || (presumed && self.turn(&root).status.is_some_and(Status::is_active)) {
            self.pending_prompts.retain(|prompt| prompt != id.json());
            self.on_stop_reason(&root, Some("error"), error.message.str());
        }
    }

    /// Applies a state that ACP reports explicitly for an agent.
    pub(super) fn on_state(&mut self, agent: &AgentId, state: WireState<'_>) {
        self.turn(agent).has_explicit_state = true;
        match state.state.str().as_deref() {
            Some("running") => self.set_status(agent, Status::Running, None),
            Some("requires_action") => self.set_status(agent, Status::Waiting, None),
            Some("idle") => self.on_stop_reason(
                agent,
                state.stop_reason.str().as_deref(),
                state.error.object::<StatusInfo<'_>>().message.str(),
            ),
            // The state `unknown` can arrive after an outcome, and must not erase that outcome.
            _ => {}
        }
    }

    /// Emits the token usage that a dialect reports for one request, or in a child's summary.
    pub(super) fn emit_message_usage(&mut self, agent: &AgentId, tokens: Tokens) {
        self.turn(agent).has_message_usage = true;
        self.emit_usage(agent, tokens, false);
    }

    /// Emits the token usage of a whole turn, unless the agent reports usage for single requests. The usage is marked
    /// as partial: it does not give the number of requests, and it misses what children use after the turn has ended.
    pub(super) fn read_turn_usage(&mut self, agent: &AgentId, usage: Lazy<'_>) {
        if usage.json().starts_with('{') && !self.turn(agent).has_message_usage {
            let usage: WireUsage<'_> = usage.object();
            let counts = [usage.input_tokens, usage.cached_write_tokens, usage.cached_read_tokens, usage.output_tokens];
            let [input, cache_write, cache_read, output] = counts.map(|count| count.u64().unwrap_or(0));
            self.emit_usage(agent, Tokens::new(input, cache_write, cache_read, output), true);
        }
    }

    fn emit_usage(&mut self, agent: &AgentId, tokens: Tokens, partial: bool) {
        self.request_count += 1;
        let request = format!("{}#{}", self.root_session.as_deref().unwrap_or("acp"), self.request_count);
        self.emit(agent, RequestUsage::new(request, tokens).partial(partial));
    }
}
