//! The channel's endpoint on Windows: a named pipe. By default, only its creator and administrators may write to it.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use interprocess::ConnectWaitMode;
use interprocess::os::windows::named_pipe::pipe_mode::Bytes;
use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListenerOptions};
use offshoot_sdk::limits::MAX_SENDERS;

pub type ClientStream = DuplexPipeStream<Bytes>;
pub type ServerStream = DuplexPipeStream<Bytes>;

/// The largest number of bytes passed to one write. A non-blocking pipe rejects a write larger than its buffer.
pub const MAX_WRITE_BYTES: usize = 512;

/// Does nothing, because a directory in a user's profile inherits the profile's access rights.
pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

/// The listening end of the pipe. A pipe has no backlog and no timeout for accepting, so a thread provides both.
pub struct Acceptor {
    registration: PathBuf,
    /// `None` only while the value is dropped.
    accepted: Option<mpsc::Receiver<io::Result<ServerStream>>>,
}

impl Acceptor {
    pub fn bind(registration: &Path) -> io::Result<Self> {
        let listener = PipeListenerOptions::new().path(pipe_path(registration)).create_duplex::<Bytes>()?;
        let (backlog, accepted) = mpsc::sync_channel(MAX_SENDERS);
        let accept = move || while backlog.send(listener.accept()).is_ok() {};
        thread::Builder::new().name("offshoot-listener".into()).spawn(accept)?;
        Ok(Self { registration: registration.to_owned(), accepted: Some(accepted) })
    }

    /// The registration file stays empty, because the pipe's name follows from the file's name.
    pub fn address(&self) -> &[u8] {
        &[]
    }

    /// A pipe cannot be deleted.
    pub fn is_reachable(&self) -> bool {
        true
    }

    /// Returns `None` if no sender connects within the timeout.
    pub fn accept(&self, timeout: Duration) -> io::Result<Option<ServerStream>> {
        self.accepted.as_ref().and_then(|accepted| accepted.recv_timeout(timeout).ok()).transpose()
    }
}

impl Drop for Acceptor {
    fn drop(&mut self) {
        self.accepted = None;
        // Connecting wakes the thread, which then finds its channel closed.
        let _ = connect(&self.registration);
    }
}

/// Connects without waiting for a busy listener. Writes to the returned stream never block.
///
/// This uses the pipe directly, because `interprocess::local_socket` ignores the timeout on Windows.
pub fn connect(registration: &Path) -> io::Result<ClientStream> {
    let no_wait = ConnectWaitMode::Timeout(Duration::ZERO);
    let stream = ClientStream::connect_by_path_with_wait_mode(pipe_path(registration), no_wait)?;
    stream.set_nonblocking(true)?;
    Ok(stream)
}

/// Does nothing, because the system removes a pipe when its process ends.
pub fn remove(_: &Path) -> io::Result<()> {
    Ok(())
}

fn pipe_path(registration: &Path) -> String {
    format!(r"\\.\pipe\offshoot-{}", registration.file_stem().unwrap_or_default().to_string_lossy())
}
