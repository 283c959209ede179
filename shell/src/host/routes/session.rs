//! The routes that read one session: its tree, a page of an agent's conversation, and the children of a launch.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::limits::MAX_PAGE_BLOCKS;
use offshoot_sdk::{Agent, AgentId, Catalog, Detail, Scope, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::language::Language;
use crate::host::error::{HostError, HostResult, blocking};
use crate::host::state::Host;

const DEFAULT_PAGE_BLOCKS: usize = 100;

#[derive(Deserialize)]
pub struct PageQuery {
    start: Option<usize>,
    limit: Option<usize>,
}

/// The children that a launch opens, or the reason why it cannot be opened.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resolution {
    /// Whether the launch can be opened, and the reason if it cannot.
    detail: Detail,
    /// The agents to open. Empty while the launch is disabled.
    child_ids: Vec<AgentId>,
    /// The index of the launch's block in the launching agent's conversation. Absent if the launch has no block.
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<usize>,
}

/// Calls `read` with the session's follower and responds with the result as JSON. This runs on a blocking thread,
/// because the session may have to be read first. `expected` is what `read` needs of it.
pub async fn respond_from_follower<T: Serialize>(
    host: Arc<Host>,
    id: String,
    catalog: Catalog,
    expected: Scope,
    read: impl FnOnce(&Follower) -> HostResult<T> + Send + 'static,
) -> HostResult<Response> {
    blocking(move || {
        let follower = host.monitor.in_language(&catalog).open_lazily(&id, &expected)?;
        Ok(Json(read(&follower)?).into_response())
    })
    .await
}

pub async fn tree(
    State(host): State<Arc<Host>>,
    Path(id): Path<String>,
    Language(catalog): Language,
) -> HostResult<Response> {
    respond_from_follower(host, id, catalog, Scope::tree(), |follower| Ok(follower.session(&Scope::tree()))).await
}

pub async fn blocks(
    State(host): State<Arc<Host>>,
    Path((id, agent)): Path<(String, String)>,
    Query(PageQuery { start, limit }): Query<PageQuery>,
    Language(catalog): Language,
) -> HostResult<Response> {
    respond_from_follower(host, id, catalog, Scope::conversation(), move |follower| {
        let session = follower.session(&Scope::tree());
        let agent = find(&session, &agent)?;
        match &agent.detail {
            Some(detail) if !agent.can_open() => return Err(HostError::not_ready(detail)),
            _ => {}
        }
        let page = follower.page(&agent.id, start, limit.unwrap_or(DEFAULT_PAGE_BLOCKS).min(MAX_PAGE_BLOCKS));
        page.ok_or_else(|| HostError::no_such("agent", &agent.id))
    })
    .await
}

pub async fn launch(
    State(host): State<Arc<Host>>,
    Path((id, agent, call)): Path<(String, String, String)>,
    Language(catalog): Language,
) -> HostResult<Response> {
    respond_from_follower(host, id, catalog, Scope::conversation(), move |follower| {
        let session = follower.session(&Scope::tree());
        let agent = find(&session, &agent)?;
        let resolution =
            resolve_from_block(follower, agent, &call).or_else(|| resolve_from_children(&session, agent, &call));
        resolution.ok_or_else(|| HostError::no_such("launch", &call))
    })
    .await
}

/// Resolves a launch from its tool call block. The search reads one page at a time, so that a long conversation is
/// never copied in full.
fn resolve_from_block(follower: &Follower, agent: &Agent, call: &str) -> Option<Resolution> {
    let page = |start| follower.page(&agent.id, Some(start), MAX_PAGE_BLOCKS).filter(|page| !page.blocks.is_empty());
    let blocks = (0..).step_by(MAX_PAGE_BLOCKS).map_while(page).flat_map(|page| page.blocks);
    blocks.enumerate().find_map(|(index, block)| {
        let tool = block.tool().filter(|tool| tool.tool_call_id == call)?;
        Some(Resolution { detail: tool.detail.clone()?, child_ids: tool.targets().to_vec(), index: Some(index) })
    })
}

/// Resolves a launch that has no block, which happens when only the children's records mention the tool call.
fn resolve_from_children(session: &Session, agent: &Agent, call: &str) -> Option<Resolution> {
    let launched = || session.children(agent).filter(|child| child.tool_call_id.as_deref() == Some(call));
    let detail = session.open_launch(&agent.id, call).or_else(|| launched().next())?.detail.clone()?;
    let child_ids = launched().filter(|child| child.can_open()).map(|child| child.id.clone()).collect();
    Some(Resolution { detail, child_ids, index: None })
}

fn find<'a>(session: &'a Session, agent: &str) -> HostResult<&'a Agent> {
    session.agent(agent).ok_or_else(|| HostError::no_such("agent", agent))
}
