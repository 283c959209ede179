//! The list of sessions.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::language::Language;
use crate::host::error::{Answer, blocking};
use crate::host::overview::SessionRow;
use crate::host::state::Host;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    q: String,
    offset: usize,
    limit: Option<usize>,
}

/// What `ls --json` prints, with each session's running children.
#[derive(Serialize, JsonSchema)]
pub struct SessionPage {
    /// Newest first.
    sessions: Vec<SessionRow>,
    /// Whether there is a further page.
    more: bool,
}

pub async fn sessions(
    State(host): State<Arc<Host>>,
    Query(Choice { q, offset, limit }): Query<Choice>,
    Language(_catalog): Language,
) -> Answer<Json<SessionPage>> {
    let (sessions, more) = blocking(move || Ok(host.overview.rows(&q, offset, limit.unwrap_or(usize::MAX)))).await?;
    Ok(Json(SessionPage { sessions, more }))
}
