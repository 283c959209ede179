//! `LiveAgents`: the agents of a session that is known from hooks or from headless output. Both sources interleave the
//! calls of all agents, and each agent's calls are decoded as those in its transcript would be.

use std::collections::{HashMap, VecDeque};

use offshoot_sdk::event::{Link, Rank, SessionInfo};
use offshoot_sdk::limits::MAX_AGENTS;
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Source, ToolCallId};

use super::records::{Function, Record};
use super::state::QwenDecoder;
use crate::harness::Output;

/// More launches than can wait for their child at once. An older one never had a child.
const MAX_PENDING_LAUNCHES: usize = 1024;

pub(super) struct LiveAgents {
    source: Source,
    session: Option<String>,
    decoders: HashMap<AgentId, QwenDecoder>,
    /// The launches whose child has not been seen, oldest first.
    pending: VecDeque<PendingLaunch>,
}

pub(super) struct PendingLaunch {
    pub parent: AgentId,
    pub call: ToolCallId,
    pub agent_type: String,
}

impl LiveAgents {
    pub fn new(source: Source) -> Self {
        Self { source, session: None, decoders: HashMap::new(), pending: VecDeque::new() }
    }

    pub fn emit(&self, agent: &AgentId, rank: Rank, kind: impl Into<EventKind>, out: &mut Output<'_>) {
        out.emit(Event::new(agent, kind).source(self.source).rank(rank));
    }

    /// Whether a record belongs to the first session seen. The records of any other give a diagnostic.
    pub fn is_own_session(&mut self, id: Option<&str>, out: &mut Output<'_>) -> bool {
        let Some(id) = id else { return true };
        if self.session.is_none() {
            self.emit(&AgentId::root(), Rank::Normal, SessionInfo::new().id(id), out);
        }
        let is_own = self.session.get_or_insert_with(|| id.to_owned()) == id;
        if !is_own {
            out.report(DiagnosticKind::Orphaned, "the records of another session were left out");
        }
        is_own
    }

    pub fn knows(&self, agent: &AgentId) -> bool {
        self.decoders.contains_key(agent)
    }

    /// The agent's decoder, which is created on first use. `None` for a new agent once there are `MAX_AGENTS`.
    pub fn decoder(&mut self, agent: &AgentId) -> Option<&mut QwenDecoder> {
        if self.decoders.len() >= MAX_AGENTS && !self.knows(agent) {
            return None;
        }
        Some(
            self.decoders
                .entry(agent.clone())
                .or_insert_with(|| QwenDecoder::of_live_agent(agent.clone(), self.source)),
        )
    }

    /// Emits the start of a call, and remembers it if it is a launch.
    pub fn begin_call(&mut self, agent: &AgentId, call: Function<'_>, out: &mut Output<'_>) {
        let (Some(id), Some(decoder)) = (call.id.filled(), self.decoder(agent)) else { return };
        decoder.on_call(&Record::default(), 0, call, out);
        if let Some(agent_type) = decoder.calls.open(&id).and_then(|open| open.child_type.clone()) {
            if self.pending.len() == MAX_PENDING_LAUNCHES {
                self.pending.pop_front();
            }
            self.pending.push_back(PendingLaunch { parent: agent.clone(), call: id.into(), agent_type });
        }
    }

    /// Removes and returns the latest launch that has no child yet and that `matches`.
    pub fn take_launch(&mut self, matches: impl Fn(&PendingLaunch) -> bool) -> Option<PendingLaunch> {
        self.pending.remove(self.pending.iter().rposition(matches)?)
    }

    pub fn link(&self, child: &AgentId, launch: &PendingLaunch, out: &mut Output<'_>) {
        self.emit(child, Rank::Normal, Link::new(&launch.parent).call(launch.call.clone()), out);
    }
}
