//! `offshoot serve`, over real connections.

pub mod client;
mod guards;
mod live;
mod pushed;
mod routes;
mod session_writer;
