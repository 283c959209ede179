//! Stores each event on its agent's node, or on the session or team that it describes.
//!
//! This step only marks what changed. The tree, the statuses and the views are computed later, in `derive`.

use super::conversation::Retention;
use super::labels::clean_labels;
use super::ranked::{EventOrigin, LIVE_LANE};
use super::status_reports::ReportedStatus;
use super::waits::UserRequest;
use crate::event::{Event, EventKind, Rank, Role, SessionInfo};
use crate::ids::AgentId;
use crate::limits::{MAX_AGENTS, MAX_WAITING_EVENTS};
use crate::model::{Diagnostic, DiagnosticKind, Source, Status};
use crate::reducer::graph::{Extent, ROOT};
use crate::reducer::{ACP_ONLY, Reducer, ReducerState};

/// The flags of an [`Event`].
#[derive(Clone, Copy)]
struct EventFlags {
    accounted: bool,
    copied: bool,
}

impl Reducer {
    /// Adds one event to the session.
    pub fn apply(&mut self, mut event: Event) {
        let state = &mut self.state;
        if state.export.is_some() && !matches!(event.kind, EventKind::Reset) {
            return;
        }
        state.events += 1;
        if self.as_of.zip(event.at).is_some_and(|(as_of, at)| at > as_of) {
            state.stale = Extent::All;
            return state.skip_later_event(&event.agent);
        }
        state.latest_at = state.latest_at.max(event.at);
        let is_frequent = matches!(
            event.kind,
            EventKind::Text(_)
                | EventKind::Tool(_)
                | EventKind::Usage(_)
                | EventKind::State(_)
                | EventKind::Mark { .. }
        );
        state.fields_stale |= !is_frequent;
        if matches!(event.kind, EventKind::ReplayStarted | EventKind::Resumed) {
            state.stale = Extent::All;
        }
        let origin = EventOrigin { rank: event.rank, source: event.source, at: event.at };
        clean_labels(&mut event.kind);
        match event.kind {
            EventKind::Session(info) => state.describe_session(info, origin),
            EventKind::Team(_) | EventKind::Member(_) | EventKind::Task(_) | EventKind::Message(_) if ACP_ONLY => {}
            EventKind::Export(_) | EventKind::Wake { .. } if ACP_ONLY => {}
            EventKind::Team(info) => state.teams.describe(info, origin),
            EventKind::Member(info) => state.teams.update_member(*info, origin),
            EventKind::Task(info) => state.teams.update_task(*info, origin),
            EventKind::Message(info) => state.teams.record_message(*info, event.agent, origin),
            EventKind::Diagnostic(diagnostic) => state.diagnostics.add(diagnostic),
            EventKind::ReplayStarted => state.replay.start_replay(),
            EventKind::Resumed => state.replay.resume(origin.at),
            EventKind::StatedUsage(usage) => state.graph.stated_totals.state(usage, origin, event.accounted),
            EventKind::Mark { mark } => state.add_mark(&event.agent, mark, origin),
            EventKind::Wake { .. } if event.copied => {}
            EventKind::Wake { fact } => state.wake.record(fact, state.graph.find(&event.agent) == Some(ROOT), origin),
            EventKind::Reset => self.reset(),
            EventKind::Export(export) => self.open_export(export),
            EventKind::Erased { .. } | EventKind::Unknown => {}
            kind => match state.node_for_event(&event.agent, &kind, origin) {
                Ok(index) => {
                    state.apply_to(index, kind, origin, EventFlags { accounted: event.accounted, copied: event.copied })
                }
                Err(message) => {
                    state.diagnostics.add(Diagnostic::new(DiagnosticKind::Limit, message));
                    state.fields_stale = true;
                }
            },
        }
    }
}

impl Extend<Event> for Reducer {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
        for event in events {
            self.apply(event);
        }
    }
}

impl ReducerState {
    /// Handles an event after the `as_of` time. Only the fact that the agent has such events is stored, so that
    /// [`Node::is_visible`](crate::reducer::node::Node::is_visible) can hide an agent that had not started yet.
    fn skip_later_event(&mut self, agent: &AgentId) {
        if let Some(index) = self.graph.find_or_add(agent, self.events)
            && !self.graph[index].input.has_later_events
        {
            self.graph[index].input.has_later_events = true;
            self.graph.tree_dirty = true;
        }
    }

