//! The default store, in which each session and each child is a JSON Lines file. It is built from the methods of
//! `Harness` that deal with transcripts' paths.

use std::io;
use std::path::{Path, PathBuf};

use super::{Contents, ContentsKind, SessionDate, Store, StoredSession};
use crate::Home;
use crate::harness::Harness;

/// Runs `work` with the harness's own store, or with the default one if it has none.
pub(crate) fn with_store<T>(harness: &dyn Harness, work: impl FnOnce(&dyn Store) -> T) -> T {
    work(harness.store().unwrap_or(&JsonlStore(harness)))
}

#[derive(Debug)]
struct JsonlStore<'a>(&'a dyn Harness);

impl JsonlStore<'_> {
    fn session(&self, path: PathBuf) -> StoredSession {
        StoredSession::new(self.0.session_id(&path), path)
    }

    fn sessions(&self, home: &Home, paths_in: impl Fn(&Path) -> Vec<PathBuf>) -> Vec<StoredSession> {
        self.0.folders(home).iter().flat_map(|folder| paths_in(folder)).map(|path| self.session(path)).collect()
    }
}

impl Store for JsonlStore<'_> {
    fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        Ok(self.sessions(home, |folder| self.0.sessions(folder)))
    }

    fn open(&self, session: &StoredSession) -> Contents {
        Contents(ContentsKind::Lines(self.0.decoder(session.path())))
    }

    fn list_with_children(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        Ok(self.sessions(home, |folder| self.0.transcripts(folder)))
    }

    fn root(&self, session: &StoredSession, home: &Home) -> Option<StoredSession> {
        Some(self.session(self.0.root_of(session.path(), home)?))
    }

    fn project(&self, session: &StoredSession) -> Option<String> {
        self.0.project_of(session.path())
    }

    fn date(&self, session: &StoredSession) -> SessionDate {
        self.0.date_of(session.path())
    }

    fn is_storage(&self, path: &Path) -> bool {
        let name = path.as_os_str().as_encoded_bytes();
        name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst")
    }

    /// Any name is accepted, because a transcript that was saved under another name is recognized by its records.
    fn session_at(&self, path: &Path, _: &Home) -> Option<StoredSession> {
        Some(self.session(path.to_owned()))
    }
}
