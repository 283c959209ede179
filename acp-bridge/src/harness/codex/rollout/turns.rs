//! A thread's status, from its own turns.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, Role};
use offshoot_sdk::{EventKind, Status, Timestamp};

use crate::harness::codex::agent_state::explain;
use crate::harness::codex::records::{Payload, State};
use crate::harness::codex::voice::Voice;

#[derive(Default)]
pub(super) struct Turns {
    /// When each turn began that has not been rolled back.
    starts: Vec<Option<Timestamp>>,
    /// The oldest rollouts do not mark turns, so there prompts and replies do.
    marked: bool,
    open: bool,
    /// The model was sent a prompt or a tool's output, and has not answered.
    unanswered: bool,
    error: Option<String>,
}

impl Turns {
    pub fn start(&mut self, voice: &mut Voice<'_, '_>) {
        self.marked = true;
        self.open_turn(voice);
    }

    fn open_turn(&mut self, voice: &mut Voice<'_, '_>) {
        (self.open, self.unanswered, self.error) = (true, false, None);
        self.starts.push(voice.at);
        voice.say(EventKind::TurnStarted);
    }

    pub fn prompted(&mut self, voice: &mut Voice<'_, '_>) {
        if !self.marked {
            self.open_turn(voice);
        }
        self.unanswered = true;
    }

    pub fn replied(&mut self, voice: &mut Voice<'_, '_>) {
        if self.marked { self.works(voice) } else { voice.say(Status::Completed) }
    }

    /// This outdates what a parent has said of an earlier turn.
    pub fn works(&self, voice: &mut Voice<'_, '_>) {
        if self.open {
            voice.say(Status::Running);
        }
    }

    pub fn asked(&mut self, voice: &mut Voice<'_, '_>) {
        self.unanswered = true;
        self.works(voice);
    }

    pub fn answered(&mut self) {
        self.unanswered = false;
    }

    pub fn error(&mut self, message: Lazy<'_>, voice: &mut Voice<'_, '_>) {
        let error = explain(&message.str().unwrap_or_default());
        if self.error.as_ref() != Some(&error) {
            voice.text(Role::Error, self.error.insert(error).as_str());
        }
    }

    /// Releases from before usage records end a failed turn like any other, but with no answer.
    pub fn complete(&mut self, event: &Payload<'_>, states_errors: bool, voice: &mut Voice<'_, '_>) {
        self.open = false;
        if event.error.is_some() {
            let message = event.error.object::<State<'_>>().message;
            self.error(if message.is_some() { message } else { event.error }, voice);
        }
        if event.error.is_some() || (self.error.is_some() && !event.last_agent_message.is_some()) {
            voice.fail(Rank::Strong, self.error.take());
        } else if event.last_agent_message.is_some() {
            voice.say_as(Rank::Strong, Status::Completed);
        } else if self.unanswered && !states_errors && event.last_agent_message.is_null() {
            voice.fail(Rank::Weak, None);
        } else {
            voice.say_as(Rank::Weak, Status::Completed);
        }
    }

    pub fn abort(&mut self, voice: &mut Voice<'_, '_>) {
        self.open = false;
        voice.say_as(Rank::Strong, Status::Cancelled);
    }

    pub fn roll_back(&mut self, turns: Lazy<'_>, voice: &mut Voice<'_, '_>) {
        let turns = usize::try_from(turns.u64().unwrap_or(0)).unwrap_or(usize::MAX);
        if let Some(Some(start)) = self.starts.drain(self.starts.len().saturating_sub(turns)..).next() {
            voice.say(EventKind::Rewind { to: Timestamp::from_millis(start.millis().saturating_sub(1)) });
        }
    }
}
