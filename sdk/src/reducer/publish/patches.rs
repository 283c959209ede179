//! Returns what changed since the last drain as patches, by comparing the current state with what was sent.

use std::mem::take;

use crate::model::{Agent, Team, Usage};
use crate::patch::{Change, KeptField, Patch, PatchVersion};
use crate::reducer::derive::team_view::TeamView;
use crate::reducer::graph::Extent;
use crate::reducer::input::conversation::Retention;
use crate::reducer::node::Node;
use crate::reducer::synced_list::{difference, unsorted};
use crate::reducer::{ACP_ONLY, Reducer, ReducerState};
use crate::scope::Scope;

impl Reducer {
    /// Returns the patches for everything that changed since the last call. There is at most one for each agent, block
    /// and team, and none that changes nothing.
    ///
    /// The first call returns a snapshot of the whole session. A later call does so too if no other patch can express a
    /// change, for example when two agents that were already sent turn out to be one.
    pub fn drain(&mut self) -> Vec<Patch> {
        self.drain_in(&Scope::full())
    }

    /// Like [`drain`](Self::drain), but a snapshot holds only the detail that `snapshot` asks for.
    ///
    /// Use this if you fetch [`blocks`](Self::blocks) page by page, so that a long conversation is not copied for
    /// nothing.
    pub fn drain_in(&mut self, snapshot: &Scope) -> Vec<Patch> {
        self.drain_as(self.patch_version, snapshot)
    }

    /// Like [`drain_in`](Self::drain_in), but with patches of `version`, whatever
    /// [`patch_version`](Self::patch_version) has set.
    pub fn drain_as(&mut self, version: PatchVersion, snapshot: &Scope) -> Vec<Patch> {
        self.refresh();
        let graph = &mut self.state.graph;
        let nodes = match take(&mut self.state.unsent) {
            Extent::Nodes(nodes) if nodes.is_empty() => return Vec::new(),
            Extent::Nodes(nodes) => {
                let mut nodes = Vec::from_iter(nodes);
                graph.sort_parents_first(&mut nodes);
                nodes
            }
            Extent::All => graph.drawing_order(),
        };
        let needs_snapshot =
            take(&mut graph.needs_snapshot) || nodes.iter().any(|&index| graph[index].blocks_need_snapshot());
        let mut changes = self.state.take_changes(&nodes, needs_snapshot);
        if needs_snapshot {
            changes = vec![self.session_in(snapshot).into()];
        }
        let mut patches = Vec::with_capacity(changes.len());
        for change in changes {
            let expanded = if version == PatchVersion::V1 { self.expand(&change) } else { None };
            self.seq += 1;
            patches.push(Patch::new(self.seq, expanded.unwrap_or(change)));
        }
        patches
    }
}

impl ReducerState {
    /// Lists the changes since the last drain, and records that the client has them. `nodes` are those that may have
    /// changed, with a new agent after its parent. Agents come first, so that the client knows an agent before it
    /// receives the agent's blocks.
    ///
    /// If `is_snapshot` is true the caller discards the result, so the parts that are costly to copy are left out.
    fn take_changes(&mut self, nodes: &[usize], is_snapshot: bool) -> Vec<Change> {
        let mut changes = Vec::new();
        for &index in nodes {
            changes.extend(self.graph.nodes[index].take_agent_change(is_snapshot));
        }
        for &index in nodes {
            let node = &mut self.graph.nodes[index];
            if node.input.retention >= Retention::Blocks {
                if !is_snapshot {
                    node.block_changes(&mut changes);
                }
                node.mark_blocks_sent();
            }
        }
        let files = self.files.take_edits(|a, b| a.path.cmp(&b.path));
        let now = &self.fields;
        let sent = &self.sent_fields;
        if (&now.harness, &now.title, &now.cwd) != (&sent.harness, &sent.title, &sent.cwd) || !files.is_empty() {
            let (harness, title, cwd) = (now.harness.clone(), now.title.clone(), now.cwd.clone());
            changes.push(Change::SessionUpdate { harness, title, cwd, files });
        }
        if !ACP_ONLY {
            changes.extend(self.team_views.values_mut().filter_map(TeamView::take_change));
        }
        if now.diagnostics != sent.diagnostics {
            changes.push(Change::Diagnostic { diagnostics: now.diagnostics.clone() });
        }
        self.sent_fields.clone_from(&self.fields);
        changes
    }
}

