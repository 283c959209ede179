//! The route that sums the tokens and the cost of all sessions.

use std::sync::Arc;

use axum::Router;

use crate::host::state::Host;

pub fn routes() -> Router<Arc<Host>> {
    Router::new()
}
