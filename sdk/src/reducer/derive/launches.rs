//! Connects each launch (a tool call that starts children) with its children, and decides whether they can be opened.
//!
//! The result is the `Detail` on each launch and child, from which a frontend draws an enabled or a disabled control.

use std::mem::take;

use super::TreePosition;
use super::layout::{call_key, child_key};
use crate::model::{AgentKind, ChildlessLaunch, Detail, DisabledReason, Readiness, Source, Status, ToolStatus};
use crate::present::{Catalog, headline, launch_disabled_reason};
use crate::reducer::graph::Graph;
use crate::reducer::input::call::Call;
use crate::reducer::input::node_input::NodeInput;
use crate::reducer::node::Node;

/// What a launch depends on in each of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ChildFacts {
    ready: bool,
    known_to_exist: bool,
    status: Status,
}

impl Node {
    /// Marks the open calls as active if the agent is, and as inactive otherwise.
    fn refresh_open_calls(&mut self) {
        let is_active = self.derived.state.status.is_active();
        let conversation = &mut self.input.conversation;
        for call in conversation.open.clone() {
            if conversation.calls[call].tool().active != is_active {
                conversation.edit_call(call).tool_mut().active = is_active;
            }
        }
    }
}

impl Graph {
    /// Adds the children that depend on something that may have changed in one of `nodes`: those of its changed and its
    /// unsettled launches.
    pub(super) fn add_children_of_launches(&mut self, nodes: &mut Vec<usize>) {
        for position in 0..nodes.len() {
            let owner = nodes[position];
            for call in self[owner].input.conversation.changed_launches.clone() {
                for child in self.children_of_launch(owner, call) {
                    self[child].dirty = true;
                    nodes.push(child);
                }
            }
            for &call in &self[owner].derived.unsettled_launches {
                nodes.extend(self.children_of_launch(owner, call));
            }
        }
    }

    /// The children of the call at `index` in the node `owner`, in order.
    fn children_of_launch(&self, owner: usize, index: usize) -> Vec<usize> {
        let node = &self[owner];
        let mut children = node.derived.launched_by(&node.input.conversation.calls[index].id).to_vec();
        children.retain(|&child| self[child].derived.tree_position.as_ref().is_some_and(|at| at.call == Some(index)));
        self.sort_parents_first(&mut children);
        children
    }

    /// Updates the derived fields of the calls that may depend on `nodes`, whose statuses must be up to date. If a
    /// launch changes, its agent and its children are marked dirty and added to `nodes`.
    pub(super) fn refresh_calls(&mut self, nodes: &mut Vec<usize>, catalog: &Catalog) {
        let mut owners = nodes.clone();
        for &index in nodes.iter() {
            let node = &mut self[index];
            if node.dirty {
                node.refresh_open_calls();
            }
            let NodeInput { ready, known_to_exist, .. } = node.input;
            let facts = ChildFacts { ready, known_to_exist, status: node.derived.state.status };
            if node.derived.seen_by_launch.replace(facts) != Some(facts)
                && let Some(TreePosition { parent: Some(parent), call: Some(call), .. }) = node.derived.tree_position
            {
                self[parent].input.conversation.launches.insert(call);
                self[parent].derived.unsettled_launches.insert(call);
                owners.push(parent);
            }
        }
        self.sort_parents_first(&mut owners);
        owners.dedup();
        for owner in owners {
            let node = &mut self[owner];
            let mut launches = take(&mut node.derived.unsettled_launches);
            launches.extend(take(&mut node.input.conversation.changed_launches));
            for call in launches {
                let children = self.children_of_launch(owner, call);
                self.refresh_launch(owner, call, &children, catalog);
                if !take(&mut self[owner].input.conversation.changed_launches).is_empty() {
                    for index in children.into_iter().chain([owner]) {
                        self[index].dirty = true;
                        nodes.push(index);
                    }
                }
            }
        }
    }

