//! `Bridge`, the entry point of the crate. It holds the registered harnesses, and finds a session by its id or path.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use offshoot_sdk::{Scope, Session};

use crate::detect::{FileFormat, detect_format};
use crate::harness::{self, Format, Harness};
use crate::panic::catch_panic;
use crate::{Error, Home, SessionFile};

/// The registered harnesses, and the home folder in which their sessions are searched. Cloning a bridge is cheap.
///
/// ```
/// use offshoot_acp_bridge::{Bridge, Error, Home};
///
/// let bridge = Bridge::new(Home::at("nowhere")); // or `Bridge::from_env()`
/// assert_eq!(bridge.sessions().count(), 0);
/// assert!(matches!(bridge.read("6cad96d5"), Err(Error::NotFound { .. })));
/// ```
#[derive(Clone, Debug)]
pub struct Bridge {
    home: Home,
    harnesses: Vec<Arc<dyn Harness>>,
}

impl Bridge {
    /// The built-in harnesses in the current user's home.
    pub fn from_env() -> Self {
        Self::new(Home::from_env())
    }

    /// The built-in harnesses in this home.
    pub fn new(home: Home) -> Self {
        Self { home, harnesses: harness::built_in() }
    }

    /// Adds a harness, replacing any with the same name. The new harness is the first to be asked to recognize a record.
    #[must_use]
    pub fn with_harness(mut self, harness: impl Harness + 'static) -> Self {
        self.harnesses.retain(|known| known.name() != harness.name());
        self.harnesses.insert(0, Arc::new(harness));
        self
    }

    /// A copy of this bridge that has only the named harness. `None` if there is no harness of that name.
    pub fn only(&self, name: &str) -> Option<Self> {
        Some(Self { home: self.home.clone(), harnesses: vec![self.harness(name)?.clone()] })
    }

    /// The home in which sessions are searched.
    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The names of the harnesses.
    pub fn harness_names(&self) -> impl Iterator<Item = &str> {
        self.harnesses.iter().map(|harness| harness.name())
    }

    /// The name that people are shown for a harness, such as `Claude Code` for `claude`.
    pub fn harness_title(&self, name: &str) -> Option<&str> {
        self.harness(name).map(|harness| harness.title())
    }

    /// Whether there is a harness of this name whose hook payloads can be decoded.
    pub fn takes_hooks(&self, harness: &str) -> bool {
        self.harness(harness).is_some_and(|harness| harness.hook_decoder().is_some())
    }

