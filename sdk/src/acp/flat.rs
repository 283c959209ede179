//! Flat children: agents whose updates come on an ancestor's session, tagged with their launch.

use foldhash::HashMap;

use super::Normalizer;
use super::updates::ParsedUpdate;
use crate::event::{AgentInfo, Event, Link, Rank};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Launch, Source, Status};

#[derive(Debug, Default)]
pub(super) struct LaunchState {
    pub agent_type: Option<String>,
    pub background: bool,
    pub child: Option<AgentId>,
    /// It stands for a native announcement, so its child's state ends it.
    pub native: bool,
}

#[derive(Debug, Default)]
pub(super) struct LaunchIndex {
    states: HashMap<(AgentId, ToolCallId), LaunchState>,
    /// Whose launch a tag means. Ids repeat between agents, and a tag has only the id.
    owners: HashMap<ToolCallId, AgentId>,
    /// Each child's parent and, once known, its launch.
    pub parents: HashMap<AgentId, (AgentId, Option<ToolCallId>)>,
}

impl LaunchIndex {
    pub fn get(&self, agent: &AgentId, call: &ToolCallId) -> Option<&LaunchState> {
        self.states.get(&(agent.clone(), call.clone()))
    }

    pub fn entry(&mut self, agent: &AgentId, call: &ToolCallId) -> &mut LaunchState {
        self.states.entry((agent.clone(), call.clone())).or_default()
    }

    pub fn child(&self, agent: &AgentId, call: &ToolCallId) -> Option<AgentId> {
        self.get(agent, call)?.child.clone()
    }

    pub fn foreground_child(&self, agent: &AgentId, call: &ToolCallId) -> Option<AgentId> {
        self.get(agent, call).filter(|launch| !launch.background && !launch.native)?.child.clone()
    }
}

impl Normalizer {
    /// The agent that an update is about.
    pub(super) fn target_agent(&mut self, session: &AgentId, parsed: &ParsedUpdate<'_>) -> AgentId {
        let own_call = parsed.update.tool_call_id.filled();
        let tag = parsed.meta.parent_tool_call_id.filled().or_else(|| parsed.claude.parent_tool_use_id.filled());
        let Some(tag) = tag.map(ToolCallId::from) else { return session.clone() };
        if *session != AgentId::root() && self.launches.get(session, &tag).is_none() {
            // On a child's own session the tag only names its launch.
            if let Some((parent, None)) = self.launches.parents.get(session).cloned() {
                self.link_child(&parent, Some(&tag), session);
            }
            return session.clone();
        }
        let owner = self.launches.owners.get(&tag).cloned();
        if owner.is_none() && own_call.as_deref() == Some(&tag) {
            return session.clone();
        }
        let owner = owner.or_else(|| self.open_calls.latest_owner(&tag).cloned()).unwrap_or_else(|| session.clone());
        if self.launches.get(&owner, &tag).is_none() {
            self.launches.owners.insert(tag.clone(), owner.clone());
        }
        if let Some(agent_type) = parsed.meta.subagent_type.filled() {
            self.launches.entry(&owner, &tag).agent_type.get_or_insert_with(|| agent_type.into());
        }
        self.ensure_flat_child(&owner, &tag, parsed.meta.parent_tool_call_id.is_some())
    }

    pub(super) fn record_launch(&mut self, agent: &AgentId, call: &ToolCallId, launch: &Launch) {
        // A launch that is still open keeps the tag, since the one that reuses its id lies beneath it.
        let taken = self.launches.owners.get(call).is_some_and(|owner| self.open_calls.contains(owner, call));
        if !taken {
            self.launches.owners.insert(call.clone(), agent.clone());
        }
        let state = self.launches.entry(agent, call);
        state.agent_type = launch.agent_type.clone().or(state.agent_type.take());
        state.background |= launch.background;
    }

    /// The child of a launch, made now if need be. `qwen` gives it the id that Qwen Code uses on disk.
    pub(super) fn ensure_flat_child(&mut self, parent: &AgentId, call: &ToolCallId, qwen: bool) -> AgentId {
        let state = self.launches.entry(parent, call);
        if let Some(child) = &state.child {
            return child.clone();
        }
        let agent_type = state.agent_type.clone();
        let name = format!("{}-{call}", agent_type.as_deref().filter(|_| qwen).unwrap_or("agent"));
        let taken = self.launches.parents.contains_key(name.as_str());
        let child = AgentId::from(if taken { format!("{name}~{}", self.launches.parents.len()) } else { name });
        let info = AgentInfo::new().provisional(true).agent_type(agent_type);
        self.events.push(Event::new(&child, info).source(Source::Acp).rank(Rank::Weak).at(self.at));
        self.link_child(parent, Some(call), &child);
        self.set_status(&child, Status::Running, None);
        child
    }

    pub(super) fn link_child(&mut self, parent: &AgentId, call: Option<&ToolCallId>, child: &AgentId) {
        if let Some(call) = call {
            self.launches.entry(parent, call).child = Some(child.clone());
        }
        self.launches.parents.insert(child.clone(), (parent.clone(), call.cloned()));
        self.emit(child, Link::new(parent).call(call.cloned()));
    }
}
