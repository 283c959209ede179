//! [`AgentDecoder`] turns one agent's prompts, replies, tool calls and results into events. The decoders for
//! transcripts, hook payloads and headless output all use it, with one instance for each agent.

mod calls;
mod launches;
mod prompts;
mod results;
mod server_tools;
mod team;
mod tools;

use foldhash::{HashMap, HashSet};
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentState, Rank, Role, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, EventKind, Source, Status, Timestamp, ToolCallId};

pub(super) use self::calls::CallResult;
use self::calls::{EarlyResult, OpenCall};
pub(super) use self::results::answered;
pub(super) use self::team::LEAD;
use self::tools::may_start_child;
pub(super) use self::tools::{is_launch, is_question, title_of, tool_kind};
use super::any_shape::AnyShape;
use super::records::Message;
use super::request_ids::RequestIds;
use super::session_state::{SharedSessionState, TeammateName};
use super::tasks::TodoList;
use crate::harness::Output;
use crate::harness::kit::{EventContext, fast_hash};

pub(super) struct AgentDecoder {
    /// The agent, the source and time of the record that is being decoded, and whether that record was copied from a
    /// parent or from an earlier session.
    pub context: EventContext,
    pub turn: TurnPhase,
    /// What the records have shown about other agents. The owner of this decoder takes the items out.
    pub discoveries: Vec<Discovery>,
    pub shared: SharedSessionState,
    pub request_ids: RequestIds,
    todo_list: TodoList,
    /// The calls that have no result yet.
    open: HashMap<ToolCallId, OpenCall>,
    /// The results that were read before their calls.
    early_results: HashMap<ToolCallId, EarlyResult>,
    /// The calls that started workflows, which end long after their results.
    workflows: HashSet<ToolCallId>,
    /// The hashes of notifications that were seen in the queue, and will be seen again when they are delivered.
    queued: HashSet<u64>,
    /// The team that this agent leads.
    team: Option<String>,
    /// The permission mode that was last emitted.
    mode: Option<String>,
    /// The time with which that mode was emitted.
    mode_at: Option<Timestamp>,
}

/// How far an agent's latest turn has got.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TurnPhase {
    /// The agent has had no turn yet.
    NotStarted,
    /// A turn has started, and the agent has had no status in it yet.
    Prompted,
    Working,
    Ended,
}

/// A fact about another agent or a team, found in this agent's records. It tells the transcript decoder which files to
/// read, and the hook decoder which children are running.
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
        Self {
            context: EventContext::new(agent, source),
            turn: TurnPhase::NotStarted,
            discoveries: Vec::new(),
            shared: shared.clone(),
            request_ids: RequestIds::default(),
            todo_list: TodoList::default(),
            open: HashMap::default(),
            early_results: HashMap::default(),
            workflows: HashSet::default(),
            queued: HashSet::default(),
            team: None,
            mode: None,
            mode_at: None,
        }
    }

    pub fn start_turn(&mut self, out: &mut Output<'_>) {
        self.open.clear();
        self.turn = TurnPhase::Prompted;
        self.request_ids.on_turn();
        out.emit(self.context.event(EventKind::TurnStarted));
    }

    /// Emits the agent's status and updates the phase of its turn. A cancellation also forgets the open calls.
    pub fn set_status(&mut self, report: impl Into<StatusReport>, rank: Rank, out: &mut Output<'_>) {
        let report = report.into();
        self.turn = if report.status.is_outcome() { TurnPhase::Ended } else { TurnPhase::Working };
        if report.status == Status::Cancelled {
            self.open.clear();
        }
        out.emit(self.context.event(report).rank(rank));
    }

    /// Emits the agent's permission mode, if `mode` names one and it has changed.
    pub fn set_mode(&mut self, mode: Lazy<'_>, out: &mut Output<'_>) {
        if let Some(mode) = mode.filled()
            && self.mode.as_deref() != Some(&*mode)
            && out.scope().wants_tree()
            && !self.context.copied
        {
            // A `permission-mode` record has no time, and must not count as older than the mode that it replaces.
            self.mode_at = self.mode_at.max(self.context.at);
            out.emit(self.context.event(AgentState::new().mode(&*mode)).at(self.mode_at));
            self.mode = Some(mode.into());
        }
    }

    /// Emits a text block, unless only tokens are wanted. `record` is the uuid of the record that contains the text.
    pub fn emit_text(&self, role: Role, record: Lazy<'_>, text: &str, out: &mut Output<'_>) {
        if out.scope().wants_tree() {
            out.emit(self.context.event(self.text_update(role, record, text)));
        }
    }

    fn text_update(&self, role: Role, record: Lazy<'_>, text: &str) -> TextUpdate {
        // A uuid can be reused, so the key also covers the start and the length of the text. That separates a new
        // block from a record that was written twice.
        let start = fast_hash(&text.as_bytes()[..text.len().min(64)]);
        let key =
            record.is_some().then(|| format!("{:x}", start ^ fast_hash(record.json().as_bytes()) ^ text.len() as u64));
        TextUpdate::new(role, text).key(key).inherited(self.context.copied)
    }

    /// Emits the text, thinking and tool calls of a reply. `streamed_key` gives the key of a text that has already been
    /// emitted in chunks, so that the whole text replaces them.
    pub fn reply(
        &mut self,
        record: Lazy<'_>,
        message: &Message<'_>,
        mut streamed_key: impl FnMut(Role, &str) -> Option<String>,
        out: &mut Output<'_>,
    ) {
        let mut emit_text = |decoder: &Self, role, text: &str, out: &mut Output<'_>| {
            let mut update = decoder.text_update(role, record, text);
            update.key = streamed_key(role, text).or(update.key);
            out.emit(decoder.context.event(update));
        };
        let wants_tree = out.scope().wants_tree();
        if wants_tree && let AnyShape::Text(text) = &message.content {
            emit_text(self, Role::Assistant, text, out);
        }
        for block in message.content.list() {
            if ["tool_use", "server_tool_use", "mcp_tool_use"].into_iter().any(|kind| block.r#type.is(kind)) {
                let tool = block.name.str().unwrap_or_default();
                if (wants_tree || may_start_child(&tool))
                    && let Some(id) = block.id.filled()
                {
                    self.call(id.into(), &tool, block.input, out);
                }
            } else if block.text.is_some() && wants_tree {
                emit_text(self, Role::Assistant, &block.text.str().unwrap_or_default(), out);
            } else if block.thinking.is_some() && out.scope().wants_blocks(&self.context.agent) {
                emit_text(self, Role::Thought, &block.thinking.str().unwrap_or_default(), out);
            } else if wants_tree {
                self.on_server_block(record, block, out);
            }
        }
    }

    /// Handles a reply that Claude Code generated from an API error: emits the error's text, and fails the turn.
    pub fn fail(&mut self, record: Lazy<'_>, message: &Message<'_>, out: &mut Output<'_>) {
        let error = message.texts().join("\n");
        self.emit_text(Role::Error, record, &error, out);
        self.set_status(StatusReport::new(Status::Failed).message(error), Rank::Strong, out);
    }
}
