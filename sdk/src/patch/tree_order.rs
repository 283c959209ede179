//! Adds and replaces agents so that a session's list stays in tree order: each parent before its children, and siblings
//! by `order`.
//!
//! An agent is normally put straight into its place, which the index finds. Only the agents between its old and its new
//! place move in memory. The whole list is sorted only while it is not one tree.

use std::collections::HashMap;

use crate::ids::AgentId;
use crate::model::agent_index::{AgentIndex, Tables};
use crate::model::{Agent, Session};

impl Session {
    /// Finds an agent that a patch expects to exist.
    pub(super) fn agent_mut(&mut self, id: &AgentId) -> Option<&mut Agent> {
        let position = self.index.tables(&self.agents).position(&self.agents, id).or_else(|| {
            // The caller may have put the agent into the list in place of another one.
            self.index = AgentIndex::default();
            self.agents.iter().position(|agent| agent.id == *id)
        })?;
        Some(&mut self.agents[position])
    }

    /// Adds an agent, or replaces the fields of a known agent, which keeps its blocks.
    pub(super) fn upsert_agent(&mut self, mut agent: Agent) {
        let tables = self.index.tables(&self.agents);
        let mut tree = Tree { agents: &mut self.agents, tables };
        let placed = match tree.position(&agent.id) {
            Some(position) => {
                let known = &mut tree.agents[position];
                agent.blocks = known.blocks.take();
                let former = std::mem::replace(known, agent);
                if former.parent_id == known.parent_id && former.order == known.order {
                    return;
                }
                former.parent_id.and_then(|former_parent| tree.move_subtree(position, &former_parent))
            }
            None => tree.insert(agent),
        };
        if placed.is_none() {
            sort(&mut self.agents);
            self.index = AgentIndex::default();
        }
    }
}

/// A list of agents with its index. A method returns `None` if the agents are not one tree, or would not be afterwards.
struct Tree<'a> {
    agents: &'a mut Vec<Agent>,
    tables: &'a mut Tables,
}

impl Tree<'_> {
    fn position(&mut self, id: &AgentId) -> Option<usize> {
        self.tables.position(self.agents, id)
    }

    fn children(&mut self, parent: &AgentId) -> Option<&mut Vec<AgentId>> {
        Some(self.tables.children.as_mut()?.entry(parent.clone()).or_default())
    }

    /// Adds a new agent. It is in the list afterwards even if the result is `None`.
    fn insert(&mut self, agent: Agent) -> Option<()> {
        let place = self.add_to_parent(&agent);
        let position = place.unwrap_or(self.agents.len());
        self.agents.insert(position, agent);
        self.tables.record_insertion(self.agents, position);
        place.map(drop)
    }

    /// Lists a new agent among its parent's children, and returns the position at which it belongs.
    fn add_to_parent(&mut self, agent: &Agent) -> Option<usize> {
        let parent = agent.parent_id.as_ref()?;
        let rank = self.count_children(parent, |sibling, _| sibling.order <= agent.order)?;
        let position = self.place_of_child(parent, rank)?;
        self.children(parent)?.insert(rank, agent.id.clone());
        Some(position)
    }

    /// Moves the agent at `start`, whose parent or order has changed, to its new place with all its descendants.
    fn move_subtree(&mut self, start: usize, former_parent: &AgentId) -> Option<()> {
        let id = self.agents[start].id.clone();
        let parent = self.agents[start].parent_id.clone()?;
        // Siblings with the same `order` stay as they are in the list.
        let key = (self.agents[start].order, start);
        let former_rank = self.count_children(former_parent, |_, position| position < start)?;
        if self.children(former_parent)?.get(former_rank) != Some(&id) {
            return None;
        }
        // When an agent gains an earlier sibling, its `order` rises, but it usually stays where it is.
        if parent == *former_parent {
            let previous = former_rank.checked_sub(1).and_then(|rank| self.sort_key(&parent, rank));
            let next = self.sort_key(&parent, former_rank + 1);
            if previous.is_none_or(|previous| previous < key) && next.is_none_or(|next| key < next) {
                return Some(());
            }
        }
        let end = self.subtree_end(&id)?;
        if (start..end).contains(&self.position(&parent)?) {
            return None;
        }
        self.children(former_parent)?.remove(former_rank);
        let rank = self.count_children(&parent, |sibling, position| (sibling.order, position) < key)?;
        let target = self.place_of_child(&parent, rank)?;
        self.children(&parent)?.insert(rank, id);
        if target <= start {
            self.agents[target..end].rotate_right(end - start);
        } else {
            self.agents.get_mut(start..target).filter(|_| target >= end)?.rotate_left(end - start);
        }
        Some(())
    }

    /// The `order` and position of the child that has `rank` siblings before it.
    fn sort_key(&mut self, parent: &AgentId, rank: usize) -> Option<(usize, usize)> {
        let child = self.children(parent)?.get(rank)?.clone();
        let position = self.position(&child)?;
        Some((self.agents[position].order, position))
    }

    /// Counts, by binary search, the first children of `parent` for which `is_before` holds.
    fn count_children(&mut self, parent: &AgentId, is_before: impl Fn(&Agent, usize) -> bool) -> Option<usize> {
        let mut range = 0..self.children(parent)?.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let (_, position) = self.sort_key(parent, middle)?;
            if is_before(&self.agents[position], position) {
                range.start = middle + 1;
            } else {
                range.end = middle;
            }
        }
        Some(range.start)
    }

    /// The position for a child of `parent` that comes after `rank` of its present children.
    fn place_of_child(&mut self, parent: &AgentId, rank: usize) -> Option<usize> {
        match self.children(parent)?.get(rank).cloned() {
            Some(next_sibling) => self.position(&next_sibling),
            None => self.subtree_end(parent),
        }
    }

    /// The position after an agent's last descendant.
    fn subtree_end(&mut self, id: &AgentId) -> Option<usize> {
        let children = self.tables.children.as_ref()?;
        let descendants = std::iter::successors(Some(id), |id| children.get(*id)?.last());
        // The limit ends the walk in a list that has the same id twice, where an agent can seem to be its own child.
        let last = descendants.take(self.agents.len()).last()?.clone();
        Some(self.position(&last)? + 1)
    }
}

