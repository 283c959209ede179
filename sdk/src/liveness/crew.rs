//! Who is at work, going by a stream of patches.

use std::collections::HashMap;

use crate::{Agent, AgentId, AgentKind, Change, Timestamp};

#[derive(Clone, Debug, Default)]
pub(super) struct Crew {
    /// Every child, with the start of its present spell of work.
    children: HashMap<AgentId, Option<Timestamp>>,
    pub root_at_work: bool,
    pub needs_input: bool,
}

impl Crew {
    /// Returns the child that this change sets to work. A snapshot tells how things stand, so it starts nobody.
    pub fn observe<'a>(&mut self, change: &'a Change, now: Timestamp) -> Option<&'a Agent> {
        match change {
            Change::Snapshot { session } => {
                let before = std::mem::take(&mut self.children);
                for agent in &session.agents {
                    self.note(agent, before.get(&agent.id).copied(), now);
                }
                None
            }
            Change::Agent { agent } => self.note(agent, self.children.get(&agent.id).copied(), now).then_some(agent),
            _ => None,
        }
    }

    fn note(&mut self, agent: &Agent, before: Option<Option<Timestamp>>, now: Timestamp) -> bool {
        if agent.parent_id.is_none() {
            (self.root_at_work, self.needs_input) = (agent.status.is_active(), !agent.subtree.needs_input.is_empty());
            return false;
        }
        let at_work = agent.status.is_active() && agent.kind != AgentKind::Housekeeping;
        // A child that is woken has an old start, and has not worked all the while.
        let since = before.unwrap_or(agent.started_at).map_or(now, |since| since.min(now));
        self.children.insert(agent.id.clone(), at_work.then_some(since));
        at_work && before.flatten().is_none()
    }

    pub fn working(&self) -> usize {
        self.children.values().flatten().count()
    }

    /// When the child that has been at work longest began.
    pub fn since(&self) -> Option<Timestamp> {
        self.children.values().flatten().min().copied()
    }
}
