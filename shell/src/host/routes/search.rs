//! The routes that look through the stored sessions: `GET /api/search`, which finds text, and `GET /api/listing`, which
//! lists sessions with all filters of `offshoot ls`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Query, State};
use axum::routing::get;
use axum::{Json, Router};
use offshoot_acp_bridge::search::{self, Listing, SearchResults};
use serde::Deserialize;

use super::language::Language;
use crate::filter::SessionFilter;
use crate::host::error::{HostErrorKind, HostResult, blocking};
use crate::host::state::Host;
use crate::selection::ContentFilter;

const DEFAULT_LIMIT: usize = 50;
/// A response is built in memory, and a common word can have millions of hits.
const MAX_LIMIT: usize = 1000;

pub fn routes() -> Router<Arc<Host>> {
    Router::new().route("/api/search", get(hits)).route("/api/listing", get(listing))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PageQuery {
    q: String,
    offset: usize,
    limit: Option<usize>,
}

impl PageQuery {
    fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT)
    }
}

/// Sets its flag when it is dropped. A handler is dropped when its client goes away, and its scan then stops.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

async fn hits(
    State(host): State<Arc<Host>>,
    Query(page): Query<PageQuery>,
    Query(filter): Query<SessionFilter>,
    Query(content): Query<ContentFilter>,
    Language(catalog): Language,
) -> HostResult<Json<SearchResults>> {
    let cancel = CancelOnDrop::default();
    let flag = cancel.0.clone();
    blocking(move || {
        let query = search::Query::new(&page.q).map_err(|error| HostErrorKind::BadRequest.because(error))?;
        let selection = content.selection(&filter, &catalog).cancel_flag(flag);
        Ok(Json(filter.bridge(&host.bridge).search(query, selection).page(page.offset, page.limit())))
    })
    .await
}

async fn listing(
    State(host): State<Arc<Host>>,
    Query(page): Query<PageQuery>,
    Query(filter): Query<SessionFilter>,
    Query(content): Query<ContentFilter>,
    Language(catalog): Language,
) -> HostResult<Json<Listing>> {
    let cancel = CancelOnDrop::default();
    let flag = cancel.0.clone();
    blocking(move || {
        let selection = content.selection(&filter, &catalog).cancel_flag(flag);
        Ok(Json(filter.bridge(&host.bridge).list(selection, page.offset, page.limit())))
    })
    .await
}
