//! Turns a reducer's session into an `Export`, and lets a reducer show an export in place of the result of events.
//!
//! An export is not taken apart into events. That would apply this release's rules and prices to it again, and it would
//! no longer show what its sender saw.

use std::ops::Range;

use super::input::attachments::AttachmentStore;
use super::{Reducer, Request};
use crate::ids::AgentId;
use crate::model::{Agent, Block, Body, Export, ExportedRequest, Session};
use crate::present::Translation;
use crate::scope::Scope;
use crate::time::Timestamp;

impl Reducer {
    /// Returns the session with all that is needed to show it elsewhere.
    ///
    /// The export has only the detail that the reducer's scope keeps. Call [`set_now`](Self::set_now) first.
    ///
    /// ```
    /// use offshoot_sdk::event::{Event, TextUpdate};
    /// use offshoot_sdk::{AgentId, Reducer};
    ///
    /// let mut reducer = Reducer::new();
    /// reducer.apply(Event::new(AgentId::root(), TextUpdate::user("Hello")));
    /// let export = reducer.export();
    ///
    /// let mut elsewhere = Reducer::new();
    /// elsewhere.apply(Event::new(AgentId::root(), export.clone()));
    /// assert_eq!(elsewhere.session(), export.session);
    /// ```
    #[doc(alias("save", "share"))]
    pub fn export(&mut self) -> Export {
        if let Some(export) = self.opened_export() {
            return export.clone();
        }
        complete(self.session(), self.exported_requests(), &self.state.attachments, self.now)
    }

    /// Consumes the reducer and returns its [`export`](Self::export). This saves the time and memory of a copy.
    pub fn into_export(mut self) -> Export {
        if let Some(export) = self.state.export {
            return *export;
        }
        let requests = self.exported_requests();
        let attachments = std::mem::take(&mut self.state.attachments);
        let now = self.now;
        complete(self.into_session(), requests, &attachments, now)
    }

    fn exported_requests(&mut self) -> Vec<ExportedRequest> {
        let mut requests: Vec<_> = self.requests().map(ExportedRequest::of).collect();
        requests.sort_by(|a, b| (a.at, &a.id, &a.agent_id).cmp(&(b.at, &b.id, &b.agent_id)));
        requests
    }

    /// Returns the export that this reducer shows, if it was given one in an [`Export`](crate::EventKind::Export)
    /// event. Such a session never changes.
    pub fn opened_export(&self) -> Option<&Export> {
        self.state.export.as_deref()
    }

    pub(super) fn open_export(&mut self, mut export: Box<Export>) {
        self.reset();
        Translation::of_stored(&export.session, &self.catalog).session(&mut export.session);
        for agent in &mut export.session.agents {
            reduce_to(self.scope(), agent);
        }
        self.state.graph.needs_snapshot = true;
        self.state.export = Some(export);
    }
}

/// Makes the export of a session, with the content of those attachments that its blocks refer to.
fn complete(
    session: Session,
    requests: Vec<ExportedRequest>,
    store: &AttachmentStore,
    now: Option<Timestamp>,
) -> Export {
    let attachments = session.agents.iter().flat_map(Agent::blocks).flat_map(Block::attachments);
    let data_ids = attachments.filter_map(|attachment| attachment.data_id.as_ref());
    let attachments = data_ids.filter_map(|id| Some((id.clone(), store.get(id)?.clone()))).collect();
    Export { requests, attachments, ..Export::new(session, now) }
}

impl Export {
    /// The blocks are taken out while the rest is copied, so that those outside the scope are not copied for nothing.
    pub(super) fn session_in(&mut self, scope: &Scope) -> Session {
        let all_blocks: Vec<_> = self.session.agents.iter_mut().map(|agent| agent.blocks.take()).collect();
        let mut session = self.session.clone();
        for ((copy, agent), blocks) in session.agents.iter_mut().zip(&mut self.session.agents).zip(all_blocks) {
            if id_in_scope(scope, agent).is_some() {
                copy.blocks.clone_from(&blocks);
                reduce_to(scope, copy);
            }
            agent.blocks = blocks;
        }
        session
    }

    pub(super) fn blocks(&self, agent: &str, range: Range<usize>) -> Option<(Vec<Block>, usize)> {
        let blocks = self.session.agent(agent)?.blocks.as_ref()?;
        Some((blocks.iter().take(range.end).skip(range.start).cloned().collect(), blocks.len()))
    }
}

/// The id or alias under which `scope` asks for the agent's blocks, if it does.
fn id_in_scope(scope: &Scope, agent: &Agent) -> Option<AgentId> {
    let root = agent.parent_id.is_none().then(AgentId::root);
    agent.aliases.iter().chain([&agent.id]).chain(&root).find(|id| scope.wants_blocks(id)).cloned()
}

/// Removes the detail that `scope` does not ask for.
fn reduce_to(scope: &Scope, agent: &mut Agent) {
    match id_in_scope(scope, agent) {
        None => agent.blocks = None,
        Some(id) if scope.wants_raw(&id) => {}
        Some(_) => {
            for block in agent.blocks.iter_mut().flatten() {
                if let Body::Tool(tool) = &mut block.body {
                    tool.shorten();
                }
            }
        }
    }
}

impl ExportedRequest {
    fn of(request: Request<'_>) -> Self {
        let Request { id, agent_id, model, at, tokens, exact, cost } = request;
        let model = model.map(str::to_owned);
        Self { id: id.to_owned(), agent_id: agent_id.clone(), model, at, tokens, exact, cost }
    }

    /// The same request, as [`Reducer::requests`] gives it.
    pub fn as_request(&self) -> Request<'_> {
        let Self { ref id, ref agent_id, ref model, at, tokens, exact, cost } = *self;
        Request { id, agent_id, model: model.as_deref(), at, tokens, exact, cost }
    }
}
