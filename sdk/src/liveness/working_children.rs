//! Tracks which child agents are working, and since when, by observing a stream of patches. Both the heartbeat sender
//! and the stall watchdog use it.

use std::collections::HashMap;

use crate::{Agent, AgentId, AgentKind, Change, Timestamp};

#[derive(Clone, Debug, Default)]
pub(super) struct WorkingChildren {
    /// For every known child, when its current period of work began. `None` if the child is not working.
    working_since: HashMap<AgentId, Option<Timestamp>>,
    pub root_is_active: bool,
    /// Whether any agent in the session is waiting for a person.
    pub needs_input: bool,
}

impl WorkingChildren {
    /// Applies a change, and returns the child that started working because of it, if any. A snapshot only describes
    /// the current state, so it never counts as a start.
    pub fn observe<'a>(&mut self, change: &'a Change, now: Timestamp) -> Option<&'a Agent> {
        match change {
            Change::Snapshot { session } => {
                let before = std::mem::take(&mut self.working_since);
                for agent in &session.agents {
                    self.update_agent(agent, before.get(&agent.id).copied(), now);
                }
                None
            }
            Change::Agent { agent } | Change::AgentUpdate { agent, .. } => {
                let before = self.working_since.get(&agent.id).copied();
                let started = self.update_agent(agent, before, now);
                started.then_some(agent)
            }
            _ => None,
        }
    }

    /// Records an agent's state, and returns whether it is a child that has just started working. `before` is the
    /// agent's previous entry in `working_since`, if it had one.
    fn update_agent(&mut self, agent: &Agent, before: Option<Option<Timestamp>>, now: Timestamp) -> bool {
        if agent.parent_id.is_none() {
            self.root_is_active = agent.status.is_active();
            self.needs_input = !agent.subtree.needs_input.is_empty();
            return false;
        }
        let is_working = agent.status.is_active() && agent.kind != AgentKind::Housekeeping;
        // A new child is timed from the start of its turn. A child that resumes is timed from this moment, because it
        // has not been working ever since its start.
        let since = match before {
            None => agent.working_since.or(agent.started_at),
            Some(working_since) => working_since,
        };
        let since = since.map_or(now, |since| since.min(now));
        self.working_since.insert(agent.id.clone(), is_working.then_some(since));
        is_working && before.flatten().is_none()
    }

    /// The number of working children.
    pub fn working(&self) -> usize {
        self.working_since.values().flatten().count()
    }

    /// When the child that has been working longest began.
    pub fn since(&self) -> Option<Timestamp> {
        self.working_since.values().flatten().min().copied()
    }
}
