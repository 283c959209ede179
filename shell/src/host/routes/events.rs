//! The routes that stream server-sent events: the patches of one session, and the events of the whole home.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Extension, Path, Query, State};
use axum::http::{HeaderMap, Uri};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use offshoot_acp_bridge::follow::AttentionEvent;
use offshoot_sdk::Scope;
use schemars::JsonSchema;
use serde::Serialize;

use super::language::Language;
use crate::filter::SessionFilter;
use crate::host::error::{HostErrorKind, HostResult, blocking};
use crate::host::guard::query_values;
use crate::host::state::{Host, Transport};
use crate::patch_version;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(10);

/// An event of `/api/events`.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum HomeEvent {
    /// The list of sessions or teams may have changed.
    Changed,
    /// Nothing has changed, and the connection is still open.
    Heartbeat,
    /// A session needs input, is done or has failed. Only a client that asks with `attention=1` gets these.
    Attention {
        /// What has happened.
        event: Box<AttentionEvent>,
    },
}

/// Streams a session's patches.
///
/// Each event's id is `EPOCH-SEQ`. A client that reconnects with `Last-Event-ID` can resume after that patch only if
/// the epoch is the follower's current one. After a restart of the server, for example, the epoch differs and the
/// stream starts with a snapshot.
pub async fn of_session(
    State(host): State<Arc<Host>>,
    Extension(transport): Extension<Transport>,
    Path(id): Path<String>,
    Language(catalog): Language,
    uri: Uri,
    headers: HeaderMap,
) -> HostResult<Response> {
    let version = query_values(&uri, "patches").last().map(|text| patch_version::parse(&text)).transpose();
    let version = version.map_err(|message| HostErrorKind::BadRequest.because(message))?.unwrap_or_default();
    let permit = host.acquire_stream_permit(transport)?;
    let scope = Scope::conversation().only(query_values(&uri, "agent"));
    let expected = scope.clone();
    let follower = blocking(move || Ok(host.monitor.in_language(&catalog).open_lazily(&id, &expected)?)).await?;
    let epoch = follower.epoch();
    let last_id = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.split_once('-'));
    let after = last_id.filter(|(last_epoch, _)| *last_epoch == epoch).and_then(|(_, seq)| seq.parse().ok());
    let patches = follower.subscribe(scope, after).patch_version(version).paged();
    let events = patches.map(move |patch| {
        // The closure owns the permit, so it is held until the stream is dropped.
        let _held = &permit;
        Event::default().id(format!("{epoch}-{}", patch.seq)).json_data(&patch)
    });
    // A resumed stream may have no event for a while, and some clients wait for the first byte of the body.
    let first_comment = after.map(|_| Ok(Event::default().comment("resumed")));
    Ok(Sse::new(stream::iter(first_comment).chain(events)).into_response())
}

/// Streams a [`HomeEvent`] whenever the sessions or teams may have changed, and heartbeats in between.
///
/// Attention events share this stream, so that a client needs no second connection. The filter applies to them alone.
pub async fn of_home(
    State(host): State<Arc<Host>>,
    Extension(transport): Extension<Transport>,
    Query(filter): Query<SessionFilter>,
    Language(catalog): Language,
    uri: Uri,
) -> HostResult<Response> {
    let wants_attention = match query_values(&uri, "attention").last().as_deref() {
        None | Some("0" | "false") => false,
        Some("" | "1" | "true") => true,
        Some(_) => return Err(HostErrorKind::BadRequest.because("`attention` must be 0 or 1")),
    };
    let permit = host.acquire_stream_permit(transport)?;
    let events = blocking(move || {
        let monitor = host.monitor.in_language(&catalog);
        let attention = wants_attention.then(|| monitor.attention());
        let changes = monitor.changes().map(|()| Some(HomeEvent::Changed));
        let Some(attention) = attention else { return Ok(changes.boxed()) };
        let selects = filter.selector();
        let attention = attention.filter(move |event| ready(selects(&event.session)));
        // If the client falls too far behind, `None` ends the response, so that the client connects again.
        let attention = attention.map(|event| Some(HomeEvent::Attention { event: event.into() }));
        Ok(stream::select(changes, attention.chain(stream::iter([None]))).boxed())
    })
    .await?;
    let events = stream::unfold((events, permit), |(mut events, permit)| async {
        let event = match tokio::time::timeout(HEARTBEAT_INTERVAL, events.next()).await {
            Ok(event) => event.flatten()?,
            Err(_) => HomeEvent::Heartbeat,
        };
        Some((Event::default().json_data(event), (events, permit)))
    });
    Ok(Sse::new(events).into_response())
}
