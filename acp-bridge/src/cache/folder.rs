//! The cache's files: reading and writing them safely, and keeping their folder within its limits.
//!
//! A file is written under a temporary name and then renamed, so other processes see all of it or nothing, and they need
//! no lock. It ends with a checksum, so that a damaged file is never mistaken for a result.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::{Duration, SystemTime};

use crate::Cache;
use crate::disk::inputs::fingerprint;

/// Only files with this ending are ever deleted, in case the folder is also used for something else.
const SUFFIX: &str = ".offshoot-cache";
/// No file is larger than this part of the limit. A process also measures the folder after writing that much.
const PARTS: u64 = 8;
/// Each file counts as at least this large. That bounds their number, and so the time that measuring the folder takes.
const MIN_FILE_BYTES: u64 = 16 << 10;
/// A result can hold text of a transcript that has since been deleted, so it is not kept for ever.
const MAX_UNUSED_TIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// A file's time says when it was last used. It is renewed this rarely so that most reads write nothing.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(3600);

fn path_of(cache: &Cache, key: u64) -> PathBuf {
    cache.folder().join(format!("{key:016x}{SUFFIX}"))
}

fn checksum(key: u64, contents: &[u8]) -> [u8; 8] {
    fingerprint(&(key, contents)).to_le_bytes()
}

fn is_older_than(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}

/// What was written under this key. `None` if the file is absent, unreadable or damaged.
pub(super) fn read(cache: &Cache, key: u64) -> Option<Vec<u8>> {
    let path = path_of(cache, key);
    // Opening a FIFO could block for ever.
    let metadata = path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= cache.max_bytes)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(&path).ok()?.take(metadata.len()).read_to_end(&mut bytes).ok()?;
    let (contents, stored_checksum) = bytes.split_last_chunk()?;
    if checksum(key, contents) != *stored_checksum {
        return None;
    }
    bytes.truncate(contents.len());
    if metadata.modified().is_ok_and(|used| is_older_than(used, RENEWAL_INTERVAL)) {
        _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
    }
    Some(bytes)
}

/// Stores `contents` under this key. A failure, such as a full or read-only disk, only means a miss in the next run.
pub(super) fn write(cache: &Cache, key: u64, contents: &[u8]) {
    _ = try_write(cache, key, contents);
}

fn try_write(cache: &Cache, key: u64, contents: &[u8]) -> io::Result<()> {
    let size = (contents.len() as u64).max(MIN_FILE_BYTES);
    let part = cache.max_bytes / PARTS;
    if size > part {
        return Ok(());
    }
    create_private_folder(cache.folder())?;
    // The lock is held until the file is written, so that no other thread measures the folder without this file.
    let mut allowance = cache.allowance.lock().unwrap_or_else(PoisonError::into_inner);
    if *allowance < size {
        shrink(cache.folder(), cache.max_bytes - part)?;
        *allowance = part;
    }
    *allowance -= size;
    // A temporary file is readable by its owner alone. It is not synced, because the checksum catches a torn one.
    let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(cache.folder())?;
    file.write_all(contents)?;
    file.write_all(&checksum(key, contents))?;
    file.persist(path_of(cache, key))?;
    Ok(())
}

#[cfg(unix)]
fn create_private_folder(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mode = folder.metadata()?.permissions().mode();
    if mode & 0o077 == 0 { Ok(()) } else { fs::set_permissions(folder, fs::Permissions::from_mode(mode & 0o700)) }
}

/// On Windows a new folder takes the permissions of the one above it, and the user's own folders are private.
#[cfg(not(unix))]
fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Deletes the files that have been unused for too long, and then the least recently used until the rest fit.
fn shrink(folder: &Path, max_bytes: u64) -> io::Result<()> {
    let mut files = Vec::new();
    for entry in folder.read_dir()?.flatten() {
        if entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
            && let Ok(metadata) = entry.metadata()
        {
            files.push((metadata.modified()?, metadata.len().max(MIN_FILE_BYTES), entry.path()));
        }
    }
    files.sort_by_key(|(used, ..)| Reverse(*used));
    let mut kept_bytes = 0;
    for (used, size, path) in files {
        if kept_bytes + size > max_bytes || is_older_than(used, MAX_UNUSED_TIME) {
            // Another process may have deleted the file already.
            _ = fs::remove_file(path);
        } else {
            kept_bytes += size;
        }
    }
    Ok(())
}
