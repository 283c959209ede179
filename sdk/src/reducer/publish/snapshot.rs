//! Returns the current session as a whole, or a part of it on demand. Neither affects the next drain.

use std::ops::Range;

use crate::ids::AgentId;
use crate::model::{Agent, AttachmentData, Block, Body, Session};
use crate::reducer::derive::refresh::SessionFields;
use crate::reducer::derive::team_view::TeamView;
use crate::reducer::graph::ROOT;
use crate::reducer::input::blocks::Entry;
use crate::reducer::input::conversation::Retention;
use crate::reducer::node::Node;
use crate::reducer::{Reducer, ReducerState};
use crate::scope::Scope;

impl Reducer {
    /// Returns a copy of the current session. This does not affect what the next [`drain`](Self::drain) returns.
    pub fn session(&mut self) -> Session {
        self.session_in(&Scope::full())
    }

    /// Consumes the reducer and returns its session. This saves the time and memory that a copy would take.
    pub fn into_session(mut self) -> Session {
        if let Some(export) = self.state.export {
            return export.session;
        }
        self.refresh();
        let mut session = self.state.session_without_agents();
        let graph = self.state.graph;
        let order = graph.drawing_order();
        let mut nodes = Vec::from_iter(graph.nodes.into_iter().map(Some));
        session.agents = order.into_iter().filter_map(|index| nodes[index].take()?.into_agent()).collect();
        session
    }

    /// Returns the current session with only the detail that `scope` asks for. The rest is not copied.
    pub fn session_in(&mut self, scope: &Scope) -> Session {
        if let Some(export) = &mut self.state.export {
            return export.session_in(scope);
        }
        self.refresh();
        let graph = &self.state.graph;
        let agent = |index: usize| {
            let node = &graph[index];
            let root = (index == ROOT).then(AgentId::root);
            let wanted = node.input.aliases.iter().chain([&node.id]).chain(&root).find(|id| scope.wants_blocks(id));
            let blocks = wanted.and_then(|id| node.blocks(0..usize::MAX, scope.wants_raw(id)));
            Some(Agent { blocks, ..node.agent()? })
        };
        let agents = graph.drawing_order().into_iter().filter_map(agent).collect();
        Session { agents, ..self.state.session_without_agents() }
    }

    /// Returns the agent's blocks in `range`, and the total number of its blocks.
    ///
    /// Returns `None` if the agent is not in the tree, or if the reducer's scope does not keep its blocks.
    pub fn blocks(&mut self, agent: &str, range: Range<usize>) -> Option<(Vec<Block>, usize)> {
        if let Some(export) = &self.state.export {
            return export.blocks(agent, range);
        }
        self.refresh();
        let graph = &self.state.graph;
        let node = graph.find(agent).map(|index| &graph[index]).filter(|node| node.derived.tree_position.is_some())?;
        Some((node.blocks(range, true)?, node.shown().len()))
    }

    /// Returns the content that an attachment's [`data_id`](crate::Attachment::data_id) stands for.
    ///
    /// Returns `None` if the id is unknown, or if the content was dropped to stay within
    /// [`MAX_ATTACHMENT_BYTES`](crate::limits::MAX_ATTACHMENT_BYTES).
    #[doc(alias = "image")]
    pub fn attachment(&self, data_id: &str) -> Option<AttachmentData> {
        match &self.state.export {
            Some(export) => export.attachments.get(data_id).cloned(),
            None => self.state.attachments.get(data_id).cloned(),
        }
    }
}

impl ReducerState {
    fn session_without_agents(&self) -> Session {
        let SessionFields { harness, title, cwd, diagnostics } = self.fields.clone();
        Session {
            schema_version: 1,
            id: self.graph[ROOT].id.to_string(),
            harness,
            title,
            cwd,
            agents: Vec::new(),
            files: self.files.items().to_vec(),
            teams: self.team_views.values().map(TeamView::team).collect(),
            diagnostics,
            index: Default::default(),
        }
    }
}

impl Node {
    /// The blocks that are shown, in order.
    pub(super) fn shown(&self) -> &[Entry] {
        self.derived.shown.entries(&self.input.conversation)
    }

    /// The public agent without its blocks: the view, and the long lists that are kept outside it.
    pub(super) fn agent(&self) -> Option<Agent> {
        Some(Agent {
            files_modified: self.derived.files.list.items().to_vec(),
            turns: self.derived.turns.list.items().to_vec(),
            ..Agent::clone(self.derived.view.as_ref()?)
        })
    }

    fn into_agent(mut self) -> Option<Agent> {
        let blocks = (self.input.retention >= Retention::Blocks).then(|| {
            let shown = self.shown().to_vec();
            shown.into_iter().map(|entry| self.input.conversation.take_block(entry, &self.id)).collect()
        });
        let files_modified = self.derived.files.list.into_items();
        Some(Agent { blocks, files_modified, turns: self.derived.turns.list.into_items(), ..*self.derived.view? })
    }

    /// Copies a range of the blocks, or returns `None` if they are not kept. Tool calls are shortened unless `raw`.
    fn blocks(&self, range: Range<usize>, raw: bool) -> Option<Vec<Block>> {
        let page = self.shown().iter().take(range.end).skip(range.start);
        let block = |&entry: &Entry| {
            let mut block = self.input.conversation.block(entry, &self.id);
            if !raw && let Body::Tool(tool) = &mut block.body {
                tool.shorten();
            }
            block
        };
        (self.input.retention >= Retention::Blocks).then(|| page.map(block).collect())
    }
}
