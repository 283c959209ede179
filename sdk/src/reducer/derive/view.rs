//! Builds the public [`Agent`] (the view) of each node that changed.

use super::totals::{Totals, contribute_the_same, own_usage};
use super::worklist::{Direction, Worklist};
use crate::model::{Agent, AgentKind, Detail, Status, Usage};
use crate::present::{Catalog, headline};
use crate::reducer::graph::Graph;
use crate::reducer::input::conversation::Retention;
use crate::reducer::input::node_input::NodeInput;
use crate::reducer::node::Node;

/// What [`Graph::refresh_views`] has changed.
#[derive(Default)]
pub(super) struct Rebuilt {
    pub nodes: Vec<usize>,
    /// Whether an agent is new, or has changed in a field that a team shows for its members.
    pub affects_teams: bool,
}

impl Graph {
    /// Rebuilds the views of those `nodes` that are dirty, and of their ancestors as far as their totals change.
    pub(super) fn refresh_views(&mut self, nodes: &[usize], catalog: &Catalog) -> Rebuilt {
        let mut worklist = Worklist::new(Direction::ChildrenFirst, self, nodes);
        let mut rebuilt = Rebuilt::default();
        while let Some(index) = worklist.pop() {
            if !std::mem::take(&mut self[index].dirty) {
                continue;
            }
            rebuilt.nodes.push(index);
            let view = self.rebuild_view(index, catalog);
            let node = &mut self[index];
            let old = node.derived.view.as_deref();
            let affects_parent = !old.is_some_and(|old| contribute_the_same(old, &view));
            rebuilt.affects_teams |= old.is_none_or(|old| {
                (old.status, &old.model, &old.agent_type) != (view.status, &view.model, &view.agent_type)
            });
            let replaced = node.derived.view.replace(view);
            if node.sent.is_known && node.sent.outdated_view.is_none() {
                node.sent.outdated_view = replaced;
            }
            if affects_parent && let Some((parent, order)) = node.derived.parent_and_order() {
                self[parent].derived.child_totals.invalidate(order);
                self[parent].dirty = true;
                worklist.push(self, parent);
            }
        }
        rebuilt
    }

    /// Brings a node's turns and blocks up to date, and returns its new view.
    fn rebuild_view(&mut self, index: usize, catalog: &Catalog) -> Box<Agent> {
        let launched_at = self.launch_of(&self[index]).and_then(|call| call.at);
        let node = &mut self[index];
        node.refresh_turns(launched_at);
        node.refresh_request_blocks();
        if node.input.retention >= Retention::Blocks {
            node.derived.shown.update(&mut node.input.conversation);
        }
        let usage = own_usage(&mut self.nodes[index], &mut self.models);
        let totals = self.totals(index, &usage);
        Box::new(self.view(&self[index], usage, totals, catalog))
    }

    /// Builds a node's public agent, without blocks. The launch supplies the type, description and prompt where it can.
    ///
    /// The title is the first line of the first of these that has text: the description, a teammate's name, the prompt,
    /// a nickname, the agent type. If none has, the title is the badge.
    fn view(&self, node: &Node, usage: Usage, totals: Totals, catalog: &Catalog) -> Agent {
        let NodeInput { attributes, conversation, .. } = &node.input;
        let state = &node.derived.state;
        let kind = node.kind();
        let parent = self.parent_of(node);
        let call = self.launch_of(node);
        let launch = call.and_then(|call| call.tool().launch.as_ref());
        let agent_type = attributes.agent_type.get().or(launch.and_then(|launch| launch.agent_type.as_ref()));
        let description = attributes.description.get().or(launch.and_then(|launch| launch.description.as_ref()));
        let prompt = launch.and_then(|launch| launch.prompt.as_ref()).or(conversation.first_prompt());
        let name = attributes.name.get();
        // People know a teammate by its name. Any other name is a random nickname, which says less than the prompt.
        let teammate = if kind == AgentKind::Teammate { name } else { None };
        let title =
            [description, teammate, prompt, name, agent_type].into_iter().flatten().find_map(|text| headline(text));
        let last_model = node.input.usage().and_then(|usage| usage.last_model.as_deref());
        let open_calls = conversation.open.iter().map(|&call| &conversation.calls[call]);
        let latest_call = open_calls.max_by_key(|call| (call.at, call.lane_positions[call.lane]));
        let open_call = latest_call.map(|call| call.tool()).filter(|tool| tool.active);
        let report = match attributes.report.get() {
            _ if state.status != Status::Completed => None,
            Some(report) => Some(report.as_str()),
            None => conversation.last_reply(),
        };
        let outcome = state.evidence.as_ref().filter(|evidence| evidence.status.is_outcome() && !evidence.copied);
        let (pending_permissions, pending_questions) = node.pending_requests();
        let values = node.input.state.as_deref();
        let unrecorded_usage = if parent.is_none() { self.stated_totals.unrecorded() } else { None };
        let mut total_usage = totals.usage.unwrap_or_default();
        if unrecorded_usage.is_some() {
            total_usage.mark_incomplete();
        }
        Agent {
            id: node.id.clone(),
            aliases: node.input.aliases.iter().cloned().collect(),
            parent_id: parent.map(|parent| parent.id.clone()),
            tool_call_id: node.derived.tree_position.as_ref().and_then(|position| position.call_id.clone()),
            order: node.derived.tree_position.as_ref().map_or(0, |position| position.order),
            kind,
            title: title.unwrap_or_else(|| catalog.badge(kind).to_owned()),
            badge: catalog.badge(kind).to_owned(),
            agent_type: agent_type.cloned(),
            description: description.cloned(),
            name: attributes.name.get().cloned(),
            model: last_model.map(str::to_owned).or_else(|| attributes.model.get().cloned()),
            cwd: state.cwd.as_deref().map(str::to_owned),
            background: self.is_background(node),
            status: state.status,
            status_label: catalog.status(state.status),
            evidence: state.evidence.as_ref().map(|report| report.evidence()),
            detail: parent.map(|_| Detail::new(self.disabled_reason(node), catalog)),
            transcript_missing: parent.is_some() && !node.input.has_content && !state.status.is_active(),
            activity: open_call
                .and_then(|tool| tool.title.as_ref().or(tool.name.as_ref()))
                .and_then(|title| headline(title)),
            report: report.map(str::to_owned),
            started_at: node.input.first_at.or(call.and_then(|call| call.at)).or(node.input.mentioned_at),
            ended_at: outcome.and_then(|outcome| outcome.origin.at),
            last_activity_at: node.input.last_at,
            turns: Vec::new(),
            worked_ms: node.derived.turns.worked().map(|worked| worked.as_millis().try_into().unwrap_or(u64::MAX)),
            working_since: node.derived.turns.working_since(),
            pending_permissions,
            pending_questions,
            context_window: values.and_then(|values| values.context_window.get().copied()),
            mode: values.and_then(|values| values.mode.get().cloned()),
            modes: values.and_then(|values| values.modes.get().cloned()).unwrap_or_default(),
            reported_cost: values.and_then(|values| values.reported_cost.get().cloned()),
            message_count: conversation.count(|lane| lane.messages),
            tool_call_count: conversation.count(|lane| lane.own_calls),
            usage,
            total_usage,
            unrecorded_usage,
            files_modified: Vec::new(),
            launches: self.childless_launches(node, catalog),
            subtree: totals.subtree,
            blocks: None,
        }
    }
}
