//! A listener's spool: a private folder in which a sender leaves the bytes that the listener did not take in time.
//!
//! A hook must return at once, and it cannot tell a busy listener from a hung one. So it waits only briefly, writes the
//! remaining bytes to the spool, and exits. The listener reads them when it gets to them.
//!
//! | file | holds |
//! | --- | --- |
//! | `ID.SIZE.rest` | the bytes that follow the last byte of the connection with this id |
//! | `ID.SIZE.whole` | all frames of a sender that could not connect |
//! | `lost` | one byte for each sender whose bytes did not fit |

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use offshoot_sdk::limits::{MAX_SPOOL_BYTES, MAX_SPOOL_FILES};

use super::endpoint;

pub const EXTENSION: &str = "spool";

const REST: &str = "rest";
const WHOLE: &str = "whole";
const LOST: &str = "lost";

/// Returns an id for a new connection. Ids sort by the time at which they were made.
pub fn new_connection_id() -> String {
    let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    format!("{micros:020}-{}", uuid::Uuid::new_v4().simple())
}

#[derive(Clone, Debug)]
pub struct Spool {
    folder: PathBuf,
}

struct SpoolFile {
    connection: String,
    size: usize,
    is_whole: bool,
    path: PathBuf,
}

impl Spool {
    /// The spool of the listener with this registration file.
    pub fn of(registration: &Path) -> Self {
        Self { folder: registration.with_extension(EXTENSION) }
    }

    /// A listener of release 0.1 has no spool.
    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn create(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        endpoint::make_private(&self.folder)
    }

    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    /// Stores the unsent bytes of a connection. If they do not fit or cannot be written, it counts a loss instead.
    pub fn store(&self, connection: &str, bytes: &[u8], was_connected: bool) {
        let files = self.files();
        let used = files.iter().fold(bytes.len(), |sum, file| sum.saturating_add(file.size));
        let fits = files.len() < MAX_SPOOL_FILES && used <= MAX_SPOOL_BYTES;
        let name = format!("{connection}.{}.{}", bytes.len(), if was_connected { REST } else { WHOLE });
        if !fits || self.write(&name, bytes).is_err() {
            let counter = File::options().append(true).create(true).open(self.folder.join(LOST));
            let _ = counter.and_then(|mut counter| counter.write_all(b"."));
        }
    }

    /// The file gets its name only when it is complete, so that the listener never reads a part of it.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }

    /// Opens and removes the file that continues a connection, if there is one.
    pub fn take_rest(&self, connection: &str) -> Option<File> {
        self.files().iter().find(|file| !file.is_whole && file.connection == connection)?.take()
    }

    /// Opens and removes the files of senders that could not connect before the connection with this id did, oldest
    /// first.
    pub fn take_whole_before(&self, connection: &str) -> impl Iterator<Item = File> {
        let mut files = self.files();
        files.retain(|file| file.is_whole && *file.connection < *connection);
        files.sort_by(|a, b| a.connection.cmp(&b.connection));
        files.into_iter().filter_map(|file| file.take())
    }

    /// Returns the number of losses since the last call.
    pub fn take_losses(&self) -> Option<u64> {
        let path = self.folder.join(LOST);
        let counter = File::open(&path).ok()?;
        fs::remove_file(path).ok()?;
        // On a full disk the file can be made, but stays empty.
        Some(counter.metadata().map_or(0, |metadata| metadata.len()).max(1))
    }

    fn files(&self) -> Vec<SpoolFile> {
        self.folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| SpoolFile::at(entry.path())).collect()
    }
}

impl SpoolFile {
    fn at(path: PathBuf) -> Option<Self> {
        let (connection, rest) = path.file_name()?.to_str()?.split_once('.')?;
        let (size, kind) = rest.split_once('.')?;
        Some(Self { connection: connection.to_owned(), size: size.parse().ok()?, is_whole: kind == WHOLE, path })
    }

    fn take(&self) -> Option<File> {
        let file = File::open(&self.path).ok()?;
        fs::remove_file(&self.path).ok()?;
        Some(file)
    }
}
