//! The reducer's output step: brings the derived state up to date, and returns it as a whole session or as patches.
//!
//! Patches are made by comparing the current state with what was sent at the last drain.

use std::ops::Range;

use super::conversation::Retention;
use super::graph::ROOT;
use super::lane::BlockEdit;
use super::node::Node;
use super::{Reducer, ReducerState};
use crate::ids::AgentId;
use crate::model::{Agent, Block, Body, Diagnostic, DiagnosticKind, ModifiedFile, Session, Team};
use crate::patch::{Change, Patch};
use crate::scope::Scope;

/// The fields of a session other than its id and its agents.
#[derive(Clone, Debug, Default)]
pub(super) struct SessionFields {
    harness: String,
    title: Option<String>,
    cwd: Option<String>,
    files: Vec<ModifiedFile>,
    teams: Vec<Team>,
    diagnostics: Vec<Diagnostic>,
}

impl SessionFields {
    fn into_session(self, id: String, agents: Vec<Agent>) -> Session {
        let Self { harness, title, cwd, files, teams, diagnostics } = self;
        Session { schema_version: 1, id, harness, title, cwd, agents, files, teams, diagnostics }
    }
}

impl Reducer {
    /// Returns a copy of the current session. This does not affect what the next [`drain`](Self::drain) returns.
    pub fn session(&mut self) -> Session {
        self.session_in(&Scope::full())
    }

    /// Consumes the reducer and returns its session. This saves the time and memory that a copy would take.
    pub fn into_session(mut self) -> Session {
        self.refresh();
        let ReducerState { graph, fields, .. } = self.state;
        let id = graph[ROOT].id.to_string();
        let mut nodes = Vec::from_iter(graph.nodes.into_iter().map(Some));
        let mut agents = Vec::with_capacity(graph.order.len());
        for &index in &graph.order {
            let Some(node) = nodes[index].take() else { continue };
            let Node { id, retention, conversation, view, .. } = *node;
            let Some(view) = view else { continue };
            let blocks = (retention >= Retention::Blocks).then(|| conversation.into_blocks(&id));
            agents.push(Agent { blocks, ..*view });
        }
        fields.into_session(id, agents)
    }

    /// Returns the current session with only the detail that `scope` asks for. The rest is not copied.
    pub fn session_in(&mut self, scope: &Scope) -> Session {
        self.refresh();
        let graph = &self.state.graph;
        let fields = self.state.fields.clone();
        let agent = |&index: &usize| {
            let node = &graph[index];
            let root = (index == ROOT).then(AgentId::root);
            let wanted = node.aliases.iter().chain([&node.id]).chain(&root).find(|id| scope.wants_blocks(id));
            let blocks = wanted.and_then(|id| blocks(node, 0..usize::MAX, scope.wants_raw(id)));
            Some(Agent { blocks, ..Agent::clone(node.view.as_ref()?) })
        };
        fields.into_session(graph[ROOT].id.to_string(), graph.order.iter().filter_map(agent).collect())
    }

    /// Returns the agent's blocks in `range`, and the total number of its blocks.
    ///
    /// Returns `None` if the agent is not in the tree, or if the reducer's scope does not keep its blocks.
    pub fn blocks(&mut self, agent: &str, range: Range<usize>) -> Option<(Vec<Block>, usize)> {
        self.refresh();
        let graph = &self.state.graph;
        let node = graph.find(agent).map(|index| &graph[index]).filter(|node| node.tree_position.is_some())?;
        Some((blocks(node, range, true)?, node.conversation.shown().entries.len()))
    }

    /// Returns the patches for everything that changed since the last call.
    ///
    /// The first call returns a snapshot of the whole session. A later call does so too if no other patch can express a
    /// change, for example when two agents that were already sent turn out to be one.
    pub fn drain(&mut self) -> Vec<Patch> {
        self.drain_in(&Scope::full())
    }

    /// Like [`drain`](Self::drain), but a snapshot holds only the detail that `snapshot` asks for.
    ///
    /// Use this if you fetch [`blocks`](Self::blocks) page by page, so that a long conversation is not copied for
    /// nothing.
    pub fn drain_in(&mut self, snapshot: &Scope) -> Vec<Patch> {
        self.refresh();
        let graph = &self.state.graph;
        // No patch removes blocks, so a snapshot is needed when an agent switches away from a lane that was sent.
        let switched = |node: &Node| {
            let earlier = node.sent_lane.filter(|&lane| lane != node.conversation.shown_lane());
            earlier.is_some_and(|lane| node.conversation.lanes[lane].sent > 0)
        };
        let changes = if !self.state.unsent {
            Vec::new()
        } else if graph.needs_snapshot || graph.order.iter().any(|&index| switched(&graph[index])) {
            vec![self.session_in(snapshot).into()]
        } else {
            self.state.changes()
        };
        self.state.mark_sent();
        let mut patches = Vec::with_capacity(changes.len());
        for change in changes {
            self.seq += 1;
            patches.push(Patch::new(self.seq, change));
        }
        patches
    }

