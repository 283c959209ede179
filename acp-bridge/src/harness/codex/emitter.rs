//! `RecordEmitter` passes the events of one Codex record to the [`Output`], and has shortcuts for the events that
//! rollouts, hooks and headless output all produce.

use offshoot_sdk::event::{AgentInfo, Link, Rank, Role, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status, Timestamp, ToolCallId};

use crate::harness::Output;
use crate::harness::kit::EventContext;

/// Emits the events of one record.
pub(super) struct RecordEmitter<'v, 'o> {
    pub context: EventContext,
    pub out: &'v mut Output<'o>,
    /// A number that no other record of the agent has, in any of its files.
    pub record_number: Option<u64>,
}

impl<'v, 'o> RecordEmitter<'v, 'o> {
    pub fn new(agent: AgentId, at: Option<Timestamp>, source: Source, out: &'v mut Output<'o>) -> Self {
        let mut context = EventContext::new(agent, source);
        context.at = at;
        Self { context, record_number: out.line(), out }
    }

    pub fn emit(&mut self, kind: impl Into<EventKind>) {
        self.emit_ranked(Rank::Normal, kind);
    }

    pub fn emit_ranked(&mut self, rank: Rank, kind: impl Into<EventKind>) {
        self.out.emit(self.context.event(kind).rank(rank));
    }

    /// Emits an event about the given agent, usually a child.
    pub fn emit_about(&mut self, agent: &AgentId, rank: Rank, kind: impl Into<EventKind>) {
        self.out.emit(self.context.event_about(agent, kind).rank(rank));
    }

    /// Links `child` to this record's agent. The child is marked as background, because every Codex launch returns
    /// while its child is still running.
    pub fn link_child(&mut self, child: &AgentId, call: Option<ToolCallId>, rank: Rank) {
        self.emit_about(child, rank, Link::new(&self.context.agent).call(call));
        self.emit_about(child, rank, AgentInfo::new().background(true));
    }

    /// Emits a text block. A record holds at most one text, so the record's number is the block's key.
    pub fn emit_text(&mut self, role: Role, text: impl Into<String>) {
        self.emit_keyed(TextUpdate::new(role, text));
    }

    /// Like [`emit_text`](Self::emit_text), for an update that is already built.
    pub fn emit_keyed(&mut self, update: TextUpdate) {
        self.emit(update.key(self.record_number.map(|number| number.to_string())));
    }

    pub fn emit_failure(&mut self, rank: Rank, message: Option<String>) {
        self.emit_ranked(rank, StatusReport::new(Status::Failed).message(message));
    }

    pub fn wants_blocks(&self) -> bool {
        self.out.scope().wants_blocks(&self.context.agent)
    }

    pub fn report_unknown(&mut self, what: &str, name: &str) {
        self.out.report(DiagnosticKind::Newer, format!("unknown {what} `{name}`"));
    }
}
