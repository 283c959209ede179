//! Builds the public [`Agent`] (the view) of each node that changed.

use crate::model::{Agent, AgentKind, Certainty, ChildlessLaunch, Detail, Status, Usage};
use crate::present::{Catalog, headline};
use crate::reducer::graph::Graph;
use crate::reducer::input::conversation::Retention;
use crate::reducer::input::node_input::NodeInput;
use crate::reducer::node::Node;

/// The fields of a view that no local event changes. A local refresh copies them from the previous view, because
/// computing them visits all of the agent's children and launches.
pub(super) struct Totals {
    pub usage: Usage,
    pub total_usage: Usage,
    pub launches: Vec<ChildlessLaunch>,
}

impl Graph {
    /// Rebuilds the views of the dirty nodes, their ancestors, and the children of changed launches. Children are built
    /// before their parents, because a parent's view includes their usage.
    pub fn refresh_views(&mut self, catalog: &Catalog) {
        for position in (0..self.order.len()).rev() {
            let index = self.order[position];
            let changed = |&child: &usize| self[child].dirty;
            self[index].dirty = self[index].dirty || self[index].derived.children.iter().any(changed);
            if self[index].dirty {
                self.refresh_calls(index, catalog);
            }
        }
        for position in (0..self.order.len()).rev() {
            let index = self.order[position];
            let node = &self[index];
            if !(node.dirty || self.launch_of(node).is_some_and(|call| call.changed)) {
                continue;
            }
            let usage = own_usage(node);
            let mut total_usage = usage.clone();
            for &child in &node.derived.children {
                if let Some(child) = &self[child].derived.view {
                    total_usage += &child.total_usage;
                }
            }
            let totals = Totals { usage, total_usage, launches: self.childless_launches(node, catalog) };
            self.rebuild_view(index, totals, catalog);
            let node = &mut self[index];
            if node.dirty {
                node.dirty = false;
                for &call in &node.input.conversation.launches {
                    node.input.conversation.calls[call].changed = false;
                }
            }
        }
    }

    /// Brings a node's turns and blocks up to date, and replaces its view.
    pub(super) fn rebuild_view(&mut self, index: usize, totals: Totals, catalog: &Catalog) {
        let launched_at = self.launch_of(&self[index]).and_then(|call| call.at);
        let node = &mut self[index];
        node.refresh_turns(launched_at);
        node.refresh_request_blocks();
        if node.input.retention >= Retention::Blocks {
            node.derived.shown.update(&mut node.input.conversation);
        }
        let view = Box::new(self.view(&self[index], totals, catalog));
        let node = &mut self[index];
        let replaced = node.derived.view.replace(view);
        if node.sent.is_known && node.sent.outdated_view.is_none() {
            node.sent.outdated_view = replaced;
        }
    }

    /// Builds a node's public agent, without blocks. The launch supplies the type, description and prompt where it can.
    ///
    /// The title is the first line of the first of these that has text: the description, a teammate's name, the prompt,
    /// a nickname, the agent type. If none has, the title is the badge.
    fn view(&self, node: &Node, totals: Totals, catalog: &Catalog) -> Agent {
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
            usage: totals.usage,
            total_usage: totals.total_usage,
            files_modified: Vec::new(),
            launches: totals.launches,
            subtree: node.derived.subtree.clone(),
            blocks: None,
        }
    }
}

/// An agent's usage without its descendants. With no usage events, the usage is exactly zero if the agent has a
/// transcript, because a transcript records every request. Without a transcript it is unknown.
fn own_usage(node: &Node) -> Usage {
    if let Some(usage) = node.input.usage() {
        return usage.total(node.input.attributes.model.get().map(String::as_str));
    }
    let certainty = if node.input.has_transcript { Certainty::Exact } else { Certainty::Unknown };
    Usage { certainty, ..Usage::default() }
}
