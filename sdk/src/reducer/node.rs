//! All that is known of one agent.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::conversation::{Conversation, Retention};
use super::ranked::{EventOrigin, LANES, Ranked, earliest};
use super::status_reports::{ReportedStatus, StatusReports};
use super::usage::AgentUsage;
use crate::event::{AgentInfo, Link, ProcessInfo, Rank};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Agent, AgentKind, Source, Status, Subtree};
use crate::time::Timestamp;

/// Follow-ups each name the child again. The best few are kept, since only the first launcher counts.
const MAX_LINKS: usize = 8;

#[derive(Debug)]
pub(super) struct Node {
    pub id: AgentId,
    pub aliases: BTreeSet<AgentId>,
    pub merged_into: Option<usize>,
    pub retention: Retention,
    /// Something has said that it exists.
    pub declared: bool,
    /// Events that came before that.
    pub waiting_events: usize,
    /// It has events after the time that the session is shown at.
    pub has_later_events: bool,
    /// A source said that it can be opened.
    pub ready: bool,
    /// It has shown that it can be opened, by speaking or by finishing.
    pub known_to_exist: bool,
    /// An ACP stream told of it, where no flag means that it can be opened.
    pub announced_over_acp: bool,
    pub has_content: bool,
    pub has_transcript: bool,
    pub attributes: AgentAttributes,
    /// Best first.
    pub links: Vec<(Reverse<Rank>, Option<Timestamp>, Link)>,
    pub status_reports: StatusReports,
    pub process: Option<(ProcessInfo, Option<Timestamp>)>,
    pub first_at: Option<Timestamp>,
    pub last_at: Option<Timestamp>,
    /// The earliest time at which another agent spoke of it.
    pub mentioned_at: Option<Timestamp>,
    pub arrival: u64,
    pub conversation: Conversation,
    pub usage_by_lane: [AgentUsage; LANES],
    pub files: BTreeSet<String>,

    /// Its view must be built again.
    pub dirty: bool,
    /// Absent while it is not in the tree.
    pub tree_position: Option<TreePosition>,
    pub children: Vec<usize>,
    pub derived: DerivedStatus,
    pub subtree: Subtree,
    pub view: Option<Box<Agent>>,
    /// The lane whose blocks a client has, once it has the agent at all.
    pub sent_lane: Option<usize>,
    pub view_unsent: bool,
}

#[derive(Debug, Default)]
pub(super) struct AgentAttributes {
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
pub(super) struct TreePosition {
    pub parent: Option<usize>,
    pub call_id: Option<ToolCallId>,
    /// The index of that call in the parent, once it has arrived.
    pub call: Option<usize>,
    /// Its parent is not known yet, and the root stands in.
    pub parent_unknown: bool,
    pub order: usize,
    pub depth: usize,
}

/// What follows for a node from the clock and from its relatives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct DerivedStatus {
    pub status: Status,
    pub evidence: Option<ReportedStatus>,
    /// Its process is gone, or it has long been silent with nothing to vouch for it.
    pub gone: bool,
    pub process: Option<(ProcessInfo, Option<Timestamp>)>,
    pub cwd: Option<Arc<str>>,
}

impl Node {
    pub fn new(id: AgentId, arrival: u64, retention: Retention) -> Self {
        Self {
            id,
            aliases: BTreeSet::new(),
            merged_into: None,
            retention,
            declared: false,
            waiting_events: 0,
            has_later_events: false,
            ready: false,
            known_to_exist: false,
            announced_over_acp: false,
            has_content: false,
            has_transcript: false,
            attributes: AgentAttributes::default(),
            links: Vec::new(),
            status_reports: StatusReports::default(),
            process: None,
            first_at: None,
            last_at: None,
            mentioned_at: None,
            arrival,
            conversation: Conversation::default(),
            usage_by_lane: Default::default(),
            files: BTreeSet::new(),
            dirty: true,
            tree_position: None,
            children: Vec::new(),
            derived: DerivedStatus { status: Status::Running, evidence: None, gone: false, process: None, cwd: None },
            subtree: Subtree::default(),
            view: None,
            sent_lane: None,
            view_unsent: false,
        }
    }

    pub fn is_visible(&self) -> bool {
        self.declared && self.merged_into.is_none() && !(self.has_later_events && self.started_at().is_none())
    }

