//! Rebuilds a team's task list from its members' `TaskCreate` and `TaskUpdate` calls. The task files are not enough,
//! because Claude Code deletes them when all tasks are done.

use std::collections::BTreeMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, TaskInfo};
use offshoot_sdk::{AgentId, Event, Source, Task, Timestamp};

records! {
    TaskCall { id, task_id, subject, description, status, owner, add_blocked_by, add_blocks }
}

/// The changes that one call makes to a task.
#[derive(Clone, Default)]
pub(super) struct TaskChange {
    id: Option<String>,
    subject: Option<String>,
    description: Option<String>,
    status: Option<String>,
    owner: Option<String>,
    blocked_by: Vec<String>,
    blocks: Vec<String>,
}

impl TaskChange {
    pub fn new(input: Lazy<'_>) -> Self {
        let call: TaskCall<'_> = input.object();
        let text = |field: Lazy<'_>| field.str().map(String::from);
        let ids = |field: Lazy<'_>| field.items().into_iter().filter_map(text).collect();
        Self {
            id: text(call.task_id),
            subject: text(call.subject),
            description: text(call.description),
            status: text(call.status),
            owner: text(call.owner),
            blocked_by: ids(call.add_blocked_by),
            blocks: ids(call.add_blocks),
        }
    }
}

/// The latest value of a field, with the time when it was set. The members' files are read one after another, so the
/// order of reading does not show which value is the latest.
type TimedValue = Option<(Option<Timestamp>, String)>;

#[derive(Default)]
struct TaskState {
    /// The subject, description, status and owner, in that order.
    fields: [TimedValue; 4],
    blocked_by: Vec<String>,
    at: Option<Timestamp>,
}

/// The tasks, by team and then by task id. The team is `None` for tasks that were created before any team existed.
#[derive(Default)]
pub(super) struct TaskLists(BTreeMap<Option<String>, BTreeMap<String, TaskState>>);

impl TaskLists {
    /// Applies a successful call, and returns an event for each task that it changed. `created` is the task in the
    /// call's result, which gives the id of a new task.
    ///
    /// One call can change several tasks: if task 1 gets `addBlocks: ["2"]`, task 2 becomes blocked by task 1. Without
    /// a team, the change is stored and no event is returned.
    pub fn apply(
        &mut self,
        team: Option<&str>,
        mut change: TaskChange,
        created: Lazy<'_>,
        at: Option<Timestamp>,
    ) -> Vec<Event> {
        let created = created.object::<TaskCall<'_>>().id.filled().map(String::from);
        let Some(id) = change.id.take().or(created) else { return Vec::new() };
        let blocked = std::mem::take(&mut change.blocks).into_iter();
        let changes =
            blocked.map(|other| (other, TaskChange { blocked_by: vec![id.clone()], ..TaskChange::default() }));
        let list = self.0.entry(team.map(str::to_owned)).or_default();
        let mut events = Vec::new();
        for (id, change) in changes.chain([(id.clone(), change)]) {
            let state = list.entry(id.clone()).or_default();
            state.apply_change(change, at);
            if let Some(team) = team
                && let Some(event) = state.event(team, &id)
            {
                events.push(event);
            }
        }
        events
    }

    /// Moves the tasks that have no team to `team`, and returns their events. A team that was created without
    /// `TeamCreate` uses the session's own task list.
    pub fn assign_to_team(&mut self, team: &str) -> Vec<Event> {
        let unassigned = self.0.remove(&None).unwrap_or_default();
        let events = unassigned.iter().filter_map(|(id, state)| state.event(team, id)).collect();
        self.0.entry(Some(team.to_owned())).or_default().extend(unassigned);
        events
    }
}

impl TaskState {
    /// Merges a change that was made at time `at`. Each field keeps its newest value: a status set at 10:05 stays, even
    /// if one set at 10:01 is read later. Blocking tasks are only ever added.
    fn apply_change(&mut self, change: TaskChange, at: Option<Timestamp>) {
        for (field, value) in
            self.fields.iter_mut().zip([change.subject, change.description, change.status, change.owner])
        {
            if let Some(value) = value
                && field.as_ref().is_none_or(|(since, _)| *since <= at)
            {
                *field = Some((at, value));
            }
        }
        for id in change.blocked_by {
            if !self.blocked_by.contains(&id) {
                self.blocked_by.push(id);
            }
        }
        self.at = self.at.max(at);
    }

    /// The event for the task's current state, or `None` while its subject is unknown.
    fn event(&self, team: &str, id: &str) -> Option<Event> {
        let [subject, description, status, owner] =
            self.fields.clone().map(|field| field.map(|(_, value)| value).filter(|value| !value.is_empty()));
        let mut task =
            Task::new(id, subject?, status.unwrap_or("pending".into())).description(description).owner(owner);
        task.blocked_by.clone_from(&self.blocked_by);
        Some(Event::new(AgentId::root(), TaskInfo::new(team, task)).source(Source::Parent).rank(Rank::Weak).at(self.at))
    }
}
