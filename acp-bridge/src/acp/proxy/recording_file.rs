//! Creates a recording's file, without disturbing another proxy that is recording to the same path. That happens when
//! two windows of an editor run the same command line.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Replaces the file at `path`. If another proxy is writing it, creates the first free one of `acp.2.jsonl`,
/// `acp.3.jsonl` and so on instead, and returns that path too.
pub(super) fn create(path: &Path) -> io::Result<(File, Option<PathBuf>)> {
    if let Some(file) = replace_unless_in_use(path)? {
        return Ok((file, None));
    }
    let mut number = 2;
    loop {
        let mut extension = std::ffi::OsString::from(number.to_string());
        if let Some(original) = path.extension() {
            extension.push(".");
            extension.push(original);
        }
        let other = path.with_extension(extension);
        match private_options().create_new(true).open(&other) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(error),
            Ok(file) => {
                #[cfg(unix)]
                let _ = file.try_lock();
                return Ok((file, Some(other)));
            }
        }
    }
}

/// Only the owner can read the file.
#[cfg(unix)]
fn private_options() -> std::fs::OpenOptions {
    let mut options = File::options();
    std::os::unix::fs::OpenOptionsExt::mode(options.write(true), 0o600);
    options
}

/// A proxy holds a lock on its file for as long as it records.
#[cfg(unix)]
fn replace_unless_in_use(path: &Path) -> io::Result<Option<File>> {
    use std::fs::{Permissions, TryLockError};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let old = private_options().create(true).open(path)?;
    let metadata = old.metadata()?;
    if !metadata.is_file() {
        return Ok(Some(old));
    }
    // Another proxy may have replaced the file between the opening and the locking.
    if matches!(old.try_lock(), Err(TryLockError::WouldBlock)) || path.metadata()?.ino() != metadata.ino() {
        return Ok(None);
    }
    // A new file is preferred, because a process that has the old one open could keep reading after a change of mode.
    if !path.is_symlink()
        && let Some(folder) = path.parent()
        && let Ok(new) = tempfile::NamedTempFile::new_in(folder)
    {
        let _ = new.as_file().try_lock();
        if let Ok(new) = new.persist(path) {
            return Ok(Some(new));
        }
    }
    old.set_permissions(Permissions::from_mode(0o600))?;
    old.set_len(0)?;
    Ok(Some(old))
}

/// Others may read the file while it is open, but not write it. A lock would keep readers out too.
#[cfg(windows)]
fn private_options() -> std::fs::OpenOptions {
    const FILE_SHARE_READ: u32 = 1;
    let mut options = File::options();
    std::os::windows::fs::OpenOptionsExt::share_mode(options.write(true), FILE_SHARE_READ);
    options
}

#[cfg(windows)]
fn replace_unless_in_use(path: &Path) -> io::Result<Option<File>> {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match private_options().create(true).truncate(true).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}
