//! The channel's endpoint on Windows: a named pipe. By default, only its creator and administrators may write to it.

use std::io;
use std::path::Path;

use interprocess::local_socket::{self, GenericNamespaced, ListenerOptions, Name, ToNsName};

/// The largest number of bytes passed to one write. A non-blocking pipe rejects a write larger than its buffer.
pub const MAX_WRITE_BYTES: usize = 512;

/// Does nothing, because a directory in a user's profile inherits the profile's access rights.
pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Creates the pipe. The registration file stays empty, because the pipe's name follows from the file's name.
pub fn bind(registration: &Path) -> io::Result<(local_socket::Listener, Vec<u8>)> {
    Ok((ListenerOptions::new().name(name(registration)?).create_sync()?, Vec::new()))
}

pub fn name(registration: &Path) -> io::Result<Name<'static>> {
    format!("offshoot-{}", registration.file_stem().unwrap_or_default().to_string_lossy())
        .to_ns_name::<GenericNamespaced>()
}

/// Does nothing, because the system removes a pipe when its process ends.
pub fn remove(_: &Path) -> io::Result<()> {
    Ok(())
}
