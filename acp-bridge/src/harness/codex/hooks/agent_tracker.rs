//! What the hooks so far show of each agent. Only a successful turn fires a stop, so every other end is worked out.
//!
//! What is worked out is weak: the rollouts outrank it, and so does the agent's next sign of work.

use std::collections::{HashMap, VecDeque};

use offshoot_sdk::event::{Link, Rank, StatusReport, ToolUpdate};
use offshoot_sdk::limits::MAX_AGENTS;
use offshoot_sdk::{AgentId, EventKind, Launch, Status, ToolCallId, ToolStatus};

use crate::harness::codex::child_state::ChildState;
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::AgentToolResult;
use crate::harness::codex::tools::{PATCH, SPAWN};

const ROOT_PATH: &str = "/root";
/// How many launches can be under way at once. Codex allows a handful; older ones have lost their start.
const MAX_PENDING_LAUNCHES: usize = 64;

#[derive(Default)]
pub(super) struct AgentTracker {
    agents: HashMap<AgentId, TrackedAgent>,
    by_path: HashMap<String, AgentId>,
    /// Launches whose child has not started, oldest first.
    pending: VecDeque<PendingLaunch>,
    /// No payload can have been missed for coming before the listener.
    saw_session_start: bool,
}

#[derive(Default)]
struct TrackedAgent {
    parent: Option<AgentId>,
    children: Vec<AgentId>,
    launch: Option<ToolCallId>,
    path: Option<String>,
    turn: Option<String>,
    has_worked: bool,
    running: bool,
    /// That turn is known to be over, so a late payload of it changes nothing.
    turn_over: bool,
    /// A patch or a launch with no result yet. If it fails, no hook fires.
    unconfirmed: Option<ToolCallId>,
    /// Stops and messages that may each have ended one of its waits.
    wakeups: usize,
}

struct PendingLaunch {
    parent: AgentId,
    call: ToolCallId,
    role: Option<String>,
    path: Option<String>,
}

impl AgentTracker {
    pub fn on_session_start(&mut self) {
        self.saw_session_start = true;
    }

    pub fn knows(&self, agent: &AgentId) -> bool {
        self.agents.contains_key(agent)
    }

    pub fn has_worked(&self, agent: &AgentId) -> bool {
        self.agents.get(agent).is_some_and(|tracked| tracked.has_worked)
    }

    fn track(&mut self, agent: &AgentId) -> Option<&mut TrackedAgent> {
        (self.agents.len() < MAX_AGENTS || self.knows(agent)).then(|| self.agents.entry(agent.clone()).or_default())
    }

    /// A target is an id, a path, or a name below the speaker's path.
    pub fn resolve_target(&self, target: &str, caller: &AgentId) -> Option<AgentId> {
        let own_path = self.agents.get(caller).and_then(|tracked| tracked.path.as_deref()).unwrap_or(ROOT_PATH);
        let by_path = self.by_path.get(target).or_else(|| self.by_path.get(&format!("{own_path}/{target}"))).cloned();
        by_path.or((target == ROOT_PATH).then(AgentId::root)).or((!target.contains('/')).then(|| target.into()))
    }

    /// Returns whether the speaker is at work, which it is not if this turn has ended.
    pub fn mark_running(
        &mut self,
        role: Option<&str>,
        turn: Option<&str>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) -> bool {
        // A start names no launch. Children start about in the order of their launches.
        if !self.knows(&emitter.agent)
            && emitter.agent != AgentId::root()
            && let Some(launch) = self.pending.iter().position(|launch| launch.role.as_deref() == role)
            && let Some(PendingLaunch { parent, call, path, .. }) = self.pending.remove(launch)
        {
            emitter.emit_ranked(Rank::Weak, Link::new(&parent).call(call.clone()));
            self.set_parent(&emitter.agent, parent, call, path);
        }
        let Some(tracked) = self.track(&emitter.agent) else { return false };
        let is_new_turn = turn.is_some() && tracked.turn.as_deref() != turn;
        if tracked.turn_over && turn.is_some() && !is_new_turn {
            return false;
        }
        if is_new_turn && tracked.turn.replace(turn.unwrap_or_default().to_owned()).is_some() {
            emitter.emit(EventKind::TurnStarted);
        }
        (tracked.has_worked, tracked.running, tracked.turn_over) = (true, true, false);
        emitter.emit(Status::Running);
        true
    }

    fn set_parent(&mut self, child: &AgentId, parent: AgentId, call: ToolCallId, path: Option<String>) {
        let Some(tracked) = self.track(child) else { return };
        let is_new = tracked.parent.replace(parent.clone()).as_ref() != Some(&parent);
        (tracked.launch, tracked.running) = (Some(call), tracked.running || !tracked.has_worked);
        tracked.path.clone_from(&path);
        self.by_path.extend(path.map(|path| (path, child.clone())));
        self.track(&parent).filter(|_| is_new).into_iter().for_each(|parent| parent.children.push(child.clone()));
    }

    pub fn on_call(
        &mut self,
        call: &ToolCallId,
        name: &str,
        launch: Option<&Launch>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) {
        let Some(tracked) = self.track(&emitter.agent) else { return };
        let earlier = std::mem::replace(&mut tracked.unconfirmed, matches!(name, PATCH | SPAWN).then(|| call.clone()));
        if earlier.as_ref() != Some(call) {
            self.fail_unconfirmed(earlier, &emitter.agent.clone(), emitter);
            self.add_pending_launch(call, launch, &emitter.agent);
        }
    }

