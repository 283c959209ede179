//! The route that writes a session as a file to download.

use std::sync::Arc;

use axum::Router;

use crate::host::state::Host;

pub fn routes() -> Router<Arc<Host>> {
    Router::new()
}
