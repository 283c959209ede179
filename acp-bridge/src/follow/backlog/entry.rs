//! Turns the changes of a drain into entries of the backlog. An entry has all that any subscriber needs in order to
//! convert the change for its scope, because by the time that it does so the reducer has moved on.

use std::collections::HashMap;
use std::sync::Arc;

use offshoot_sdk::{Agent, AgentId, Change, Reducer, Scope};

use super::shortening::{Shortened, ShortenedCalls};
use crate::live::json_size;

/// Every id by which a scope may name an agent.
type AgentNames = Arc<[AgentId]>;

#[derive(Debug)]
pub(in crate::follow) struct BacklogEntry {
    /// The change in version 2.
    pub change: Change,
    pub shortened: Shortened,
    /// The ids of the agent that the change is about. Empty if it is about no agent.
    names: AgentNames,
    /// The agent's earlier ids, if this change alters them.
    former_names: Option<AgentNames>,
}

/// How much of one agent's conversation a scope includes.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::follow) enum BlockDetail {
    None,
    Shortened,
    Full,
}

impl BlockDetail {
    fn of(scope: &Scope, names: &[AgentId]) -> Self {
        match names.iter().find(|name| scope.wants_blocks(name)) {
            None => Self::None,
            Some(name) if scope.wants_raw(name) => Self::Full,
            Some(_) => Self::Shortened,
        }
    }
}

impl BacklogEntry {
    pub fn block_detail(&self, scope: &Scope) -> BlockDetail {
        BlockDetail::of(scope, &self.names)
    }

    /// Whether the scope names the agent by an alias that has only now arrived, or has gone. The blocks that the
    /// subscriber holds are then the wrong ones.
    pub fn changes_block_detail(&self, scope: &Scope) -> bool {
        self.former_names.as_ref().is_some_and(|former| BlockDetail::of(scope, former) != self.block_detail(scope))
    }

    /// The change from which the patch for this scope is made, or `None` if nothing changes within the scope.
    pub fn change_for(&self, scope: &Scope) -> Option<&Change> {
        if self.change.changed_block().is_none() {
            return Some(&self.change);
        }
        match (self.block_detail(scope), &self.shortened) {
            (BlockDetail::None, _) | (BlockDetail::Shortened, Shortened::Nothing) => None,
            (BlockDetail::Shortened, Shortened::WholeBlock(change)) => Some(change),
            _ => Some(&self.change),
        }
    }
}

/// Whether a change has a type that version 1 lacks.
pub(in crate::follow) fn is_new_in_v2(change: &Change) -> bool {
    matches!(
        change,
        Change::AgentUpdate { .. }
            | Change::AgentProgress { .. }
            | Change::Output { .. }
            | Change::ToolUpdate { .. }
            | Change::TextUpdate { .. }
            | Change::SessionUpdate { .. }
            | Change::TeamUpdate { .. }
    )
}

/// The changes of one drain, ready for the backlog.
#[derive(Debug, Default)]
pub(in crate::follow) struct Batch {
    /// The session's id, if the batch begins with a snapshot. The snapshot has a number, but no entry.
    pub(super) snapshot_of: Option<String>,
    /// Each entry with its version 1 form, if it differs and a subscriber needs it.
    pub(super) entries: Vec<(BacklogEntry, Option<Change>)>,
    pub(super) bytes: usize,
    pub(super) v1_bytes: usize,
}

/// Makes the entries of one session.
#[derive(Debug, Default)]
pub(in crate::follow) struct EntryMaker {
    names: HashMap<AgentId, AgentNames>,
    calls: ShortenedCalls,
}

impl EntryMaker {
    /// Call this directly after the drain that gave `changes`. `v1_scopes` are those of the version 1 subscribers.
    pub fn batch(
        &mut self,
        changes: impl Iterator<Item = Change>,
        reducer: &mut Reducer,
        v1_scopes: &[Scope],
    ) -> Batch {
        let mut batch = Batch::default();
        for change in changes {
            if let Change::Snapshot { session, .. } = change {
                let names = session.agents.iter().map(|agent| (agent.id.clone(), names_of(agent))).collect();
                *self = Self { names, calls: ShortenedCalls::default() };
                batch = Batch { snapshot_of: Some(session.id), ..Batch::default() };
                continue;
            }
            let entry = self.entry(change, reducer);
            batch.bytes += size_in_bytes(&entry.change);
            if let Shortened::WholeBlock(change) = &entry.shortened {
                batch.bytes += size_in_bytes(change);
            }
            let needs_v1_form = v1_scopes.iter().any(|scope| entry.change_for(scope).is_some_and(is_new_in_v2));
            let v1_form = if needs_v1_form { reducer.expand(&entry.change) } else { None };
            batch.v1_bytes += v1_form.as_ref().map_or(0, size_in_bytes);
            batch.entries.push((entry, v1_form));
        }
        batch
    }

    fn entry(&mut self, change: Change, reducer: &mut Reducer) -> BacklogEntry {
        let mut names = AgentNames::default();
        let mut former_names = None;
        if let Change::Agent { agent, .. } | Change::AgentUpdate { agent, .. } = &change {
            names = names_of(agent);
            former_names = self.names.insert(agent.id.clone(), names.clone()).filter(|former| *former != names);
        } else if let Change::AgentProgress { agent_id, .. } = &change {
            names = self.names.get(agent_id).cloned().unwrap_or_default();
        } else if let Some((agent, _)) = change.changed_block() {
            names = self.names.get(agent).cloned().unwrap_or_default();
        }
        BacklogEntry { shortened: self.calls.observe(&change, reducer), change, names, former_names }
    }
}

fn names_of(agent: &Agent) -> AgentNames {
    let mut names = agent.aliases.clone();
    names.push(agent.id.clone());
    if agent.parent_id.is_none() {
        names.push(AgentId::root());
    }
    names.into()
}

/// An estimate of the memory that a change takes.
fn size_in_bytes(change: &Change) -> usize {
    let content = match change {
        // Appends are by far the most frequent changes, and are cheap to measure directly.
        Change::Text { append, .. } | Change::Output { append, .. } => append.len(),
        change => json_size(change),
    };
    size_of::<BacklogEntry>() + content
}
