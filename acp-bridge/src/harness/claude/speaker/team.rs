//! What a member's own calls and mail show of its team.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Link, MemberInfo, MessageInfo, Rank, TeamInfo};
use offshoot_sdk::{AgentKind, EventKind, Timestamp, ToolCallId};

use super::{Finding, Speaker};
use crate::harness::Output;
use crate::harness::claude::records::{Answer, agent_id};
use crate::harness::claude::shared::Member;
use crate::harness::claude::tasks::Change;

pub(in crate::harness::claude) const LEAD: &str = "team-lead";

impl Speaker {
    fn membership(&self) -> Option<Member> {
        let leads = || Some(Member { team: self.team.clone()?, name: LEAD.into() });
        self.shared.lock().members.get(&self.agent).cloned().or_else(leads)
    }

    /// Notes that the main agent leads this team from here on.
    pub fn lead(&mut self, team: &str, out: &mut Output<'_>) {
        if self.team.as_deref() != Some(team) {
            self.team = Some(team.to_owned());
            out.emit(self.event(TeamInfo::new(team).lead(LEAD)).rank(Rank::Weak));
            self.findings.push(Finding::Team(team.to_owned()));
        }
    }

    pub(super) fn created_team(&mut self, answer: &Answer<'_>, description: Option<String>, out: &mut Output<'_>) {
        if let Some(team) = answer.team_name.filled() {
            self.lead(&team, out);
            out.emit(self.event(TeamInfo::new(team).description(description).disbanded(false)).rank(Rank::Weak));
        }
    }

    pub(super) fn deleted_team(&mut self, out: &mut Output<'_>) {
        if let Some(team) = self.team.take() {
            out.emit(self.event(TeamInfo::new(team).disbanded(true)).rank(Rank::Weak));
        }
    }

    pub(super) fn teammate_spawned(
        &mut self,
        answer: &Answer<'_>,
        prompt: u64,
        call: &ToolCallId,
        launched_at: Option<Timestamp>,
        out: &mut Output<'_>,
    ) {
        let (Some(name), Some(team)) = (answer.name.filled(), answer.team_name.filled()) else { return };
        if self.team.is_none() {
            let tasks = self.shared.lock().tasks.adopt(&team);
            tasks.into_iter().for_each(|task| out.emit(task));
        }
        self.lead(&team, out);
        let member = Member { team: team.to_string(), name: name.to_string() };
        let in_pane = answer.pane.filled().is_some_and(|pane| pane != "in-process");
        let id = agent_id(answer.agent_id).unwrap_or_else(|| member.id());
        if id == member.id() {
            out.emit(self.about(&id, Link::new(&self.agent).call(call.clone())));
        } else {
            self.link(&id, Some(call), Rank::Normal, true, out);
            // A later teammate of the same name is another agent.
            if !self.shared.lock().members.iter().any(|(other, known)| *other != id && *known == member) {
                out.emit(self.about(&id, EventKind::Alias { alias: member.id() }));
            }
        }
        if in_pane || id != member.id() {
            self.shared.lock().withdraw(prompt, call);
        }
        let (agent_type, model) = (answer.teammate_type.filled(), answer.resolved_model.filled());
        let info = AgentInfo::new().kind(AgentKind::Teammate).name(&*name).agent_type(agent_type.clone());
        out.emit(self.about(&id, info.model(model).background(true)));
        let info =
            MemberInfo::new(&*team, &*name).agent_type(agent_type).backend(if in_pane { "tmux" } else { "in-process" });
        out.emit(self.event(info.agent_id(id.clone())).at(launched_at));
        self.shared.lock().members.insert(id, member.clone());
        if in_pane {
            self.findings.push(Finding::Pane { member, launched_at });
        }
    }

    pub(super) fn sent(&mut self, to: &str, text: &str, answer: &Answer<'_>, out: &mut Output<'_>) {
        let (woken, recipient) = (agent_id(answer.resumed_agent_id), self.shared.lock().members.get(to).cloned());
        let is_subagent = recipient.is_none() && (woken.is_some() || self.shared.lock().linked.contains(to));
        if let Some(id) = woken {
            self.findings.push(Finding::Child { id, background: true });
        }
        // Each recipient of a broadcast reports it.
        if !is_subagent
            && to != "*"
            && let Some(sender) = self.membership()
        {
            let to = recipient.as_ref().map_or(if to == "main" { LEAD } else { to }, |member| &member.name);
            out.emit(self.event(MessageInfo::new(sender.team, sender.name, to, text)));
        }
    }

    pub(super) fn received(&self, from: &str, text: &str, out: &mut Output<'_>) {
        if let Some(member) = self.membership().filter(|_| !self.inherited) {
            out.emit(self.event(MessageInfo::new(member.team, from, member.name, text)));
        }
    }

    pub(super) fn task_changed(&mut self, change: Change, created: Lazy<'_>, out: &mut Output<'_>) {
        let team = self.membership().map(|member| member.team);
        let events = self.shared.lock().tasks.apply(team.as_deref(), change, created, self.at);
        events.into_iter().for_each(|event| out.emit(event));
    }
}
