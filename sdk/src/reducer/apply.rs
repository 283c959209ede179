//! Files each event where it belongs. This only marks what changed.

use super::account::Charge;
use super::conversation::Keep;
use super::ranked::Origin;
use super::testimony::Report;
use super::{Reducer, State};
use crate::event::{Event, EventKind, SessionInfo};
use crate::ids::AgentId;
use crate::limits::{MAX_AGENTS, MAX_WAITING_EVENTS};
use crate::model::{Diagnostic, DiagnosticKind, Source, Status};

impl Reducer {
    /// Takes in one event.
    pub fn apply(&mut self, event: Event) {
        let state = &mut self.state;
        state.stale = true;
        state.events += 1;
        if self.as_of.zip(event.at).is_some_and(|(shown, at)| at > shown) {
            return state.postpone(&event.agent);
        }
        let origin = Origin { rank: event.rank, source: event.source, at: event.at };
        match event.kind {
            EventKind::Session(info) => state.describe(info, origin),
            EventKind::Team(info) => state.teams.describe(info, origin),
            EventKind::Member(info) => state.teams.member(*info, origin),
            EventKind::Task(info) => state.teams.task(*info, origin),
            EventKind::Message(info) => state.teams.message(*info, event.agent, origin),
            EventKind::Diagnostic(diagnostic) => state.diagnostics.add(diagnostic),
            EventKind::Reset => self.reset(),
            EventKind::Unknown => {}
            kind => match state.admit(&event.agent, &kind, origin) {
                Ok(index) => state.apply_to(index, kind, origin, event.accounted),
                Err(message) => state.diagnostics.add(Diagnostic::new(DiagnosticKind::Limit, message)),
            },
        }
    }
}

impl Extend<Event> for Reducer {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
        events.into_iter().for_each(|event| self.apply(event));
    }
}

impl State {
    fn postpone(&mut self, agent: &AgentId) {
        if let Some(index) = self.graph.find_or_add(agent, self.events) {
            self.graph.tree_dirty |= !std::mem::replace(&mut self.graph[index].has_future, true);
        }
    }

    fn describe(&mut self, info: SessionInfo, origin: Origin) {
        self.harness.offer(origin, info.harness);
        self.title.offer(origin, info.title.filter(|title| !title.trim().is_empty()));
        if let Some(id) = info.id.filter(|id| !id.is_empty() && self.id_rank < Some(origin.rank)) {
            self.id_rank = Some(origin.rank);
            self.graph.name_root(id.into());
        }
    }

    /// The node that an event is for, unless that would pass a limit.
    fn admit(&mut self, agent: &AgentId, kind: &EventKind, origin: Origin) -> Result<usize, String> {
        let graph = &mut self.graph;
        let index = graph
            .find_or_add(agent, self.events)
            .ok_or_else(|| format!("events for agents past the first {MAX_AGENTS} were dropped"))?;
        if matches!(kind, EventKind::Agent(_) | EventKind::Link(_) | EventKind::Ready) {
            graph.declare(index);
            graph[index].streamed |= origin.source == Source::Acp;
        } else if !graph[index].declared {
            if graph.waiting_events >= MAX_WAITING_EVENTS {
                return Err(format!("events past the first {MAX_WAITING_EVENTS} for unannounced agents were dropped"));
            }
            graph.waiting_events += 1;
            graph[index].waiting_events += 1;
        }
        Ok(index)
    }

    fn apply_to(&mut self, index: usize, kind: EventKind, origin: Origin, accounted: bool) {
        let (node, lane) = (&mut self.graph[index], origin.lane());
        let mut moves = !matches!(kind, EventKind::Process(_)) && node.stamp(origin);
        node.dirty = true;
        if matches!(kind, EventKind::Text(_) | EventKind::Tool(_) | EventKind::Plan(_) | EventKind::Usage(_)) {
            node.note_speech(origin);
            node.has_transcript |= origin.source == Source::Transcript;
        }
        match kind {
            EventKind::Agent(info) => {
                moves |= info.position.is_some() || info.provisional.is_some();
                node.describe(*info, origin);
            }
            EventKind::Link(link) => {
                self.linked_calls.extend(link.call.clone());
                moves |= node.link(link.clone(), origin.rank, origin.at);
                self.graph.merge_with_stand_in(index, link);
            }
            EventKind::Alias { alias } => self.graph.alias(index, alias),
            EventKind::Ready => node.ready = true,
            EventKind::TurnStarted => {
                node.testimony.start_turn(origin);
                if origin.is_first_hand() {
                    node.conversation.start_turn(origin);
                }
            }
            EventKind::Status(report) => {
                node.evident |= report.status == Status::Completed && origin.source != Source::Acp;
                if report.status.is_outcome() && origin.is_first_hand() {
                    node.conversation.lanes[lane].end_message();
                }
                if report.status == Status::Cancelled && origin.is_first_hand() {
                    node.conversation.cancel_open_calls(origin);
                }
                node.testimony.hear(Report { status: report.status, origin, message: report.message.map(Into::into) });
            }
            EventKind::Process(process) => node.process = Some((process, origin.at)),
            EventKind::Text(update) => node.conversation.lanes[lane].text(update, origin.at, node.keep >= Keep::Blocks),
            EventKind::Tool(update) => {
                // A child may be waiting for this call to arrive, or for its time, to find its place.
                let known =
                    node.conversation.find(&update.tool_call_id).map(|call| node.conversation.calls[call].places[lane]);
                let awaited = known.flatten().is_none() && self.linked_calls.contains(&update.tool_call_id);
                moves |= node.conversation.tool(*update, origin, self.events, node.keep) || awaited;
            }
            EventKind::Plan(plan) => node.conversation.lanes[lane].plan(plan, origin.at),
            EventKind::Permission(permission) => node.conversation.lanes[lane].permission(permission, origin.at),
            EventKind::Report { text } => node.facts.report.offer(origin, Some(text)),
            EventKind::Rewind { to } => node.conversation.rewind(lane, to),
            EventKind::Usage(usage) => {
                let model = usage.model.map(|model| self.ledger.model(&model));
                let request = self.ledger.claim(lane, usage.request_id, index);
                node.accounts[lane]
                    .charge(request, Charge::new(model, origin.at, usage.tokens, usage.partial, accounted));
            }
            EventKind::UsageGap => node.accounts[lane].has_gap = true,
            EventKind::FileModified { path } if !accounted && !path.is_empty() => drop(node.files.insert(path)),
            _ => {}
        }
        self.graph.tree_dirty |= moves;
    }
}
