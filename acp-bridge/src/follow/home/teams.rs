//! The teams of a home, also those that no session claims any more.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use offshoot_sdk::event::ProcessInfo;
use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{AgentId, Event, Reducer, Scope, Session, Team};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::RowSource;
use super::shared_home::SharedHome;
use crate::detect::FileFormat;
use crate::harness::team_files::{LeadSession, read_team};
use crate::harness::{Format, Harness};
use crate::{Reader, SessionFile};

/// A team's files are deleted when it ends. This many of the newest sessions, a page of them, are asked for theirs too.
const RECENT_SESSIONS: usize = 20;

/// A team, and the session that leads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionTeam {
    /// Absent when the lead's session is gone. The team is then not active.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// The harness's name.
    pub harness: String,
    /// The team.
    pub team: Team,
}

impl SessionTeam {
    /// The session's team of this name.
    pub fn of(session: &Session, name: &str) -> Option<Self> {
        let team = session.teams.iter().find(|team| team.name == name)?.clone();
        Some(Self { session_id: Some(session.id.clone()), harness: session.harness.clone(), team })
    }
}

/// A team's folder, under a harness's.
struct TeamFolder<'a> {
    harness: &'a Arc<dyn Harness>,
    top: PathBuf,
    name: String,
}

pub(super) fn list(home: &SharedHome) -> Vec<SessionTeam> {
    let on_disk = on_disk(home);
    let leads: HashSet<_> = on_disk.iter().filter_map(TeamFolder::lead_session).collect();
    let mut table = home.table();
    let mut keys = Vec::new();
    for (position, file) in table.index.newest_first().iter().enumerate() {
        let key = file.key();
        if position < RECENT_SESSIONS || leads.contains(file.id()) || table.held.contains_key(&key) {
            keys.push(key);
        }
    }
    drop(table);
    let digests = RowSource::new(home).get(keys.iter()).into_iter().flatten();
    let mut teams = Vec::new();
    for digest in digests {
        let (session_id, harness) = (Some(digest.row.summary.id.clone()), &digest.row.summary.harness);
        let led =
            |team: &Team| SessionTeam { session_id: session_id.clone(), harness: harness.clone(), team: team.clone() };
        teams.extend(digest.teams.iter().map(led));
    }
    let claimed: HashSet<_> = teams.iter().map(|led| (led.harness.clone(), led.team.name.clone())).collect();
    let unclaimed = on_disk.iter().filter(|team| !claimed.contains(&(team.harness.name().into(), team.name.clone())));
    teams.extend(unclaimed.filter_map(|team| team.read_alone(home)));
    teams
}

fn on_disk(home: &SharedHome) -> Vec<TeamFolder<'_>> {
    let mut teams = Vec::new();
    for (harness, top) in home.bridge.harness_folders() {
        let entries = top.join("teams").read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        teams.extend(names.map(|name| TeamFolder { harness, top: top.clone(), name }));
    }
    teams.retain(|team| is_readable(&team.config()));
    teams.sort_by(|a, b| a.name.cmp(&b.name));
    teams
}

fn is_readable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_LINE_BYTES as u64)
}

impl TeamFolder<'_> {
    fn config(&self) -> PathBuf {
        self.top.join("teams").join(&self.name).join("config.json")
    }

    fn lead_session(&self) -> Option<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Config {
            lead_session_id: String,
        }
        let text = std::fs::read_to_string(self.config()).ok()?;
        Some(serde_json::from_str::<Config>(text.trim_start_matches('\u{feff}')).ok()?.lead_session_id)
    }

    fn read_alone(&self, home: &SharedHome) -> Option<SessionTeam> {
        let kind = FileFormat::Harness(self.harness.clone(), Format::Transcript);
        let file = SessionFile::new(kind, self.top.clone(), home.bridge.home()).ok()?;
        let (top, name, mut reducer) = (self.top.clone(), self.name.clone(), Reducer::with_scope(Scope::tree()));
        Reader::of_requests(&file, move |out| read_team(&top, &name, LeadSession::default(), out))
            .read_to_end(&mut reducer)
            .ok()?;
        reducer.apply(Event::new(AgentId::root(), ProcessInfo::new(false)));
        let mut team = reducer.session().teams.pop()?;
        team.members.iter_mut().for_each(|member| (member.agent_id, member.status) = (None, None));
        Some(SessionTeam { session_id: None, harness: self.harness.name().to_owned(), team })
    }
}
