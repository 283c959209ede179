//! Lists Gemini CLI's sessions and opens them.
//!
//! A session can have several root files with the same id: a resume copies a `.json` to a `.jsonl`, and some releases
//! begin another file. The oldest is the session's own file, from which the others are read in their order. The later
//! ones are listed too, as its children, because their times show that the session has gone on.

mod date;
mod root_files;

use std::io;
use std::path::{Path, PathBuf};

pub(super) use self::root_files::RootFiles;
use super::transcript::RootDecoder;
use super::{layout, project};
use crate::Home;
use crate::harness::kit::files_under;
use crate::harness::{Contents, SessionDate, Store, StoredSession};

const EXTENSIONS: [&str; 2] = [".json", ".jsonl"];

#[derive(Debug, Default)]
pub(super) struct GeminiStore {
    pub root_files: RootFiles,
}

impl GeminiStore {
    pub fn decoder(&self, transcript: &Path) -> RootDecoder {
        RootDecoder::new(transcript, self.root_files.clone())
    }

    fn session(&self, path: PathBuf) -> StoredSession {
        let id = if layout::is_root_file(&path) { self.root_files.session_id(&path) } else { None };
        StoredSession::new(id.unwrap_or_else(|| layout::stem(&path).to_owned()), path)
    }
}

impl Store for GeminiStore {
    fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        let files = layout::chats_folders(home).flat_map(|chats| root_files::list(&chats));
        Ok(files.map(|path| self.session(path)).collect())
    }

    fn open(&self, session: &StoredSession) -> Contents {
        let decoder = self.decoder(session.path());
        if layout::is_document(session.path()) { Contents::document(decoder) } else { Contents::lines(decoder) }
    }

    fn list_with_children(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        let files = layout::chats_folders(home).flat_map(|chats| files_under(&chats, 2, &EXTENSIONS));
        Ok(files.map(|path| self.session(path)).collect())
    }

    fn root(&self, session: &StoredSession, _: &Home) -> Option<StoredSession> {
        let path = session.path();
        let files =
            if layout::is_root_file(path) { self.root_files.of_root(path) } else { self.root_files.of_child(path) };
        files.into_iter().next().filter(|oldest| oldest != path).map(|oldest| self.session(oldest))
    }

    fn project(&self, session: &StoredSession) -> Option<String> {
        project::project_of(session.path())
    }

    fn date(&self, session: &StoredSession) -> SessionDate {
        date::date_of(&self.root_files.of_root(session.path()))
    }

    fn is_storage(&self, path: &Path) -> bool {
        layout::is_root_file(path)
            || (layout::has_transcript_extension(path) && layout::chats_folder_of(path).is_some())
    }

    fn session_at(&self, path: &Path, home: &Home) -> Option<StoredSession> {
        let is_in_home = layout::session_folders(home).iter().any(|folder| path.starts_with(folder));
        if is_in_home && self.is_storage(path) {
            return Some(self.session(path.to_owned()));
        }
        Some(StoredSession::new(root_files::id_in_header(path)?, path))
    }
}
