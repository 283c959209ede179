//! Reads the file in which a checkpoint tool keeps its cursor between runs.

use std::path::Path;
use std::{fs, io};

use crate::{Cursor, Error};

impl Cursor {
    /// Reads a cursor that was stored as text. Returns `None` if the file is missing or blank, as it is before a tool's
    /// first run. [`SessionFile::checkpoint`](crate::SessionFile::checkpoint) then counts everything.
    pub fn load(path: impl AsRef<Path>) -> Result<Option<Self>, Error> {
        match fs::read_to_string(&path) {
            Ok(text) if text.trim_start_matches('\u{feff}').trim().is_empty() => Ok(None),
            Ok(text) => text.parse().map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(path.as_ref())(error)),
        }
    }
}
