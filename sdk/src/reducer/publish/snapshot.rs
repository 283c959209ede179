//! Returns the current session as a whole, or a page of one agent's blocks. Neither affects the next drain.

use std::ops::Range;

use crate::ids::AgentId;
use crate::model::{Agent, Block, Body, Session};
use crate::reducer::derive::refresh::SessionFields;
use crate::reducer::graph::ROOT;
use crate::reducer::input::conversation::Retention;
use crate::reducer::node::Node;
use crate::reducer::{Reducer, ReducerState};
use crate::scope::Scope;

impl SessionFields {
    fn into_session(self, id: String, agents: Vec<Agent>) -> Session {
        let Self { harness, title, cwd, files, teams, diagnostics } = self;
        Session { schema_version: 1, id, harness, title, cwd, agents, files, teams, diagnostics, index: <_>::default() }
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
            let Node { id, input, derived, .. } = *node;
            let Some(view) = derived.view else { continue };
            let blocks = (input.retention >= Retention::Blocks).then(|| input.conversation.into_blocks(&id));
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
            let wanted = node.input.aliases.iter().chain([&node.id]).chain(&root).find(|id| scope.wants_blocks(id));
            let blocks = wanted.and_then(|id| blocks(node, 0..usize::MAX, scope.wants_raw(id)));
            Some(Agent { blocks, ..Agent::clone(node.derived.view.as_ref()?) })
        };
        fields.into_session(graph[ROOT].id.to_string(), graph.order.iter().filter_map(agent).collect())
    }

    /// Returns the agent's blocks in `range`, and the total number of its blocks.
    ///
    /// Returns `None` if the agent is not in the tree, or if the reducer's scope does not keep its blocks.
    pub fn blocks(&mut self, agent: &str, range: Range<usize>) -> Option<(Vec<Block>, usize)> {
        self.refresh();
        let graph = &self.state.graph;
        let node = graph.find(agent).map(|index| &graph[index]).filter(|node| node.derived.tree_position.is_some())?;
        Some((blocks(node, range, true)?, node.input.conversation.shown().entries.len()))
    }
}

/// Copies a range of a node's blocks, or returns `None` if they are not kept. Tool calls are shortened unless `raw`.
fn blocks(node: &Node, range: Range<usize>, raw: bool) -> Option<Vec<Block>> {
    let page = node.input.conversation.shown().entries.iter().take(range.end).skip(range.start);
    let block = |entry| {
        let mut block = node.input.conversation.block(entry, &node.id);
        if !raw && let Body::Tool(tool) = &mut block.body {
            tool.shorten();
        }
        block
    };
    (node.input.retention >= Retention::Blocks).then(|| page.map(block).collect())
}