    fn add_pending_launch(&mut self, call: &ToolCallId, launch: Option<&Launch>, parent: &AgentId) {
        let Some(launch) = launch else { return };
        let (parent, call, role) = (parent.clone(), call.clone(), launch.agent_type.clone());
        self.pending.push_back(PendingLaunch { parent, call, role, path: None });
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING_LAUNCHES));
    }

    fn fail_unconfirmed(&mut self, call: Option<ToolCallId>, agent: &AgentId, emitter: &mut RecordEmitter<'_, '_>) {
        let Some(call) = call else { return };
        self.pending.retain(|launch| launch.call != call);
        emitter.emit_about(agent, Rank::Weak, ToolUpdate::new(call).status(ToolStatus::Failed));
    }

    pub fn on_result(&mut self, call: &ToolCallId, agent: &AgentId) {
        self.track(agent).and_then(|tracked| tracked.unconfirmed.take_if(|open| open == call));
    }

    /// The first generation of tools answers with the child's id, and the second with its path alone.
    pub fn on_launch_result(
        &mut self,
        call: ToolCallId,
        launch: Launch,
        result: &AgentToolResult<'_>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) {
        let (parent, path) = (emitter.agent.clone(), result.task_name.filled().map(String::from));
        let children = self.agents.get(&parent).map_or(&[][..], |parent| &parent.children);
        let started = children
            .iter()
            .rev()
            .take(MAX_PENDING_LAUNCHES)
            .find(|child| self.agents[*child].launch.as_ref() == Some(&call))
            .cloned();
        self.pending.retain(|launch| launch.call != call);
        if let Some(child) = result.agent_id.filled().map(AgentId::from) {
            emitter.link_child(&child, Some(call.clone()), Rank::Normal);
            self.set_parent(&child, parent, call, path);
        } else if let Some(child) = started {
            self.set_parent(&child, parent, call, path);
        } else {
            self.add_pending_launch(&call, Some(&launch), &parent);
            self.pending.back_mut().into_iter().for_each(|launch| launch.path.clone_from(&path));
        }
    }

    pub fn on_task_sent(&mut self, child: &AgentId, emitter: &mut RecordEmitter<'_, '_>) {
        if let Some(tracked) = self.agents.get_mut(child) {
            (tracked.running, tracked.wakeups) = (true, tracked.wakeups + 1);
            emitter.emit_about(child, Rank::Weak, Status::Running);
        }
    }

    pub fn on_message_sent(&mut self, agent: &AgentId) {
        self.agents.get_mut(agent).into_iter().for_each(|tracked| tracked.wakeups += 1);
    }

    /// A wait ends on mail. If no stop or message accounts for that, a child has failed.
    pub fn on_wait_completed(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        let Some(waiter) = self.agents.get_mut(&emitter.agent).filter(|_| self.saw_session_start) else { return };
        if let Some(rest) = waiter.wakeups.checked_sub(1) {
            waiter.wakeups = rest;
            return;
        }
        let mut working = self.agents[&emitter.agent].children.iter().filter(|child| self.agents[*child].running);
        if let (Some(only), None) = (working.next().cloned(), working.next()) {
            self.end_turn(&only, Status::Failed.into(), Rank::Weak, emitter);
        }
    }

    /// Takes a parent's word on a child that has not reported its own end.
    pub fn apply_child_state(&mut self, child: &AgentId, state: &ChildState, emitter: &mut RecordEmitter<'_, '_>) {
        if *state != ChildState::Running && self.agents.get(child).is_none_or(|tracked| tracked.running) {
            self.end_turn(child, state.outcome().unwrap_or(Status::Lost.into()), Rank::Weak, emitter);
            self.agents.get_mut(child).into_iter().for_each(|tracked| tracked.turn_over = true);
        }
    }

    pub fn on_stop(&mut self, status: Status, turn: Option<&str>, emitter: &mut RecordEmitter<'_, '_>) {
        let agent = emitter.agent.clone();
        self.end_turn(&agent, status.into(), Rank::Normal, emitter);
        let Some(tracked) = self.agents.get_mut(&agent) else { return };
        (tracked.turn, tracked.turn_over, tracked.has_worked) = (turn.map(str::to_owned), true, true);
        let parent = tracked.parent.clone();
        self.on_message_sent(&parent.unwrap_or_else(AgentId::root));
    }

    fn end_turn(&mut self, agent: &AgentId, report: StatusReport, rank: Rank, emitter: &mut RecordEmitter<'_, '_>) {
        let unconfirmed = self.agents.get_mut(agent).and_then(|tracked| {
            tracked.running = false;
            tracked.unconfirmed.take()
        });
        self.fail_unconfirmed(unconfirmed.filter(|_| report.status != Status::Cancelled), agent, emitter);
        emitter.emit_about(agent, rank, report);
    }

    /// Closing a child closes its descendants.
    pub fn cancel_descendants(&mut self, agent: &AgentId, emitter: &mut RecordEmitter<'_, '_>) {
        let mut parents = vec![agent.clone()];
        while let Some(parent) = parents.pop() {
            let children = self.agents.get_mut(&parent).map(|tracked| std::mem::take(&mut tracked.children));
            for child in children.into_iter().flatten() {
                self.apply_child_state(&child, &ChildState::Interrupted, emitter);
                parents.push(child);
            }
        }
    }

    /// An exit cancels the children. A root that was interrupted has said so, and one that failed has not.
    pub fn end_session(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        let mut running: Vec<_> =
            self.agents.iter().filter(|(_, tracked)| tracked.running).map(|(id, _)| id.clone()).collect();
        running.sort();
        for agent in running {
            let status = if agent == AgentId::root() { Status::Failed } else { Status::Cancelled };
            self.end_turn(&agent, status.into(), Rank::Weak, emitter);
        }
        for PendingLaunch { parent, call, .. } in self.pending.drain(..) {
            emitter.emit_about(&parent, Rank::Weak, ToolUpdate::new(call).outcome(Status::Cancelled));
        }
    }
}