    /// The folders that sessions are looked for in.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.harness_folders().map(|(_, folder)| folder).collect()
    }

    pub(crate) fn harnesses(&self) -> &[Arc<dyn Harness>] {
        &self.harnesses
    }

    pub(crate) fn harness(&self, name: &str) -> Option<&Arc<dyn Harness>> {
        self.harnesses.iter().find(|harness| harness.name() == name)
    }

    pub(crate) fn harness_folders(&self) -> impl Iterator<Item = (&Arc<dyn Harness>, PathBuf)> {
        self.harnesses.iter().filter_map(|harness| Some((harness, harness.folder(&self.home)?)))
    }

    /// Every transcript in the harnesses' folders, children's too. None is opened.
    pub(crate) fn transcripts(&self) -> impl Iterator<Item = (PathBuf, FileFormat)> {
        self.harness_folders().flat_map(|(harness, folder)| {
            let kind = FileFormat::Harness(harness.clone(), Format::Transcript);
            harness.transcripts(&folder).into_iter().map(move |path| (path, kind.clone()))
        })
    }

    /// Like [`transcripts`](Self::transcripts), with each file's size and time.
    #[cfg(any(feature = "follow", feature = "hooks"))]
    pub(crate) fn transcript_files(&self) -> impl Iterator<Item = SessionFile> {
        self.transcripts().filter_map(|(path, kind)| SessionFile::new(kind, path, &self.home).ok())
    }

    /// The file at this path, taken as a transcript of the named harness.
    #[cfg(any(feature = "follow", feature = "hooks"))]
    pub(crate) fn transcript_at(&self, harness: &str, path: &Path) -> Option<SessionFile> {
        let kind = FileFormat::Harness(self.harness(harness)?.clone(), Format::Transcript);
        SessionFile::new(kind, path.to_owned(), &self.home).ok()
    }

    /// Whether the file is a transcript in the folder of its harness.
    #[cfg(feature = "follow")]
    pub(crate) fn is_in_harness_folder(&self, file: &SessionFile) -> bool {
        let FileFormat::Harness(harness, Format::Transcript) = &file.kind else { return false };
        harness.folder(&self.home).is_some_and(|folder| file.path().starts_with(folder))
    }

    /// Reads the whole session that [`find`](Self::find) gives.
    pub fn read(&self, target: impl AsRef<Path>) -> Result<Session, Error> {
        self.find(target)?.read(Scope::full())
    }

    /// Finds a session by a path, by its id, or by a unique prefix of its id.
    ///
    /// The path of a child's transcript gives the session that the child belongs to.
    pub fn find(&self, target: impl AsRef<Path>) -> Result<SessionFile, Error> {
        let target = target.as_ref();
        let looks_like_path = target.components().count() > 1 || target.extension().is_some();
        match target.to_str() {
            Some(id) if !looks_like_path && !target.is_file() && !matches!(id, "." | "..") => match self.find_id(id) {
                Err(error @ Error::NotFound { .. }) => self.find_child(id).ok_or(error),
                found => found,
            },
            _ => self.find_path(target),
        }
    }

    /// Finds a child's transcript by its name. The usage scan reports a child under that name when its session is gone.
    fn find_child(&self, id: &str) -> Option<SessionFile> {
        let is_named = |(path, kind): &(PathBuf, FileFormat)| matches!(kind, FileFormat::Harness(harness, _) if harness.session_id(path) == id);
        let (path, kind) = self.transcripts().find(is_named)?;
        let file = SessionFile::new(kind, path, &self.home).ok()?;
        Some(self.root_of(&file).unwrap_or(file))
    }

    /// Finds a session by its id or a unique prefix. This never takes `id` for a path, so it is safe for remote input.
    pub fn find_id(&self, id: &str) -> Result<SessionFile, Error> {
        let mut found = self.candidates(|candidate| !id.is_empty() && candidate.starts_with(id));
        if found.iter().any(|file| file.id() == id) {
            found.retain(|file| file.id() == id);
        }
        // A child's own id may share the prefix, as in Codex, where ids begin with the time.
        let mut found: Vec<_> = found.into_iter().map(|file| self.root_of(&file).unwrap_or(file)).collect();
        let mut seen = std::collections::HashSet::new();
        found.retain(|file| seen.insert(file.id().to_owned()));
        match found.len() {
            0 => Err(self.not_found(format!("no file or session is called `{id}`"))),
            1 => Ok(found.remove(0)),
            _ => Err(Error::Ambiguous {
                prefix: id.to_owned(),
                candidates: found.into_iter().map(|file| file.id().to_owned()).collect(),
            }),
        }
    }

    fn find_path(&self, path: &Path) -> Result<SessionFile, Error> {
        let absolute = std::path::absolute(path).map_err(Error::io(path))?;
        let by_folder = || {
            let (harness, _) = self.harness_folders().find(|(_, folder)| absolute.starts_with(folder))?;
            let is_transcript =
                absolute.is_file() && absolute.extension().is_some_and(|extension| extension == "jsonl");
            is_transcript.then(|| FileFormat::Harness(harness.clone(), Format::Transcript))
        };
        let kind = detect_format(&self.harnesses, path).or_else(|error| by_folder().ok_or(error))?;
        // Decoders find a session's other files by going up from this path, which `..` and links would mislead.
        let real = if absolute.components().any(|part| part == std::path::Component::ParentDir) || absolute.is_symlink()
        {
            absolute.canonicalize().map_err(Error::io(path))?
        } else {
            absolute
        };
        let file = SessionFile::new(kind, real, &self.home).map_err(Error::io(path))?;
        Ok(self.root_of(&file).unwrap_or(file))
    }

    /// The session that a child's transcript belongs to.
    pub(crate) fn root_of(&self, file: &SessionFile) -> Option<SessionFile> {
        let FileFormat::Harness(harness, Format::Transcript) = &file.kind else { return None };
        // A harness may read the file here. If that panics, the other sessions must still be listed.
        let root = catch_panic(|| harness.root_of(file.path(), &self.home)).ok()??;
        SessionFile::new(file.kind.clone(), root, &self.home).ok()
    }

    /// The files that may be sessions and whose id is `wanted`, newest first. None is opened.
    pub(crate) fn candidates(&self, wanted: impl Fn(&str) -> bool) -> Vec<SessionFile> {
        let mut files = Vec::new();
        for (harness, folder) in self.harness_folders() {
            let paths = harness.sessions(&folder).into_iter().filter(|path| wanted(&harness.session_id(path)));
            let kind = FileFormat::Harness(harness.clone(), Format::Transcript);
            files.extend(paths.filter_map(|path| SessionFile::new(kind.clone(), path, &self.home).ok()));
        }
        files.sort_by(|a, b| (Reverse(a.modified()), a.id(), a.path()).cmp(&(Reverse(b.modified()), b.id(), b.path())));
        files
    }

    pub(crate) fn not_found(&self, wanted: String) -> Error {
        Error::NotFound { wanted, searched: self.folders() }
    }
}
