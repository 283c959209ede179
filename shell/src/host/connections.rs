//! Limits the number of open connections, and decides which one to close when there is no room for a new one.
//!
//! Any local program can connect without the token. If connections that send nothing could use up the process's file
//! descriptors, the host could neither answer nor read a transcript.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Extension, FromRequest, Request};
use axum::http::header::CONTENT_LENGTH;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::{TryStreamExt, stream};
use http_body_util::BodyExt;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::error::HostErrorKind;

/// How long a client may take to send a request's head, and then again its body. A connection that is kept alive is
/// also closed after this time without a request.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// A connection is not closed for another until it has been idle this long, so that its request has time to arrive.
const MIN_IDLE_TIME: Duration = Duration::from_millis(250);
/// How often a full pool checks whether a connection has become idle.
const RETRY_INTERVAL: Duration = Duration::from_millis(25);

/// The open connections. A connection is *busy* from when a whole request has arrived until its response has ended, and
/// *idle* at any other time. So a client that sends its request slowly, or never, is idle.
pub struct ConnectionPool {
    permits: Arc<Semaphore>,
    next_id: AtomicU64,
    /// The signal that closes each idle connection, by the time since when it is idle and its id.
    idle: Mutex<BTreeMap<(Instant, u64), Arc<Notify>>>,
}

/// One connection's place in the pool, which is free again when this is dropped.
pub struct Connection {
    pool: Arc<ConnectionPool>,
    id: u64,
    /// Take this lock before the pool's.
    activity: Mutex<Activity>,
    close: Arc<Notify>,
    _permit: OwnedSemaphorePermit,
}

struct Activity {
    busy_count: usize,
    idle_since: Instant,
}

/// Keeps a connection busy for as long as it exists.
pub struct Busy(Arc<Connection>);

impl ConnectionPool {
    pub fn new(size: usize) -> Arc<Self> {
        Arc::new(Self { permits: Arc::new(Semaphore::new(size)), next_id: AtomicU64::new(0), idle: Mutex::default() })
    }

    /// Waits for a free place. If there is none, it closes the connection that has been idle the longest.
    pub async fn admit(self: &Arc<Self>) -> Arc<Connection> {
        let permit = loop {
            if self.permits.available_permits() == 0 {
                self.close_longest_idle();
            }
            if let Ok(Ok(permit)) = timeout(RETRY_INTERVAL, self.permits.clone().acquire_owned()).await {
                break permit;
            }
        };
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let idle_since = Instant::now();
        let close = Arc::<Notify>::default();
        lock(&self.idle).insert((idle_since, id), close.clone());
        let activity = Mutex::new(Activity { busy_count: 0, idle_since });
        Arc::new(Connection { pool: self.clone(), id, activity, close, _permit: permit })
    }

    pub fn close_longest_idle(&self) {
        if let Some(longest) = lock(&self.idle).first_entry()
            && longest.key().0.elapsed() >= MIN_IDLE_TIME
        {
            longest.remove().notify_one();
        }
    }
}

impl Connection {
    /// Completes when the pool needs this connection's place.
    pub async fn must_close(&self) {
        self.close.notified().await;
    }

    pub fn busy(self: &Arc<Self>) -> Busy {
        let mut activity = lock(&self.activity);
        activity.busy_count += 1;
        lock(&self.pool.idle).remove(&(activity.idle_since, self.id));
        Busy(self.clone())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let idle_since = lock(&self.activity).idle_since;
        lock(&self.pool.idle).remove(&(idle_since, self.id));
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let connection = &self.0;
        let mut activity = lock(&connection.activity);
        activity.busy_count -= 1;
        if activity.busy_count == 0 {
            activity.idle_since = Instant::now();
            lock(&connection.pool.idle).insert((activity.idle_since, connection.id), connection.close.clone());
        }
    }
}

/// Middleware for every route: receives the request's body, and then keeps the connection busy until the response has
/// ended.
pub async fn keep_busy(Extension(connection): Extension<Arc<Connection>>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let body = match timeout(REQUEST_TIMEOUT, Bytes::from_request(Request::from_parts(head.clone(), body), &())).await {
        Ok(Ok(body)) => body,
        Ok(Err(rejection)) => return rejection.into_response(),
        Err(_) => {
            return HostErrorKind::BadRequest.because("the request's body did not arrive in time").into_response();
        }
    };
    let busy = connection.busy();
    let response = next.run(Request::from_parts(head, body.into())).await;
    // The closure is dropped with the body. `map_err` keeps the body's length, which `map_frame` would hide.
    response.map(|body| {
        Body::new(BodyExt::map_err(body, move |error| {
            let _held = &busy;
            error
        }))
    })
}

/// Middleware that hands a large body to the connection in pieces. The connection would take a body of one piece at
/// once, and then count as idle while most of it is still unsent.
pub async fn send_in_pieces(response: Response) -> Response {
    const PIECE_BYTES: usize = 16 << 10;
    let (mut head, body) = response.into_parts();
    let Some(length) = body.size_hint().exact().filter(|length| *length > PIECE_BYTES as u64) else {
        return Response::from_parts(head, body);
    };
    head.headers.insert(CONTENT_LENGTH, length.into());
    let split = |bytes: Bytes| {
        let starts = (0..bytes.len()).step_by(PIECE_BYTES);
        let pieces = starts.map(move |start| bytes.slice(start..bytes.len().min(start + PIECE_BYTES)));
        stream::iter(pieces.map(Ok::<_, axum::Error>))
    };
    Response::from_parts(head, Body::from_stream(body.into_data_stream().map_ok(split).try_flatten()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
