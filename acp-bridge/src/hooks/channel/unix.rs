//! The channel's endpoint on Unix: a socket in a directory that only its owner can enter. The listener's registration
//! file holds the socket's path.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use interprocess::ConnectWaitMode;
use interprocess::local_socket::{self, ConnectOptions, GenericFilePath, ToFsName};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub type ClientStream = local_socket::Stream;
pub type ServerStream = UnixStream;

/// The largest number of bytes passed to one write.
pub const MAX_WRITE_BYTES: usize = 1 << 20;

const OWNER_ONLY_MODE: u32 = 0o700;

pub fn make_private(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY_MODE))
}

/// The listening socket.
pub struct Acceptor {
    listener: UnixListener,
    socket: PathBuf,
}

impl Acceptor {
    pub fn bind(registration: &Path) -> io::Result<Self> {
        // Fall back to a temporary directory, because a socket's path is limited to about 100 bytes and some file
        // systems do not support sockets.
        Self::bind_in(registration.parent().unwrap_or(registration))
            .or_else(|_| Self::bind_in(&std::env::temp_dir()))
            .or_else(|_| Self::bind_in(Path::new("/tmp")))
    }

    fn bind_in(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        let folder =
            builder.prefix("offshoot-").permissions(Permissions::from_mode(OWNER_ONLY_MODE)).tempdir_in(parent)?;
        let socket = folder.path().join("s");
        let listener = UnixListener::bind(&socket)?;
        let _ = folder.keep();
        Ok(Self { listener, socket })
    }

    /// The content of the registration file.
    pub fn address(&self) -> &[u8] {
        self.socket.as_os_str().as_bytes()
    }

    /// Whether the socket's file still exists.
    pub fn is_reachable(&self) -> bool {
        self.socket.exists()
    }

    /// Returns `None` if no sender connects within the timeout.
    pub fn accept(&self, timeout: Duration) -> io::Result<Option<ServerStream>> {
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        if poll(&mut [PollFd::new(&self.listener, PollFlags::IN)], Some(&timeout))? == 0 {
            return Ok(None);
        }
        Ok(Some(self.listener.accept()?.0))
    }
}

/// Connects without waiting for a busy listener. Writes to the returned stream never block.
pub fn connect(registration: &Path) -> io::Result<ClientStream> {
    let name = socket_path(registration)?.to_fs_name::<GenericFilePath>()?;
    let options = ConnectOptions::new().name(name).nonblocking_stream(true);
    options.wait_mode(ConnectWaitMode::Timeout(Duration::from_millis(2))).connect_sync()
}

pub fn remove(registration: &Path) -> io::Result<()> {
    let socket = socket_path(registration)?;
    fs::remove_file(&socket)?;
    socket.parent().map_or(Ok(()), fs::remove_dir)
}

/// Reads the socket's path from a registration file, and checks that the same user owns the socket's directory.
fn socket_path(registration: &Path) -> io::Result<PathBuf> {
    let socket = PathBuf::from(OsString::from_vec(fs::read(registration)?));
    // After the system has cleaned up a temporary directory, another user could create one with the same name.
    let folder = socket.parent().unwrap_or(&socket).symlink_metadata()?;
    let is_ours = folder.is_dir() && folder.uid() == registration.metadata()?.uid() && socket.ends_with("s");
    if is_ours { Ok(socket) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}
