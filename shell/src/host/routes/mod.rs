//! Maps each URL of the HTTP API to its handler, and wraps the handlers in the access checks.

mod assets;
mod attachment;
mod attention;
mod call;
mod catalog;
mod events;
mod export;
mod hooks;
mod language;
mod listing;
mod markup;
mod search;
mod session;
mod teams;
mod usage;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::Uri;
use axum::middleware::{from_fn, from_fn_with_state, map_request, map_response};
use axum::routing::{any, get, post};
pub use events::HomeEvent;
pub use markup::{CodeTokens, MarkdownTrees};
use offshoot_sdk::limits::MAX_BODY_BYTES;
pub use session::Resolution;
pub use teams::{TaskList, TeamList};
pub use usage::UsageSessions;

use super::connections::{keep_busy, send_in_pieces};
use super::error::{self, HostError};
use super::guard::{self, AccessGuard};
use super::state::Host;
use super::websocket;

pub fn all(host: Arc<Host>, guard: AccessGuard) -> Router {
    let guard = Arc::new(guard);
    let notified_host = host.clone();
    let notify_request = move |request: Request| {
        notified_host.api_requested.notify_one();
        std::future::ready(request)
    };
    Router::new()
        .route("/api/catalog", get(catalog::strings))
        .route("/api/events", get(events::of_home).layer(from_fn(websocket::upgrade)))
        .route("/api/highlight", post(markup::highlight))
        .route("/api/hooks/{harness}", post(hooks::receive))
        .route("/api/markdown", post(markup::markdown))
        .route("/api/sessions", get(listing::sessions))
        .route("/api/sessions/{id}", get(session::tree))
        .route("/api/sessions/{id}/events", get(events::of_session).layer(from_fn(websocket::upgrade)))
        .route("/api/sessions/{id}/agents/{agent}/blocks", get(session::blocks))
        .route("/api/sessions/{id}/agents/{agent}/launches/{call}", get(session::launch))
        .route("/api/sessions/{id}/attachments/{data}", get(attachment::content))
        .route("/api/teams", get(teams::all))
        .route("/api/teams/{id}/{name}", get(teams::one))
        .route("/api/teams/{id}/{name}/tasks", get(teams::tasks))
        .merge(search::routes())
        .merge(attention::routes())
        .merge(call::routes())
        .merge(export::routes())
        .merge(usage::routes())
        .route("/api/{*rest}", any(async |uri: Uri| HostError::no_such("route", uri.path())))
        .route_layer(axum::middleware::map_response(send_in_pieces))
        .route_layer(from_fn(keep_busy))
        .route_layer(map_request(notify_request))
        .route_layer(from_fn_with_state(guard.clone(), guard::check_token))
        // This stands in for a script that the host does not have. Like a script, it holds no data and needs no token.
        .route("/parser/markdown", post(markup::markdown).layer(from_fn(keep_busy)))
        .fallback(get(assets::file).layer(from_fn(keep_busy)))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(map_response(error::as_json))
        .layer(from_fn_with_state(guard, guard::check_host_and_origin))
        .with_state(host)
}
