//! A wrapper around [`Output`] that adds the agent, time and source of the current record to each event.

use offshoot_sdk::event::{AgentInfo, Link, Rank, Role, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Source, Status, Timestamp, ToolCallId};

use crate::harness::Output;

/// Emits the events of one record.
pub(super) struct RecordEmitter<'v, 'o> {
    /// The agent that the record belongs to.
    pub agent: AgentId,
    pub at: Option<Timestamp>,
    pub source: Source,
    pub out: &'v mut Output<'o>,
}

impl RecordEmitter<'_, '_> {
    pub fn emit(&mut self, kind: impl Into<EventKind>) {
        self.emit_ranked(Rank::Normal, kind);
    }

    pub fn emit_ranked(&mut self, rank: Rank, kind: impl Into<EventKind>) {
        self.out.emit(Event::new(&self.agent, kind).source(self.source).rank(rank).at(self.at));
    }

    /// Emits an event about the given agent, usually a child. An event from a transcript gets `Source::Parent`, so that
    /// the child's own transcript wins at the same rank.
    pub fn emit_about(&mut self, agent: &AgentId, rank: Rank, kind: impl Into<EventKind>) {
        let source = if self.source == Source::Transcript { Source::Parent } else { self.source };
        self.out.emit(Event::new(agent, kind).source(source).rank(rank).at(self.at));
    }

    /// Links `child` to this record's agent. The child is marked as background, because every Codex launch returns
    /// while its child is still running.
    pub fn link_child(&mut self, child: &AgentId, call: Option<ToolCallId>, rank: Rank) {
        self.emit_about(child, rank, Link::new(&self.agent).call(call));
        self.emit_about(child, rank, AgentInfo::new().background(true));
    }

    /// Emits a text block. A line holds at most one text, so the line number is the block's key.
    pub fn emit_text(&mut self, role: Role, text: impl Into<String>) {
        self.emit(TextUpdate::new(role, text).key(self.out.line().map(|line| line.to_string())));
    }

    pub fn emit_failure(&mut self, rank: Rank, message: Option<String>) {
        self.emit_ranked(rank, StatusReport::new(Status::Failed).message(message));
    }

    pub fn wants_blocks(&self) -> bool {
        self.out.scope().wants_blocks(&self.agent)
    }

    pub fn report_unknown(&mut self, what: &str, name: &str) {
        self.out.report(DiagnosticKind::Newer, format!("unknown {what} `{name}`"));
    }
}