    pub fn is_provisional(&self) -> bool {
        self.attributes.provisional.get() == Some(&true)
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        self.first_at.or(self.mentioned_at)
    }

    pub fn kind(&self) -> AgentKind {
        match self.attributes.kind.get() {
            _ if self.tree_position.as_ref().is_some_and(|position| position.parent.is_none()) => AgentKind::Root,
            Some(AgentKind::Root) | None => AgentKind::Subagent,
            Some(kind) => *kind,
        }
    }

    /// The account of the best lane that knows of any cost.
    pub fn usage(&self) -> Option<&AgentUsage> {
        self.usage_by_lane.iter().rfind(|usage| !usage.requests.is_empty() || usage.has_gap)
    }

    /// Notes the time of an event, and returns whether the agent now starts at another time.
    pub fn record_time(&mut self, origin: EventOrigin) -> bool {
        let before = self.started_at();
        match origin.source {
            Source::Process => {}
            Source::Parent => self.mentioned_at = earliest(self.mentioned_at, origin.at),
            _ => (self.first_at, self.last_at) = (earliest(self.first_at, origin.at), self.last_at.max(origin.at)),
        }
        before != self.started_at()
    }

    pub fn mark_has_content(&mut self, origin: EventOrigin) {
        self.has_content = true;
        self.known_to_exist |= origin.source != Source::Acp;
    }

    pub fn describe(&mut self, info: AgentInfo, origin: EventOrigin) {
        let attributes = &mut self.attributes;
        attributes.kind.offer(origin, info.kind);
        attributes.agent_type.offer(origin, info.agent_type.filter(|text| !text.is_empty()));
        attributes.description.offer(origin, info.description.filter(|text| !text.is_empty()));
        attributes.name.offer(origin, info.name.filter(|text| !text.is_empty()));
        attributes.model.offer(origin, info.model.filter(|text| !text.is_empty()));
        attributes.cwd.offer(origin, info.cwd.filter(|text| !text.is_empty()).map(Arc::from));
        attributes.background.offer(origin, info.background);
        attributes.position.offer(origin, info.position);
        attributes.provisional.offer(origin, info.provisional);
    }

    /// Returns whether the link is news.
    pub fn add_link(&mut self, link: Link, rank: Rank, at: Option<Timestamp>) -> bool {
        let ranked_link = (Reverse(rank), at, link);
        let Err(position) = self.links.binary_search(&ranked_link) else { return false };
        self.links.reserve_exact(1);
        self.links.insert(position, ranked_link);
        if self.links.len() > MAX_LINKS {
            // A link with a call says more than one without, so it is the last to go.
            let without_call = (1..self.links.len()).rfind(|&index| self.links[index].2.call.is_none());
            self.links.remove(without_call.unwrap_or(MAX_LINKS));
        }
        true
    }

    /// Takes in a node that turned out to be the same agent.
    pub fn absorb(&mut self, other: Node) {
        self.aliases.extend(other.aliases.into_iter().chain([other.id]));
        self.retention = self.retention.max(other.retention);
        self.declared |= other.declared;
        self.has_later_events |= other.has_later_events;
        self.ready |= other.ready;
        self.known_to_exist |= other.known_to_exist;
        self.announced_over_acp |= other.announced_over_acp;
        self.has_content |= other.has_content;
        self.has_transcript |= other.has_transcript;
        self.attributes.absorb(other.attributes);
        for (Reverse(rank), at, link) in other.links {
            self.add_link(link, rank, at);
        }
        self.status_reports.absorb(other.status_reports);
        self.process = self.process.or(other.process);
        self.first_at = earliest(self.first_at, other.first_at);
        self.last_at = self.last_at.max(other.last_at);
        self.mentioned_at = earliest(self.mentioned_at, other.mentioned_at);
        self.arrival = self.arrival.min(other.arrival);
        self.conversation.absorb(other.conversation, self.retention);
        for (usage, theirs) in self.usage_by_lane.iter_mut().zip(other.usage_by_lane) {
            let last_model = usage.last_model.take().or(theirs.last_model);
            theirs.requests.into_iter().for_each(|(request, tokens)| usage.record(request, tokens));
            usage.last_model = last_model;
            usage.has_gap |= theirs.has_gap;
        }
        self.files.extend(other.files);
        self.dirty = true;
    }
}

impl AgentAttributes {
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