/// Sorts all agents into tree order.
///
/// While a series of patches moves agents, an agent can be unreachable from the root for a moment. Such an agent goes
/// to the end of the list.
fn sort(agents: &mut [Agent]) {
    let mut children: HashMap<Option<&AgentId>, Vec<&Agent>> = HashMap::new();
    for agent in &*agents {
        children.entry(agent.parent_id.as_ref()).or_default().push(agent);
    }
    let mut positions = HashMap::new();
    let mut stack = children.remove(&None).unwrap_or_default();
    while let Some(agent) = stack.pop() {
        positions.insert(agent.id.clone(), positions.len());
        let mut siblings = children.remove(&Some(&agent.id)).unwrap_or_default();
        siblings.sort_by_key(|child| child.order);
        stack.extend(siblings.into_iter().rev());
    }
    agents.sort_by_cached_key(|agent| positions.get(&agent.id).copied().unwrap_or(usize::MAX));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn one_agent_session() -> Session {
        let template = r#"{"schemaVersion": 1, "id": "0", "harness": "acp", "teams": [], "diagnostics": [], "agents": [{
            "id": "0", "order": 0, "kind": "root", "title": "", "badge": "", "status": "running", "statusLabel": "",
            "messageCount": 0, "toolCallCount": 0, "usage": USAGE, "totalUsage": USAGE, "filesModified": [],
            "launches": [], "subtree": {"agents": 0, "working": 0, "needsInput": []}}]}"#;
        let usage = serde_json::to_string(&crate::model::Usage::default()).unwrap();
        serde_json::from_str(&template.replace("USAGE", &usage)).unwrap()
    }

    fn agent(session: &Session, id: usize, parent: usize, order: usize) -> Agent {
        Agent { id: id.to_string().into(), parent_id: Some(parent.to_string().into()), order, ..session.root().clone() }
    }

    fn upsert_naively(agents: &mut Vec<Agent>, agent: Agent) {
        match agents.iter_mut().find(|known| known.id == agent.id) {
            Some(known) => *known = agent,
            None => agents.push(agent),
        }
        sort(agents);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), ..ProptestConfig::default() })]

        /// Most steps name a known parent. The others leave agents unreachable, and some form cycles.
        #[test]
        fn placing_an_agent_equals_sorting_all(
            steps in prop::collection::vec((1..14_usize, 0..14_usize, 0..4_usize, 0..40_u8), 0..60),
        ) {
            let mut session = one_agent_session();
            let mut expected = session.agents.clone();
            for (id, parent, order, mode) in steps {
                let known_parent = expected[parent % expected.len()].id.parse().unwrap();
                let same_parent = session.agent(&id.to_string()).and_then(|agent| agent.parent_id.as_ref()?.parse().ok());
                let parent = match mode {
                    0 => parent,
                    1..15 => same_parent.unwrap_or(0),
                    _ => known_parent,
                };
                let agent = agent(&session, id, parent, order);
                upsert_naively(&mut expected, agent.clone());
                session.upsert_agent(agent);
                prop_assert_eq!(&session.agents, &expected);
            }
        }
    }

    #[test]
    fn a_caller_may_edit_the_list_between_patches() {
        let mut session = one_agent_session();
        for id in 1..6 {
            session.upsert_agent(agent(&session, id, 0, id));
        }
        session.agents.remove(2);
        session.upsert_agent(agent(&session, 2, 4, 0));
        session.agents.swap(1, 5);
        assert_eq!(session.agent_mut(&"1".into()).unwrap().order, 1);
        session.agents[1].id = "renamed".into();
        assert!(session.agent_mut(&"renamed".into()).is_some());
        assert!(session.agent_mut(&"5".into()).is_none());
        session.upsert_agent(agent(&session, 6, 1, 0));
        assert!(session.agents.iter().map(|agent| agent.id.as_str()).eq(["0", "1", "6", "3", "4", "2", "renamed"]));
    }
}
