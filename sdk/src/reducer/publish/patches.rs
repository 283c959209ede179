//! Returns what changed since the last drain as patches, by comparing the current state with what was sent.

use crate::model::Agent;
use crate::patch::{Change, Patch};
use crate::reducer::input::conversation::Retention;
use crate::reducer::input::lane::BlockEdit;
use crate::reducer::node::Node;
use crate::reducer::{Reducer, ReducerState};
use crate::scope::Scope;

impl Reducer {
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
            let earlier = node.sent.lane.map(usize::from).filter(|&lane| lane != node.input.conversation.shown_lane());
            earlier.is_some_and(|lane| node.input.conversation.lanes[lane].sent > 0)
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
}

impl ReducerState {
    /// Lists the changes since the last drain. Agents come first, parents before children, so that the client knows an
    /// agent before it receives the agent's blocks.
    fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        let nodes = || self.graph.order.iter().map(|&index| &self.graph[index]);
        for node in nodes().filter(|node| node.sent.view_outdated || node.sent.lane.is_none()) {
            let blocks = (node.input.retention >= Retention::Blocks).then(Vec::new);
            if let Some(view) = &node.derived.view {
                changes.push(Change::Agent { agent: Box::new(Agent { blocks, ..Agent::clone(view) }) });
            }
        }
        for node in nodes().filter(|node| node.input.retention >= Retention::Blocks) {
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
            let shown = node.input.conversation.shown_lane();
            node.sent.lane = Some(shown as u8);
            node.sent.view_outdated = false;
            for (index, lane) in node.input.conversation.lanes.iter_mut().enumerate() {
                lane.sent =
                    if index == shown && node.input.retention >= Retention::Blocks { lane.entries.len() } else { 0 };
                lane.edits.clear();
            }
        }
        self.graph.needs_snapshot = false;
        self.sent_fields.clone_from(&self.fields);
    }
}

/// Adds a change for each of a node's blocks that was edited or added since the last drain.
fn block_changes(node: &Node, changes: &mut Vec<Change>) {
    let lane = node.input.conversation.shown();
    let added = (lane.sent..lane.entries.len()).map(|index| (index, BlockEdit::Replaced));
    for (index, edit) in lane.edits.iter().map(|(index, edit)| (*index, *edit)).chain(added) {
        let agent_id = node.id.clone();
        changes.push(match (edit, lane.text_at(index)) {
            (BlockEdit::Extended(length), Some(text)) => {
                Change::Text { agent_id, index, append: text[length..].to_owned() }
            }
            _ => {
                Change::Block { agent_id, index, block: node.input.conversation.block(&lane.entries[index], &node.id) }
            }
        });
    }
}
