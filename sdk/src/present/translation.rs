//! `Translation`: changes the labels in a session or a patch from one language to another.

use super::{Catalog, headline};
use crate::model::{Agent, AgentKind, Block, Body, ChildlessLaunch, Detail, Session, Status};
use crate::patch::{Change, Patch};

/// Changes the labels that a reducer has written into another language, so that one reducer can serve readers of
/// several languages. Text from the conversation is never changed.
///
/// Heartbeats are not translated. Make them with a [`Pulse`](crate::liveness::Pulse) for each language.
///
/// ```
/// use offshoot_sdk::{Catalog, Reducer, Translation};
///
/// let mut session = Reducer::new().session();
/// Translation::new(&Catalog::english(), &Catalog::chinese()).session(&mut session);
/// assert_eq!(session, Reducer::new().catalog(Catalog::chinese()).session());
/// ```
#[derive(Clone, Debug)]
#[doc(alias("localize", "i18n", "language"))]
pub struct Translation {
    source: Catalog,
    target: Catalog,
    /// The two catalogs are equal, so there is nothing to change.
    is_identity: bool,
}

impl Translation {
    /// A translation from the reducer's catalog, `source`, to `target`.
    pub fn new(source: &Catalog, target: &Catalog) -> Self {
        Self { source: source.clone(), target: target.clone(), is_identity: source == target }
    }

    /// A translation for a session that was stored, and so does not come with its catalog.
    pub(crate) fn of_stored(session: &Session, target: &Catalog) -> Self {
        // The labels may be in a language that is not built in, so they are always made again.
        Self { source: Self::language_of(session), target: target.clone(), is_identity: false }
    }

    /// The built-in catalog that a session's labels come from, or else English.
    pub(crate) fn language_of(session: &Session) -> Catalog {
        let root = session.root();
        Some(Catalog::chinese()).filter(|catalog| catalog.badge(root.kind) == root.badge).unwrap_or_default()
    }

    /// The catalog that labels are translated into.
    pub fn target(&self) -> &Catalog {
        &self.target
    }

    /// The label of a status in the target language.
    pub fn status_label(&self, status: Status) -> String {
        self.target.status(status)
    }

    /// Translates all labels in a session.
    pub fn session(&self, session: &mut Session) {
        for agent in &mut session.agents {
            self.agent(agent);
        }
    }

    /// Translates all labels in a patch.
    pub fn patch(&self, patch: &mut Patch) {
        match &mut patch.change {
            Change::Snapshot { session } => self.session(session),
            Change::Agent { agent } => self.agent(agent),
            Change::AgentUpdate { agent, launches, .. } if !self.is_identity => {
                self.agent(agent);
                for launch in launches.iter_mut().flat_map(|edit| &mut edit.insert) {
                    self.launch(launch);
                }
            }
            Change::Block { block, .. } | Change::ToolUpdate { block, .. } => self.block(block),
            _ => {}
        }
    }

    /// Translates the labels of an agent, its launches and its blocks.
    pub fn agent(&self, agent: &mut Agent) {
        if self.is_identity {
            return;
        }
        agent.badge = self.target.badge(agent.kind).to_owned();
        agent.status_label = self.target.status(agent.status);
        self.title(&mut agent.title, agent.kind, &[&agent.description, &agent.name, &agent.agent_type]);
        if let Some(detail) = &mut agent.detail {
            self.detail(detail);
        }
        for launch in &mut agent.launches {
            self.launch(launch);
        }
        for block in agent.blocks.iter_mut().flatten() {
            self.block(block);
        }
    }

    /// Translates the label of a block, if it has one.
    pub fn block(&self, block: &mut Block) {
        if !self.is_identity
            && let Body::Tool(tool) = &mut block.body
            && let Some(detail) = &mut tool.detail
        {
            self.detail(detail);
        }
    }

    fn launch(&self, launch: &mut ChildlessLaunch) {
        self.title(&mut launch.title, AgentKind::Subagent, &[&launch.description, &launch.agent_type]);
        self.detail(&mut launch.detail);
    }

    /// An agent that nothing describes has the name of its kind as its title. Only such a title is a label. A child
    /// whose description happens to be "Subagent" keeps that title.
    fn title(&self, title: &mut String, kind: AgentKind, own_texts: &[&Option<String>]) {
        let gives_title = |text: &&Option<String>| text.as_deref().and_then(headline).as_ref() == Some(&*title);
        if title == self.source.badge(kind) && !own_texts.iter().any(gives_title) {
            self.target.badge(kind).clone_into(title);
        }
    }

    fn detail(&self, detail: &mut Detail) {
        // This is the one label that does not follow from the reason.
        const COMPLETED: &str = "detail.completed";
        detail.label = if !detail.enabled && detail.label == self.source.get(COMPLETED) {
            self.target.get(COMPLETED).to_owned()
        } else {
            Detail::new(detail.reason, &self.target).label
        };
    }
}
