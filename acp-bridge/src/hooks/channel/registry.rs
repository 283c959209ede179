//! How senders find listeners: each listener keeps a file in `~/.offshoot/listeners` locked.
//!
//! The lock ends with its process, however that ends, so it tells a dead listener from one that is only hung.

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

/// The entries of the listeners that are alive. What dead ones left behind is removed.
pub fn live_registrations(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION)).collect();
    entries.retain(|entry| {
        let is_dead = File::open(entry).is_ok_and(|file| file.try_lock_shared().is_ok());
        if is_dead {
            remove(entry);
        }
        !is_dead
    });
    entries
}

/// A stream whose writes never wait.
pub fn connect(entry: &Path) -> io::Result<local_socket::Stream> {
    let options = ConnectOptions::new().name(endpoint::name(entry)?).nonblocking_stream(true);
    options.wait_mode(ConnectWaitMode::Timeout(Duration::from_millis(2))).connect_sync()
}

fn remove(entry: &Path) {
    // Another process may be removing the same.
    let _ = endpoint::remove(entry);
    let _ = fs::remove_file(entry);
}

/// A listener's place in the registry, which it keeps until this is dropped.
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
        // It gets its name only when it is locked, or a sender would take it for dead.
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
