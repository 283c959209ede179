//! Accepts connections and speaks HTTP on each, with the time limits that `axum::serve` does not have.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_io_timeout::TimeoutWriter;

use super::connections::{Connection, ConnectionPool, REQUEST_TIMEOUT};

/// A client that takes no byte of its response for this long is dropped, which frees the response or the stream.
const WRITE_TIMEOUT: Duration = Duration::from_secs(60);

const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(10);

/// Serves `routes` for ever, on at most `max_connections` connections at a time.
pub async fn serve(listener: TcpListener, routes: Router, max_connections: usize) -> Infallible {
    let pool = ConnectionPool::new(max_connections);
    loop {
        match listener.accept().await {
            Ok((socket, _)) => drop(tokio::spawn(serve_one(socket, pool.admit().await, routes.clone()))),
            Err(_) => {
                // The process may have no descriptor left.
                pool.close_longest_idle();
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
            }
        }
    }
}

async fn serve_one(socket: TcpStream, connection: Arc<Connection>, routes: Router) {
    socket.set_nodelay(true).ok();
    let mut socket = TimeoutWriter::new(socket);
    socket.set_timeout(Some(WRITE_TIMEOUT));
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(connection.clone());
        routes.call(request)
    });
    let http = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIMEOUT)
        .serve_connection(TokioIo::new(Box::pin(socket)), service)
        .with_upgrades();
    tokio::select! {
        // An error concerns only this client, which sees that the connection has ended.
        _ = http => {}
        () = connection.must_close() => {}
    }
}
