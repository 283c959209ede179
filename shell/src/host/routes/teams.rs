//! Teams, each with the session that leads it.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::Response;
use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::{Scope, Task, Team};
use schemars::JsonSchema;
use serde::Serialize;

use super::language::Language;
use super::session::answer;
use crate::host::error::{Answer, HostError, blocking};
use crate::host::state::Host;

/// A team and its session.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionTeam {
    /// The session that has its members' conversations.
    session_id: String,
    /// The team.
    team: Team,
}

/// The teams of the home.
#[derive(Serialize, JsonSchema)]
pub struct TeamList {
    /// Those of the newest session first.
    teams: Vec<SessionTeam>,
}

/// One team's tasks.
#[derive(Serialize, JsonSchema)]
pub struct TaskList {
    /// In numeric order of their ids.
    tasks: Vec<Task>,
}

pub async fn all(State(host): State<Arc<Host>>, Language(catalog): Language) -> Answer<Json<TeamList>> {
    let teams = blocking(move || Ok(host.overview.teams(&catalog))).await?;
    Ok(Json(TeamList { teams: teams.into_iter().map(|(session_id, team)| SessionTeam { session_id, team }).collect() }))
}

pub async fn one(
    State(host): State<Arc<Host>>,
    Path((id, name)): Path<(String, String)>,
    Language(catalog): Language,
) -> Answer<Response> {
    answer(host, id, catalog, move |follower| find(follower, &name)).await
}

pub async fn tasks(
    State(host): State<Arc<Host>>,
    Path((id, name)): Path<(String, String)>,
    Language(catalog): Language,
) -> Answer<Response> {
    answer(host, id, catalog, move |follower| Ok(TaskList { tasks: find(follower, &name)?.team.tasks })).await
}

fn find(follower: &Follower, name: &str) -> Answer<SessionTeam> {
    let session = follower.session(&Scope::tree());
    let team = session.teams.into_iter().find(|team| team.name == name);
    Ok(SessionTeam { session_id: session.id, team: team.ok_or_else(|| HostError::no_such("team", name))? })
}
