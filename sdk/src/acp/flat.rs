//! Decides which agent an update belongs to, and links each child to the tool call that launched it.
//!
//! A *flat* child has no ACP session of its own. Its updates arrive on an ancestor's session with a *tag*, a `_meta`
//! field that holds the id of the launching call.

use foldhash::HashMap;

use super::Normalizer;
use super::dialect::UpdateReader;
use super::dialect::facts::ChildNaming;
use super::updates::ParsedUpdate;
use crate::event::{AgentInfo, Link, Rank};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Launch, Status};

/// What is known about one launch, that is, a tool call that starts a child.
#[derive(Debug, Default)]
pub(super) struct LaunchState {
    pub agent_type: Option<String>,
    /// Whether the child can keep running after the call ends.
    pub background: bool,
    pub child: Option<AgentId>,
    /// Whether the harness has given its own id for the child.
    pub has_child_id: bool,
    /// Whether the normalizer made this call up for a native child. Such a call ends when its child's turn ends.
    pub native: bool,
    /// Whether the call's outcome is `Cancelled` only because its status is.
    pub has_cancel_outcome: bool,
}

/// All launches of the session, and the links between parents and children.
#[derive(Debug, Default)]
pub(super) struct LaunchIndex {
    /// The launches, by the agent that made the call and the id of the call.
    states: HashMap<(AgentId, ToolCallId), LaunchState>,
    /// The agent whose launch a tag refers to. Two agents can use the same call id, and a tag holds only the id.
    owners: HashMap<ToolCallId, AgentId>,
    /// For each child, its parent and, once known, the call that launched it.
    pub parents: HashMap<AgentId, (AgentId, Option<ToolCallId>)>,
}

impl LaunchIndex {
    pub fn get(&self, agent: &AgentId, call: &ToolCallId) -> Option<&LaunchState> {
        self.states.get(&(agent.clone(), call.clone()))
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// Returns the agent that made the launch with this id, or the root if the launch was not seen.
    pub fn owner(&self, call: &ToolCallId) -> AgentId {
        self.owners.get(call).cloned().unwrap_or_else(AgentId::root)
    }

    pub fn entry(&mut self, agent: &AgentId, call: &ToolCallId) -> &mut LaunchState {
        self.states.entry((agent.clone(), call.clone())).or_default()
    }

    pub fn child(&self, agent: &AgentId, call: &ToolCallId) -> Option<AgentId> {
        self.get(agent, call)?.child.clone()
    }

    /// Returns the child of a launch, but only if the end of the call also ends the child.
    pub fn foreground_child(&self, agent: &AgentId, call: &ToolCallId) -> Option<AgentId> {
        self.get(agent, call).filter(|launch| !launch.background && !launch.native)?.child.clone()
    }
}

impl Normalizer {
    /// Returns the agent that an update belongs to. `session` is the agent on whose session the update arrived.
    ///
    /// An update with no tag belongs to `session`. An update with a tag belongs to the child of the call that the tag
    /// names, and that child is created if needed. For example, a message on the root's session with the
    /// tag `c1` belongs to the child of the call `c1`. The two exceptions are explained below.
    pub(super) fn target_agent(&mut self, session: &AgentId, parsed: &ParsedUpdate<'_>) -> AgentId {
        let own_call = parsed.update.tool_call_id.filled();
        let facts = parsed.meta.dialects.tag_facts();
        let Some(tag) = facts.launch.map(ToolCallId::from) else { return session.clone() };
        if *session != AgentId::root() && self.launches.get(session, &tag).is_none() {
            // The update is on a native child's own session, and the tag is not one of that child's launches. So the
            // tag names the call that launched this child.
            if let Some((parent, None)) = self.launches.parents.get(session).cloned() {
                self.link_child(&parent, Some(&tag), session);
            }
            return session.clone();
        }
        let owner = self.launches.owners.get(&tag).cloned();
        // A call that is tagged with its own id, and is not a known launch, does not belong to a child.
        if owner.is_none() && own_call.as_deref() == Some(&tag) {
            return session.clone();
        }
        let owner = owner.or_else(|| self.calls.latest_owner(&tag).cloned()).unwrap_or_else(|| session.clone());
        if self.launches.get(&owner, &tag).is_none() {
            self.launches.owners.insert(tag.clone(), owner.clone());
        }
        if let Some(agent_type) = facts.agent_type {
            self.launches.entry(&owner, &tag).agent_type.get_or_insert_with(|| agent_type.into());
        }
        self.ensure_flat_child(&owner, &tag, facts.naming.unwrap_or_default())
    }

    /// Records that `call` is a launch made by `agent`, so that later tags can refer to it.
    pub(super) fn record_launch(&mut self, agent: &AgentId, call: &ToolCallId, launch: &Launch) {
        // If an open launch has the same id, tags keep referring to that launch. The launch that reuses the id was made
        // by one of its descendants.
        let taken = self.launches.owners.get(call).is_some_and(|owner| self.calls.open_call(owner, call).is_some());
        if !taken {
            self.launches.owners.insert(call.clone(), agent.clone());
        }
        let state = self.launches.entry(agent, call);
        state.agent_type = launch.agent_type.clone().or(state.agent_type.take());
        state.background |= launch.background;
    }

    /// Returns the child of a launch, and first creates the child as a running agent if it does not exist.
    ///
    /// `naming` decides the new child's id. An id that is already in use gets a suffix such as `~3`.
    pub(super) fn ensure_flat_child(&mut self, parent: &AgentId, call: &ToolCallId, naming: ChildNaming) -> AgentId {
        let state = self.launches.entry(parent, call);
        if let Some(child) = &state.child {
            return child.clone();
        }
        let agent_type = state.agent_type.clone();
        let prefix = match (naming, &agent_type) {
            (ChildNaming::ByAgentType, Some(agent_type)) => agent_type,
            _ => "agent",
        };
        let name = format!("{prefix}-{call}");
        let taken = self.launches.parents.contains_key(name.as_str());
        let child = AgentId::from(if taken { format!("{name}~{}", self.launches.parents.len()) } else { name });
        let info = AgentInfo::new().provisional(true).agent_type(agent_type);
        self.emit_ranked(&child, info.into(), Rank::Weak);
        self.link_child(parent, Some(call), &child);
        self.set_status(&child, Status::Running, None);
        child
    }

    /// Records `child` as a child of `parent`, launched by `call` if that is known, and emits the link.
    pub(super) fn link_child(&mut self, parent: &AgentId, call: Option<&ToolCallId>, child: &AgentId) {
        if let Some(call) = call {
            self.launches.entry(parent, call).child = Some(child.clone());
        }
        self.launches.parents.insert(child.clone(), (parent.clone(), call.cloned()));
        self.emit(child, Link::new(parent).call(call.cloned()));
    }
}
