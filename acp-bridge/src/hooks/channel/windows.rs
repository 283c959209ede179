//! A listener's end on Windows: a named pipe, which by default only its creator and administrators may write to.

use std::io;
use std::path::Path;

use interprocess::local_socket::{self, GenericNamespaced, ListenerOptions, Name, ToNsName};

/// The most that one write is offered. A pipe that does not wait refuses more than its buffer holds.
pub const MAX_WRITE_BYTES: usize = 512;

/// A folder in a user's profile inherits its privacy.
pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Listens. The registry's entry stays empty, since its name is enough to find the pipe.
pub fn bind(registration: &Path) -> io::Result<(local_socket::Listener, Vec<u8>)> {
    Ok((ListenerOptions::new().name(name(registration)?).create_sync()?, Vec::new()))
}

pub fn name(registration: &Path) -> io::Result<Name<'static>> {
    format!("offshoot-{}", registration.file_stem().unwrap_or_default().to_string_lossy())
        .to_ns_name::<GenericNamespaced>()
}

/// A pipe goes with its process.
pub fn remove(_: &Path) -> io::Result<()> {
    Ok(())
}
