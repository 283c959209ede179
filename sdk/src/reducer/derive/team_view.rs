//! Builds the session's public teams from what events said about them and from the views of their members.

use std::collections::BTreeSet;

use crate::model::{Member, Team, TeamMessage};
use crate::reducer::graph::{Graph, ROOT};
use crate::reducer::input::ranked::Ranked;
use crate::reducer::input::teams::{MemberState, TeamState, Teams};

impl Teams {
    pub fn list(&self, graph: &Graph) -> Vec<Team> {
        self.0.iter().map(|(name, team)| team.view(name, graph)).collect()
    }
}

impl TeamState {
    fn view(&self, name: &str, graph: &Graph) -> Team {
        let lead = self.lead.get();
        let mut members: Vec<_> = self.members.iter().collect();
        members.sort_by_key(|(name, member)| (Some(*name) != lead, member.joined_at.is_none(), member.joined_at));
        let mut tasks: Vec<_> =
            self.tasks.values().filter_map(Ranked::get).filter(|task| task.status != "deleted").cloned().collect();
        tasks.sort_by_key(|task| task.id.parse().unwrap_or(u64::MAX));
        Team {
            name: name.to_owned(),
            description: self.description.get().cloned(),
            lead: lead.cloned(),
            active: self.disbanded.get() != Some(&true) && !graph[ROOT].derived.state.gone,
            members: members.into_iter().map(|(name, member)| self.member_view(name, member, graph)).collect(),
            tasks,
            messages: self.messages(),
        }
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

    /// Lists the team's messages in order of time, without duplicates.
    ///
    /// Messages have no ids, and the sender and the recipient may each record the same message at different times. The
    /// same text can also really be sent twice. So for each sender, recipient and text, this uses the times of the one
    /// observer that recorded it most often. Ties go to complete timestamps, and then to the earliest.
    ///
    /// For example, if the sender recorded "done" twice and the recipient once, the list has two messages.
    fn messages(&self) -> Vec<TeamMessage> {
        let mut messages = Vec::new();
        for ((from, to, text), times_by_observer) in &self.messages {
            let most = times_by_observer.values().map(BTreeSet::len).max().unwrap_or(0);
            let times = times_by_observer
                .values()
                .filter(|times| times.len() == most)
                .min_by_key(|times| (times.contains(&None), *times));
            for &at in times.into_iter().flatten() {
                messages.push(TeamMessage { from: from.clone(), to: to.clone(), text: text.clone(), at });
            }
        }
        messages.sort_by_key(|message| message.at);
        messages
    }
}
