//! Lists the teams of a home: those of its sessions, and those that only have files left.

use std::collections::HashSet;
use std::path::PathBuf;

use offshoot_sdk::event::ProcessInfo;
use offshoot_sdk::{AgentId, Event, Reducer, Scope, Session, Team};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::RowSource;
use super::rows::CachedRow;
use super::shared_home::SharedHome;
use super::table::SessionTable;
use crate::Bridge;
use crate::harness::team_files::{LeadSession, StoredTeam, read_team, stored_teams};
use crate::reader::read_requested;
use crate::session::SessionKey;

/// This many of the newest sessions are read in any case, for the teams of a harness that cannot say which of its
/// transcripts may have one.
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

/// A team that has files, and the harness that they belong to.
struct TeamFiles<'a> {
    harness: &'a str,
    folder: PathBuf,
    team: StoredTeam,
}

pub(super) fn list(home: &SharedHome) -> Vec<SessionTeam> {
    let with_files = teams_with_files(&home.bridge);
    let lead_of = |files: &TeamFiles<'_>| Some(SessionKey::new(files.harness, files.team.lead_session.as_ref()?));
    let leads: HashSet<_> = with_files.iter().filter_map(lead_of).collect();

    search_new_transcripts(home);
    let mut table = home.table();
    let mut keys = Vec::new();
    for (position, file) in table.index.newest_first().iter().enumerate() {
        let key = file.key();
        let may_have_team = table.is_followed(&key) || table.index.may_have_team(&key) != Some(false);
        if position < RECENT_SESSIONS || may_have_team || leads.contains(&key) {
            keys.push(key);
        }
    }
    drop(table);

    let mut teams = Vec::new();
    for cached in RowSource::new(home).get(keys.iter()).into_iter().flatten() {
        let summary = &cached.row.summary;
        for team in &cached.teams {
            let session_id = Some(summary.id.clone());
            teams.push(SessionTeam { session_id, harness: summary.harness.clone(), team: team.clone() });
        }
    }
    for files in with_files {
        let has_session =
            teams.iter().any(|known| known.harness == files.harness && known.team.name == files.team.name);
        if !has_session {
            teams.extend(read_without_session(&home.bridge, files));
        }
    }
    teams
}

/// Finds out which sessions may have a team, unless that is known. A team's files are deleted when it ends, and then
/// only its lead's transcript tells of it.
fn search_new_transcripts(home: &SharedHome) {
    let mut table = home.table();
    let mut files = table.index.newest_first().to_vec();
    files.retain(|file| {
        let key = file.key();
        table.index.may_have_team(&key).is_none() && !table.is_followed(&key)
    });
    drop(table);
    files.into_par_iter().for_each(|file| {
        let may_have_team = file.stored_by().is_some_and(|harness| harness.may_have_team(file.path()));
        home.table().index.set_may_have_team(&file, may_have_team);
    });
}

impl SessionTable {
    fn is_followed(&self, key: &SessionKey) -> bool {
        self.held.get(key).is_some_and(|session| session.info().is_followed)
    }

    /// The names of a harness's teams that are in a row, and so can go out of date.
    pub(super) fn listed_teams(&self, harness: &str) -> Vec<String> {
        let held: Vec<_> = self.held.values().filter_map(|session| session.info().row.clone()).collect();
        let rows = self.index.cached_rows().chain(&held).filter(|row| row.row.summary.harness == harness);
        rows.flat_map(|row| &row.teams).map(|team| team.name.clone()).collect()
    }

    /// Records that the files of these teams have changed, so that no list shows what was read of them before.
    pub(super) fn record_team_changes(&mut self, harness: &str, names: &HashSet<&str>) {
        let is_stale = |row: &CachedRow| {
            row.row.summary.harness == harness && row.teams.iter().any(|team| names.contains(&*team.name))
        };
        self.index.drop_rows(is_stale);
        for session in self.held.values() {
            let mut info = session.info();
            if info.is_followed {
                // A session without a row is being read, and may have read the team's files before the change.
                info.needs_full_poll |= info.row.as_deref().is_none_or(is_stale);
            } else {
                info.row.take_if(|row| is_stale(row));
            }
        }
    }
}

fn teams_with_files(bridge: &Bridge) -> Vec<TeamFiles<'_>> {
    let mut teams = Vec::new();
    for harness in bridge.harnesses() {
        let Some(folder) = harness.team_folder(bridge.home()) else { continue };
        for team in stored_teams(&folder) {
            teams.push(TeamFiles { harness: harness.name(), folder: folder.clone(), team });
        }
    }
    teams.sort_by(|a, b| a.team.name.cmp(&b.team.name));
    teams
}

/// Reads a team whose lead's session is gone. Its members have no agents, and the team is not active.
fn read_without_session(bridge: &Bridge, files: TeamFiles<'_>) -> Option<SessionTeam> {
    let mut reducer = Reducer::with_scope(Scope::tree());
    let name = files.team.name;
    let request = move |out: &mut crate::harness::Output<'_>| {
        let folder = out.path().to_owned();
        read_team(&folder, &name, LeadSession::default(), out);
    };
    read_requested(bridge.home(), &files.folder, request, &mut reducer).ok()?;
    reducer.apply(Event::new(AgentId::root(), ProcessInfo::new(false)));
    let mut team = reducer.session().teams.pop()?;
    for member in &mut team.members {
        member.agent_id = None;
        member.status = None;
    }
    Some(SessionTeam { session_id: None, harness: files.harness.to_owned(), team })
}
