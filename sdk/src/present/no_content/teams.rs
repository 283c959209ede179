//! Copies a team without its names, its tasks' text and its messages' text.

use super::blocks::step_status;
use super::names::one_of;
use super::{Copier, LEFT_OUT};
use crate::model::{Member, Task, Team, TeamMessage};

impl Copier {
    pub(super) fn team(&mut self, team: &Team) -> Team {
        Team {
            name: self.names.numbered("team", &team.name),
            description: None,
            lead: team.lead.as_ref().map(|name| self.member_name(name)),
            active: team.active,
            members: team.members.iter().map(|member| self.member(member)).collect(),
            tasks: team.tasks.iter().map(|task| self.task(task)).collect(),
            messages: team.messages.iter().map(|message| self.message(message)).collect(),
        }
    }

    fn member_name(&mut self, name: &str) -> String {
        self.names.numbered("member", name)
    }

    fn member(&mut self, member: &Member) -> Member {
        Member {
            name: self.member_name(&member.name),
            agent_id: member.agent_id.as_ref().map(|id| self.names.agent(id)),
            agent_type: self.names.agent_type(member.agent_type.as_deref()),
            model: member.model.clone(),
            backend: member.backend.as_deref().and_then(|backend| one_of(&["in-process", "tmux"], backend)),
            status: member.status,
            left: member.left,
        }
    }

    fn task(&mut self, task: &Task) -> Task {
        Task {
            id: self.names.number("task", &task.id).to_string(),
            subject: LEFT_OUT.to_owned(),
            description: None,
            status: step_status(&task.status),
            owner: task.owner.as_ref().map(|name| self.member_name(name)),
            blocked_by: task.blocked_by.iter().map(|id| self.names.number("task", id).to_string()).collect(),
        }
    }

    fn message(&mut self, message: &TeamMessage) -> TeamMessage {
        TeamMessage {
            from: self.member_name(&message.from),
            to: self.member_name(&message.to),
            text: LEFT_OUT.to_owned(),
            at: message.at,
        }
    }
}
