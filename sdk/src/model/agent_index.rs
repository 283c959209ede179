//! `AgentIndex`, with which a session that receives patches finds an agent and its children without a search.

use foldhash::HashMap;

use super::Agent;
use crate::ids::AgentId;

/// Where each agent is in a session's `agents`, and which children it has. It is built when the first patch needs it.
///
/// A position is only a hint, which is checked on every use. If an agent is not at its position, it is searched for
/// outwards from there. So inserting an agent does not have to renumber those after it, and a caller who edits the
/// public list still gets the right agent.
#[derive(Default)]
pub(crate) struct AgentIndex(Option<Box<Tables>>);

/// The content of an [`AgentIndex`].
pub(crate) struct Tables {
    positions: HashMap<AgentId, usize>,
    /// Each agent's children, in the order of the list. `None` unless the list is one tree in tree order.
    pub children: Option<HashMap<AgentId, Vec<AgentId>>>,
    /// The address and length of the list that the tables describe. If they differ, the caller has changed the list.
    list: (usize, usize),
}

impl AgentIndex {
    /// Returns the tables for `agents`. They are built if there are none, or if they describe another list.
    pub fn tables(&mut self, agents: &[Agent]) -> &mut Tables {
        self.0.take_if(|tables| tables.list != identity(agents));
        self.0.get_or_insert_with(|| Box::new(Tables::new(agents)))
    }

    /// The agent with this id, if it is exactly where the index last saw it.
    pub fn get<'a>(&self, agents: &'a [Agent], id: &str) -> Option<&'a Agent> {
        agents.get(*self.0.as_ref()?.positions.get(id)?).filter(|agent| agent.id == id)
    }
}

impl Tables {
    fn new(agents: &[Agent]) -> Self {
        let positions = agents.iter().enumerate().rev().map(|(position, agent)| (agent.id.clone(), position)).collect();
        Self { positions, children: children_of(agents), list: identity(agents) }
    }

    /// The position of the agent with this id.
    pub fn position(&mut self, agents: &[Agent], id: &AgentId) -> Option<usize> {
        let hint = self.positions.get_mut(id)?;
        let start = (*hint).min(agents.len());
        let is_match = |position: &usize| agents.get(*position).is_some_and(|agent| agent.id == *id);
        *hint = (0..=agents.len()).find_map(|distance| {
            Some(start + distance).filter(is_match).or_else(|| start.checked_sub(distance).filter(is_match))
        })?;
        Some(*hint)
    }

    /// Records that the agent at `position` has just been inserted.
    pub fn record_insertion(&mut self, agents: &[Agent], position: usize) {
        self.positions.insert(agents[position].id.clone(), position);
        self.list = identity(agents);
    }
}

fn identity(agents: &[Agent]) -> (usize, usize) {
    (agents.as_ptr().addr(), agents.len())
}

/// Lists each agent's children. Returns `None` unless the agents are one tree in tree order.
fn children_of(agents: &[Agent]) -> Option<HashMap<AgentId, Vec<AgentId>>> {
    let (root, others) = agents.split_first().filter(|(root, _)| root.parent_id.is_none())?;
    let mut children: HashMap<AgentId, Vec<AgentId>> = HashMap::default();
    let mut ancestors = vec![root];
    for agent in others {
        let parent = agent.parent_id.as_ref()?;
        let mut previous_sibling = None;
        while ancestors.last()?.id != *parent {
            previous_sibling = ancestors.pop();
        }
        if previous_sibling.is_some_and(|sibling| sibling.order > agent.order) {
            return None;
        }
        children.entry(parent.clone()).or_default().push(agent.id.clone());
        ancestors.push(agent);
    }
    Some(children)
}

/// A copy of a session has a list of its own, and builds its own index if it needs one.
impl Clone for AgentIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The index is no part of a session's value.
impl PartialEq for AgentIndex {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
