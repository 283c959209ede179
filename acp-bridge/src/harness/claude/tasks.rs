//! Rebuilds a task list from `TaskCreate` and `TaskUpdate` calls. It is a team's list, or the plan of an agent that has
//! no team. The task files are not enough, because Claude Code deletes them when all tasks are done.

use std::collections::BTreeMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, TaskInfo};
use offshoot_sdk::{AgentId, Event, Plan, PlanEntry, Source, Task, Timestamp};

use super::records::texts_of;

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
        let ids = |field: Lazy<'_>| field.items().into_iter().filter_map(task_id).collect();
        Self {
            id: task_id(call.task_id).or_else(|| task_id(call.id)),
            subject: text(call.subject),
            description: text(call.description),
            status: text(call.status),
            owner: text(call.owner),
            blocked_by: ids(call.add_blocked_by),
            blocks: ids(call.add_blocks),
        }
    }

    /// Takes the id of a new task from the call's result: from its `task` object or, in a child's file that has none,
    /// from its text, `Task #3 created successfully`.
    pub fn with_created_id(mut self, task: Lazy<'_>, content: Lazy<'_>) -> Self {
        let from_text =
            || Some(texts_of(content).first()?.strip_prefix("Task #")?.split_once(" created")?.0.to_owned());
        self.id = self.id.or_else(|| task_id(task.object::<TaskCall<'_>>().id)).or_else(from_text);
        self
    }
}

fn task_id(field: Lazy<'_>) -> Option<String> {
    field.filled().map(String::from).or_else(|| Some(field.u64()?.to_string()))
}

/// The tasks that one agent has created or listed while it had no team, in the order of their creation.
#[derive(Default)]
pub(super) struct TodoList(Vec<(String, PlanEntry)>);

impl TodoList {
    /// Applies a successful call, and returns the whole plan if the call has changed it.
    pub fn apply(&mut self, change: &TaskChange) -> Option<Plan> {
        let id = change.id.as_ref()?;
        let known = self.0.iter().position(|(known, _)| known == id);
        let old = known.map(|index| &self.0[index].1);
        let content = change.subject.as_ref().or(old.map(|entry| &entry.content))?;
        let status = change.status.as_deref().or(old.map(|entry| &*entry.status)).unwrap_or("pending");
        let owner = change.owner.as_deref().or(old.and_then(|entry| entry.owner.as_deref()));
        let entry = PlanEntry::new(content, status).owner(owner.filter(|owner| !owner.is_empty()));
        match known {
            _ if old == Some(&entry) => return None,
            _ if entry.status == "deleted" => _ = self.0.remove(known?),
            Some(index) => self.0[index].1 = entry,
            None => self.0.push((id.clone(), entry)),
        }
        Some(Plan::new(self.0.iter().map(|(_, entry)| entry.clone())))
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
    /// Applies a successful call, and returns an event for each task that it changed.
    ///
    /// One call can change several tasks: if task 1 gets `addBlocks: ["2"]`, task 2 becomes blocked by task 1. Without
    /// a team, the change is stored and no event is returned.
    pub fn apply(&mut self, team: Option<&str>, mut change: TaskChange, at: Option<Timestamp>) -> Vec<Event> {
        let Some(id) = change.id.take() else { return Vec::new() };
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
