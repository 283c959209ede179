//! What the decoder remembers of one agent, and how the agent's turns start and end.
//!
//! No event states that a turn has ended: `assistant.turn_end` only ends one request. A turn is over with a reply that
//! has no calls, with an error, or with an `abort`.

use foldhash::HashMap;
use offshoot_sdk::event::{Rank, StatusReport};
use offshoot_sdk::{AgentId, EventKind, Source, Status};

use super::calls::OpenCall;
use super::messages::ThoughtState;
use super::permissions::OpenRequest;
use super::usage::AgentUsage;
use crate::harness::Output;
use crate::harness::kit::EventContext;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    NotStarted,
    Working,
    Ended(Status),
}

pub(super) struct Agent {
    pub context: EventContext,
    pub turn: Turn,
    /// Whether a child has been announced, and its first prompt is still to come.
    pub awaits_prompt: bool,
    /// Whether a child has been linked to its launch.
    pub is_linked: bool,
    /// The calls that have no result, by Copilot's id.
    pub open_calls: HashMap<String, OpenCall>,
    /// How many calls have had each id, by the id's hash. Some providers use the same ids in every reply.
    pub call_counts: HashMap<u64, u32>,
    /// The requests for permission that have no answer, by their ids.
    pub open_requests: HashMap<String, OpenRequest>,
    /// Whether any part of the current reply has had calls.
    pub has_calls_in_request: bool,
    /// The id of the message whose deltas came last.
    pub streamed_reply: Option<String>,
    pub thoughts: ThoughtState,
    pub usage: AgentUsage,
}

impl Agent {
    pub fn new(id: AgentId, source: Source) -> Self {
        Self {
            context: EventContext::new(id, source),
            turn: Turn::NotStarted,
            awaits_prompt: false,
            is_linked: false,
            open_calls: HashMap::default(),
            call_counts: HashMap::default(),
            open_requests: HashMap::default(),
            has_calls_in_request: false,
            streamed_reply: None,
            thoughts: ThoughtState::default(),
            usage: AgentUsage::default(),
        }
    }

    pub fn emit(&self, kind: impl Into<EventKind>, out: &mut Output<'_>) {
        out.emit(self.context.event(kind));
    }

    /// Emits a fact that is also written when a session is merely opened, and so is no sign of work.
    pub fn emit_setting(&self, kind: impl Into<EventKind>, out: &mut Output<'_>) {
        out.emit(self.context.event(kind).copied(true));
    }

    /// Whether the agent's last turn was cancelled. What it did just before can still be written, a child's events
    /// even some time later. Those must not start another turn.
    pub fn is_cancelled(&self) -> bool {
        self.turn == Turn::Ended(Status::Cancelled)
    }

    /// Starts a turn, unless one is running.
    pub fn ensure_working(&mut self, out: &mut Output<'_>) {
        if self.turn != Turn::Working {
            self.turn = Turn::Working;
            self.open_calls.clear();
            self.has_calls_in_request = false;
            self.emit(EventKind::TurnStarted, out);
        }
    }

    /// Handles the start of a request. It starts a turn if a notification has woken the agent.
    pub fn on_request_start(&mut self, out: &mut Output<'_>) {
        self.awaits_prompt = false;
        self.usage.start_request();
        if self.turn == Turn::Working {
            self.emit(Status::Running, out);
        } else if self.context.agent == AgentId::root() || !self.is_cancelled() {
            self.ensure_working(out);
        }
    }

    pub fn end_turn(&mut self, report: StatusReport, out: &mut Output<'_>) {
        self.turn = Turn::Ended(report.status);
        // Copilot never writes a cancellation as an error, so a failure just before an `abort` stays a failure.
        let rank = if report.status == Status::Failed { Rank::Strong } else { Rank::Normal };
        out.emit(self.context.event(report).rank(rank));
    }

    /// Reports that the agent died with its process. That is found out only at a resume, whose time is not the agent's.
    pub fn lose(&mut self, out: &mut Output<'_>) {
        self.turn = Turn::Ended(Status::Lost);
        self.emit_setting(Status::Lost, out);
    }
}
