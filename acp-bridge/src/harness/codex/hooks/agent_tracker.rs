//! Tracks the state of each agent across Codex's hook payloads, to infer what the hooks leave out: which launch started
//! a child, and how a turn ended if it did not succeed. Only a successful turn fires a stop hook.
//!
//! Inferred facts have `Rank::Weak`, so a rollout overrides them, and so does the agent's next activity.

use std::collections::{HashMap, VecDeque};

use offshoot_sdk::event::{Link, Rank, StatusReport, ToolUpdate};
use offshoot_sdk::limits::MAX_AGENTS;
use offshoot_sdk::{AgentId, EventKind, Launch, Status, ToolCallId, ToolStatus};

use crate::harness::codex::child_state::ChildState;
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::AgentToolResult;
use crate::harness::codex::tools::{PATCH, SPAWN};

const ROOT_PATH: &str = "/root";
/// The most launches that can wait for their child at once. Codex allows only a few, so an older launch than these is
/// one whose start payload was missed.
const MAX_PENDING_LAUNCHES: usize = 64;
/// More MCP calls than fail in one turn. The limit keeps the search for a result's call short.
const MAX_OPEN_MCP_CALLS: usize = 256;

#[derive(Default)]
pub(super) struct AgentTracker {
    agents: HashMap<AgentId, TrackedAgent>,
    by_path: HashMap<String, AgentId>,
    /// Launches whose child has not started, oldest first.
    pending: VecDeque<PendingLaunch>,
    /// `SessionStart` was received, so no payload was sent before the listener started.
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
    /// The turn in `turn` has ended, so a late payload of that turn changes nothing.
    turn_over: bool,
    /// A patch or a launch that has no result yet. If such a call fails, no hook fires.
    unconfirmed: Option<ToolCallId>,
    /// The MCP calls that have no result yet. A failed one fires no hook either, but they can run in parallel, so only
    /// the end of the turn shows that one has failed.
    open_mcp_calls: Vec<ToolCallId>,
    /// The number of children's stops and of messages that could each explain the end of one of this agent's waits.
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

    /// The agent's state, which is created on first use. `None` for a new agent once `MAX_AGENTS` are tracked.
    fn track(&mut self, agent: &AgentId) -> Option<&mut TrackedAgent> {
        if self.agents.len() >= MAX_AGENTS && !self.knows(agent) {
            return None;
        }
        Some(self.agents.entry(agent.clone()).or_default())
    }

    /// Finds the agent that a tool's `target` names. A target is a thread id, a full path, or a name below the caller's
    /// path. For example, `review` from the root means `/root/review`.
    pub fn resolve_target(&self, target: &str, caller: &AgentId) -> Option<AgentId> {
        let own_path = self.agents.get(caller).and_then(|tracked| tracked.path.as_deref()).unwrap_or(ROOT_PATH);
        let by_path = self.by_path.get(target).or_else(|| self.by_path.get(&format!("{own_path}/{target}"))).cloned();
        match by_path {
            Some(agent) => Some(agent),
            None if target == ROOT_PATH => Some(AgentId::root()),
            None if !target.contains('/') => Some(target.into()),
            None => None,
        }
    }