    /// Stores a mark. It changes nothing that is shown, so the node stays as it is.
    fn add_mark(&mut self, agent: &AgentId, mark: u64, origin: EventOrigin) {
        if let Some(index) = self.graph.find_or_add(agent, self.events)
            && self.graph[index].input.retention >= Retention::Blocks
        {
            self.graph[index].input.conversation.lanes[origin.lane()].add_mark(mark);
        }
    }

    fn describe_session(&mut self, info: SessionInfo, origin: EventOrigin) {
        self.harness.offer(origin, info.harness);
        self.title.offer(origin, info.title.filter(|title| !title.trim().is_empty()));
        if let Some(id) = info.id
            && !id.is_empty()
            && self.id_rank < Some(origin.rank)
        {
            self.id_rank = Some(origin.rank);
            self.graph.set_root_id(id.into());
        }
    }

    /// Finds or creates the node for an event. Returns the text of a diagnostic if a limit forces the event to be
    /// dropped.
    ///
    /// An `Agent`, `Link` or `Ready` event declares the agent, which puts it in the tree. Other events for an
    /// undeclared agent are stored on a hidden node. For example, a child's text that arrives before its link appears
    /// when the link arrives. The number of such events is limited, because the declaration may never come.
    fn node_for_event(&mut self, agent: &AgentId, kind: &EventKind, origin: EventOrigin) -> Result<usize, String> {
        let graph = &mut self.graph;
        let index = graph
            .find_or_add(agent, self.events)
            .ok_or_else(|| format!("events for agents past the first {MAX_AGENTS} were dropped"))?;
        if matches!(kind, EventKind::Agent(_) | EventKind::Link(_) | EventKind::Ready) {
            graph.declare(index);
            graph[index].input.announced_over_acp |= origin.source == Source::Acp;
        } else if !graph[index].input.declared {
            if graph.waiting_events >= MAX_WAITING_EVENTS {
                return Err(format!("events past the first {MAX_WAITING_EVENTS} for unannounced agents were dropped"));
            }
            graph.waiting_events += 1;
            graph[index].input.waiting_events += 1;
            // An undeclared agent with content is a diagnostic.
            self.fields_stale |= !graph[index].input.has_content;
        }
        Ok(index)
    }

