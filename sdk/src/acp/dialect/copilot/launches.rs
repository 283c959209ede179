//! Infers which launch a child of Copilot CLI belongs to, and who is speaking, from the launches that are open.
//!
//! An agent does nothing while it waits for a launch. So if only one open launch has no child yet, a new child is that
//! launch's. With several such launches, the child is shown under their agent without a launch, until only one of
//! them is left.

use crate::acp::Normalizer;
use crate::acp::dialect::facts::ChildNaming;
use crate::acp::tools::outcome_of;
use crate::acp::updates::ParsedUpdate;
use crate::event::{Link, Rank, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Status, ToolStatus};

/// The most open launches that are remembered. Each chunk of text looks at all of them.
const MAX_OPEN_LAUNCHES: usize = 256;

#[derive(Debug, Default)]
pub(super) struct Launches {
    /// The launches that have no result yet, each with the agent that made it, oldest first.
    open: Vec<(AgentId, ToolCallId)>,
    /// The children whose launch is not known.
    unlinked: Vec<AgentId>,
    /// The launches that ended without a known child while there were such children, with their outcomes.
    ended: Vec<(AgentId, ToolCallId, Status)>,
    /// Whether a child was started in the background. It can speak at any time from then on.
    has_background: bool,
}

impl Launches {
    pub fn forget_open(&mut self) {
        *self = Self { has_background: self.has_background, ..Self::default() };
    }
}

/// The author of a chunk of text.
pub(super) enum Speaker {
    Known(AgentId),
    /// One of several children, and not the root.
    AnyChild,
    RootOrBackground,
}

pub(super) fn speaker(normalizer: &mut Normalizer) -> Speaker {
    let root_waits = root_waits(normalizer);
    if normalizer.copilot.launches.has_background {
        return if root_waits { Speaker::AnyChild } else { Speaker::RootOrBackground };
    }
    // The speaker is known if each open launch was made by the child of the one before.
    let mut deepest = Some(AgentId::root());
    for (agent, call) in &normalizer.copilot.launches.open {
        if deepest.as_ref() != Some(agent) {
            return Speaker::AnyChild;
        }
        deepest = normalizer.launches.child(agent, call);
    }
    match (deepest, normalizer.copilot.launches.open.last().cloned()) {
        (None, Some((agent, call))) => {
            Speaker::Known(normalizer.ensure_flat_child(&agent, &call, ChildNaming::Generic))
        }
        (deepest, _) => Speaker::Known(deepest.unwrap_or_else(AgentId::root)),
    }
}

/// Whether the root has an open launch. This first forgets the launches that were cancelled together with their turn.
pub(super) fn root_waits(normalizer: &mut Normalizer) -> bool {
    let open = &mut normalizer.copilot.launches.open;
    open.retain(|(agent, call)| normalizer.calls.open_call(agent, call).is_some());
    open.iter().any(|(agent, _)| *agent == AgentId::root())
}

/// Returns the child that Copilot calls `id`, and first links it to its launch if that is `stated` or can be inferred.
pub(super) fn child_with_id(normalizer: &mut Normalizer, id: AgentId, stated: Option<ToolCallId>) -> AgentId {
    if has_launch(normalizer, &id) {
        return normalizer.known_child(id);
    }
    root_waits(normalizer);
    let mut candidates = normalizer.copilot.launches.open.iter().filter(|(agent, call)| {
        // A placeholder, which was made for a child's text, still lacks Copilot's id.
        *agent != id && !normalizer.launches.get(agent, call).is_some_and(|launch| launch.has_child_id)
    });
    let first = candidates.next().cloned();
    let is_only = candidates.next().is_none();
    match (stated, first) {
        (Some(call), _) => link(normalizer, &normalizer.launches.owner(&call), &call, &id),
        (None, Some((agent, call))) if is_only => link(normalizer, &agent, &call, &id),
        (None, first) => {
            let unlinked = &mut normalizer.copilot.launches.unlinked;
            if !unlinked.contains(&id) && unlinked.len() < MAX_OPEN_LAUNCHES {
                unlinked.push(id.clone());
                let parent = first.map_or_else(AgentId::root, |(agent, _)| agent);
                normalizer.emit_ranked(&id, Link::new(parent).into(), Rank::Weak);
            }
        }
    }
    normalizer.known_child(id)
}

