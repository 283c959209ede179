//! Creates, links and ends children from what ordinary tool calls say about them. The dialects read those calls, and
//! this file acts on their merged [`LaunchFacts`].

use std::borrow::Cow;

use super::Normalizer;
use super::dialect::facts::{ChildState, LaunchFacts, ListedChildren};
use super::dialect::{CallView, is_launch_tool};
use super::tools::outcome_of;
use crate::decode::ToolInput;
use crate::event::{AgentInfo, EventKind, Field, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Launch, Status, ToolStatus};

impl Normalizer {
    /// Emits a tool update, and then the events about any children that the update mentions.
    ///
    /// A call is a launch if a dialect marks it as one, if it has the name of a launching tool, or if an earlier update
    /// showed it to be one. Its child is found by the first of these rules that applies:
    ///
    /// 1. If the call lists children, the list alone decides which children exist and how they end.
    /// 2. If a dialect gives the child's id, the child gets that id.
    /// 3. If a dialect says that the child exists, the child gets an id that is made from the call's.
    ///
    /// When a launch ends, its foreground child ends too. The outcome that a dialect gives wins over the call's status,
    /// unless the call was cancelled. For example, a `completed` call whose output says `failed` has a failed child.
    ///
    /// A cancelled launch has the outcome `Cancelled` for as long as it has that status. After that it has
    /// `stated_outcome` again, which is the one in its latest raw output.
    pub(super) fn emit_tool_update(
        &mut self,
        agent: &AgentId,
        mut update: ToolUpdate,
        view: &CallView<'_, '_>,
        mut facts: LaunchFacts<'_>,
        stated_outcome: Option<Status>,
    ) {
        let call = update.tool_call_id.clone();
        if facts.ready.is_some() {
            update = update.ready(facts.ready);
        }
        let is_launch = facts.is_launch
            || update.name.value().is_some_and(|name| is_launch_tool(name))
            || self.launches.get(agent, &call).is_some();
        if is_launch {
            let mut launch = Launch::new()
                .agent_type(facts.agent_type.take())
                .description(facts.description.take())
                .prompt(facts.prompt.take())
                .background(facts.background);
            launch.merge(view.update.raw_input.object::<ToolInput<'_>>().launch());
            // An earlier connection may have seen the call cancelled.
            let is_replayed = self.replay.is_replaying() && self.launches.get(agent, &call).is_none();
            self.record_launch(agent, &call, &launch);
            update.launch = Some(launch);
            let state = self.launches.entry(agent, &call);
            if view.status == Some(&ToolStatus::Cancelled) {
                update.outcome = Field::Set(Status::Cancelled);
                state.has_cancel_outcome = true;
            } else if update.status != Field::Keep && (std::mem::take(&mut state.has_cancel_outcome) || is_replayed) {
                update.outcome = stated_outcome.map_or(Field::Clear, Field::Set);
            }
        }
        self.emit(agent, update);

        if let Some(listed) = facts.listed {
            return self.apply_listed_children(agent, &call, listed);
        }
        if let Some(task) = facts.stopped_task.take() {
            self.stop_child(task.into());
        }
        if !is_launch {
            return;
        }
        self.link_referenced_children(agent, &call, view.update.content);
        if let Some(id) = facts.child_id.take() {
            self.assign_child_id(agent, &call, id.into(), facts.model.take());
        } else if let Some(naming) = facts.unnamed_child {
            self.ensure_flat_child(agent, &call, naming);
        }
        if let Some(ended) = view.status.and_then(outcome_of) {
            let outcome = if ended == Status::Cancelled { ended } else { facts.outcome.unwrap_or(ended) };
            self.end_foreground_child(agent, &call, outcome, &facts);
        }
    }

    /// Ends the foreground child of a launch that has ended, and emits the child's final answer.
    fn end_foreground_child(&mut self, agent: &AgentId, call: &ToolCallId, outcome: Status, facts: &LaunchFacts<'_>) {
        let Some(child) = self.launches.foreground_child(agent, call) else { return };
        // An agent may send no updates for a grandchild. The total in its launch is then the only source of its usage.
        if let Some(tokens) = facts.total_tokens
            && *agent != AgentId::root()
            && !self.turn(&child).has_message_usage
        {
            self.emit_message_usage(&child, tokens, true);
        }
        if let Some(text) = facts.report.as_deref() {
            self.emit(&child, EventKind::Report { text: text.into() });
        }
        let cause = if outcome == Status::Failed { facts.stop_cause.filled() } else { None };
        self.finish_turn(&child, outcome, cause);
    }

    /// Cancels the child that a tool call has stopped. Does nothing if the task is not a child (it may be a shell
    /// command), if the child has already ended, or if it is a native child, which reports its own state.
    fn stop_child(&mut self, task: AgentId) {
        if !self.launches.parents.contains_key(&task) {
            return;
        }
        let child = self.known_child(task);
        let turn = self.turn(&child);
        if !turn.has_explicit_state && turn.status.is_none_or(Status::is_active) {
            self.finish_turn(&child, Status::Cancelled, None);
        }
    }

    /// Returns the id under which the normalizer knows the child that the harness calls `id`. The two differ if the
    /// child began as a placeholder.
    pub(super) fn known_child(&self, id: AgentId) -> AgentId {
        let launch = self.launches.parents.get(&id);
        launch.and_then(|(parent, call)| self.launches.child(parent, call.as_ref()?)).unwrap_or(id)
    }

    /// Gives the child of a launch the id that the harness reports in the launch's result.
    ///
    /// The child's updates often arrive before that result, under a placeholder id such as `agent-<call id>`. The
    /// placeholder then becomes an alias of the real id, so that the reducer merges the two. If there were no such
    /// updates, the child is created here.
    pub(super) fn assign_child_id(
        &mut self,
        parent: &AgentId,
        call: &ToolCallId,
        id: AgentId,
        model: Option<Cow<'_, str>>,
    ) {
        self.launches.entry(parent, call).has_child_id = true;
        // A follow-up call to an existing child reports the same id again. The child stays with its first launch.
        let launched_before =
            self.launches.parents.get(&id).is_some_and(|(known, launch)| known != parent || launch.is_some());
        match self.launches.child(parent, call) {
            _ if self.root_session.as_deref() == Some(&id) => return,
            _ if launched_before => {}
            Some(child) if self.turn(&child).has_explicit_state => return,
            Some(placeholder) if placeholder != id => {
                self.launches.parents.insert(id.clone(), (parent.clone(), Some(call.clone())));
                self.emit(&id, EventKind::Alias { alias: placeholder });
            }
            Some(_) => {}
            None => {
                self.link_child(parent, Some(call), &id);
                self.set_status(&id, Status::Running, None);
            }
        }
        self.emit(&id, AgentInfo::new().model(model));
    }

    /// Links the children that `call` starts, and applies the states that it reports. States are ignored for a native
    /// child, which reports its own.
    fn apply_listed_children(&mut self, agent: &AgentId, call: &ToolCallId, listed: ListedChildren<'_>) {
        for child in listed.started {
            if !self.launches.parents.contains_key(&child) {
                self.link_child(agent, Some(call), &child);
            }
        }
        for (child, state) in listed.states {
            let turn = self.turn(&child);
            if turn.has_explicit_state {
                continue;
            }
            let active = turn.status.is_none_or(Status::is_active);
            match state {
                ChildState::Running => self.set_status(&child, Status::Running, None),
                ChildState::Stopped if active => self.finish_turn(&child, Status::Cancelled, None),
                ChildState::Stopped => {}
                ChildState::Failed { message } => self.finish_turn(&child, Status::Failed, message),
                ChildState::Completed { report } => {
                    if let Some(text) = report {
                        self.emit(&child, EventKind::Report { text: text.into() });
                    }
                    self.finish_turn(&child, Status::Completed, None);
                }
            }
        }
    }
}
