//! The channel's endpoint on Unix: a socket in a directory that only its owner can enter. The listener's registration
//! file holds the socket's path.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use interprocess::local_socket::{self, GenericFilePath, ListenerOptions, Name, ToFsName};

/// The largest number of bytes passed to one write.
pub const MAX_WRITE_BYTES: usize = 1 << 20;

const OWNER_ONLY_MODE: u32 = 0o700;

pub fn make_private(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY_MODE))
}

/// Creates the socket. Also returns its path as bytes, which the caller must write to the registration file.
pub fn bind(registration: &Path) -> io::Result<(local_socket::Listener, Vec<u8>)> {
    let bind_in = |parent: &Path| {
        let mut builder = tempfile::Builder::new();
        let folder =
            builder.prefix("offshoot-").permissions(Permissions::from_mode(OWNER_ONLY_MODE)).tempdir_in(parent)?;
        let socket = folder.path().join("s");
        let name = socket.as_path().to_fs_name::<GenericFilePath>()?;
        let listener = ListenerOptions::new().name(name).reclaim_name(false).create_sync()?;
        let _ = folder.keep();
        io::Result::Ok((listener, socket.as_os_str().as_bytes().to_vec()))
    };
    // Fall back to a temporary directory, because a socket's path is limited to about 100 bytes and some file systems
    // do not support sockets.
    bind_in(registration.parent().unwrap_or(registration))
        .or_else(|_| bind_in(&std::env::temp_dir()))
        .or_else(|_| bind_in(Path::new("/tmp")))
}

pub fn name(registration: &Path) -> io::Result<Name<'static>> {
    socket_path(registration)?.to_fs_name::<GenericFilePath>()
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
