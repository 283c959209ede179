//! The start and end of turns, and what they cost.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::Normalizer;
use super::wire::{StatusInfo, WireState, WireUsage, text_of};
use crate::decode::Lazy;
use crate::event::{EventKind, RequestUsage, Role, StatusReport, TextUpdate, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Status, Tokens, ToolStatus};

const METHOD_NOT_FOUND: &str = "-32601";

#[derive(Debug, Default)]
pub(super) struct TurnState {
    pub status: Option<Status>,
    /// Its states are announced, so its traffic is no sign of a new turn.
    pub has_explicit_state: bool,
    /// A cancel was sent and the turn has not ended yet.
    pub cancelling: bool,
    /// The prompt that was sent, which the agent may echo.
    pub prompt: Option<String>,
    /// Calls that failed with no work after them. ACP version 1 has no other word for a cancelled call.
    pub trailing_failures: Vec<ToolCallId>,
    /// Notices that have been shown, and that the model has yet to be given.
    pub undelivered_notices: BTreeSet<String>,
    pub has_message_usage: bool,
    /// Its latest work is a reply, not a prompt, a thought or a call.
    pub ended_with_reply: bool,
}

impl Normalizer {
    pub(super) fn turn(&mut self, agent: &AgentId) -> &mut TurnState {
        self.turns.entry(agent.clone()).or_default()
    }

    pub(super) fn set_status(&mut self, agent: &AgentId, status: Status, message: Option<Cow<'_, str>>) {
        let before = self.turn(agent).status.replace(status);
        if status == Status::Running && before.is_some_and(|before| !before.is_active()) {
            self.emit(agent, EventKind::TurnStarted);
        } else if before != Some(status) || message.is_some() {
            self.emit(agent, StatusReport::new(status).message(message));
        }
    }

    /// Notes that an agent says or starts something new.
    pub(super) fn mark_active(&mut self, agent: &AgentId) {
        let turn = self.turn(agent);
        turn.trailing_failures.clear();
        turn.ended_with_reply = false;
        let resumed = !turn.has_explicit_state && !turn.cancelling && !turn.status.is_some_and(Status::is_active);
        if turn.status.is_none() || resumed {
            self.set_status(agent, Status::Running, None);
        }
    }

    /// A replay that ends with a reply is of a finished turn. In the agent's side alone, a replay is known by coming first.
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

    /// Ends a replay of history. Whoever is at work after it has yet to be reported so.
    pub(super) fn end_load(&mut self) {
        if std::mem::take(&mut self.loading) {
            self.turns.values_mut().for_each(|turn| turn.status = turn.status.filter(|status| !status.is_active()));
        }
    }

    pub(super) fn on_prompt(&mut self, agent: &AgentId, id: Lazy<'_>, prompt: Lazy<'_>) {
        self.end_load();
        self.awaits_session = false;
        let text = text_of(prompt);
        self.pending_prompts.push(id.json().to_owned());
        let turn = self.turn(agent);
        (turn.cancelling, turn.prompt) = (false, Some(text.clone()));
        turn.trailing_failures.clear();
        self.set_status(agent, Status::Running, None);
        self.emit(agent, TextUpdate::user(text));
    }

    pub(super) fn on_cancel(&mut self, agent: &AgentId) {
        if self.turn(agent).status.is_none_or(Status::is_active) {
            self.finish_turn(agent, Status::Cancelled, None);
            self.turn(agent).cancelling = true;
        }
    }

    pub(super) fn on_stop_reason(&mut self, agent: &AgentId, reason: Option<&str>, error: Option<Cow<'_, str>>) {
        let turn = self.turn(agent);
        let (cancelling, earlier) =
            (std::mem::take(&mut turn.cancelling), turn.status.filter(|status| status.is_outcome()));
        let status = match reason {
            Some("cancelled") => Status::Cancelled,
            Some("error" | "refusal") => Status::Failed,
            Some(_) if !cancelling => Status::Completed,
            _ => earlier.unwrap_or(Status::Completed),
        };
        if let Some(error) = error.as_ref().filter(|_| earlier != Some(status)) {
            self.emit(agent, TextUpdate::new(Role::Error, &**error));
        }
        self.finish_turn(agent, status, error);
    }

    /// Ends an agent's turn. One that did not complete takes its open calls and their foreground children with it.
    pub(super) fn finish_turn(&mut self, agent: &AgentId, status: Status, message: Option<Cow<'_, str>>) {
        let mut ending = vec![(agent.clone(), status, message)];
        while let Some((agent, status, message)) = ending.pop() {
            self.resolve_stale_permissions(&agent, None);
            let failures = std::mem::take(&mut self.turn(&agent).trailing_failures);
            let mut interrupted_calls =
                if status == Status::Completed { Vec::new() } else { self.open_calls.take_all(&agent) };
            interrupted_calls.extend(failures.into_iter().filter(|_| status == Status::Cancelled));
            for call in interrupted_calls {
                ending.extend(
                    self.launches.foreground_child(&agent, &call).map(|child| (child, Status::Cancelled, None)),
                );
                let launched = self.launches.child(&agent, &call).is_some();
                self.emit(
                    &agent,
                    ToolUpdate::new(call)
                        .status(ToolStatus::Cancelled)
                        .outcome(launched.then_some(Status::Cancelled).filter(|_| status == Status::Cancelled)),
                );
            }
            self.set_status(&agent, status, message);
            self.close_native_launch(&agent, status);
        }
    }

    pub(super) fn on_error_response(&mut self, id: Lazy<'_>, error: StatusInfo<'_>) {
        let root = AgentId::root();
        // With the agent's side alone, an error in mid-turn is taken for the prompt's.
        let presumed = self.pending_prompts.is_empty() && error.code.json() != METHOD_NOT_FOUND;
        let answers_prompt =
            self.pending_prompts.iter().any(|prompt| prompt == id.json()) && error.code.json() != METHOD_NOT_FOUND;
        if answers_prompt || (presumed && self.turn(&root).status.is_some_and(Status::is_active)) {
            self.pending_prompts.retain(|prompt| prompt != id.json());
            self.on_stop_reason(&root, Some("error"), error.message.str());
        }
    }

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
            // `unknown` can follow an outcome, and must not erase it.
            _ => {}
        }
    }

    /// Qwen Code's usage of one request, whose input includes the cached part.
    pub(super) fn read_message_usage(&mut self, agent: &AgentId, usage: Lazy<'_>) {
        if usage.json().starts_with('{') {
            let usage: WireUsage<'_> = usage.object();
            let cached = usage.cached_read_tokens.u64().or(usage.cached_tokens.u64()).unwrap_or(0);
            let input = usage.input_tokens.u64().unwrap_or(0).saturating_sub(cached);
            let tokens = Tokens::new(input, 0, cached, usage.output_tokens.u64().unwrap_or(0));
            self.turn(agent).has_message_usage = true;
            self.emit_usage(agent, Tokens { api_calls: usage.rounds.u64().unwrap_or(1), ..tokens }, false);
        }
    }

    /// A whole turn's usage. It hides the number of requests, and stops early when children work on.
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
