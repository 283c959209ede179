//! The route that gives one tool call with nothing cut.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::get;
use offshoot_sdk::{Block, Body, Preview, Scope};
use tokio::sync::Semaphore;

use super::language::Language;
use super::session::respond_from_follower;
use crate::host::error::{HostError, HostResult};
use crate::host::state::Host;

/// Each request reads a whole session, so further ones wait instead of taking as much memory again.
static READS: Semaphore = Semaphore::const_new(2);

pub fn routes() -> Router<Arc<Host>> {
    Router::new().route("/api/sessions/{id}/agents/{agent}/calls/{call}", get(whole))
}

async fn whole(
    State(host): State<Arc<Host>>,
    Path((id, agent, call)): Path<(String, String, String)>,
    Language(catalog): Language,
) -> HostResult<Response> {
    let permit = READS.acquire().await;
    respond_from_follower(host, id, catalog, Scope::tree(), move |follower| {
        // The read goes on if the client leaves, so it owns the permit.
        let _held = permit;
        let session = follower.session(&Scope::tree());
        let agent = session.agent(&agent).ok_or_else(|| HostError::no_such("agent", &agent))?;
        if let Some(detail) = agent.detail.as_ref().filter(|_| !agent.can_open()) {
            return Err(HostError::not_ready(detail));
        }
        follower.whole_call(&agent.id, &call).map(with_line_changes).ok_or_else(|| HostError::no_such("call", &call))
    })
    .await
}

fn with_line_changes(mut block: Block) -> Block {
    if let Body::Tool(tool) = &mut block.body
        && let Some(Preview::Diff { diffs }) = &mut tool.preview
    {
        diffs.iter_mut().for_each(offshoot_sdk::Diff::compare);
    }
    block
}
