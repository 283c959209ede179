//! Who speaks in a record, when, and through which source.

use offshoot_sdk::event::{AgentInfo, Link, Rank, Role, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Source, Status, Timestamp, ToolCallId};

use crate::harness::Output;

pub(super) struct Voice<'v, 'o> {
    pub agent: AgentId,
    pub at: Option<Timestamp>,
    pub source: Source,
    pub out: &'v mut Output<'o>,
}

impl Voice<'_, '_> {
    pub fn say(&mut self, kind: impl Into<EventKind>) {
        self.say_as(Rank::Normal, kind);
    }

    pub fn say_as(&mut self, rank: Rank, kind: impl Into<EventKind>) {
        self.out.emit(Event::new(&self.agent, kind).source(self.source).rank(rank).at(self.at));
    }

    /// Says something of another agent.
    pub fn tell(&mut self, of: &AgentId, rank: Rank, kind: impl Into<EventKind>) {
        let source = if self.source == Source::Transcript { Source::Parent } else { self.source };
        self.out.emit(Event::new(of, kind).source(source).rank(rank).at(self.at));
    }

    /// Says that the speaker launched this child. Every Codex launch returns while its child goes on.
    pub fn claim(&mut self, child: &AgentId, call: Option<ToolCallId>, rank: Rank) {
        self.tell(child, rank, Link::new(&self.agent).call(call));
        self.tell(child, rank, AgentInfo::new().background(true));
    }

    /// A line holds one text at most, so its number names the block.
    pub fn text(&mut self, role: Role, text: impl Into<String>) {
        self.say(TextUpdate::new(role, text).key(self.out.line().map(|line| line.to_string())));
    }

    pub fn fail(&mut self, rank: Rank, message: Option<String>) {
        self.say_as(rank, StatusReport::new(Status::Failed).message(message));
    }

    pub fn wants_blocks(&self) -> bool {
        self.out.scope().wants_blocks(&self.agent)
    }

    pub fn unknown(&mut self, what: &str, name: &str) {
        self.out.report(DiagnosticKind::Newer, format!("unknown {what} `{name}`"));
    }
}
