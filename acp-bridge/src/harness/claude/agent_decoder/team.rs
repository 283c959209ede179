//! Decodes what an agent's own records show about its team: the team's creation and deletion, new teammates, messages
//! between members, and changes to tasks.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Link, MemberInfo, MessageInfo, Rank, TeamInfo, WakeFact};
use offshoot_sdk::{AgentKind, EventKind, Timestamp, ToolCallId};

use super::{AgentDecoder, Discovery};
use crate::harness::Output;
use crate::harness::claude::records::{StructuredResult, agent_id};
use crate::harness::claude::session_state::TeammateName;
use crate::harness::claude::tasks::TaskChange;

/// The name that Claude Code gives to the lead of every team.
pub(in crate::harness::claude) const LEAD: &str = "team-lead";

records! {
    IdleNotification { timestamp }
}

impl AgentDecoder {
    /// This agent's team and its name in that team, if it is a teammate or a lead.
    fn membership(&self) -> Option<TeammateName> {
        let leads = || Some(TeammateName { team: self.team.clone()?, name: LEAD.into() });
        self.shared.lock().members.get(&self.context.agent).cloned().or_else(leads)
    }

    /// Records that this agent leads `team` from the current record on.
    pub fn lead(&mut self, team: &str, out: &mut Output<'_>) {
        if self.team.as_deref() != Some(team) {
            self.team = Some(team.to_owned());
            out.emit(self.context.event(TeamInfo::new(team).lead(LEAD)).rank(Rank::Weak));
            self.discoveries.push(Discovery::Team(team.to_owned()));
        }
    }

    pub(super) fn on_team_created(
        &mut self,
        structured: &StructuredResult<'_>,
        description: Option<String>,
        out: &mut Output<'_>,
    ) {
        if let Some(team) = structured.team_name.filled() {
            self.lead(&team, out);
            let info = TeamInfo::new(team).description(description).disbanded(false);
            out.emit(self.context.event(info).rank(Rank::Weak));
        }
    }

    pub(super) fn on_team_deleted(&mut self, out: &mut Output<'_>) {
        if let Some(team) = self.team.take() {
            out.emit(self.context.event(TeamInfo::new(team).disbanded(true)).rank(Rank::Weak));
        }
    }

    /// Handles a `teammate_spawned` result: links the teammate to its launch, and adds it to the team.
    ///
    /// A teammate can have two ids: its own from the result, and the `<name>@<team>` that the team's files use. If the
    /// result has none of its own, the second is its id. Otherwise the second becomes an alias, but only for the first
    /// teammate of that name. For example, if `tester` is launched twice, `tester@red` means the first one.
    pub(super) fn on_teammate_spawned(
        &mut self,
        structured: &StructuredResult<'_>,
        prompt: u64,
        call: &ToolCallId,
        launched_at: Option<Timestamp>,
        out: &mut Output<'_>,
    ) {
        let (Some(name), Some(team)) = (structured.name.filled(), structured.team_name.filled()) else { return };
        if self.team.is_none() {
            let tasks = self.shared.lock().tasks.assign_to_team(&team);
            for task in tasks {
                out.emit(task);
            }
        }
        self.lead(&team, out);
        let member = TeammateName { team: team.to_string(), name: name.to_string() };
        let in_pane = structured.pane.filled().is_some_and(|pane| pane != "in-process");
        let id = agent_id(structured.agent_id).unwrap_or_else(|| member.id());
        if id == member.id() {
            out.emit(self.context.event_about(&id, Link::new(&self.context.agent).call(call.clone())));
        } else {
            self.link(&id, Some(call), Rank::Normal, true, out);
            // A later teammate of the same name is a different agent, so it must not get the same alias.
            if !self.shared.lock().members.iter().any(|(other, known)| *other != id && *known == member) {
                out.emit(self.context.event_about(&id, EventKind::Alias { alias: member.id() }));
            }
        }
        if in_pane || id != member.id() {
            self.shared.lock().remove_pending_launch(prompt, call);
        }
        let agent_type = structured.teammate_type.filled();
        let model = structured.resolved_model.filled();
        let info = AgentInfo::new().kind(AgentKind::Teammate).name(&*name).agent_type(agent_type.clone());
        out.emit(self.context.event_about(&id, info.model(model).background(true)));
        let info =
            MemberInfo::new(&*team, &*name).agent_type(agent_type).backend(if in_pane { "tmux" } else { "in-process" });
        out.emit(self.context.event(info.agent_id(id.clone())).at(launched_at));
        self.shared.lock().members.insert(id, member.clone());
        if in_pane {
            self.discoveries.push(Discovery::Pane { member, launched_at });
        }
    }

