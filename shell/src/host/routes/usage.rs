//! The route `GET /api/usage`, which sums the tokens and the cost of all sessions.

use std::ops::ControlFlow;
use std::sync::Arc;

use axum::extract::{Query, State};
use axum::routing::get;
use axum::{Json, Router};
use offshoot_acp_bridge::{UsageQuery, UsageReport};
use serde::Deserialize;

use crate::filter::SessionFilter;
use crate::host::error::{HostErrorKind, HostResult, blocking};
use crate::host::state::Host;

pub fn routes() -> Router<Arc<Host>> {
    Router::new().route("/api/usage", get(report))
}

#[derive(Deserialize)]
struct ZoneQuery {
    tz: Option<String>,
}

async fn report(
    State(host): State<Arc<Host>>,
    Query(filter): Query<SessionFilter>,
    Query(ZoneQuery { tz }): Query<ZoneQuery>,
) -> HostResult<Json<UsageReport>> {
    let mut query = UsageQuery::new(filter.sessions());
    if let Some(name) = tz {
        let no_zone = || HostErrorKind::BadRequest.because(format!("there is no time zone `{name}`"));
        query = query.in_time_zone(&name).ok_or_else(no_zone)?;
    }
    // This future is dropped when the client goes away, and the receiver with it. The scan then stops.
    let (client, _receiver) = tokio::sync::oneshot::channel::<()>();
    let progress = move |_, _| if client.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    blocking(move || Ok(Json(filter.bridge(&host.bridge).usage_report_with_progress(&query, progress)))).await
}
