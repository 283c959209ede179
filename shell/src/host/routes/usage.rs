//! The routes `GET /api/usage`, which sums the tokens and the cost of all sessions, and `GET /api/usage/sessions`, which
//! lists the sessions that make up one of its rows.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Query, State};
use axum::routing::get;
use axum::{Json, Router};
use offshoot_acp_bridge::{SessionShare, Share, UsageGrouping, UsageQuery, UsageReport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::filter::SessionFilter;
use crate::host::error::{HostErrorKind, HostResult, blocking};
use crate::host::state::Host;
use crate::host::usage_cache::until_client_leaves;

const DEFAULT_LIMIT: usize = 50;
/// Each listed session is read for its title.
const MAX_LIMIT: usize = 1000;

pub fn routes() -> Router<Arc<Host>> {
    Router::new().route("/api/usage", get(report)).route("/api/usage/sessions", get(sessions))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScanQuery {
    tz: Option<String>,
    /// The age in seconds up to which an earlier scan will do.
    max_age: Option<u64>,
}

impl ScanQuery {
    fn usage_query(&self, filter: &SessionFilter) -> HostResult<UsageQuery> {
        let query = UsageQuery::new(filter.sessions());
        let Some(name) = &self.tz else { return Ok(query) };
        query
            .in_time_zone(name)
            .ok_or_else(|| HostErrorKind::BadRequest.because(format!("there is no time zone `{name}`")))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RowQuery {
    by: Option<UsageGrouping>,
    group: Option<String>,
    order: Order,
    offset: usize,
    limit: Option<usize>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Order {
    #[default]
    Cost,
    Tokens,
}

/// One page of the sessions that make up a row of a usage report, or its total.
#[derive(Serialize, JsonSchema)]
pub struct UsageSessions {
    /// The row: the sum of the sessions on all pages.
    #[serde(flatten)]
    all: Share,
    /// The number of sessions on all pages.
    count: usize,
    /// Each session's part of the row, the largest first.
    sessions: Vec<UsageSession>,
}

/// One session's part of a row of a usage report.
#[derive(Serialize, JsonSchema)]
struct UsageSession {
    #[serde(flatten)]
    session: SessionShare,
    /// The title that the harness gave to the session, or else the start of the first prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
}

async fn report(
    State(host): State<Arc<Host>>,
    Query(filter): Query<SessionFilter>,
    Query(scan): Query<ScanQuery>,
) -> HostResult<Json<UsageReport>> {
    let query = scan.usage_query(&filter)?;
    let bridge = filter.bridge(&host.bridge);
    // A client that does not ask for a kept scan gets one that holds no requests in memory.
    let Some(max_age) = scan.max_age else {
        return until_client_leaves(move |progress| Json(bridge.usage_report_with_progress(&query, progress))).await;
    };
    let scan = host.usage.get(bridge, Duration::from_secs(max_age)).await?;
    blocking(move || Ok(Json(scan.snapshot.report(&query)))).await
}

async fn sessions(
    State(host): State<Arc<Host>>,
    Query(filter): Query<SessionFilter>,
    Query(scan): Query<ScanQuery>,
    Query(row): Query<RowQuery>,
) -> HostResult<Json<UsageSessions>> {
    let query = match (row.by, row.group) {
        (Some(by), Some(group)) => scan.usage_query(&filter)?.in_group(by, group),
        (None, None) => scan.usage_query(&filter)?,
        _ => return Err(HostErrorKind::BadRequest.because("give both `by` and `group`, or neither")),
    };
    let max_age = Duration::from_secs(scan.max_age.unwrap_or(0));
    let scan = host.usage.get(filter.bridge(&host.bridge), max_age).await?;
    blocking(move || {
        let UsageReport { all, mut sessions, .. } = scan.snapshot.report(&query);
        sessions.sort_by_key(|session| Reverse(session.share.total.tokens.total()));
        if let Order::Cost = row.order {
            sessions.sort_by_key(|session| Reverse(session.share.total.cost.usd));
        }
        let count = sessions.len();
        let limit = row.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
        let page: Vec<_> = sessions.into_iter().skip(row.offset).take(limit).collect();
        let titles = scan.titles(&page);
        let sessions = page.into_iter().zip(titles).map(|(session, title)| UsageSession { session, title }).collect();
        Ok(Json(UsageSessions { all, count, sessions }))
    })
    .await
}