    /// Marks the emitter's agent as running. Returns false if `turn` has already ended, or if the agent is over the
    /// limit and is not tracked.
    ///
    /// A child's payloads do not name its launch. Children start in about the order of their launches, so a new child
    /// is linked to the oldest pending launch with the same role. For example, after two launches of an `explorer`, the
    /// first `explorer` to start is linked to the first launch.
    pub fn mark_running(
        &mut self,
        role: Option<&str>,
        turn: Option<&str>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) -> bool {
        // Link a new child to the oldest pending launch with its role.
        if !self.knows(&emitter.context.agent)
            && emitter.context.agent != AgentId::root()
            && let Some(launch) = self.pending.iter().position(|launch| launch.role.as_deref() == role)
            && let Some(PendingLaunch { parent, call, path, .. }) = self.pending.remove(launch)
        {
            emitter.emit_ranked(Rank::Weak, Link::new(&parent).call(call.clone()));
            self.set_parent(&emitter.context.agent, parent, call, path);
        }
        let Some(tracked) = self.track(&emitter.context.agent) else { return false };
        let is_new_turn = turn.is_some() && tracked.turn.as_deref() != turn;
        if tracked.turn_over && turn.is_some() && !is_new_turn {
            return false;
        }
        if is_new_turn {
            let had_turn = tracked.turn.is_some();
            tracked.turn = turn.map(str::to_owned);
            if had_turn {
                emitter.emit(EventKind::TurnStarted);
            }
        }
        tracked.has_worked = true;
        tracked.running = true;
        tracked.turn_over = false;
        emitter.emit(Status::Running);
        true
    }

    fn set_parent(&mut self, child: &AgentId, parent: AgentId, call: ToolCallId, path: Option<String>) {
        let Some(tracked) = self.track(child) else { return };
        let is_new = tracked.parent.as_ref() != Some(&parent);
        tracked.parent = Some(parent.clone());
        tracked.launch = Some(call);
        if !tracked.has_worked {
            tracked.running = true;
        }
        tracked.path.clone_from(&path);
        if let Some(path) = path {
            self.by_path.insert(path, child.clone());
        }
        if let Some(parent) = self.track(&parent)
            && is_new
        {
            parent.children.push(child.clone());
        }
    }

    /// Records the start of a tool call. If the agent's previous patch or launch still has no result, that call has
    /// failed.
    pub fn on_call(
        &mut self,
        call: &ToolCallId,
        name: &str,
        launch: Option<&Launch>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) {
        let Some(tracked) = self.track(&emitter.context.agent) else { return };
        if name.starts_with("mcp__") && tracked.open_mcp_calls.len() < MAX_OPEN_MCP_CALLS {
            tracked.open_mcp_calls.push(call.clone());
        }
        let earlier = tracked.unconfirmed.take();
        if matches!(name, PATCH | SPAWN) {
            tracked.unconfirmed = Some(call.clone());
        }
        if earlier.as_ref() != Some(call) {
            self.fail_unconfirmed(earlier, &emitter.context.agent.clone(), emitter);
            self.add_pending_launch(call, launch, &emitter.context.agent);
        }
    }

