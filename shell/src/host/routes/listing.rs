//! The list of sessions.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use offshoot_acp_bridge::follow::SessionPage;
use serde::Deserialize;

use super::language::Language;
use crate::host::error::{Answer, blocking};
use crate::host::state::Host;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    q: String,
    offset: usize,
    limit: Option<usize>,
}

pub async fn sessions(
    State(host): State<Arc<Host>>,
    Query(Choice { q, offset, limit }): Query<Choice>,
    Language(catalog): Language,
) -> Answer<Json<SessionPage>> {
    blocking(move || Ok(Json(host.home(&catalog).sessions(&q, offset, limit.unwrap_or(usize::MAX))))).await
}
