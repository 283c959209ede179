//! Builds the session's public teams from what events said about them and from the views of their members.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Member, Task, Team, TeamMessage};
use crate::reducer::graph::{Graph, ROOT};
use crate::reducer::input::ranked::Ranked;
use crate::reducer::input::teams::{MemberState, MessageKey, MessageTimes, TeamState, Teams};
use crate::reducer::synced_list::SyncedList;

/// Up to this many new messages are inserted one by one. For more, sorting the whole list again is faster.
const MAX_INSERTS: usize = 64;

/// A public team, with its lists kept apart so that a change does not copy them.
#[derive(Debug)]
pub(in crate::reducer) struct TeamView {
    /// The team with empty lists.
    pub fields: Team,
    /// The value of `fields` at the last drain. `None` if the client does not have the team.
    pub sent_fields: Option<Team>,
    pub members: SyncedList<Member>,
    pub tasks: SyncedList<Task>,
    pub messages: SyncedList<TeamMessage>,
}

impl TeamView {
    fn new(name: &str) -> Self {
        let fields = Team {
            name: name.to_owned(),
            description: None,
            lead: None,
            active: true,
            members: Vec::new(),
            tasks: Vec::new(),
            messages: Vec::new(),
        };
        Self {
            fields,
            sent_fields: None,
            members: SyncedList::default(),
            tasks: SyncedList::default(),
            messages: SyncedList::default(),
        }
    }

    pub fn team(&self) -> Team {
        Team {
            members: self.members.items().to_vec(),
            tasks: self.tasks.items().to_vec(),
            messages: self.messages.items().to_vec(),
            ..self.fields.clone()
        }
    }
}

impl Teams {
    pub fn refresh_views(&mut self, views: &mut BTreeMap<String, TeamView>, graph: &Graph) {
        for (name, team) in &mut self.0 {
            team.refresh_view(views.entry(name.clone()).or_insert_with(|| TeamView::new(name)), graph);
        }
    }
}

impl TeamState {
    fn refresh_view(&mut self, view: &mut TeamView, graph: &Graph) {
        let lead = self.lead.get();
        view.fields.description = self.description.get().cloned();
        view.fields.lead = lead.cloned();
        view.fields.active = self.disbanded.get() != Some(&true) && !graph[ROOT].derived.state.gone;
        let mut members: Vec<_> = self.members.iter().collect();
        members.sort_by_key(|(name, member)| (Some(*name) != lead, member.joined_at.is_none(), member.joined_at));
        view.members.replace(members.into_iter().map(|(name, member)| self.member_view(name, member, graph)).collect());
        if std::mem::take(&mut self.tasks_changed) {
            let mut tasks: Vec<_> =
                self.tasks.values().filter_map(Ranked::get).filter(|task| task.status != "deleted").cloned().collect();
            tasks.sort_by_key(|task| task.id.parse().unwrap_or(u64::MAX));
            view.tasks.replace(tasks);
        }
        self.refresh_messages(&mut view.messages);
    }

    /// Builds a public member, with the status of its agent if that agent is in the tree. A lead with no known agent is
    /// taken to be the root.
    fn member_view(&self, name: &String, member: &MemberState, graph: &Graph) -> Member {
        let is_lead = self.lead.get() == Some(name);
        let index = member.agent_id.get().and_then(|id| graph.find(id)).or(is_lead.then_some(ROOT));
        let agent = index
            .map(|index| &graph[index])
            .filter(|node| node.derived.tree_position.is_some())
            .and_then(|node| node.derived.view.as_deref());
        Member {
            name: name.clone(),
            agent_id: agent.map(|agent| agent.id.clone()),
            agent_type: member.agent_type.get().or(agent.and_then(|agent| agent.agent_type.as_ref())).cloned(),
            model: agent.and_then(|agent| agent.model.as_ref()).or(member.model.get()).cloned(),
            backend: member.backend.get().cloned(),
            status: agent.map(|agent| agent.status),
            left: !is_lead && self.current_members.get().is_some_and(|current_members| !current_members.contains(name)),
        }
    }

    /// Keeps the team's messages in order of time, and then of sender, recipient and text.
    fn refresh_messages(&mut self, list: &mut SyncedList<TeamMessage>) {
        let changed = std::mem::take(&mut self.changed_messages);
        if changed.len() > MAX_INSERTS {
            let mut all: Vec<_> = self.messages.iter().flat_map(|(key, times)| messages_of(key, times)).collect();
            all.sort_by_key(|message| message.at);
            return list.replace(all);
        }
        let find = |list: &[TeamMessage], wanted: &TeamMessage| {
            let wanted = (wanted.at, &wanted.from, &wanted.to, &wanted.text);
            list.binary_search_by(|message| (message.at, &message.from, &message.to, &message.text).cmp(&wanted))
        };
        for (key, earlier_times) in &changed {
            for message in messages_of(key, earlier_times) {
                if let Ok(index) = find(list.items(), &message) {
                    list.edit_from(index).remove(index);
                }
            }
            for message in messages_of(key, &self.messages[key]) {
                if let Err(index) = find(list.items(), &message) {
                    list.edit_from(index).insert(index, message);
                }
            }
        }
    }
}

/// Lists each time that one text was sent from one member to another, without duplicates.
///
/// Messages have no ids, and the sender and the recipient may each record the same message at different times. The same
/// text can also really be sent twice. So this uses the times of the one observer that recorded it most often. Ties go
/// to complete timestamps, and then to the earliest.
///
/// For example, if the sender recorded "done" twice and the recipient once, the list has two messages.
fn messages_of((from, to, text): &MessageKey, times_by_observer: &MessageTimes) -> impl Iterator<Item = TeamMessage> {
    let most = times_by_observer.values().map(BTreeSet::len).max().unwrap_or(0);
    let complete = times_by_observer.values().filter(|times| times.len() == most);
    let times = complete.min_by_key(|times| (times.contains(&None), *times));
    times.into_iter().flatten().map(|&at| TeamMessage { from: from.clone(), to: to.clone(), text: text.clone(), at })
}
