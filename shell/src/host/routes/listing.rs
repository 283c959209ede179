//! The route `GET /api/sessions`, which returns one page of the session list, optionally filtered by a search text.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use offshoot_acp_bridge::follow::SessionPage;
use serde::Deserialize;

use super::language::Language;
use crate::host::error::{HostResult, blocking};
use crate::host::state::Host;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ListQuery {
    q: String,
    offset: usize,
    limit: Option<usize>,
}

pub async fn sessions(
    State(host): State<Arc<Host>>,
    Query(ListQuery { q, offset, limit }): Query<ListQuery>,
    Language(catalog): Language,
) -> HostResult<Json<SessionPage>> {
    blocking(move || Ok(Json(host.monitor.in_language(&catalog).sessions(&q, offset, limit.unwrap_or(usize::MAX)))))
        .await
}
