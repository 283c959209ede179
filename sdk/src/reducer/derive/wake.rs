//! Decides whether a session in which no agent works is about to go on by itself.
//!
//! For example, a root starts a background child and ends its turn. When the child ends, no agent works for a moment,
//! and then the harness wakes the root with the child's result. The session is not done in that moment.
//!
//! A harness can be killed at any point without leaving a record, so each reason to expect a turn holds only for a
//! limited time. That is also why a stored session never expects one.

use std::time::Duration;

use super::status::Clock;
use crate::model::{Agent, AgentKind, DisabledReason, Source, Status};
use crate::reducer::graph::ROOT;
use crate::reducer::input::ranked::earliest;
use crate::reducer::input::timeline::horizon_at;
use crate::reducer::node::Node;
use crate::reducer::{ACP_ONLY, ReducerState};
use crate::time::Timestamp;

/// How long a turn is expected when the records show that one is due. Harnesses usually need less than a second, and
/// up to four on a busy machine or where they poll an inbox.
const DUE: Duration = Duration::from_secs(15);
/// How long a turn is expected when the records cannot show whether one will come.
const POSSIBLE: Duration = Duration::from_secs(5);
/// How long an end stays in doubt while hooks have reported the turn, but not its end. The last hook can get lost.
const UNTIL_HOOK: Duration = Duration::from_secs(600);

/// A reason to expect a turn: when it arose, and for how long it holds.
type Reason = (Timestamp, Duration);

impl ReducerState {
    /// Returns whether an idle agent is about to be woken, and lowers the deadline to the time when that stops being
    /// expected. The views must be up to date. This visits every agent, but only while none works.
    pub(super) fn expects_wake(&mut self, clock: Clock) -> bool {
        let root = &self.graph[ROOT];
        let is_at_rest = |view: &Agent| !view.status.is_active() && view.subtree.working == 0;
        let Some(now) = clock.now else { return false };
        let doubt = self.doubt_reason(root).filter(|&(at, duration)| now.since(at) < duration);
        let is_recent = doubt.is_some() || self.latest_at.is_some_and(|at| now.since(at) < DUE);
        if !is_recent || root.derived.state.gone || !root.derived.view.as_deref().is_some_and(is_at_rest) {
            return false;
        }
        let mut reasons = Vec::new();
        reasons.extend(doubt);
        if !ACP_ONLY {
            self.add_queue_reason(root, &mut reasons);
            self.add_message_reasons(&mut reasons);
        }
        for node in self.graph.nodes.iter().filter(|node| node.derived.tree_position.is_some()) {
            let Some(view) = node.derived.view.as_deref() else { continue };
            self.add_result_reasons(node, view, &mut reasons);
            if view.launches.iter().any(|launch| launch.detail.reason == Some(DisabledReason::Creating)) {
                reasons.extend(idle_since(node).map(|at| (at, DUE)));
            }
        }
        let horizon = horizon_at(Some(now));
        let believed = reasons.into_iter().filter(|&(at, _)| Some(at) > self.wake.exited_at && at <= horizon);
        let until = believed.map(|(at, duration)| at.plus(duration)).max().filter(|&until| until > now);
        self.deadline = earliest(self.deadline, until);
        until.is_some()
    }

    /// A turn whose end is in doubt may go on.
    fn doubt_reason(&self, root: &Node) -> Option<Reason> {
        let (origin, seconds) = self.wake.doubtful_end?;
        // If another source has confirmed the end, the root has that source's time.
        let is_open = origin.source == Source::Process || root.derived.view.as_ref()?.ended_at == origin.at;
        let awaits_hook = root.input.status_reports.of_source(Source::Hook).is_some_and(|hook| hook.status.is_active());
        let duration = if awaits_hook { UNTIL_HOOK } else { Duration::from_secs(seconds.into()) };
        is_open.then_some((origin.at?, duration))
    }

