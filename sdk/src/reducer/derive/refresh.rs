//! Runs the steps of the derive stage in order, and computes the fields that belong to the session as a whole.

use std::mem::take;

use super::placement::Placement;
use super::status::Clock;
use crate::ids::AgentId;
use crate::model::{Diagnostic, DiagnosticKind};
use crate::present::Catalog;
use crate::reducer::graph::{Extent, ROOT};
use crate::reducer::input::timeline::horizon_at;
use crate::reducer::{ACP_ONLY, Reducer, ReducerState};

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
        let has_stale_nodes = !matches!(&state.stale, Extent::Nodes(nodes) if nodes.is_empty());
        if has_stale_nodes || state.fields_stale {
            let clock = Clock { now: self.now, lost_after: self.lost_after, is_replaying: state.replay.is_replaying };
            state.refresh_nodes(clock, &self.catalog);
            state.refresh_fields();
        }
    }
}

impl ReducerState {
    /// The order of the steps matters: owners and statuses depend on the tree, and the views depend on all three.
    fn refresh_nodes(&mut self, clock: Clock, catalog: &Catalog) {
        let Placement { changed, is_reordered } = self.refresh_tree();
        let graph = &mut self.graph;
        let mut nodes = match take(&mut self.stale) {
            Extent::Nodes(nodes) => nodes.into_iter().chain(changed).collect(),
            Extent::All => {
                self.deadline = None;
                self.fields_stale = true;
                self.unsent = Extent::All;
                graph.drawing_order()
            }
        };
        self.request_owners.assign_owners(graph, &mut nodes);
        graph.compare_stated_totals(&mut nodes);
        graph.add_children_of_launches(&mut nodes);
        let nodes = graph.update_activity(&nodes, horizon_at(clock.now));
        let was_gone = graph[ROOT].derived.state.gone;
        let mut nodes = graph.update_statuses(&nodes, clock, &mut self.deadline);
        graph.refresh_calls(&mut nodes, catalog);
        let rebuilt = graph.refresh_views(&nodes, catalog);
        graph.refresh_files(&rebuilt.nodes, &mut self.files, is_reordered);
        self.fields_stale |= rebuilt.affects_teams || was_gone != graph[ROOT].derived.state.gone;
        self.unsent.add(rebuilt.nodes);
        if self.expects_wake(clock) != self.graph.wake_pending {
            self.graph.wake_pending = !self.graph.wake_pending;
            self.graph[ROOT].dirty = true;
            self.unsent.add(self.graph.refresh_views(&[ROOT], catalog).nodes);
        }
    }

    fn refresh_tree(&mut self) -> Placement {
        let moved = take(&mut self.graph.moved);
        // A new link can end a cycle, which only a full layout notices.
        self.graph.tree_dirty |= !moved.is_empty() && !self.in_cycles.is_empty();
        if !self.graph.tree_dirty
            && let Some(placement) = self.graph.place_moved(&moved)
        {
            for index in moved {
                self.request_owners.mark_requests_of(&self.graph[index]);
            }
            return placement;
        }
        self.in_cycles = self.graph.lay_out();
        self.request_owners.mark_all();
        self.stale = Extent::All;
        Placement { changed: Vec::new(), is_reordered: true }
    }

    fn refresh_fields(&mut self) {
        let root = &self.graph[ROOT];
        self.fields.title = self.title.get().or(root.input.conversation.first_prompt()).cloned();
        if take(&mut self.fields_stale) {
            self.fields.harness = self.harness.get().map_or("acp", String::as_str).to_owned();
            self.fields.cwd = root.derived.state.cwd.as_deref().map(str::to_owned);
            if !ACP_ONLY {
                self.teams.refresh_views(&mut self.team_views, &self.graph);
            }
            self.fields.diagnostics = self.list_diagnostics();
            // A drain does nothing unless a node is listed.
            self.unsent.add([ROOT]);
        }
    }

    /// Lists the stored diagnostics, followed by those about the current tree: cycles and undeclared agents. The latter
    /// are computed each time, because a later event can resolve them.
    fn list_diagnostics(&self) -> Vec<Diagnostic> {
        let about = |kind, problem: &str, agents: Vec<&AgentId>| {
            let first = agents.iter().min()?;
            Some(Diagnostic { count: agents.len() as u64, ..Diagnostic::new(kind, format!("{problem}: {first}")) })
        };
        let nodes = if self.graph.waiting_events == 0 { &[][..] } else { &self.graph.nodes };
        let unannounced =
            nodes.iter().filter(|node| node.input.has_content && !node.input.declared).map(|node| &node.id);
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