impl Node {
    fn take_agent_change(&mut self, is_snapshot: bool) -> Option<Change> {
        let files_modified = self.derived.files.list.take_edits(Ord::cmp);
        let turns = self.derived.turns.list.take_edits(unsorted);
        let mut outdated_view = self.sent.outdated_view.take();
        let was_known = std::mem::replace(&mut self.sent.is_known, true);
        if is_snapshot {
            return None;
        }
        if !was_known {
            return self.whole_agent_change();
        }
        let view = self.derived.view.as_deref()?;
        if files_modified.is_empty() && turns.is_empty() {
            let sent = outdated_view.as_deref_mut().filter(|sent| *sent != view)?;
            let progress = take_progress(sent, view);
            if sent == view {
                return Some(progress);
            }
        }
        let sent = outdated_view.as_deref().unwrap_or(view);
        let launches = difference(&sent.launches, &view.launches, 0, unsorted);
        let mut agent = Box::new(Agent { launches: Vec::new(), ..view.clone() });
        let mut keep = Vec::new();
        leave_out(&mut agent.report, &sent.report, KeptField::Report, &mut keep);
        leave_out(&mut agent.modes, &sent.modes, KeptField::Modes, &mut keep);
        leave_out(&mut agent.description, &sent.description, KeptField::Description, &mut keep);
        leave_out(&mut agent.evidence, &sent.evidence, KeptField::Evidence, &mut keep);
        leave_out(&mut agent.pending_permissions, &sent.pending_permissions, KeptField::PendingPermissions, &mut keep);
        leave_out(&mut agent.pending_questions, &sent.pending_questions, KeptField::PendingQuestions, &mut keep);
        Some(Change::AgentUpdate { agent, keep, files_modified, turns, launches })
    }

    pub(super) fn whole_agent_change(&self) -> Option<Change> {
        let blocks = (self.input.retention >= Retention::Blocks).then(Vec::new);
        Some(Change::Agent { agent: Box::new(Agent { blocks, ..self.agent()? }) })
    }
}

/// Returns the `AgentProgress` that leads from `sent` towards `view`, and applies it to `sent`. If the two are then
/// equal, that small patch is enough.
fn take_progress(sent: &mut Agent, view: &Agent) -> Change {
    let take_if_changed = |sent: &mut Usage, now: &Usage| {
        (sent != now).then(|| {
            sent.clone_from(now);
            Box::new(now.clone())
        })
    };
    sent.activity.clone_from(&view.activity);
    sent.last_activity_at = view.last_activity_at;
    sent.message_count = view.message_count;
    sent.tool_call_count = view.tool_call_count;
    Change::AgentProgress {
        agent_id: view.id.clone(),
        activity: view.activity.clone(),
        last_activity_at: view.last_activity_at,
        message_count: view.message_count,
        tool_call_count: view.tool_call_count,
        usage: take_if_changed(&mut sent.usage, &view.usage),
        total_usage: take_if_changed(&mut sent.total_usage, &view.total_usage),
    }
}

impl TeamView {
    fn take_change(&mut self) -> Option<Change> {
        let members = self.members.take_edits(unsorted);
        let tasks = self.tasks.take_edits(unsorted);
        let messages = self.messages.take_edits(|a, b| a.at.cmp(&b.at));
        let Some(sent) = self.sent_fields.replace(self.fields.clone()) else {
            return Some(Change::Team { team: self.team() });
        };
        let is_same = sent == self.fields && members.is_empty() && tasks.is_empty() && messages.is_empty();
        (!is_same).then(|| Change::TeamUpdate { team: Team::clone(&self.fields), members, tasks, messages })
    }
}

/// Empties a field of a patch and lists it in `keep`, if it has a value that the client has too.
pub(super) fn leave_out<T: Default + PartialEq>(value: &mut T, sent: &T, field: KeptField, keep: &mut Vec<KeptField>) {
    if *value != T::default() && value == sent {
        *value = T::default();
        keep.push(field);
    }
}
