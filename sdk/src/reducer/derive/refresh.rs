//! Runs the steps of the derive stage in order, and computes the fields that belong to the session as a whole.

use crate::ids::AgentId;
use crate::model::{Diagnostic, DiagnosticKind};
use crate::reducer::graph::ROOT;
use crate::reducer::{Reducer, ReducerState};

/// The fields of a session other than its id, its agents, its files and its teams.
#[derive(Clone, Debug, Default)]
pub(in crate::reducer) struct SessionFields {
    pub harness: String,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Reducer {
    /// Recomputes the derived state, if an event or the clock made it stale. The order matters: owners and statuses
    /// depend on the tree, and the views depend on all three.
    pub(in crate::reducer) fn refresh(&mut self) {
        let state = &mut self.state;
        if !state.stale {
            return;
        }
        state.stale = false;
        let tree_changed = state.graph.tree_dirty;
        if tree_changed {
            state.in_cycles = state.graph.lay_out();
        }
        state.request_owners.assign_owners(&mut state.graph, tree_changed);
        state.deadline = state.graph.update_statuses(self.clock, state.replay.is_replaying);
        state.graph.refresh_views(&self.catalog);
        state.graph.refresh_files(&mut state.files, tree_changed);
        let root = &state.graph[ROOT];
        state.fields.harness = state.harness.get().map_or("acp", String::as_str).to_owned();
        state.fields.title = state.title.get().or(root.input.conversation.first_prompt()).cloned();
        state.fields.cwd = root.derived.state.cwd.as_deref().map(str::to_owned);
        state.teams.refresh_views(&mut state.team_views, &state.graph);
        state.fields.diagnostics = state.list_diagnostics();
        state.unsent = true;
    }
}

impl ReducerState {
    /// Lists the stored diagnostics, followed by those about the current tree: cycles and undeclared agents. The latter
    /// are computed each time, because a later event can resolve them.
    fn list_diagnostics(&self) -> Vec<Diagnostic> {
        let about = |kind, problem: &str, agents: Vec<&AgentId>| {
            let first = agents.iter().min()?;
            Some(Diagnostic { count: agents.len() as u64, ..Diagnostic::new(kind, format!("{problem}: {first}")) })
        };
        let unannounced =
            self.graph.nodes.iter().filter(|node| node.input.has_content && !node.input.declared).map(|node| &node.id);
        let mut list = self.diagnostics.list();
        list.extend(about(
            DiagnosticKind::Damaged,
            "agents name each other as parent",
            self.in_cycles.iter().collect(),
        ));
        list.extend(about(
            DiagnosticKind::Orphaned,
            "updates for a session that was never announced",
            unannounced.collect(),
        ));
        list
    }
}
