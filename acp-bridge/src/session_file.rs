//! `SessionFile`: a session that has been found but not read. It says where the session is stored and in which format.

use std::path::{Path, PathBuf};

use offshoot_sdk::Timestamp;

use crate::Home;
use crate::detect::FileFormat;
use crate::session_key::SessionKey;

/// The file that a session is read from: its root's transcript, or a log.
#[derive(Clone, Debug)]
pub struct SessionFile {
    pub(crate) kind: FileFormat,
    pub(crate) home: Home,
    id: String,
    path: PathBuf,
    modified: Timestamp,
    length: u64,
}

impl SessionFile {
    pub(crate) fn new(kind: FileFormat, path: PathBuf, home: &Home) -> std::io::Result<Self> {
        let id = match &kind {
            FileFormat::Harness(harness, _) => harness.session_id(&path),
            FileFormat::Acp | FileFormat::Recording => {
                path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
            }
        };
        let metadata = path.metadata()?;
        Ok(Self { kind, home: home.clone(), id, path, modified: metadata.modified()?.into(), length: metadata.len() })
    }

    /// The session's id, taken from the file's name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The harness's name, or `acp` for a log of ACP messages.
    pub fn harness(&self) -> &str {
        self.kind.name()
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// When the file was last written, as of when it was found.
    pub fn modified(&self) -> Timestamp {
        self.modified
    }

    /// Differs once the file has been written to.
    #[cfg(feature = "follow")]
    pub(crate) fn stamp(&self) -> (Timestamp, u64) {
        (self.modified, self.length)
    }

    pub(crate) fn key(&self) -> SessionKey {
        SessionKey::new(self.harness(), &self.id)
    }

    /// The same session as it is now. `None` if it is no longer in its file.
    #[cfg(any(feature = "follow", feature = "hooks"))]
    pub(crate) fn refreshed(&self) -> Option<Self> {
        if !self.path.is_file() {
            return None;
        }
        Self::new(self.kind.clone(), self.path.clone(), &self.home).ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.length == 0
    }
}