    /// Handles a successful `SendMessage` call. A child that the message resumed runs in the background. The message is
    /// emitted as a team message, unless it went to an ordinary subagent or to everyone (`*`).
    pub(super) fn on_message_sent(
        &mut self,
        to: &str,
        text: &str,
        structured: &StructuredResult<'_>,
        out: &mut Output<'_>,
    ) {
        let resumed = agent_id(structured.resumed_agent_id);
        let recipient = self.shared.lock().members.get(to).cloned();
        let is_subagent = recipient.is_none() && (resumed.is_some() || self.shared.lock().linked.contains(to));
        if let Some(id) = resumed {
            self.discoveries.push(Discovery::Child { id, background: true });
        }
        // A broadcast is emitted by the decoder of each recipient, so it is skipped here.
        if !is_subagent
            && to != "*"
            && let Some(sender) = self.membership()
        {
            let to = match &recipient {
                Some(member) => &member.name,
                None if to == "main" => LEAD,
                None => to,
            };
            out.emit(self.context.event(MessageInfo::new(sender.team, sender.name, to, text)));
        }
    }

    pub(super) fn on_message_received(&self, from: &str, text: &str, out: &mut Output<'_>) {
        if let Some(member) = self.membership()
            && !self.context.copied
        {
            out.emit(self.context.event(MessageInfo::new(member.team, from, member.name, text)));
        }
    }

    /// Handles the message with which a teammate reports the end of a turn. The time at which it was sent counts, since
    /// the teammate may have had another turn before the message was delivered.
    pub(super) fn on_teammate_idle(&self, from: &str, text: &str, out: &mut Output<'_>) {
        let Some(TeammateName { team, .. }) = self.membership() else { return };
        let sender = TeammateName { team, name: from.to_owned() };
        let sent_at = serde_json::from_str::<IdleNotification<'_>>(text).unwrap_or_default().timestamp.time();
        let facts = self.shared.lock();
        let ids = facts.members.iter().filter(|(_, member)| **member == sender).map(|(id, _)| id.clone());
        for id in ids.chain([sender.id()]) {
            out.emit(self.context.event(WakeFact::delivered(&*id)).at(sent_at.or(self.context.at)));
        }
    }

    pub(super) fn on_task_changed(&mut self, change: TaskChange, out: &mut Output<'_>) {
        let team = self.membership().map(|member| member.team);
        if team.is_none()
            && out.scope().wants_blocks(&self.context.agent)
            && let Some(plan) = self.todo_list.apply(&change)
        {
            out.emit(self.context.event(plan));
        }
        let events = self.shared.lock().tasks.apply(team.as_deref(), change, self.context.at);
        for event in events {
            out.emit(event);
        }
    }

    /// Takes over the result of `TaskList`, which includes the tasks that other agents or sessions created or changed.
    pub(super) fn on_tasks_listed(&mut self, tasks: Lazy<'_>, out: &mut Output<'_>) {
        if self.membership().is_none() && out.scope().wants_blocks(&self.context.agent) {
            let changes = tasks.items().into_iter().map(TaskChange::new);
            if let Some(plan) = changes.fold(None, |plan, change| self.todo_list.apply(&change).or(plan)) {
                out.emit(self.context.event(plan));
            }
        }
    }
}
