//! All that is known of one agent.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::account::Account;
use super::conversation::{Conversation, Keep};
use super::ranked::{LANES, Origin, Ranked, earliest};
use super::testimony::{Report, Testimony};
use crate::event::{AgentInfo, Link, ProcessInfo, Rank};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Agent, AgentKind, Source, Status, Subtree};
use crate::time::Timestamp;

/// Follow-ups each name the child again. The best few are kept, since only the first launcher counts.
const KEPT_LINKS: usize = 8;

#[derive(Debug)]
pub(super) struct Node {
    pub id: AgentId,
    pub aliases: BTreeSet<AgentId>,
    pub merged_into: Option<usize>,
    pub keep: Keep,
    /// Something has said that it exists.
    pub declared: bool,
    /// Events that came before that.
    pub waiting_events: usize,
    /// It has events after the time that the session is shown at.
    pub has_future: bool,
    /// A source said that it can be opened.
    pub ready: bool,
    /// It has shown that it can be opened, by speaking or by finishing.
    pub evident: bool,
    /// An ACP stream told of it, where no flag means that it can be opened.
    pub streamed: bool,
    pub spoke: bool,
    pub has_transcript: bool,
    pub facts: Facts,
    /// Best first.
    pub links: Vec<(Reverse<Rank>, Option<Timestamp>, Link)>,
    pub testimony: Testimony,
    pub process: Option<(ProcessInfo, Option<Timestamp>)>,
    pub first_at: Option<Timestamp>,
    pub last_at: Option<Timestamp>,
    /// The earliest time at which another agent spoke of it.
    pub mentioned_at: Option<Timestamp>,
    pub arrival: u64,
    pub conversation: Conversation,
    pub accounts: [Account; LANES],
    pub files: BTreeSet<String>,

    /// Its view must be built again.
    pub dirty: bool,
    /// Absent while it is not in the tree.
    pub place: Option<Place>,
    pub children: Vec<usize>,
    pub standing: Standing,
    pub subtree: Subtree,
    pub view: Option<Box<Agent>>,
    /// The lane whose blocks a client has, once it has the agent at all.
    pub sent_lane: Option<usize>,
    pub view_unsent: bool,
}

#[derive(Debug, Default)]
pub(super) struct Facts {
    pub kind: Ranked<AgentKind>,
    pub agent_type: Ranked<String>,
    pub description: Ranked<String>,
    pub name: Ranked<String>,
    pub model: Ranked<String>,
    pub cwd: Ranked<Arc<str>>,
    pub background: Ranked<bool>,
    pub position: Ranked<u64>,
    pub provisional: Ranked<bool>,
    pub report: Ranked<String>,
}

/// Where a node hangs in the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub parent: Option<usize>,
    pub call_id: Option<ToolCallId>,
    /// The index of that call in the parent, once it has arrived.
    pub call: Option<usize>,
    /// Its parent is not known yet, and the root stands in.
    pub fostered: bool,
    pub order: usize,
    pub depth: usize,
}

/// What follows for a node from the clock and from its relatives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Standing {
    pub status: Status,
    pub report: Option<Report>,
    /// Its process is gone, or it has long been silent with nothing to vouch for it.
    pub gone: bool,
    pub process: Option<(ProcessInfo, Option<Timestamp>)>,
    pub cwd: Option<Arc<str>>,
}

impl Node {
    pub fn new(id: AgentId, arrival: u64, keep: Keep) -> Self {
        Self {
            id,
            aliases: BTreeSet::new(),
            merged_into: None,
            keep,
            declared: false,
            waiting_events: 0,
            has_future: false,
            ready: false,
            evident: false,
            streamed: false,
            spoke: false,
            has_transcript: false,
            facts: Facts::default(),
            links: Vec::new(),
            testimony: Testimony::default(),
            process: None,
            first_at: None,
            last_at: None,
            mentioned_at: None,
            arrival,
            conversation: Conversation::default(),
            accounts: Default::default(),
            files: BTreeSet::new(),
            dirty: true,
            place: None,
            children: Vec::new(),
            standing: Standing { status: Status::Running, report: None, gone: false, process: None, cwd: None },
            subtree: Subtree::default(),
            view: None,
            sent_lane: None,
            view_unsent: false,
        }
    }

    pub fn is_visible(&self) -> bool {
        self.declared && self.merged_into.is_none() && !(self.has_future && self.started_at().is_none())
    }

