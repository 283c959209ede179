//! The local host: JSON routes, event streams and the web shell.

mod delivery_buffer;
mod error;
mod guard;
mod routes;
mod server;
mod state;
mod views;

use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use error::HostError;
pub use routes::{HomeEvent, Resolution, TaskList, TeamList};
pub use server::{ServeOptions, serve};
pub use state::Host;

/// Tells a person what to do next. Standard output is for the address alone.
pub fn hint(text: &str) {
    if io::stderr().is_terminal() {
        eprintln!("{}", crate::render::text::one_line(text));
    }
}

/// One request's panic must not fail all later ones.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
