//! The route that receives hook payloads over HTTP, for agents that cannot run `offshoot hook`.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use offshoot_acp_bridge::hooks::Delivery;

use crate::host::error::{HostErrorKind, HostResult, blocking};
use crate::host::state::Host;

pub async fn receive(
    State(host): State<Arc<Host>>,
    Path(harness): Path<String>,
    payload: Bytes,
) -> HostResult<StatusCode> {
    if !host.bridge.takes_hooks(&harness) {
        return Err(HostErrorKind::NotFound.because(format!("the hooks of `{harness}` are not read")));
    }
    let problem = format!("expected the JSON that {harness} gives to a hook, with its session's id");
    let accepted = blocking(move || Ok(host.monitor.deliver(&Delivery::hook(harness, payload)))).await?;
    if accepted { Ok(StatusCode::NO_CONTENT) } else { Err(HostErrorKind::BadRequest.because(problem)) }
}
