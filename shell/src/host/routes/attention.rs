//! The route `GET /api/attention`, which lists the sessions at work, those that need input first. The events about them
//! are part of `/api/events`.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::routing::get;
use axum::{Json, Router};
use offshoot_acp_bridge::follow::SessionPage;

use super::language::Language;
use crate::filter::SessionFilter;
use crate::host::error::{HostResult, blocking};
use crate::host::state::Host;

pub fn routes() -> Router<Arc<Host>> {
    Router::new().route("/api/attention", get(at_work))
}

async fn at_work(
    State(host): State<Arc<Host>>,
    Query(filter): Query<SessionFilter>,
    Language(catalog): Language,
) -> HostResult<Json<SessionPage>> {
    blocking(move || {
        let mut page = host.monitor.in_language(&catalog).at_work();
        let selects = filter.selector();
        page.sessions.retain(|row| selects(&row.summary));
        Ok(Json(page))
    })
    .await
}
