//! The route that finds text in all sessions.

use std::sync::Arc;

use axum::Router;

use crate::host::state::Host;

pub fn routes() -> Router<Arc<Host>> {
    Router::new()
}
