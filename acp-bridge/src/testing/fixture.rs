//! `Fixture`: the files of a home, the later changes to them, and the harnesses that read them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use offshoot_sdk::{Session, Timestamp};

use super::Failure;
use super::check::{Setup, check};
use super::writes::{Contents, Step};
use crate::harness::Harness;

/// A description of a home that has a session in it. [`check`](Self::check) writes it into temporary folders.
///
/// Paths are relative to the home. A file whose name ends in `.jsonl` is written line by line, and gets a final newline
/// if it has none. Any other file is written whole. The steps from [`then_write`](Self::then_write) and
/// [`then`](Self::then) come after all files, in the order in which they were added.
///
/// The files are written in several orders, so a child's file also appears before its launch. If the harness can never
/// write them in such an order, give the writes as steps.
///
/// Spell the records exactly as the harness does. A decoder that searches a line's bytes is not tested by JSON with
/// other spacing or another order of keys.
#[derive(Default)]
pub struct Fixture {
    setup: Setup,
}

impl Fixture {
    /// A fixture with no files, for a session that is written only by steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// A fixture with these files, each given as its path and its contents.
    pub fn from_files(files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<Vec<u8>>)>) -> Self {
        let contents = Contents::new(files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect());
        Self { setup: Setup { contents, ..Setup::default() } }
    }

    /// A fixture with a copy of every file in a folder that is laid out like a home. The folder is never changed.
    pub fn from_folder(folder: impl AsRef<Path>) -> io::Result<Self> {
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&folder).follow_links(true) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(&folder).map_err(io::Error::other)?;
                files.insert(path.to_owned(), fs::read(entry.path())?);
            }
        }
        Ok(Self::from_files(files))
    }

    /// Adds a harness to the built-in ones. `make` is called for each temporary home, so that no cache is shared.
    #[must_use]
    pub fn with_harness<H: Harness + 'static>(mut self, make: impl Fn() -> H + 'static) -> Self {
        self.setup.harnesses.push(Box::new(move |bridge| bridge.with_harness(make())));
        self
    }

    /// Sets the time at which the session is looked at, which decides whether a silent agent is `lost`. By default, it
    /// is the time of the session's latest event.
    #[must_use]
    pub fn at(mut self, now: Timestamp) -> Self {
        self.setup.now = Some(now);
        self
    }

    /// Adds a step that creates or replaces a file. Call it once for each version of a document that is rewritten.
    #[must_use]
    pub fn then_write(mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        self.setup.contents.steps.push(Step::Replace(path.into(), contents.into()));
        self
    }

    /// Adds a step that changes the home in any way, such as by updating a row of a database. `change` is given the
    /// folder of the home, and is called once for each temporary home.
    #[must_use]
    pub fn then(mut self, change: impl Fn(&Path) -> io::Result<()> + 'static) -> Self {
        self.setup.contents.steps.push(Step::Custom(Box::new(change)));
        self
    }

    /// Reads the session with this id by every [`Strategy`](super::Strategy), and returns it if they all agree.
    ///
    /// A smaller scope must give the matching part of the full session. These differences are allowed:
    ///
    /// - Diagnostics can come in any order. A smaller scope may skip a damaged line, so its diagnostics are not compared.
    /// - A session that may still grow has no diagnostic about a missing file.
    /// - If no event has a time, the agents' times come from the file system, and are not compared.
    ///
    /// The paths in the returned diagnostics are relative to the home. A follower has ten seconds to reach the right
    /// session, so a failure of that strategy takes as long. A decoder's panic is not caught.
    pub fn check(&self, session_id: &str) -> Result<Session, Failure> {
        check(&self.setup, session_id)
    }
}

impl fmt::Debug for Fixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let contents = &self.setup.contents;
        f.debug_struct("Fixture")
            .field("files", &contents.files.keys())
            .field("steps", &contents.steps.len())
            .finish_non_exhaustive()
    }
}
