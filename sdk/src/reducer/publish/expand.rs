//! Converts a change of patch version 2 into the change of version 1 that has the same effect.

use crate::patch::Change;
use crate::reducer::Reducer;

impl Reducer {
    /// Returns the version 1 form of a change, which repeats the whole agent, block, team or list of files. Returns
    /// `None` if the change is of version 1 already.
    ///
    /// Use this to serve clients of both versions from one reducer. The result is read from the current state, so call
    /// it directly after the drain that gave the change, before you apply further events.
    pub fn expand(&self, change: &Change) -> Option<Change> {
        let state = &self.state;
        let node = |id: &str| state.graph.find(id).map(|index| &state.graph[index]);
        match change {
            Change::AgentUpdate { agent, .. } => node(&agent.id)?.whole_agent_change(),
            Change::AgentProgress { agent_id, .. } => node(agent_id)?.whole_agent_change(),
            Change::Output { agent_id, index, .. }
            | Change::ToolUpdate { agent_id, index, .. }
            | Change::TextUpdate { agent_id, index, .. } => {
                let node = node(agent_id).filter(|node| *index < node.shown().len())?;
                Some(node.whole_block_change(*index))
            }
            Change::SessionUpdate { harness, title, cwd, .. } => Some(Change::Session {
                harness: harness.clone(),
                title: title.clone(),
                cwd: cwd.clone(),
                files: state.files.items().to_vec(),
            }),
            Change::TeamUpdate { team, .. } => Some(Change::Team { team: state.team_views.get(&team.name)?.team() }),
            _ => None,
        }
    }
}