    /// Stores an event on the node at `index`.
    fn apply_to(&mut self, index: usize, mut kind: EventKind, mut origin: EventOrigin, flags: EventFlags) {
        let EventFlags { accounted, mut copied } = flags;
        let node = &mut self.graph[index];
        let lane = origin.lane();
        let is_block = matches!(
            kind,
            EventKind::Text(_)
                | EventKind::Tool(_)
                | EventKind::Plan(_)
                | EventKind::Permission(_)
                | EventKind::Question(_)
        );
        if is_block && lane == LIVE_LANE {
            node.input.conversation.catch_up(self.replay);
            if copied && self.replay.is_replaying {
                // The time of a replay is not the time of the block.
                origin.at = None;
            }
        }
        if is_block && node.input.retention >= Retention::Blocks {
            self.attachments.extract(&mut kind);
        }
        copied |= match &kind {
            EventKind::Text(update) => update.inherited,
            EventKind::Tool(update) => update.inherited,
            _ => false,
        };
        let mut has_moved = false;
        // A mode or a process says nothing about work: both are also reported when an old session is merely opened.
        if !copied && !matches!(kind, EventKind::Process(_) | EventKind::State(_)) {
            has_moved = node.input.record_time(origin);
            // Other events need not be in order. For example, a call's result may be stored with the call.
            if matches!(kind, EventKind::TurnStarted | EventKind::Status(_) | EventKind::Text(_)) {
                node.input.status_reports.record_time(origin);
            }
            let is_untimed_history = lane == LIVE_LANE && self.replay.is_replaying && origin.at.is_none();
            if origin.is_first_hand() && !is_untimed_history {
                node.input.turn_logs[lane].observe(&kind, origin);
            }
        }
        node.dirty = true;
        self.stale.add([index]);
        if matches!(kind, EventKind::Text(_) | EventKind::Tool(_) | EventKind::Plan(_) | EventKind::Usage(_)) {
            node.input.mark_has_content(origin);
            node.input.has_transcript |= origin.source == Source::Transcript;
        }
        match kind {
            EventKind::Agent(info) => {
                has_moved |= info.position.is_some() || info.provisional.is_some();
                let became_placeholder = info.provisional == Some(true);
                node.input.describe(*info, origin);
                if became_placeholder && let Some((.., link)) = node.input.links.first() {
                    let link = link.clone();
                    self.graph.merge_with_placeholder(index, link);
                }
            }
            EventKind::Link(link) => {
                has_moved |= node.input.add_link(link.clone(), origin.rank, origin.at);
                self.graph.merge_with_placeholder(index, link);
            }
            EventKind::Alias { alias } => self.graph.alias(index, alias),
            EventKind::Ready => node.input.ready = true,
            EventKind::TurnStarted => {
                node.input.status_reports.start_turn(origin);
                if origin.is_first_hand() {
                    node.input.conversation.start_turn(origin);
                }
                if index == ROOT && !copied {
                    self.graph.stated_totals.start_turn(origin, accounted);
                }
            }
            EventKind::Status(report) => {
                node.input.known_to_exist |= report.status == Status::Completed && origin.source != Source::Acp;
                if report.status.is_outcome() && origin.is_first_hand() {
                    node.input.conversation.lanes[lane].end_message();
                    node.input.conversation.close_waits(lane);
                }
                if report.status == Status::Cancelled && origin.is_first_hand() {
                    node.input.conversation.cancel_open_calls(origin);
                }
                node.input.status_reports.record(ReportedStatus {
                    status: report.status,
                    origin,
                    message: report.message.map(Into::into),
                    copied,
                });
            }
            EventKind::Process(process) => node.input.record_process(process, origin.at),
            EventKind::State(state) => node.input.update_state(*state, origin),
            EventKind::Turn(info) => drop(node.input.stated_turns.insert(info.index, info.turn)),
            EventKind::Text(update) => {
                let keep_text = node.input.retention >= Retention::Blocks;
                let conversation = &mut node.input.conversation;
                let is_reply = matches!(update.role, Role::Assistant | Role::Thought);
                let is_guess = is_reply && origin.source == Source::Acp && origin.rank == Rank::Weak;
                conversation.lanes[lane].set_guessing(is_guess);
                conversation.lanes[lane].apply_text(&mut conversation.blocks, update, origin.at, keep_text);
            }
            EventKind::Tool(update) => {
                let id = (!node.derived.launched.is_empty()).then(|| update.tool_call_id.clone());
                let is_new = node.input.conversation.apply_tool(*update, origin, self.events, node.input.retention);
                // A child's position depends on its launch and on the launch's time, which each new lane can change.
                if is_new && let Some(id) = id {
                    for child in node.derived.launched_by(&id).to_vec() {
                        self.graph.mark_moved(child);
                    }
                }
            }
            EventKind::Plan(plan) => {
                let conversation = &mut node.input.conversation;
                conversation.lanes[lane].apply_plan(&mut conversation.blocks, plan, origin.at);
            }
            EventKind::Permission(request) => {
                node.input.conversation.apply_request(UserRequest::Permission(request), origin)
            }
            EventKind::Question(request) => {
                node.input.conversation.apply_request(UserRequest::Question(request), origin)
            }
            EventKind::Report { text } => node.input.attributes.report.offer(origin, Some(text)),
            EventKind::Rewind { to } => node.input.conversation.rewind_to_time(lane, to),
            EventKind::RewindToMark { mark } => node.input.conversation.rewind_to_mark(lane, mark),
            EventKind::Usage(_)
                if self.replay.is_replaying
                    && origin.source == Source::Acp
                    && node.input.usage_by_lane[lane].has_live_usage => {}
            EventKind::Usage(usage) => self.record_usage(index, usage, origin, accounted),
            EventKind::Cost(cost) => node.input.usage_by_lane[lane].state_cost(cost, accounted),
            EventKind::UsageGap => {
                let counted_lane = node.input.usage_lane();
                node.input.usage_by_lane[lane].has_gap = true;
                self.graph.stated_totals.is_stale |= counted_lane.is_some_and(|counted_lane| counted_lane < lane);
            }
            EventKind::FileModified { path } if !accounted && !path.is_empty() => node.input.add_file(path),
            _ => {}
        }
        if has_moved {
            self.graph.mark_moved(index);
        }
    }
}
