//! Finds a session by its id, by a prefix of its id, or by a path, by asking the store of each harness.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;
use std::path::{Component, Path};
use std::sync::Arc;

use offshoot_sdk::{Event, Scope, Session};

use crate::harness::catch_panic;
use crate::harness::{Format, Harness, Store, StoredSession, with_store};
use crate::session::acp_log::WantedSession;
use crate::session::detect::{FileFormat, detect_format};
use crate::{Bridge, Error, Home, Reader, SessionFile};

/// What the stores of all harnesses have listed.
#[derive(Default)]
pub(crate) struct StoreListing<'a> {
    pub entries: Vec<(&'a Arc<dyn Harness>, StoredSession)>,
    /// The harnesses whose store could not be listed, so that their sessions may exist although they are missing here.
    pub failures: Vec<(&'a Arc<dyn Harness>, io::Error)>,
}

impl StoreListing<'_> {
    /// The entries whose id is `wanted`, newest first. Only their files' metadata is read.
    pub fn take_files(&mut self, home: &Home, wanted: impl Fn(&str) -> bool) -> Vec<SessionFile> {
        let mut files = self.take_unsorted_files(home, wanted);
        files.sort_by(|a, b| (Reverse(a.modified()), a.id(), a.path()).cmp(&(Reverse(b.modified()), b.id(), b.path())));
        files
    }

    /// The same files in any order.
    pub fn take_unsorted_files(&mut self, home: &Home, wanted: impl Fn(&str) -> bool) -> Vec<SessionFile> {
        let entries = std::mem::take(&mut self.entries).into_iter().filter(|(_, stored)| wanted(stored.id()));
        entries.filter_map(|(harness, stored)| SessionFile::of_stored(harness, stored, home).ok()).collect()
    }
}

impl SessionFile {
    /// Chooses one session of a log of ACP messages, or of a proxy's recording, by its id or a unique prefix. Without
    /// this, such a file is read for the first session that was used.
    ///
    /// This reads the log once to find its sessions. Any other file has only its own session to choose.
    pub fn select_session(&self, id: &str) -> Result<Self, Error> {
        let wanted = WantedSession::new(id);
        if !self.is_acp_log() {
            wanted.offer(self.id());
            return wanted.resolve().map(|_| self.clone());
        }
        Reader::new(&self.with_wanted(wanted.clone(), id), Scope::usage()).read_to_end(&mut Discard)?;
        let id = wanted.resolve()?;
        Ok(self.with_wanted(WantedSession::new(&id), &id))
    }
}

/// Drops the events that it is given.
struct Discard;

impl Extend<Event> for Discard {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, _: I) {}
}

impl Bridge {
    /// Reads the whole session that [`find`](Self::find) gives.
    pub fn read(&self, target: impl AsRef<Path>) -> Result<Session, Error> {
        self.find(target)?.read(Scope::full())
    }

    /// Finds a session by a path, or by anything that [`find_id`](Self::find_id) takes.
    ///
    /// The path of a child's transcript gives the session that the child belongs to.
    pub fn find(&self, target: impl AsRef<Path>) -> Result<SessionFile, Error> {
        let target = target.as_ref();
        let looks_like_path = target.components().count() > 1 || target.extension().is_some();
        match target.to_str() {
            Some(id) if !looks_like_path && !target.is_file() && !matches!(id, "." | "..") => self.find_id_or_child(id),
            _ => self.find_path(target),
        }
    }

    /// Finds a session by its id or a unique prefix. This never takes `id` for a path, so it is safe for remote input.
    ///
    /// If two harnesses have a session with the same id, the id gives the one that was written last. `HARNESS:ID`, such
    /// as `codex:019a`, searches only that harness.
    pub fn find_id(&self, id: &str) -> Result<SessionFile, Error> {
        if let Some((harness, own_id)) = self.split_harness(id)
            && let Some(bridge) = self.only(harness)
        {
            match bridge.find_unqualified(own_id) {
                // The whole text may be an id that happens to begin with a harness's name.
                Err(Error::NotFound { .. }) => {}
                found => return found,
            }
        }
        self.find_unqualified(id)
    }

    /// Like [`find_id`](Self::find_id), but also takes the whole id of a child, as search and usage name one whose
    /// session is gone.
    pub(crate) fn find_id_or_child(&self, id: &str) -> Result<SessionFile, Error> {
        match self.find_id(id) {
            Err(error @ Error::NotFound { .. }) => self.find_child(id).ok_or(error),
            found => found,
        }
    }