fn has_launch(normalizer: &Normalizer, child: &AgentId) -> bool {
    normalizer.launches.parents.contains_key(child)
}

fn link(normalizer: &mut Normalizer, agent: &AgentId, call: &ToolCallId, child: &AgentId) {
    normalizer.copilot.launches.unlinked.retain(|unlinked| unlinked != child);
    normalizer.assign_child_id(agent, call, child.clone(), None);
}

/// Reads an update of one of `agent`'s calls, and keeps track of the launches that it opens and ends.
pub(super) fn on_call(normalizer: &mut Normalizer, agent: &AgentId, parsed: &ParsedUpdate<'_>) {
    let root = AgentId::root();
    let call = ToolCallId::from(parsed.update.tool_call_id.str().unwrap_or_default());
    let outcome = parsed.update.status.str().and_then(|status| outcome_of(&ToolStatus::from(&*status)));
    let position = normalizer.copilot.launches.open.iter().position(|open| (&open.0, &open.1) == (agent, &call));
    if let (Some(position), Some(outcome)) = (position, outcome) {
        normalizer.copilot.launches.open.remove(position);
        on_launch_ending(normalizer, agent, &call, outcome);
    }
    normalizer.on_tool_update(&root, agent, parsed, true);
    let Some(launch) = normalizer.launches.get(agent, &call) else { return };
    let launches = &mut normalizer.copilot.launches;
    launches.has_background |= launch.background && outcome == Some(Status::Completed);
    if position.is_none() && outcome.is_none() && launches.open.len() < MAX_OPEN_LAUNCHES {
        launches.open.push((agent.clone(), call));
    }
    if launches.open.is_empty() {
        end_unlinked_children(normalizer);
    }
}

/// Handles a launch whose result is about to be read. A launch that completes had a child, even if the child made no
/// call and so never gave its id. One that fails without any sign of a child was refused.
fn on_launch_ending(normalizer: &mut Normalizer, agent: &AgentId, call: &ToolCallId, outcome: Status) {
    if normalizer.launches.get(agent, call).is_none_or(|launch| launch.has_child_id || launch.background) {
        return;
    }
    let launches = &mut normalizer.copilot.launches;
    if !launches.unlinked.is_empty() {
        launches.ended.push((agent.clone(), call.clone(), outcome));
    } else if outcome == Status::Completed {
        normalizer.ensure_flat_child(agent, call, ChildNaming::Generic);
    } else if normalizer.launches.child(agent, call).is_none() {
        normalizer.emit(agent, ToolUpdate::new(call).ready(false));
    }
}

/// Ends the children whose launch was never found, once all launches have ended. The last such child belongs to the
/// last such launch. Several share the outcome of their launches, and are `lost` if those outcomes differ.
fn end_unlinked_children(normalizer: &mut Normalizer) {
    let ended = std::mem::take(&mut normalizer.copilot.launches.ended);
    let Some((agent, call, outcome)) = ended.first() else { return };
    let children = std::mem::take(&mut normalizer.copilot.launches.unlinked);
    let is_shared = ended.iter().all(|(_, _, other)| other == outcome);
    for child in &children {
        if ended.len() == 1 && children.len() == 1 {
            link(normalizer, agent, call, child);
        }
        normalizer.turn(child).status = Some(*outcome);
        let status = if is_shared { *outcome } else { Status::Lost };
        normalizer.emit_ranked(child, status.into(), Rank::Weak);
    }
}