    /// Updates the child ids, readiness and detail of the call at `index` in the node `owner`.
    ///
    /// A launch becomes ready when one of its children has a `Ready` event. A launch that has a readiness flag also
    /// becomes ready when a child is known to exist. It then stays ready.
    ///
    /// Until then, `launch_disabled_reason` says whether the control is disabled and why. The reason "creating" must
    /// not stay for ever, so it is replaced when the first child has stopped or, if there is no child, when the
    /// launching agent has. For example, if the user cancels the parent before the child exists, the reason becomes
    /// "cancelled". If the call has the outcome `completed` but no child, "creating" becomes "lost", with the label for
    /// "completed".
    ///
    /// A launch that a live source shows without a flag can be opened from the start. It must not go back to "creating"
    /// when the transcript catches up and says false.
    ///
    /// Two kinds of launch stay *unsettled*, so that each refresh of their agent looks at them again. One without a
    /// child depends on the agent's status. The unfinished children of an abandoned one depend on the agent's latest
    /// turn.
    fn refresh_launch(&mut self, owner: usize, index: usize, children: &[usize], catalog: &Catalog) {
        let is_abandoned = self[owner].input.conversation.calls[index].abandoned;
        if children.is_empty()
            || (is_abandoned && children.iter().any(|&child| !self[child].derived.state.status.is_outcome()))
        {
            self[owner].derived.unsettled_launches.insert(index);
        }
        let call = &self[owner].input.conversation.calls[index];
        let flag = call.tool().subagent_session_ready;
        let can_open = |&child: &usize| {
            self[child].input.ready || (flag.get().is_some() && is_known_to_exist(&self[child], Some(call)))
        };
        let becomes_ready = !flag.is_ready() && children.iter().any(can_open);
        let reason = if becomes_ready { None } else { launch_disabled_reason(call.tool()) };
        let completed_without_child = reason == Some(DisabledReason::Creating)
            && children.is_empty()
            && call.tool().outcome == Some(Status::Completed);
        let reason = reason.map(|reason| match children.first() {
            Some(&child) => reason.unless_ended(self[child].derived.state.status),
            None if completed_without_child => DisabledReason::Lost,
            None => reason.unless_ended(launcher_status(&self[owner], call)),
        });
        let reason = reason
            .filter(|&reason| !(reason == DisabledReason::Creating && call.is_live_launch && !call.has_live_flag));
        let label = completed_without_child.then(|| catalog.get("detail.completed"));
        let ids = children.iter().map(|&child| &self[child].id);
        let same_detail = call
            .tool()
            .detail
            .as_ref()
            .is_some_and(|detail| detail.reason == reason && label.is_none_or(|label| label == detail.label));
        if !becomes_ready && same_detail && ids.clone().eq(&call.tool().child_ids) {
            return;
        }
        let child_ids = ids.cloned().collect();
        let tool = self[owner].input.conversation.edit_call(index).tool_mut();
        if becomes_ready {
            tool.subagent_session_ready.latch(Readiness::READY);
        }
        let mut detail = Detail::new(reason, catalog);
        if let Some(label) = label {
            detail.label = label.to_owned();
        }
        tool.child_ids = child_ids;
        tool.detail = Some(detail);
    }

    /// Returns why a child cannot be opened, or `None` if it can.
    ///
    /// A child that is ready or known to exist can be opened. Otherwise the only child of a launch with a readiness
    /// flag follows that launch. Any other child is still being created, unless it was announced over ACP. A flag that
    /// only the files give does not take such an announcement back.
    pub fn disabled_reason(&self, node: &Node) -> Option<DisabledReason> {
        let launch = self.launch_of(node);
        if node.input.ready || is_known_to_exist(node, launch) {
            return None;
        }
        let reason = match launch.map(Call::tool).filter(|tool| tool.subagent_session_ready.get().is_some()) {
            // With several children, one ready child makes the call ready, so the flag says nothing about the others.
            Some(tool) if tool.child_ids.len() <= 1 => launch_disabled_reason(tool),
            _ if node.input.announced_over_acp => None,
            _ => Some(DisabledReason::Creating),
        };
        let reason = reason?.unless_ended(node.derived.state.status);
        let flag_is_from_files = node.input.announced_over_acp && launch.is_some_and(|call| !call.has_live_flag);
        (reason != DisabledReason::Creating || !flag_is_from_files).then_some(reason)
    }

    /// Lists a node's launches that have no child, each with its position among the node's children. A frontend shows
    /// them as rows, for example while a child is being created or after a launch has failed.
    pub fn childless_launches(&self, node: &Node, catalog: &Catalog) -> Vec<ChildlessLaunch> {
        let childless = |&index: &usize| {
            let call = &node.input.conversation.calls[index];
            // Sources may use different ids for one launch. Once the launch has ended, the best lane has it under its
            // own id, so the copy from a worse lane would be a duplicate.
            if call.lane < node.input.conversation.best_lane() && call.tool().status.is_terminal() {
                return None;
            }
            if !call.tool().child_ids.is_empty() {
                return None;
            }
            let detail = call.tool().detail.clone()?;
            let launch = call.tool().launch.as_ref();
            let agent_type = launch.and_then(|launch| launch.agent_type.clone());
            let description = launch.and_then(|launch| launch.description.clone());
            let texts = [description.as_ref(), launch.and_then(|launch| launch.prompt.as_ref()), agent_type.as_ref()];
            let title = texts.into_iter().flatten().find_map(|text| headline(text));
            let order = node.derived.children.partition_point(|&child| {
                let launched_by = self[child].derived.tree_position.as_ref().and_then(|position| position.call);
                child_key(node, &self[child], launched_by) < call_key(call, index)
            });
            let title = title.unwrap_or_else(|| catalog.badge(AgentKind::Subagent).to_owned());
            Some(ChildlessLaunch { tool_call_id: call.id.clone(), order, title, agent_type, description, detail })
        };
        node.derived.unsettled_launches.iter().filter_map(childless).collect()
    }
}

/// Whether a child's session is known to exist, because the child has content or has completed. Events from ACP do not
/// count here, because an ACP stream must state readiness explicitly.
fn is_known_to_exist(node: &Node, launch: Option<&Call>) -> bool {
    let finished = |call: &Call| {
        call.reported_status()
            .is_some_and(|report| report.status == Status::Completed && report.origin.source != Source::Acp)
    };
    node.input.known_to_exist || launch.is_some_and(finished)
}

/// The status that decides whether a launch without a child can still get one. Usually this is the status of the agent
/// that made the call, but an abandoned launch is `lost`.
fn launcher_status(owner: &Node, call: &Call) -> Status {
    // A background launch that has returned keeps working after its agent's turn ends.
    let detached = call.is_background() && call.tool().status == ToolStatus::Completed && call.tool().outcome.is_none();
    if call.abandoned || (detached && owner.derived.state.gone) {
        Status::Lost
    } else if detached {
        Status::Running
    } else {
        owner.derived.state.status
    }
}