    /// Splits `HARNESS:ID`. `None` if the text does not begin with the name of a harness.
    pub(crate) fn split_harness<'a>(&self, target: &'a str) -> Option<(&'a str, &'a str)> {
        target.split_once(':').filter(|(harness, _)| self.harness(harness).is_some())
    }

    fn find_unqualified(&self, id: &str) -> Result<SessionFile, Error> {
        let mut listing = self.list_sessions();
        let mut candidates = listing.take_files(self.home(), |candidate| !id.is_empty() && candidate.starts_with(id));
        if candidates.iter().any(|file| file.id() == id) {
            candidates.retain(|file| file.id() == id);
        }
        // A child's id may share the prefix with its root's, as happens when ids begin with the time.
        let mut found = Vec::new();
        let mut ids = HashSet::new();
        for file in candidates {
            let root = file.root().unwrap_or(file);
            if ids.insert(root.id().to_owned()) {
                found.push(root);
            }
        }
        match (found.len(), listing.failures.pop()) {
            (0, Some((harness, source))) => {
                Err(Error::Io { path: harness.folder(self.home()).unwrap_or_else(|| harness.name().into()), source })
            }
            (0, None) => Err(self.not_found(format!("no file or session is called `{id}`"))),
            (1, _) => Ok(found.remove(0)),
            _ => Err(Error::Ambiguous {
                prefix: id.to_owned(),
                candidates: found.into_iter().map(|file| file.id().to_owned()).collect(),
            }),
        }
    }

    /// Finds a child by its own id. The usage scan reports a child under that id when its session is gone.
    fn find_child(&self, target: &str) -> Option<SessionFile> {
        let (name, id) = self.split_harness(target).map_or((None, target), |(name, id)| (Some(name), id));
        let mut entries = self.list_with_children().entries.into_iter();
        let (harness, stored) =
            entries.find(|(harness, stored)| stored.id() == id && name.is_none_or(|name| name == harness.name()))?;
        let file = SessionFile::of_stored(harness, stored, self.home()).ok()?;
        Some(file.root().unwrap_or(file))
    }

    fn find_path(&self, path: &Path) -> Result<SessionFile, Error> {
        let mut absolute = std::path::absolute(path).map_err(Error::io(path))?;
        let format = match detect_format(self.harnesses(), path) {
            Ok(format) => format,
            Err(error) => self.format_by_place(&absolute).ok_or_else(|| self.explain_refusal(error, &absolute))?,
        };
        // Decoders find a session's other files by going up from this path, which `..` and links would mislead.
        if absolute.components().any(|part| part == Component::ParentDir) || absolute.is_symlink() {
            absolute = absolute.canonicalize().map_err(Error::io(path))?;
        }
        let file = SessionFile::at_path(format, absolute, self.home()).map_err(Error::io(path))?;
        Ok(file.root().unwrap_or(file))
    }

    /// The format of a file that has no line which any harness recognizes, such as an empty transcript or an indented
    /// document. The default store takes any `.jsonl` file for its own, so it is asked only inside its harness's
    /// folder.
    fn format_by_place(&self, path: &Path) -> Option<FileFormat> {
        let with_own_store = self.harnesses().iter().filter(|harness| harness.store().is_some());
        let mut harnesses = self.harness_around(path).into_iter().chain(with_own_store);
        let holds_file = |store: &dyn Store| {
            path.is_file() && store.is_storage(path) && store.session_at(path, self.home()).is_some()
        };
        let harness = harnesses.find(|harness| with_store(harness.as_ref(), holds_file))?;
        Some(FileFormat::Harness(harness.clone(), Format::Transcript))
    }

    fn explain_refusal(&self, mut error: Error, path: &Path) -> Error {
        let store = self.harness_around(path).and_then(|harness| harness.store());
        if let Error::Unrecognized { problem, .. } = &mut error
            && path.is_file()
            && store.is_some_and(|store| store.is_storage(path))
        {
            *problem = "may hold several sessions, so name one by its id";
        }
        error
    }

    /// The harness in whose folder a path lies.
    pub(crate) fn harness_around(&self, path: &Path) -> Option<&Arc<dyn Harness>> {
        self.harnesses()
            .iter()
            .find(|harness| harness.folders(self.home()).iter().any(|folder| path.starts_with(folder)))
    }

    /// The session or child that has this file to itself in a harness's store.
    #[cfg(any(feature = "follow", feature = "hooks"))]
    pub(crate) fn session_at(&self, harness: &Arc<dyn Harness>, path: &Path) -> Option<SessionFile> {
        let stored = with_store(harness.as_ref(), |store| store.session_at(path, self.home()))?;
        SessionFile::of_stored(harness, stored, self.home()).ok()
    }

    /// The entries that may be sessions. Some may turn out to be children.
    pub(crate) fn list_sessions(&self) -> StoreListing<'_> {
        self.list_stores(|store| store.list(self.home()))
    }

    pub(crate) fn list_with_children(&self) -> StoreListing<'_> {
        self.list_stores(|store| store.list_with_children(self.home()))
    }

    /// Every session and child, with its size and time, in no particular order.
    #[cfg(any(feature = "follow", feature = "hooks"))]
    pub(crate) fn transcript_files(&self) -> impl Iterator<Item = SessionFile> {
        let entries = self.list_with_children().entries.into_iter();
        entries.filter_map(|(harness, stored)| SessionFile::of_stored(harness, stored, self.home()).ok())
    }

    fn list_stores(&self, list: impl Fn(&dyn Store) -> io::Result<Vec<StoredSession>>) -> StoreListing<'_> {
        let mut listing = StoreListing::default();
        for harness in self.harnesses() {
            match catch_panic(|| with_store(harness.as_ref(), &list)) {
                Ok(Ok(sessions)) => listing.entries.extend(sessions.into_iter().map(|stored| (harness, stored))),
                Ok(Err(error)) if error.kind() == io::ErrorKind::NotFound => {}
                Ok(Err(error)) => listing.failures.push((harness, error)),
                Err(_) => listing.failures.push((harness, io::Error::other("the store panicked"))),
            }
        }
        listing
    }

    pub(crate) fn not_found(&self, wanted: String) -> Error {
        Error::NotFound { wanted, searched: self.folders() }
    }
}