    /// What was queued during the root's last turn, or after it, starts the next one.
    fn add_queue_reason(&self, root: &Node, reasons: &mut Vec<Reason>) {
        if let Some(&queued_at) = self.wake.queued.back()
            && Some(queued_at) > last_turn_start(root)
        {
            reasons.push((idle_since(root).map_or(queued_at, |at| at.max(queued_at)), DUE));
        }
    }

    /// A background child's result wakes its parent. A cancelled or lost child has no result.
    fn add_result_reasons(&self, child: &Node, view: &Agent, reasons: &mut Vec<Reason>) {
        let has_result = matches!(view.status, Status::Completed | Status::Failed);
        let is_background = view.kind == AgentKind::Teammate || (view.kind == AgentKind::Subagent && view.background);
        let (Some(parent), Some(ended_at)) = (self.graph.parent_of(child), idle_since(child)) else { return };
        if !has_result || !is_background {
            return;
        }
        let parent_idle_since = idle_since(parent);
        match self.wake.results_wake {
            Some(true) => match self.delivery_of(view).filter(|&at| Some(at) >= last_turn_start(child)) {
                // The delivery can be written just before the turn that it starts.
                Some(at) if Some(at) > parent_idle_since => reasons.push((at, POSSIBLE)),
                Some(_) => {}
                None => {
                    reasons.push((ended_at, DUE));
                    // A result that came during the parent's last request is delivered when that turn has ended.
                    if Some(ended_at) >= last_turn_start(parent) {
                        reasons.extend(parent_idle_since.map(|at| (at, POSSIBLE)));
                    }
                }
            },
            None if Some(ended_at) >= parent_idle_since => reasons.push((ended_at, POSSIBLE)),
            _ => {}
        }
    }

    /// The time of the latest delivery of a child's result.
    fn delivery_of(&self, child: &Agent) -> Option<Timestamp> {
        let ids = child.aliases.iter().chain([&child.id]).map(|id| &**id).chain(child.tool_call_id.as_deref());
        ids.filter_map(|id| self.wake.delivered.get(id).copied()).max()
    }

    /// A team message wakes its recipient, unless the recipient's transcript shows that it has arrived.
    fn add_message_reasons(&self, reasons: &mut Vec<Reason>) {
        for team in self.teams.0.values().filter(|team| team.disbanded.get() != Some(&true)) {
            for ((_, to, _), times_by_observer) in &team.messages {
                let agent_id = team.members.get(to).and_then(|member| member.agent_id.get());
                let lead = if team.lead.get() == Some(to) { Some(ROOT) } else { None };
                let Some(index) = agent_id.and_then(|id| self.graph.find(id)).or(lead) else { continue };
                let mut sent_at = None;
                let mut received_at = None;
                for ((observer, source), times) in times_by_observer {
                    let is_recipient = *source == Source::Transcript && self.graph.find(observer) == Some(index);
                    let latest = if is_recipient { &mut received_at } else { &mut sent_at };
                    *latest = times.last().copied().flatten().max(*latest);
                }
                let recipient = &self.graph[index];
                let (Some(sent_at), Some(idle_since)) = (sent_at, idle_since(recipient)) else { continue };
                if sent_at > idle_since {
                    reasons.push((sent_at, DUE));
                } else if received_at.is_none() && Some(sent_at) > last_turn_start(recipient) {
                    // A busy recipient may have been given the message in a way that leaves no record of it.
                    reasons.push((idle_since, POSSIBLE));
                }
            }
        }
    }
}

fn last_turn_start(node: &Node) -> Option<Timestamp> {
    node.derived.turns.list.items().last()?.started_at
}

/// When an agent's last turn ended. `None` if it has had no turn, or its source gives no times.
fn idle_since(node: &Node) -> Option<Timestamp> {
    let reported = node.derived.view.as_ref().and_then(|view| view.ended_at);
    node.derived.turns.list.items().last()?.ended_at.max(reported)
}
