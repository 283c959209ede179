//! Lets senders find listeners. Each listener keeps a locked file, its registration, in `~/.offshoot/listeners`.
//!
//! The system releases the lock when the process ends, even after a crash. So the lock distinguishes a dead listener
//! from one that is only unresponsive.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::endpoint::{self, Acceptor};
use super::spool::{self, Spool};
use crate::Home;

const EXTENSION: &str = "listener";

pub fn folder(home: &Home) -> Option<PathBuf> {
    Some(std::path::absolute(home.dir()?).ok()?.join(".offshoot").join("listeners"))
}

/// Returns the registration files of the listeners that are alive, and removes the files and sockets of dead ones.
pub fn live_registrations(folder: &Path) -> Vec<PathBuf> {
    let mut live = Vec::new();
    for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let extension = path.extension().unwrap_or_default();
        if extension == EXTENSION {
            let is_dead = File::open(&path).is_ok_and(|file| file.try_lock_shared().is_ok());
            if is_dead {
                remove(&path);
            } else {
                live.push(path);
            }
        } else if extension == spool::EXTENSION && !path.with_extension(EXTENSION).exists() {
            // A sender of release 0.1 removes a dead listener's registration, but leaves its spool.
            Spool::of(&path).remove();
        }
    }
    live
}

fn remove(entry: &Path) {
    // Errors are ignored, because another process may be removing the same files.
    let _ = endpoint::remove(entry);
    let _ = fs::remove_file(entry);
    Spool::of(entry).remove();
}

/// A listener's locked file in the registry. Dropping this value removes the file, the socket and the spool.
#[derive(Debug)]
pub struct Registration {
    pub path: PathBuf,
    _lock: File,
}

impl Registration {
    pub fn open(folder: &Path) -> io::Result<(Self, Acceptor)> {
        create_folder(folder)?;
        live_registrations(folder);
        let path = folder.join(format!("{}.{EXTENSION}", uuid::Uuid::new_v4().simple()));
        let acceptor = Acceptor::bind(&path)?;
        let lock = write_locked(folder, &path, acceptor.address())?;
        let registration = Self { path, _lock: lock };
        Spool::of(&registration.path).create()?;
        Ok((registration, acceptor))
    }

    /// Makes again whatever has been deleted, by the user or by a cleaner of temporary files.
    ///
    /// The file keeps its name. Otherwise a proxy that is still connected would take it for a second listener.
    pub fn restore(&mut self, acceptor: &mut Acceptor) -> io::Result<()> {
        let spool = Spool::of(&self.path);
        if self.path.exists() && acceptor.is_reachable() && spool.exists() {
            return Ok(());
        }
        let folder = self.path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        // A home that has been deleted stays deleted.
        if !folder.ancestors().nth(2).is_some_and(Path::is_dir) {
            return Ok(());
        }
        create_folder(folder)?;
        if !acceptor.is_reachable() {
            let _ = endpoint::remove(&self.path);
            *acceptor = Acceptor::bind(&self.path)?;
        }
        self._lock = write_locked(folder, &self.path, acceptor.address())?;
        spool.create()
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

fn create_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    endpoint::make_private(folder)
}

/// The file gets its final name only after it is locked. Otherwise a sender could see it unlocked and remove it.
fn write_locked(folder: &Path, path: &Path, address: &[u8]) -> io::Result<File> {
    let mut temp_file = tempfile::NamedTempFile::new_in(folder)?;
    temp_file.as_file().lock()?;
    temp_file.write_all(address)?;
    Ok(temp_file.persist(path)?)
}
