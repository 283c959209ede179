//! Who speaks in a record, when, and through which source.

use offshoot_sdk::event::{AgentInfo, Link, Rank, Role, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Source, Status, Timestamp, ToolCallId};

use crate::harness::Output;

pub(super) struct RecordEmitter<'v, 'o> {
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

    /// Says something of another agent.
    pub fn emit_about(&mut self, agent: &AgentId, rank: Rank, kind: impl Into<EventKind>) {
        let source = if self.source == Source::Transcript { Source::Parent } else { self.source };
        self.out.emit(Event::new(agent, kind).source(source).rank(rank).at(self.at));
    }

    /// Says that the speaker launched this child. Every Codex launch returns while its child goes on.
    pub fn link_child(&mut self, child: &AgentId, call: Option<ToolCallId>, rank: Rank) {
        self.emit_about(child, rank, Link::new(&self.agent).call(call));
        self.emit_about(child, rank, AgentInfo::new().background(true));
    }

    /// A line holds one text at most, so its number names the block.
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
