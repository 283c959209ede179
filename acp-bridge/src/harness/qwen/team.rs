//! Tracks the team of a Qwen Code session: emits the team and its teammates, and asks for the team's files to be read.

use std::collections::{HashMap, HashSet};

use offshoot_sdk::event::{AgentInfo, Link, MemberInfo, Rank, TeamInfo};
use offshoot_sdk::{AgentId, AgentKind, EventKind, ToolCallId};

use super::layout::teams_folder;
use crate::harness::Output;
use crate::harness::kit::EventContext;
use crate::harness::team_files::{LeadSession, read_team};

#[derive(Default)]
pub(super) struct Teammates {
    team: Option<String>,
    teams_read: HashSet<String>,
    /// The latest launch for each teammate's name. It is stored when the call begins, because the teammate's telemetry
    /// can come before the call's result.
    launches: HashMap<String, ToolCallId>,
}

impl Teammates {
    pub fn has_team(&self) -> bool {
        self.team.is_some()
    }

    pub fn record_launch(&mut self, name: Option<&str>, launch: &ToolCallId) {
        if let Some(name) = name {
            self.launches.insert(name.to_owned(), launch.clone());
        }
    }

    pub fn team_changed(&mut self, team: &str, deleted: bool, context: &EventContext, out: &mut Output<'_>) {
        self.team = (!deleted).then(|| team.to_owned());
        let rank = if deleted { Rank::Normal } else { Rank::Weak };
        out.emit(context.event(TeamInfo::new(team).disbanded(deleted)).rank(rank));
        let Some(folder) = teams_folder(out) else { return };
        let is_new = self.teams_read.insert(team.to_owned());
        if is_new {
            let session = out.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
            read_team(&folder, team, LeadSession { session, since: context.at }, out);
        }
    }

    pub fn teammate_launched(&self, name: &str, context: &EventContext, out: &mut Output<'_>) {
        if let Some(team) = &self.team {
            self.emit_teammate(name, team, context, out);
        }
    }

    pub fn emit_teammate(&self, name: &str, team: &str, context: &EventContext, out: &mut Output<'_>) {
        let id = AgentId::from(format!("{name}@{team}"));
        let info = AgentInfo::new().kind(AgentKind::Teammate).name(name).background(true);
        let link = Link::new(&context.agent).call(self.launches.get(name).cloned());
        for kind in
            [info.into(), link.into(), EventKind::Ready, MemberInfo::new(team, name).agent_id(id.clone()).into()]
        {
            out.emit(context.event_about(&id, kind));
        }
    }
}