    fn add_pending_launch(&mut self, call: &ToolCallId, launch: Option<&Launch>, parent: &AgentId) {
        let Some(launch) = launch else { return };
        self.pending.push_back(PendingLaunch {
            parent: parent.clone(),
            call: call.clone(),
            role: launch.agent_type.clone(),
            path: None,
        });
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING_LAUNCHES));
    }

    fn fail_unconfirmed(&mut self, call: Option<ToolCallId>, agent: &AgentId, emitter: &mut RecordEmitter<'_, '_>) {
        let Some(call) = call else { return };
        self.pending.retain(|launch| launch.call != call);
        emitter.emit_about(agent, Rank::Weak, ToolUpdate::new(call).status(ToolStatus::Failed));
    }

    pub fn on_result(&mut self, call: &ToolCallId, agent: &AgentId) {
        let Some(tracked) = self.track(agent) else { return };
        tracked.open_mcp_calls.retain(|open| open != call);
        if tracked.unconfirmed.as_ref() == Some(call) {
            tracked.unconfirmed = None;
        }
    }

    /// Links a launch to its child when `spawn_agent` returns.
    ///
    /// The v1 result has the child's id, which gives a certain link. The v2 result has only the child's path. The path
    /// goes to the child that was already matched to this call, or else waits with the pending launch.
    pub fn on_launch_result(
        &mut self,
        call: ToolCallId,
        launch: Launch,
        result: &AgentToolResult<'_>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) {
        let parent = emitter.context.agent.clone();
        let path = result.task_name.filled().map(String::from);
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
            if let Some(pending) = self.pending.back_mut() {
                pending.path = path;
            }
        }
    }

    /// Marks a child as running after it was sent more work.
    pub fn on_task_sent(&mut self, child: &AgentId, emitter: &mut RecordEmitter<'_, '_>) {
        if let Some(tracked) = self.agents.get_mut(child) {
            tracked.running = true;
            tracked.wakeups += 1;
            emitter.emit_about(child, Rank::Weak, Status::Running);
        }
    }

    pub fn on_message_sent(&mut self, agent: &AgentId) {
        if let Some(tracked) = self.agents.get_mut(agent) {
            tracked.wakeups += 1;
        }
    }

    /// Infers a child's failure from the end of a v2 wait.
    ///
    /// A wait ends when the agent receives a message. If no stop or sent message explains that, a child has failed. For
    /// example, if a wait ends with no stop before it and exactly one child is running, that child is marked as failed.
    /// Nothing is inferred if several children are running, or if early payloads may have been missed.
    pub fn on_wait_completed(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        if !self.saw_session_start {
            return;
        }
        let Some(waiter) = self.agents.get_mut(&emitter.context.agent) else { return };
        if let Some(rest) = waiter.wakeups.checked_sub(1) {
            waiter.wakeups = rest;
            return;
        }
        let mut working =
            self.agents[&emitter.context.agent].children.iter().filter(|child| self.agents[*child].running);
        if let (Some(only), None) = (working.next().cloned(), working.next()) {
            self.end_turn(&only, Status::Failed.into(), Rank::Weak, emitter);
        }
    }

    /// Ends a child's turn with the state that its parent was given, unless the child is known to have ended already.
    pub fn apply_child_state(&mut self, child: &AgentId, state: &ChildState, emitter: &mut RecordEmitter<'_, '_>) {
        if *state != ChildState::Running && self.agents.get(child).is_none_or(|tracked| tracked.running) {
            self.end_turn(child, state.outcome().unwrap_or(Status::Lost.into()), Rank::Weak, emitter);
            if let Some(tracked) = self.agents.get_mut(child) {
                tracked.turn_over = true;
            }
        }
    }

    /// Ends the turn of the emitter's agent with the status that a hook gave. The stop may end a wait of its parent.
    pub fn on_stop(&mut self, status: Status, turn: Option<&str>, emitter: &mut RecordEmitter<'_, '_>) {
        let agent = emitter.context.agent.clone();
        self.end_turn(&agent, status.into(), Rank::Normal, emitter);
        let Some(tracked) = self.agents.get_mut(&agent) else { return };
        tracked.turn = turn.map(str::to_owned);
        tracked.turn_over = true;
        tracked.has_worked = true;
        let parent = tracked.parent.clone();
        self.on_message_sent(&parent.unwrap_or_else(AgentId::root));
    }

    /// Emits the agent's final status. A patch, launch or MCP call with no result is marked as failed, unless the turn
    /// was cancelled.
    fn end_turn(&mut self, agent: &AgentId, report: StatusReport, rank: Rank, emitter: &mut RecordEmitter<'_, '_>) {
        if let Some(tracked) = self.agents.get_mut(agent) {
            tracked.running = false;
            let unconfirmed = tracked.unconfirmed.take();
            let mcp_calls = std::mem::take(&mut tracked.open_mcp_calls);
            if report.status != Status::Cancelled {
                for call in unconfirmed.into_iter().chain(mcp_calls) {
                    self.fail_unconfirmed(Some(call), agent, emitter);
                }
            }
        }
        emitter.emit_about(agent, rank, report);
    }

    /// Cancels the running descendants of `agent`, because closing a child also closes them.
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

    /// Ends everything that is still running when Codex exits. Children and pending launches are cancelled. A root that
    /// is still running has failed, because an interrupted root would have fired `Interrupt`.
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
