//! Runs the steps of the derive stage in order, and computes the fields that belong to the session as a whole.

use super::status::Clock;
use crate::ids::AgentId;
use crate::model::{Diagnostic, DiagnosticKind};
use crate::present::Catalog;
use crate::reducer::graph::{Extent, ROOT};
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
    /// Brings the derived state up to date, if an event or the clock made it stale.
    pub(in crate::reducer) fn refresh(&mut self) {
        let state = &mut self.state;
        let clock = Clock { now: self.now, lost_after: self.lost_after, is_replaying: state.replay.is_replaying };
        match std::mem::take(&mut state.stale) {
            Extent::Nodes(nodes) if nodes.is_empty() => return,
            Extent::Nodes(nodes) if state.graph.refresh_locally(&nodes, clock, &mut state.deadline, &self.catalog) => {
                state.unsent.add(nodes);
            }
            _ => {
                state.refresh_all(clock, &self.catalog);
                state.unsent = Extent::All;
            }
        }
        let first_prompt = state.graph[ROOT].input.conversation.first_prompt();
        state.fields.title = state.title.get().or(first_prompt).cloned();
    }
}

impl ReducerState {
    /// Runs every step. The order matters: owners and statuses depend on the tree, and the views depend on all three.
    fn refresh_all(&mut self, clock: Clock, catalog: &Catalog) {
        let tree_changed = self.graph.tree_dirty;
        if tree_changed {
            self.in_cycles = self.graph.lay_out();
        }
        self.request_owners.assign_owners(&mut self.graph, tree_changed);
        self.deadline = self.graph.update_statuses(clock);
        self.graph.refresh_views(catalog);
        self.graph.refresh_files(&mut self.files, tree_changed);
        self.fields.harness = self.harness.get().map_or("acp", String::as_str).to_owned();
        self.fields.cwd = self.graph[ROOT].derived.state.cwd.as_deref().map(str::to_owned);
        self.teams.refresh_views(&mut self.team_views, &self.graph);
        self.fields.diagnostics = self.list_diagnostics();
    }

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
