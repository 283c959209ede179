//! The routes that say which sessions are at work, need input or are done.

use std::sync::Arc;

use axum::Router;

use crate::host::state::Host;

pub fn routes() -> Router<Arc<Host>> {
    Router::new()
}
