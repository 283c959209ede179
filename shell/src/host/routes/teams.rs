//! The routes that list all teams, and that return one team or its tasks. A team is addressed by its name and the id of
//! the session that leads it.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::Response;
use offshoot_acp_bridge::follow::{Follower, SessionTeam};
use offshoot_sdk::{Scope, Task};
use schemars::JsonSchema;
use serde::Serialize;

use super::language::Language;
use super::session::respond_from_follower;
use crate::host::error::{HostError, HostResult, blocking};
use crate::host::state::Host;

/// The teams of all sessions.
#[derive(Serialize, JsonSchema)]
pub struct TeamList {
    /// The teams, starting with those of the newest session.
    teams: Vec<SessionTeam>,
}

/// One team's tasks.
#[derive(Serialize, JsonSchema)]
pub struct TaskList {
    /// The tasks, in numeric order of their ids.
    tasks: Vec<Task>,
}

pub async fn all(State(host): State<Arc<Host>>, Language(catalog): Language) -> HostResult<Json<TeamList>> {
    blocking(move || Ok(Json(TeamList { teams: host.monitor.in_language(&catalog).teams() }))).await
}

pub async fn one(
    State(host): State<Arc<Host>>,
    Path((id, name)): Path<(String, String)>,
    Language(catalog): Language,
) -> HostResult<Response> {
    respond_from_follower(host, id, catalog, Scope::tree(), move |follower| find(follower, &name)).await
}

pub async fn tasks(
    State(host): State<Arc<Host>>,
    Path((id, name)): Path<(String, String)>,
    Language(catalog): Language,
) -> HostResult<Response> {
    respond_from_follower(host, id, catalog, Scope::tree(), move |follower| {
        Ok(TaskList { tasks: find(follower, &name)?.team.tasks })
    })
    .await
}

fn find(follower: &Follower, name: &str) -> HostResult<SessionTeam> {
    SessionTeam::of(&follower.session(&Scope::tree()), name).ok_or_else(|| HostError::no_such("team", name))
}
