//! Stores what events have said about the session's teams: their members, tasks and messages. The events come from the
//! teams' own files and from the members' transcripts.

use std::collections::{BTreeMap, BTreeSet};

use super::ranked::{EventOrigin, Ranked, earliest};
use crate::event::{MemberInfo, MessageInfo, TaskInfo, TeamInfo};
use crate::ids::AgentId;
use crate::model::{Source, Task};
use crate::time::Timestamp;

/// All teams of the session, by name.
#[derive(Debug, Default)]
pub(in crate::reducer) struct Teams(pub BTreeMap<String, TeamState>);

/// The sender, the recipient and the text of a message.
pub(in crate::reducer) type MessageKey = (String, String, String);

/// The times at which one message was recorded, for each agent and source that recorded it.
pub(in crate::reducer) type MessageTimes = BTreeMap<(AgentId, Source), BTreeSet<Option<Timestamp>>>;

#[derive(Debug, Default)]
pub(in crate::reducer) struct TeamState {
    pub description: Ranked<String>,
    pub lead: Ranked<String>,
    /// The team's latest list of members. A known member who is not in it has left the team.
    pub current_members: Ranked<Vec<String>>,
    pub disbanded: Ranked<bool>,
    pub members: BTreeMap<String, MemberState>,
    pub tasks: BTreeMap<String, Ranked<Task>>,
    pub messages: BTreeMap<MessageKey, MessageTimes>,
    /// The messages that were recorded since the team's view was last built, each with its times before that.
    pub changed_messages: BTreeMap<MessageKey, MessageTimes>,
    pub tasks_changed: bool,
}

#[derive(Debug, Default)]
pub(in crate::reducer) struct MemberState {
    pub joined_at: Option<Timestamp>,
    pub agent_id: Ranked<AgentId>,
    pub agent_type: Ranked<String>,
    pub model: Ranked<String>,
    pub backend: Ranked<String>,
}

impl Teams {
    pub fn describe(&mut self, info: TeamInfo, origin: EventOrigin) {
        let team = self.0.entry(info.team).or_default();
        for name in info.lead.iter().chain(info.roster.iter().flatten()) {
            team.members.entry(name.clone()).or_default();
        }
        team.description.offer(origin, info.description);
        team.lead.offer(origin, info.lead);
        team.current_members.offer(origin, info.roster);
        team.disbanded.offer(origin, info.disbanded);
    }

    pub fn update_member(&mut self, info: MemberInfo, origin: EventOrigin) {
        let member = self.0.entry(info.team).or_default().members.entry(info.name).or_default();
        member.joined_at = earliest(member.joined_at, origin.at);
        member.agent_id.offer(origin, info.agent_id);
        member.agent_type.offer(origin, info.agent_type);
        member.model.offer(origin, info.model);
        member.backend.offer(origin, info.backend);
    }

    pub fn update_task(&mut self, info: TaskInfo, origin: EventOrigin) {
        let team = self.0.entry(info.team).or_default();
        let task = team.tasks.entry(info.task.id.clone()).or_default();
        task.offer(origin, Some(info.task));
        team.tasks_changed = true;
    }

    pub fn record_message(&mut self, info: MessageInfo, observer: AgentId, origin: EventOrigin) {
        let team = self.0.entry(info.team).or_default();
        let key = (info.from, info.to, info.text);
        let times_by_observer = team.messages.entry(key.clone()).or_default();
        team.changed_messages.entry(key).or_insert_with(|| times_by_observer.clone());
        times_by_observer.entry((observer, origin.source)).or_default().insert(origin.at);
    }
}
