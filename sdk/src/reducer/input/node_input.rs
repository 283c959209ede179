//! `NodeInput`, the part of a node that stores what events have said about its agent.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::conversation::{Conversation, Retention};
use super::ranked::{EventOrigin, LIVE_LANE, Ranked, SOURCE_LANES, earliest};
use super::status_reports::StatusReports;
use super::turns::TurnLog;
use super::usage::AgentUsage;
use crate::event::{AgentInfo, AgentState, Link, ProcessInfo, Rank};
use crate::ids::AgentId;
use crate::model::{AgentKind, ContextWindow, Mode, ReportedCost, Source, Turn};
use crate::time::Timestamp;

/// The most links that a node keeps. Each follow-up message to a child links it again, but only the first launcher
/// becomes its parent, so a few links are enough.
const MAX_LINKS: usize = 8;

/// The most processes and connections whose state a node keeps. A session rarely has more than two at a time.
const MAX_PROCESSES: usize = 16;

/// What events have said about one agent.
#[derive(Debug)]
pub(in crate::reducer) struct NodeInput {
    pub aliases: BTreeSet<AgentId>,
    pub retention: Retention,
    /// Whether an `Agent`, `Link` or `Ready` event has announced the agent.
    pub declared: bool,
    /// How many events arrived for the agent while it was not declared.
    pub waiting_events: usize,
    /// Whether the agent has events after the reducer's `as_of` time.
    pub has_later_events: bool,
    /// Whether a `Ready` event said that the agent's session can be opened.
    pub ready: bool,
    /// Whether a source other than ACP has given content or a `completed` status for the agent. Either one proves that
    /// its session can be opened.
    pub known_to_exist: bool,
    /// Whether an ACP stream declared the agent. In ACP, a child without a readiness flag can be opened.
    pub announced_over_acp: bool,
    /// Whether any text, tool call, plan or usage has arrived for the agent.
    pub has_content: bool,
    /// Whether some of that content came from the agent's own transcript.
    pub has_transcript: bool,
    pub attributes: AgentAttributes,
    /// The links to possible parents, best first: by highest rank, and then by earliest time.
    pub links: Vec<(Reverse<Rank>, Option<Timestamp>, Link)>,
    pub status_reports: StatusReports,
    /// The last known state of each process or connection that has run the agent, and when it was observed.
    processes: Vec<(ProcessInfo, Option<Timestamp>)>,
    pub turn_logs: [TurnLog; SOURCE_LANES],
    /// The turns that a source has stated exactly, by index.
    pub stated_turns: BTreeMap<usize, Turn>,
    /// Boxed, because only agents with a live source or a recent transcript have any.
    pub state: Option<Box<StateValues>>,
    /// The time of the agent's first event, not counting events from its parent or about its process.
    pub first_at: Option<Timestamp>,
    /// The time of the last such event.
    pub last_at: Option<Timestamp>,
    /// The earliest time at which another agent's transcript mentioned this agent.
    pub mentioned_at: Option<Timestamp>,
    /// The reducer's event count when the node was created. It orders siblings that have no timestamps.
    pub arrival: u64,
    pub conversation: Conversation,
    pub usage_by_lane: [AgentUsage; SOURCE_LANES],
    pub files: BTreeSet<String>,
    /// The files that were added since the lists of files were last built.
    pub new_files: Vec<String>,
}

/// The descriptive fields of an agent. Each field keeps the value from its best source.
#[derive(Debug, Default)]
pub(in crate::reducer) struct AgentAttributes {
    pub kind: Ranked<AgentKind>,
    pub agent_type: Ranked<String>,
    pub description: Ranked<String>,
    pub name: Ranked<String>,
    pub model: Ranked<String>,
    pub cwd: Ranked<Arc<str>>,
    pub background: Ranked<bool>,
    pub position: Ranked<u64>,
    pub provisional: Ranked<bool>,
    /// The agent's final answer, where a source gives one apart from the last reply.
    pub report: Ranked<String>,
}

/// The values of an agent that change while it works. A live source knows them first, so its value wins over the
/// files'.
#[derive(Debug, Default)]
pub(in crate::reducer) struct StateValues {
    pub context_window: Ranked<ContextWindow>,
    pub mode: Ranked<String>,
    pub modes: Ranked<Vec<Mode>>,
    pub reported_cost: Ranked<ReportedCost>,
}

impl NodeInput {
    pub fn new(arrival: u64, retention: Retention) -> Self {
        Self {
            aliases: BTreeSet::new(),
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
            processes: Vec::new(),
            turn_logs: Default::default(),
            stated_turns: BTreeMap::new(),
            state: None,
            first_at: None,
            last_at: None,
            mentioned_at: None,
            arrival,
            conversation: Conversation::default(),
            usage_by_lane: Default::default(),
            files: BTreeSet::new(),
            new_files: Vec::new(),
        }
    }

