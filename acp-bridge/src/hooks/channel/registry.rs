//! Lets senders find listeners. Each listener keeps a locked file, its registration, in `~/.offshoot/listeners`.
//!
//! The system releases the lock when the process ends, even after a crash. So the lock distinguishes a dead listener
//! from one that is only unresponsive.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use interprocess::ConnectWaitMode;
use interprocess::local_socket::{self, ConnectOptions};

use super::endpoint;
use crate::Home;

const EXTENSION: &str = "listener";

pub fn folder(home: &Home) -> Option<PathBuf> {
    Some(std::path::absolute(home.dir()?).ok()?.join(".offshoot").join("listeners"))
}

/// Returns the registration files of the listeners that are alive, and removes the files and sockets of dead ones.
pub fn live_registrations(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
    let mut live = Vec::new();
    for path in paths {
        let is_dead = File::open(&path).is_ok_and(|file| file.try_lock_shared().is_ok());
        if is_dead {
            remove(&path);
        } else {
            live.push(path);
        }
    }
    live
}

/// Connects to the listener with this registration file. Writes to the returned stream never block.
pub fn connect(entry: &Path) -> io::Result<local_socket::Stream> {
    let options = ConnectOptions::new().name(endpoint::name(entry)?).nonblocking_stream(true);
    options.wait_mode(ConnectWaitMode::Timeout(Duration::from_millis(2))).connect_sync()
}

fn remove(entry: &Path) {
    // Errors are ignored, because another process may be removing the same files.
    let _ = endpoint::remove(entry);
    let _ = fs::remove_file(entry);
}

/// A listener's locked file in the registry. Dropping this value removes the file and the socket.
#[derive(Debug)]
pub struct Registration {
    pub path: PathBuf,
    _lock: File,
}

impl Registration {
    pub fn open(folder: &Path) -> io::Result<(Self, local_socket::Listener)> {
        fs::create_dir_all(folder)?;
        endpoint::make_private(folder)?;
        live_registrations(folder);
        let entry = folder.join(format!("{}.{EXTENSION}", uuid::Uuid::new_v4().simple()));
        // The file gets its final name only after it is locked. Otherwise a sender could see it unlocked and remove it.
        let mut temp_file = tempfile::NamedTempFile::new_in(folder)?;
        temp_file.as_file().lock()?;
        let (listener, address) = endpoint::bind(&entry)?;
        temp_file.write_all(&address)?;
        Ok((Self { _lock: temp_file.persist(&entry)?, path: entry }, listener))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        remove(&self.path);
    }
}