    /// Recomputes the derived state, if an event or the clock made it stale. The order matters: owners and statuses
    /// depend on the tree, and the views depend on all three.
    pub(super) fn refresh(&mut self) {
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
        state.deadline = state.graph.update_statuses(self.clock);
        let files_changed = state.graph.refresh_views(&self.catalog);
        if files_changed || tree_changed {
            state.fields.files = state.graph.modified_files();
        }
        let root = &state.graph[ROOT];
        state.fields.harness = state.harness.get().map_or("acp", String::as_str).to_owned();
        state.fields.title = state.title.get().or(root.conversation.shown().first_prompt.as_ref()).cloned();
        state.fields.cwd = root.derived.cwd.as_deref().map(str::to_owned);
        state.fields.teams = state.teams.list(&state.graph);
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
            self.graph.nodes.iter().filter(|node| node.has_content && !node.declared).map(|node| &node.id);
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

    /// Lists the changes since the last drain. Agents come first, parents before children, so that the client knows an
    /// agent before it receives the agent's blocks.
    fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        let nodes = || self.graph.order.iter().map(|&index| &self.graph[index]);
        for node in nodes().filter(|node| node.view_unsent || node.sent_lane.is_none()) {
            let blocks = (node.retention >= Retention::Blocks).then(Vec::new);
            if let Some(view) = &node.view {
                changes.push(Change::Agent { agent: Box::new(Agent { blocks, ..Agent::clone(view) }) });
            }
        }
        for node in nodes().filter(|node| node.retention >= Retention::Blocks) {
            block_changes(node, &mut changes);
        }
        let now = &self.fields;
        let sent = &self.sent_fields;
        if (&now.harness, &now.title, &now.cwd, &now.files) != (&sent.harness, &sent.title, &sent.cwd, &sent.files) {
            changes.push(Change::Session {
                harness: now.harness.clone(),
                title: now.title.clone(),
                cwd: now.cwd.clone(),
                files: now.files.clone(),
            });
        }
        for team in &now.teams {
            if !sent.teams.contains(team) {
                changes.push(Change::Team { team: team.clone() });
            }
        }
        if now.diagnostics != sent.diagnostics {
            changes.push(Change::Diagnostic { diagnostics: now.diagnostics.clone() });
        }
        changes
    }

    /// Records that the client has the current state.
    fn mark_sent(&mut self) {
        if !self.unsent {
            return;
        }
        self.unsent = false;
        for &index in &self.graph.order {
            let node = &mut self.graph.nodes[index];
            let shown = node.conversation.shown_lane();
            node.sent_lane = Some(shown);
            node.view_unsent = false;
            for (index, lane) in node.conversation.lanes.iter_mut().enumerate() {
                lane.sent = if index == shown && node.retention >= Retention::Blocks { lane.entries.len() } else { 0 };
                lane.edits.clear();
            }
        }
        self.graph.needs_snapshot = false;
        self.sent_fields.clone_from(&self.fields);
    }
}

/// Copies a range of a node's blocks, or returns `None` if they are not kept. Tool calls are shortened unless `raw`.
fn blocks(node: &Node, range: Range<usize>, raw: bool) -> Option<Vec<Block>> {
    let page = node.conversation.shown().entries.iter().take(range.end).skip(range.start);
    let block = |entry| {
        let mut block = node.conversation.block(entry, &node.id);
        if !raw && let Body::Tool(tool) = &mut block.body {
            tool.shorten();
        }
        block
    };
    (node.retention >= Retention::Blocks).then(|| page.map(block).collect())
}

/// Adds a change for each of a node's blocks that was edited or added since the last drain.
fn block_changes(node: &Node, changes: &mut Vec<Change>) {
    let lane = node.conversation.shown();
    let added = (lane.sent..lane.entries.len()).map(|index| (index, BlockEdit::Replaced));
    for (index, edit) in lane.edits.iter().map(|(index, edit)| (*index, *edit)).chain(added) {
        let agent_id = node.id.clone();
        changes.push(match (edit, lane.text_at(index)) {
            (BlockEdit::Extended(length), Some(text)) => {
                Change::Text { agent_id, index, append: text[length..].to_owned() }
            }
            _ => Change::Block { agent_id, index, block: node.conversation.block(&lane.entries[index], &node.id) },
        });
    }
}