    pub fn is_provisional(&self) -> bool {
        self.attributes.provisional.get() == Some(&true)
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        self.first_at.or(self.mentioned_at)
    }

    /// The usage from the best lane that has any. Lanes are never added together, because they describe the same
    /// requests.
    pub fn usage(&self) -> Option<&AgentUsage> {
        Some(&self.usage_by_lane[self.usage_lane()?])
    }

    pub fn usage_lane(&self) -> Option<usize> {
        self.usage_by_lane.iter().rposition(|usage| !usage.requests.is_empty() || usage.has_gap)
    }

    /// Records the time of an event. Returns whether the agent's start time changed, which can reorder siblings.
    pub fn record_time(&mut self, origin: EventOrigin) -> bool {
        let before = (self.first_at, self.started_at());
        match origin.source {
            Source::Process => {}
            Source::Parent => self.mentioned_at = earliest(self.mentioned_at, origin.at),
            _ => {
                self.first_at = earliest(self.first_at, origin.at);
                self.last_at = self.last_at.max(origin.at);
            }
        }
        before != (self.first_at, self.started_at())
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

    pub fn update_state(&mut self, state: AgentState, mut origin: EventOrigin) {
        if origin.lane() == LIVE_LANE {
            origin.rank = Rank::Strong;
        }
        let values = self.state.get_or_insert_default();
        values.context_window.offer(origin, state.context_window);
        values.mode.offer(origin, state.mode);
        values.modes.offer(origin, state.modes);
        // JSON has no spelling for a number that is not finite.
        values.reported_cost.offer(origin, state.reported_cost.filter(|cost| cost.amount.is_finite()));
    }

    pub fn record_process(&mut self, process: ProcessInfo, at: Option<Timestamp>) {
        self.processes.retain(|(known, _)| known.id != process.id);
        if self.processes.len() == MAX_PROCESSES {
            let first_ended = self.processes.iter().position(|(known, _)| !known.alive);
            self.processes.remove(first_ended.unwrap_or(0));
        }
        self.processes.push((process, at));
    }

    /// The live process that started first or, if none is alive, the one that ended last.
    pub fn process(&self) -> Option<(ProcessInfo, Option<Timestamp>)> {
        let alive = self.processes.iter().filter(|(process, _)| process.alive).min_by_key(|(process, _)| process.since);
        alive.or_else(|| self.processes.iter().max_by_key(|(_, at)| *at)).copied()
    }

    pub fn add_file(&mut self, path: String) {
        if !self.files.contains(&path) {
            self.new_files.push(path.clone());
            self.files.insert(path);
        }
    }

    /// Adds a link in sorted order. Returns false if the node already has the same link with the same rank and time.
    pub fn add_link(&mut self, link: Link, rank: Rank, at: Option<Timestamp>) -> bool {
        let ranked_link = (Reverse(rank), at, link);
        let Err(position) = self.links.binary_search(&ranked_link) else { return false };
        self.links.reserve_exact(1);
        self.links.insert(position, ranked_link);
        if self.links.len() > MAX_LINKS {
            // A link that names a call says more than a link without one, so drop a link without one first. The best
            // link, at index 0, is always kept.
            let without_call = (1..self.links.len()).rfind(|&index| self.links[index].2.call.is_none());
            self.links.remove(without_call.unwrap_or(MAX_LINKS));
        }
        true
    }

    /// Adds what events said about another node, after the two turned out to be the same agent.
    pub fn absorb(&mut self, other: Self) {
        self.aliases.extend(other.aliases);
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
        if self.processes.is_empty() {
            self.processes = other.processes;
        }
        for (log, theirs) in self.turn_logs.iter_mut().zip(other.turn_logs) {
            log.absorb(theirs);
        }
        self.stated_turns.extend(other.stated_turns);
        if let Some(theirs) = other.state {
            let values = self.state.get_or_insert_default();
            values.context_window.absorb(theirs.context_window);
            values.mode.absorb(theirs.mode);
            values.modes.absorb(theirs.modes);
            values.reported_cost.absorb(theirs.reported_cost);
        }
        self.first_at = earliest(self.first_at, other.first_at);
        self.last_at = self.last_at.max(other.last_at);
        self.mentioned_at = earliest(self.mentioned_at, other.mentioned_at);
        self.arrival = self.arrival.min(other.arrival);
        self.conversation.absorb(other.conversation, self.retention);
        for (usage, theirs) in self.usage_by_lane.iter_mut().zip(other.usage_by_lane) {
            let last_model = usage.last_model.take().or(theirs.last_model);
            for (request_id, tokens) in theirs.requests {
                usage.record(request_id, tokens);
            }
            usage.last_model = last_model;
            usage.has_gap |= theirs.has_gap;
            usage.stated_cost = usage.stated_cost.take().or(theirs.stated_cost);
        }
        for path in other.files {
            self.add_file(path);
        }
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
