//! Tests of the HTTP API of `offshoot serve`, over real loopback connections.

mod attachments;
pub mod client;
#[cfg(unix)]
mod connections;
mod guards;
mod live;
mod pushed;
mod routes;
mod session_writer;
mod websocket;
