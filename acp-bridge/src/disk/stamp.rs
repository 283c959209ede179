//! `FileStamp`: the metadata from which a reader sees whether a file has changed, without opening it.

use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::{inputs, kept_file};

/// The metadata that shows whether a file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileStamp {
    pub length: u64,
    pub modified: Option<SystemTime>,
    /// The inode, or the creation time where there are no inodes. It differs when another file replaces this one.
    pub identity: u64,
    /// When the inode last changed, in seconds and nanoseconds. Unlike `modified`, no program can set it back. It is
    /// zero where there are no inodes.
    pub changed: (i64, i64),
}

impl FileStamp {
    /// `None` if there is no such file. A file that is not regular is an error, because reading a FIFO could block for
    /// ever.
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        if let Some(stamp) = kept_file::stamp(path) {
            inputs::note_file(path, Some(stamp));
            return Ok(Some(stamp));
        }
        match inputs::metadata(path) {
            Ok(metadata) if metadata.is_file() => Ok(Some(Self::from(&metadata))),
            Ok(_) => Err(io::Error::other("it is not a regular file")),
            Err(error) if is_absence(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

pub(crate) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

impl From<&Metadata> for FileStamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (identity, changed) =
            (metadata.created().map_or(0, |time| offshoot_sdk::Timestamp::from(time).millis() as u64), (0, 0));
        Self { length: metadata.len(), modified: metadata.modified().ok(), identity, changed }
    }
}
