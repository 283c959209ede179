//! The error type for installing, removing and checking hooks.

use std::io;
use std::path::{Path, PathBuf};

/// Why hooks could not be installed, removed or checked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// The harness is unknown or has no hooks, or there is no home folder.
    #[error("no hook settings are known for `{harness}`")]
    #[non_exhaustive]
    NoHooks {
        /// The harness name that was requested.
        harness: String,
    },
    /// A settings file is not safe to edit.
    #[error("{} {problem}; it was left as it is", path.display())]
    #[non_exhaustive]
    Refused {
        /// The file.
        path: PathBuf,
        /// What is wrong with the file, such as "is read-only".
        problem: String,
    },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The operating system's error.
        source: io::Error,
    },
}

impl InstallError {
    pub(super) fn refused(path: &Path, problem: impl Into<String>) -> Self {
        Self::Refused { path: path.to_owned(), problem: problem.into() }
    }

    pub(super) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
