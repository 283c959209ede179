//! Finds the agent that an event belongs to, links each child to its launch, and ends children.

use offshoot_sdk::event::{AgentInfo, Link, StatusReport, TextUpdate};
use offshoot_sdk::{AgentId, EventKind, Status};

use super::agent::{Agent, Turn};
use super::{Entry, EventDecoder, ROOT};
use crate::harness::Output;
use crate::harness::copilot::records::{Record, RecordKind};

/// A launch, as later events find it by its call id. Agents are given by their positions.
pub(super) struct LaunchRecord {
    pub parent: usize,
    pub child: Option<usize>,
}

impl EventDecoder {
    /// Returns the position of the agent that an event belongs to. A child is added at its first event, so that a
    /// damaged `subagent.started` does not hide it.
    ///
    /// An event without an `agentId` is the root's, unless it names a launch, as a child's do in early releases.
    pub(super) fn agent_of(&mut self, record: &Record<'_>, entry: &Entry<'_>, out: &mut Output<'_>) -> usize {
        let call = entry.data.launch(entry.kind).filled();
        let agent_id = record.agent_id.filled();
        let Some(id) = agent_id.as_deref().or(call.as_deref()) else { return ROOT };
        // Where the call's id serves as the child's, another launch with the same id starts another child.
        let is_named_by_call = Some(id) == call.as_deref();
        let known = match self.launches.get(id) {
            Some(launch) if is_named_by_call => launch.child,
            _ => self.children.get(id).copied(),
        };
        let index = known.unwrap_or_else(|| self.add_child(id));
        self.agents[index].context.at = self.agents[ROOT].context.at;
        if !self.agents[index].is_linked
            && let Some(call) = &call
        {
            self.link(index, call, entry, out);
        }
        if known.is_none() {
            self.agents[index].emit(EventKind::Ready, out);
        }
        index
    }

    fn add_child(&mut self, id: &str) -> usize {
        let index = self.agents.len();
        let is_taken = self.children.insert(id.to_owned(), index).is_some() || AgentId::root() == id;
        let id = if is_taken { format!("{id}:{index}") } else { id.to_owned() };
        self.agents.push(Agent::new(id.into(), self.agents[ROOT].context.source));
        index
    }

    /// Links a child to the launch with the id `call`. Two agents can use the same id, so the parent is the one that
    /// the event names, or else the root if it has such a launch, or else the agent that made the latest.
    fn link(&mut self, index: usize, call: &str, entry: &Entry<'_>, out: &mut Output<'_>) {
        let named = entry.data.parent_id.filled().and_then(|parent| self.children.get(&*parent).copied());
        let root_has_launch = self.agents[ROOT].open_calls.get(call).is_some_and(|launch| launch.child.is_none());
        let latest = self.launches.get(call).map(|launch| launch.parent);
        let parent =
            named.or(root_has_launch.then_some(ROOT)).or(latest).filter(|&parent| parent != index).unwrap_or(ROOT);
        self.launches.insert(call.to_owned(), LaunchRecord { parent, child: Some(index) });
        let mut link = Link::new(&self.agents[parent].context.agent).call(call);
        let mut prompt = None;
        if let Some(launch) = self.agents[parent].open_calls.get_mut(call) {
            launch.child = Some(index);
            link.call = Some(launch.id.clone());
            prompt = launch.prompt.take();
        }
        let child = &mut self.agents[index];
        child.is_linked = true;
        child.emit(link, out);
        if entry.kind != RecordKind::ChildStarted {
            return;
        }
        child.ensure_working(out);
        // Releases that name a child after its launch do not write the child's prompt.
        if child.context.agent.starts_with(call) {
            child.emit(TextUpdate::user(prompt.unwrap_or_default()).key(entry.id), out);
        } else {
            child.awaits_prompt = true;
        }
    }

    /// Handles `subagent.started`. In releases that have no `executionMode`, its name and description are those of the
    /// child's type. The launch then gives the description.
    pub(super) fn on_child_started(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        let child = &mut self.agents[index];
        let data = &entry.data;
        let mut info = AgentInfo::new().agent_type(data.agent_name.filled()).model(data.model.filled());
        if data.execution_mode.is_some() {
            info = info.name(data.agent_display_name.filled()).description(data.agent_description.filled());
            info = info.background(data.execution_mode.is("background"));
        }
        child.emit(info, out);
        child.ensure_working(out);
    }

    /// Handles `subagent.completed` or `subagent.failed`.
    ///
    /// A cancellation counts only for a child that is still working. Copilot also writes one, much later, for a child
    /// that an `abort` has stopped, and at a resume for a child that died with its process.
    pub(super) fn on_child_ended(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        let report = match entry.kind {
            RecordKind::ChildFailed => StatusReport::new(Status::Failed).message(entry.data.error.filled()),
            _ if entry.data.cancelled.bool() == Some(true) => Status::Cancelled.into(),
            _ => Status::Completed.into(),
        };
        let child = &mut self.agents[index];
        if child.turn == Turn::NotStarted {
            // The headless output of a resumed session has only the end of such a child.
            child.emit(AgentInfo::new().agent_type(entry.data.agent_name.filled()), out);
            if report.status == Status::Cancelled && !entry.data.duration_ms.is_some() {
                return child.lose(out);
            }
        }
        let applies = match child.turn {
            Turn::NotStarted | Turn::Working => true,
            Turn::Ended(Status::Completed | Status::Lost) => report.status != Status::Cancelled,
            Turn::Ended(_) => false,
        };
        if applies {
            self.stop(index, report, out);
        }
    }

    /// Ends an agent's turn. If the turn did not complete, the children that the agent was waiting for are cancelled,
    /// at every depth, because they may get no event of their own.
    pub(super) fn stop(&mut self, index: usize, report: StatusReport, out: &mut Output<'_>) {
        let at = self.agents[ROOT].context.at;
        let mut stopping = vec![(index, report)];
        while let Some((index, report)) = stopping.pop() {
            let agent = &mut self.agents[index];
            let is_completed = report.status == Status::Completed;
            agent.context.at = at;
            agent.end_turn(report, out);
            if is_completed {
                continue;
            }
            let launches = self.agents[index].open_calls.values().filter(|call| !call.is_background);
            let mut children: Vec<_> = launches.filter_map(|launch| launch.child).collect();
            children.retain(|&child| self.agents[child].turn == Turn::Working);
            children.sort_unstable();
            stopping.extend(children.into_iter().map(|child| (child, Status::Cancelled.into())));
        }
    }
}
