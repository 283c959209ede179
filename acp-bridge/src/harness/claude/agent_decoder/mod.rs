//! One agent's side of a conversation, whether a transcript, a hook or headless output tells it.

mod calls;
mod launches;
mod prompts;
mod team;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, RequestUsage, Role, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, Event, EventKind, Source, Status, Timestamp, ToolCallId};

use self::calls::OpenCall;
pub(super) use self::calls::{CallResult, is_launch};
pub(super) use self::team::LEAD;
use super::any_shape::AnyShape;
use super::records::Message;
use super::session_state::{SharedSessionState, TeammateName};
use crate::harness::Output;
use crate::harness::record::fingerprint;

pub(super) struct AgentDecoder {
    pub agent: AgentId,
    /// The time of the record that is being decoded.
    pub at: Option<Timestamp>,
    /// That record was copied from a parent or an origin.
    pub inherited: bool,
    pub turn: TurnPhase,
    /// What the records have shown of other agents, for the decoder to take.
    pub discoveries: Vec<Discovery>,
    pub shared: SharedSessionState,
    source: Source,
    open: HashMap<ToolCallId, OpenCall>,
    /// Whether each result that came before its call was a success.
    early_results: HashMap<ToolCallId, bool>,
    /// The calls that started workflows, which end long after their results.
    workflows: HashSet<ToolCallId>,
    /// Notifications that were queued and will be seen again when they are delivered.
    queued: HashSet<u64>,
    /// The team that it leads.
    team: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TurnPhase {
    NotStarted,
    Prompted,
    Working,
    Ended,
}

pub(super) enum Discovery {
    Child {
        id: AgentId,
        background: bool,
    },
    Ended(AgentId),
    Workflow {
        run: String,
        call: ToolCallId,
    },
    Team(String),
    /// A teammate with a session of its own.
    Pane {
        member: TeammateName,
        launched_at: Option<Timestamp>,
    },
}

impl AgentDecoder {
    pub fn new(agent: AgentId, source: Source, shared: &SharedSessionState) -> Self {
        let (discoveries, open, early_results, workflows, queued) = Default::default();
        let (at, inherited, turn, shared) = (None, false, TurnPhase::NotStarted, shared.clone());
        Self {
            agent,
            at,
            inherited,
            turn,
            discoveries,
            shared,
            source,
            open,
            early_results,
            workflows,
            queued,
            team: None,
        }
    }

    pub fn event(&self, kind: impl Into<EventKind>) -> Event {
        Event::new(&self.agent, kind).source(self.source).at(self.at)
    }

    /// What it says of another agent.
    pub fn event_about(&self, other: &AgentId, kind: impl Into<EventKind>) -> Event {
        let source = if self.source == Source::Transcript { Source::Parent } else { self.source };
        Event::new(other, kind).source(source).at(self.at)
    }

    pub fn start_turn(&mut self, out: &mut Output<'_>) {
        self.open.clear();
        self.turn = TurnPhase::Prompted;
        out.emit(self.event(EventKind::TurnStarted));
    }

    pub fn set_status(&mut self, report: impl Into<StatusReport>, rank: Rank, out: &mut Output<'_>) {
        let report = report.into();
        self.turn = if report.status.is_outcome() { TurnPhase::Ended } else { TurnPhase::Working };
        if report.status == Status::Cancelled {
            self.open.clear();
        }
        out.emit(self.event(report).rank(rank));
    }

    /// Adds a block. `record` is the uuid of the record that has it.
    pub fn emit_text(&self, role: Role, record: Lazy<'_>, text: &str, out: &mut Output<'_>) {
        if out.scope().wants_tree() {
            // A uuid can be used again, so the start of the text tells a new block from the same record twice.
            let start = fingerprint(&text.as_bytes()[..text.len().min(64)]);
            let key = record
                .is_some()
                .then(|| format!("{:x}", start ^ fingerprint(record.json().as_bytes()) ^ text.len() as u64));
            out.emit(self.event(TextUpdate::new(role, text).key(key).inherited(self.inherited)));
        }
    }

    /// The blocks of a reply.
    pub fn reply(&mut self, record: Lazy<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let wants_tree = out.scope().wants_tree();
        if let (AnyShape::Text(text), true) = (&message.content, wants_tree) {
            self.emit_text(Role::Assistant, record, text, out);
        }
        for block in message.content.list() {
            if block.r#type.is("tool_use") {
                if let Some(id) = block.id.filled() {
                    self.call(id.into(), &block.name.str().unwrap_or_default(), block.input, out);
                }
            } else if block.text.is_some() && wants_tree {
                self.emit_text(Role::Assistant, record, &block.text.str().unwrap_or_default(), out);
            } else if block.thinking.is_some() && out.scope().wants_blocks(&self.agent) {
                self.emit_text(Role::Thought, record, &block.thinking.str().unwrap_or_default(), out);
            }
        }
    }

    /// A reply that the harness made up from an API error.
    pub fn fail(&mut self, record: Lazy<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let error = message.texts().join("\n");
        self.emit_text(Role::Error, record, &error, out);
        self.set_status(StatusReport::new(Status::Failed).message(error), Rank::Strong, out);
    }
}

/// What a reply cost. Until it has a reason to stop, its output is the count from the start of the stream.
pub(super) fn usage_of(message: &Message<'_>, fallback_id: impl FnOnce() -> String) -> Option<RequestUsage> {
    let tokens = message.usage.object().filter(|_| !message.is_synthetic())?.tokens();
    let id = message.id.filled().map_or_else(fallback_id, String::from);
    Some(RequestUsage::new(id, tokens).model(message.model.filled()).partial(!message.stop_reason.is_some()))
}
