//! Carries the response of an event route over a WebSocket.
//!
//! A browser opens only six HTTP connections to one host, for all its windows together, and each stream of server-sent
//! events holds one. WebSockets do not count against that limit. The routes know nothing of the protocol: the first
//! message gives their response's status, and each later one is an event of its body.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Extension, Request};
use axum::middleware::Next;
use axum::response::Response;
use futures::stream::{self, BoxStream, SplitSink, SplitStream};
use futures::{FutureExt, SinkExt, Stream, StreamExt};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::connections::Connection;
use super::error;
use super::guard::query_values;
use super::state::Transport;

const PROTOCOL: &str = "offshoot.events";

/// A page cannot see pings, so a quiet stream sends an empty comment. Its absence tells the page that the host is gone.
const KEEP_ALIVE: &str = ":\n\n";
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(2);

const PING_INTERVAL: Duration = Duration::from_secs(15);
/// A client that answers no ping for this long is dropped, which frees its permit and its session.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

/// A client has nothing to send but control frames, which hold at most 125 bytes.
const MAX_INCOMING_BYTES: usize = 1024;

/// Middleware for an event route: answers a WebSocket handshake, and passes any other request on.
///
/// The handshake is answered before the route runs. A browser makes one handshake with a host at a time, so a session
/// that is slow to open would otherwise hold up every other window. A page also cannot read a refused handshake's status.
pub async fn upgrade(
    handshake: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    Extension(connection): Extension<Arc<Connection>>,
    mut request: Request,
    next: Next,
) -> Response {
    let Ok(handshake) = handshake else {
        request.extensions_mut().insert(Transport::Http);
        return next.run(request).await;
    };
    request.extensions_mut().insert(Transport::WebSocket);
    let last_event_id = query_values(request.uri(), "lastEventId").last();
    if let Some(id) = last_event_id.and_then(|id| id.parse().ok()) {
        request.headers_mut().insert("last-event-id", id);
    }
    let messages = next.run(request).then(messages_of).flatten_stream();
    // The socket keeps its place in the pool after HTTP has ended.
    let busy = connection.busy();
    handshake
        .protocols([PROTOCOL])
        .read_buffer_size(MAX_INCOMING_BYTES)
        .max_frame_size(MAX_INCOMING_BYTES)
        .max_message_size(MAX_INCOMING_BYTES)
        .on_upgrade(|socket| relay(messages, socket).map(|()| drop(busy)))
}

/// Returns `{"status": 200}` and then the events, or for an error only `{"status": 404, "body": {…}}`.
async fn messages_of(response: Response) -> BoxStream<'static, Message> {
    let response = error::as_json(response).await;
    let status = response.status();
    if !status.is_success() {
        let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        return stream::iter([Message::text(json!({ "status": status.as_u16(), "body": body }).to_string())]).boxed();
    }
    let head = Message::text(json!({ "status": status.as_u16() }).to_string());
    // Each chunk of the body is one whole event, and so is valid UTF-8.
    let events = stream::unfold(response.into_body().into_data_stream(), |mut chunks| async {
        let event = chunks.next().await?.ok()?.try_into().ok()?;
        Some((Message::Text(event), chunks))
    });
    stream::iter([head]).chain(events).boxed()
}

/// Sends the messages until they end or the client is gone.
async fn relay(messages: impl Stream<Item = Message>, socket: WebSocket) {
    let (mut outgoing, mut incoming) = socket.split();
    tokio::select! {
        _ = send_all(messages, &mut outgoing) => {}
        () = client_gone(&mut incoming) => {}
    }
    // Finish the closing handshake. Dropping a socket with unread input could discard the last message.
    let close = async {
        outgoing.close().await.ok();
        client_gone(&mut incoming).await;
    };
    timeout(KEEP_ALIVE_INTERVAL, close).await.ok();
}

async fn send_all(
    messages: impl Stream<Item = Message>,
    outgoing: &mut SplitSink<WebSocket, Message>,
) -> Result<(), axum::Error> {
    let mut messages = pin!(messages);
    let mut last_ping = Instant::now();
    loop {
        match timeout(KEEP_ALIVE_INTERVAL, messages.next()).await {
            Ok(Some(message)) => outgoing.send(message).await?,
            Ok(None) => return Ok(()),
            Err(_) => outgoing.send(Message::text(KEEP_ALIVE)).await?,
        }
        if last_ping.elapsed() >= PING_INTERVAL {
            outgoing.send(Message::Ping(Default::default())).await?;
            last_ping = Instant::now();
        }
    }
}

/// Completes when the client has closed the connection, or has stopped answering pings.
async fn client_gone(incoming: &mut SplitStream<WebSocket>) {
    while let Ok(Some(Ok(_))) = timeout(CLIENT_TIMEOUT, incoming.next()).await {}
}
