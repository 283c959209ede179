//! The local HTTP server behind `serve` and `demo`. It provides the JSON API, the event streams and the files of the
//! web interface.

mod accept;
mod capacity;
mod connections;
mod error;
mod guard;
mod routes;
mod server;
mod state;
mod usage_cache;
mod websocket;

use std::io::{self, IsTerminal};

pub use error::HostError;
pub use routes::{CodeTokens, HomeEvent, MarkdownTrees, Resolution, TaskList, TeamList, UsageSessions};
pub use server::{ServeOptions, serve};
pub use state::Host;

/// Prints a hint on standard error, if that is a terminal. Standard output carries only the server's address, so that
/// programs can read it.
pub fn hint(text: &str) {
    if io::stderr().is_terminal() {
        eprintln!("{}", crate::render::text::one_line(text));
    }
}
