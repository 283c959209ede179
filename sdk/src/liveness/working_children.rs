//! Who is at work, going by a stream of patches.

use std::collections::HashMap;

use crate::{Agent, AgentId, AgentKind, Change, Timestamp};

#[derive(Clone, Debug, Default)]
pub(super) struct WorkingChildren {
    /// Every child, with the start of its present spell of work.
    working_since: HashMap<AgentId, Option<Timestamp>>,
    pub root_is_active: bool,
    pub needs_input: bool,
}

impl WorkingChildren {
    /// Returns the child that this change sets to work. A snapshot tells how things stand, so it starts nobody.
    pub fn observe<'a>(&mut self, change: &'a Change, now: Timestamp) -> Option<&'a Agent> {
        match change {
            Change::Snapshot { session } => {
                let before = std::mem::take(&mut self.working_since);
                for agent in &session.agents {
                    self.update_agent(agent, before.get(&agent.id).copied(), now);
                }
                None
            }
            Change::Agent { agent } => {
                self.update_agent(agent, self.working_since.get(&agent.id).copied(), now).then_some(agent)
            }
            _ => None,
        }
    }

    fn update_agent(&mut self, agent: &Agent, before: Option<Option<Timestamp>>, now: Timestamp) -> bool {
        if agent.parent_id.is_none() {
            (self.root_is_active, self.needs_input) = (agent.status.is_active(), !agent.subtree.needs_input.is_empty());
            return false;
        }
        let is_working = agent.status.is_active() && agent.kind != AgentKind::Housekeeping;
        // A child that is woken has an old start, and has not worked all the while.
        let since = before.unwrap_or(agent.started_at).map_or(now, |since| since.min(now));
        self.working_since.insert(agent.id.clone(), is_working.then_some(since));
        is_working && before.flatten().is_none()
    }

    pub fn working(&self) -> usize {
        self.working_since.values().flatten().count()
    }

    /// When the child that has been at work longest began.
    pub fn since(&self) -> Option<Timestamp> {
        self.working_since.values().flatten().min().copied()
    }
}
