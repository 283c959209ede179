//! A team's tasks as its members' calls show them, since the task files are deleted once all are done.

use std::collections::BTreeMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, TaskInfo};
use offshoot_sdk::{AgentId, Event, Source, Task, Timestamp};

records! {
    TaskCall { id, task_id, subject, description, status, owner, add_blocked_by, add_blocks }
}

/// What one call says of a task.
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

/// The latest value of a field. Members' files are read one after another, so their order says nothing.
type TimedValue = Option<(Option<Timestamp>, String)>;

#[derive(Default)]
struct TaskState {
    fields: [TimedValue; 4],
    blocked_by: Vec<String>,
    at: Option<Timestamp>,
}

/// By team and id. The team is `None` for a list that was begun before there was one.
#[derive(Default)]
pub(super) struct TaskLists(BTreeMap<Option<String>, BTreeMap<String, TaskState>>);

impl TaskLists {
    /// Takes in a call that succeeded. `created` is the task in its result.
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
            events.extend(team.and_then(|team| state.event(team, &id)));
        }
        events
    }

    /// Makes the session's own list that of its implicit team.
    pub fn assign_to_team(&mut self, team: &str) -> Vec<Event> {
        let unassigned = self.0.remove(&None).unwrap_or_default();
        let events = unassigned.iter().filter_map(|(id, state)| state.event(team, id)).collect();
        self.0.entry(Some(team.to_owned())).or_default().extend(unassigned);
        events
    }
}

impl TaskState {
    fn apply_change(&mut self, change: TaskChange, at: Option<Timestamp>) {
        for (field, value) in
            self.fields.iter_mut().zip([change.subject, change.description, change.status, change.owner])
        {
            if let Some(value) = value.filter(|_| field.as_ref().is_none_or(|(since, _)| *since <= at)) {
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

    fn event(&self, team: &str, id: &str) -> Option<Event> {
        let [subject, description, status, owner] =
            self.fields.clone().map(|field| field.map(|(_, value)| value).filter(|value| !value.is_empty()));
        let mut task =
            Task::new(id, subject?, status.unwrap_or("pending".into())).description(description).owner(owner);
        task.blocked_by.clone_from(&self.blocked_by);
        Some(Event::new(AgentId::root(), TaskInfo::new(team, task)).source(Source::Parent).rank(Rank::Weak).at(self.at))
    }
}
