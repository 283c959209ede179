//! Derives a thread's status from the turns in its own rollout: their start, end and errors.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, Role};
use offshoot_sdk::{EventKind, Status};

use crate::harness::codex::child_state::error_message;
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::{Payload, StateFields};

#[derive(Default)]
pub(super) struct TurnTracker {
    /// The rollout has events for the start of a turn. The oldest rollouts do not, so in them a prompt starts a turn
    /// and a reply ends it.
    has_turn_events: bool,
    open: bool,
    /// The model was sent a prompt or a tool's output, and has not responded yet.
    unanswered: bool,
    error: Option<String>,
}

impl TurnTracker {
    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn prompt_starts_turn(&self) -> bool {
        !self.has_turn_events
    }

    pub fn start(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        self.has_turn_events = true;
        self.open_turn(emitter);
    }

    fn open_turn(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        self.open = true;
        self.unanswered = false;
        self.error = None;
        emitter.emit(EventKind::TurnStarted);
    }

    pub fn on_prompt(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        if !self.has_turn_events {
            self.open_turn(emitter);
        }
        self.unanswered = true;
    }

    pub fn on_reply(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        if self.has_turn_events { self.emit_running(emitter) } else { emitter.emit(Status::Completed) }
    }

    /// Emits `running` if a turn is open. This replaces an outcome that the parent gave for an earlier turn.
    pub fn emit_running(&self, emitter: &mut RecordEmitter<'_, '_>) {
        if self.open {
            emitter.emit(Status::Running);
        }
    }

    pub fn on_tool_output(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        self.unanswered = true;
        self.emit_running(emitter);
    }

    pub fn on_model_output(&mut self) {
        self.unanswered = false;
    }

    pub fn error(&mut self, message: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let error = error_message(&message.str().unwrap_or_default());
        if self.error.as_ref() != Some(&error) {
            emitter.emit_text(Role::Error, self.error.insert(error).as_str());
        }
    }

    /// Emits the outcome of a turn from its completion event.
    ///
    /// The turn has failed if the event has an error, or if an earlier error was followed by no final answer.
    /// Otherwise, a turn with a final answer is completed. Both results are certain.
    ///
    /// With no error and no answer, the result is a guess and has `Rank::Weak`. Releases without usage records
    /// (`records_errors` is false) end a failed turn like any other, but with a null answer. For those, a turn that
    /// ends before the model has responded to a prompt or a tool's output has failed. Any other turn is completed.
    pub fn complete(&mut self, event: &Payload<'_>, records_errors: bool, emitter: &mut RecordEmitter<'_, '_>) {
        self.open = false;
        if event.error.is_some() {
            let message = event.error.object::<StateFields<'_>>().message;
            self.error(if message.is_some() { message } else { event.error }, emitter);
        }
        if event.error.is_some() || (self.error.is_some() && !event.last_agent_message.is_some()) {
            emitter.emit_failure(Rank::Strong, self.error.take());
        } else if event.last_agent_message.is_some() {
            emitter.emit_ranked(Rank::Strong, Status::Completed);
        } else if self.unanswered && !records_errors && event.last_agent_message.is_null() {
            emitter.emit_failure(Rank::Weak, None);
        } else {
            emitter.emit_ranked(Rank::Weak, Status::Completed);
        }
    }

    pub fn abort(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        self.open = false;
        emitter.emit_ranked(Rank::Strong, Status::Cancelled);
    }
}