    pub fn is_provisional(&self) -> bool {
        self.facts.provisional.get() == Some(&true)
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        self.first_at.or(self.mentioned_at)
    }

    pub fn kind(&self) -> AgentKind {
        match self.facts.kind.get() {
            _ if self.place.as_ref().is_some_and(|place| place.parent.is_none()) => AgentKind::Root,
            Some(AgentKind::Root) | None => AgentKind::Subagent,
            Some(kind) => *kind,
        }
    }

    /// The account of the best lane that knows of any cost.
    pub fn account(&self) -> Option<&Account> {
        self.accounts.iter().rfind(|account| !account.charges.is_empty() || account.has_gap)
    }

    /// Notes the time of an event, and returns whether the agent now starts at another time.
    pub fn stamp(&mut self, origin: Origin) -> bool {
        let before = self.started_at();
        match origin.source {
            Source::Process => {}
            Source::Parent => self.mentioned_at = earliest(self.mentioned_at, origin.at),
            _ => (self.first_at, self.last_at) = (earliest(self.first_at, origin.at), self.last_at.max(origin.at)),
        }
        before != self.started_at()
    }

    pub fn note_speech(&mut self, origin: Origin) {
        self.spoke = true;
        self.evident |= origin.source != Source::Acp;
    }

    pub fn describe(&mut self, info: AgentInfo, origin: Origin) {
        let facts = &mut self.facts;
        facts.kind.offer(origin, info.kind);
        facts.agent_type.offer(origin, info.agent_type.filter(|text| !text.is_empty()));
        facts.description.offer(origin, info.description.filter(|text| !text.is_empty()));
        facts.name.offer(origin, info.name.filter(|text| !text.is_empty()));
        facts.model.offer(origin, info.model.filter(|text| !text.is_empty()));
        facts.cwd.offer(origin, info.cwd.filter(|text| !text.is_empty()).map(Arc::from));
        facts.background.offer(origin, info.background);
        facts.position.offer(origin, info.position);
        facts.provisional.offer(origin, info.provisional);
    }

    /// Returns whether the link is news.
    pub fn link(&mut self, link: Link, rank: Rank, at: Option<Timestamp>) -> bool {
        let claim = (Reverse(rank), at, link);
        let Err(place) = self.links.binary_search(&claim) else { return false };
        self.links.reserve_exact(1);
        self.links.insert(place, claim);
        if self.links.len() > KEPT_LINKS {
            // A link with a call says more than one without, so it is the last to go.
            let spare = (1..self.links.len()).rfind(|&index| self.links[index].2.call.is_none());
            self.links.remove(spare.unwrap_or(KEPT_LINKS));
        }
        true
    }

    /// Takes in a node that turned out to be the same agent.
    pub fn absorb(&mut self, other: Node) {
        self.aliases.extend(other.aliases.into_iter().chain([other.id]));
        self.keep = self.keep.max(other.keep);
        self.declared |= other.declared;
        self.has_future |= other.has_future;
        self.ready |= other.ready;
        self.evident |= other.evident;
        self.streamed |= other.streamed;
        self.spoke |= other.spoke;
        self.has_transcript |= other.has_transcript;
        self.facts.absorb(other.facts);
        for (Reverse(rank), at, link) in other.links {
            self.link(link, rank, at);
        }
        self.testimony.absorb(other.testimony);
        self.process = self.process.or(other.process);
        self.first_at = earliest(self.first_at, other.first_at);
        self.last_at = self.last_at.max(other.last_at);
        self.mentioned_at = earliest(self.mentioned_at, other.mentioned_at);
        self.arrival = self.arrival.min(other.arrival);
        self.conversation.absorb(other.conversation, self.keep);
        for (account, theirs) in self.accounts.iter_mut().zip(other.accounts) {
            let last_model = account.last_model.take().or(theirs.last_model);
            theirs.charges.into_iter().for_each(|(request, charge)| account.charge(request, charge));
            account.last_model = last_model;
            account.has_gap |= theirs.has_gap;
        }
        self.files.extend(other.files);
        self.dirty = true;
    }
}

impl Facts {
    fn absorb(&mut self, other: Self) {
        self.kind.absorb(other.kind);
        self.agent_type.absorb(other.agent_type);
        self.description.absorb(other.description);
        self.name.absorb(other.name);
        self.model.absorb(other.model);
        self.cwd.absorb(other.cwd);
        self.background.absorb(other.background);
        self.position.absorb(other.position);
        self.report.absorb(other.report);
    }
}
