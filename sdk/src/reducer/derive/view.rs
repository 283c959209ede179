//! Builds the public [`Agent`] (the view) of each node that changed, and the session's list of modified files.

use std::collections::BTreeMap;

use super::paths;
use crate::model::{Agent, AgentKind, Certainty, Detail, ModifiedFile, Status, Usage};
use crate::present::{Catalog, headline};
use crate::reducer::graph::{Graph, ROOT};
use crate::reducer::input::node_input::NodeInput;
use crate::reducer::node::Node;

impl Graph {
    /// Rebuilds the views of the dirty nodes, their ancestors, and the children of changed launches. Children are built
    /// before their parents, because a parent's view includes their usage.
    ///
    /// Returns whether any agent's modified files or working directory may have changed.
    pub fn refresh_views(&mut self, catalog: &Catalog) -> bool {
        for position in (0..self.order.len()).rev() {
            let index = self.order[position];
            let changed = |&child: &usize| self[child].dirty;
            self[index].dirty = self[index].dirty || self[index].derived.children.iter().any(changed);
            if self[index].dirty {
                self.refresh_calls(index, catalog);
            }
        }
        let mut files_changed = false;
        for position in (0..self.order.len()).rev() {
            let index = self.order[position];
            let node = &self[index];
            if !(node.dirty || self.launch_of(node).is_some_and(|call| call.changed)) {
                continue;
            }
            let view = self.view(node, catalog);
            files_changed |= node
                .derived
                .view
                .as_ref()
                .is_none_or(|old| (&old.files_modified, &old.cwd) != (&view.files_modified, &view.cwd));
            let node = &mut self[index];
            if node.derived.view.as_deref() != Some(&view) {
                node.derived.view = Some(Box::new(view));
                node.sent.view_outdated = true;
            }
            if node.dirty {
                node.dirty = false;
                for &call in &node.input.conversation.launches {
                    node.input.conversation.calls[call].changed = false;
                }
            }
        }
        files_changed
    }

    /// Builds a node's public agent, without blocks. The launch supplies the type, description and prompt where it can.
    ///
    /// The title is the first line of the first of these that has text: the description, a teammate's name, the prompt,
    /// a nickname, the agent type. If none has, the title is the badge.
    fn view(&self, node: &Node, catalog: &Catalog) -> Agent {
        let NodeInput { attributes, conversation, .. } = &node.input;
        let state = &node.derived.state;
        let kind = node.kind();
        let parent = self.parent_of(node);
        let call = self.launch_of(node);
        let launch = call.and_then(|call| call.tool().launch.as_ref());
        let agent_type = attributes.agent_type.get().or(launch.and_then(|launch| launch.agent_type.as_ref()));
        let description = attributes.description.get().or(launch.and_then(|launch| launch.description.as_ref()));
        let prompt = launch.and_then(|launch| launch.prompt.as_ref()).or(conversation.shown().first_prompt.as_ref());
        let name = attributes.name.get();
        // People know a teammate by its name. Any other name is a random nickname, which says less than the prompt.
        let teammate = if kind == AgentKind::Teammate { name } else { None };
        let title =
            [description, teammate, prompt, name, agent_type].into_iter().flatten().find_map(|text| headline(text));
        let last_model = node.input.usage().and_then(|usage| usage.last_model.as_deref());
        let open_call =
            conversation.open.last().map(|&call| conversation.calls[call].tool()).filter(|tool| tool.active);
        let report = match attributes.report.get() {
            _ if state.status != Status::Completed => None,
            Some(report) => Some(report.as_str()),
            None => conversation.shown().last_reply(),
        };
        let outcome = state.evidence.as_ref().filter(|evidence| evidence.status.is_outcome());
        let usage = own_usage(node);
        let mut total_usage = usage.clone();
        for &child in &node.derived.children {
            if let Some(child) = &self[child].derived.view {
                total_usage += &child.total_usage;
            }
        }
        let mut files_modified: Vec<_> =
            node.input.files.iter().map(|path| paths::relative(path, state.cwd.as_deref())).collect();
        files_modified.sort();
        files_modified.dedup();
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
            worked_ms: None,
            working_since: None,
            pending_permissions: Vec::new(),
            pending_questions: Vec::new(),
            context_window: None,
            mode: None,
            modes: Vec::new(),
            reported_cost: None,
            message_count: conversation.shown().messages,
            tool_call_count: conversation.shown().own_calls,
            usage,
            total_usage,
            files_modified,
            launches: self.childless_launches(node, catalog),
            subtree: node.derived.subtree.clone(),
            blocks: None,
        }
    }

    /// Lists every modified file with the agents that changed it. Paths inside the root's working directory are
    /// relative to it.
    pub fn modified_files(&self) -> Vec<ModifiedFile> {
        let mut files: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for node in self.order.iter().map(|&index| &self[index]) {
            for path in &node.input.files {
                let absolute = paths::absolute(path, node.derived.state.cwd.as_deref());
                let editors =
                    files.entry(paths::relative(&absolute, self[ROOT].derived.state.cwd.as_deref())).or_default();
                if editors.last() != Some(&node.id) {
                    editors.push(node.id.clone());
                }
            }
        }
        files.into_iter().map(|(path, agent_ids)| ModifiedFile { path, agent_ids }).collect()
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
