//! The error that is returned when a session cannot be found or read at all.

use std::io;
use std::path::PathBuf;

/// Why a session could not be read at all. A problem inside a session is reported as a diagnostic instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The operating system's error.
        source: io::Error,
    },
    /// The input has no record of any known format.
    #[error("{} {problem}; expected a transcript of {}, or a log of ACP messages, hook payloads or headless output, as JSON Lines", path.display(), alternatives(harnesses))]
    #[non_exhaustive]
    Unrecognized {
        /// The file.
        path: PathBuf,
        /// What is wrong with the file, such as "is empty".
        problem: &'static str,
        /// The titles of the harnesses whose formats were tried.
        harnesses: Vec<String>,
    },
    /// No session matches.
    #[error("{wanted}; looked in {}", list(searched.iter().map(|folder| folder.display())))]
    #[non_exhaustive]
    NotFound {
        /// What was not found, as a sentence.
        wanted: String,
        /// The harness folders that were searched.
        searched: Vec<PathBuf>,
    },
    /// Several sessions begin with this prefix.
    #[error("`{prefix}` fits {} sessions: {}", candidates.len(), list(candidates.iter()))]
    #[non_exhaustive]
    Ambiguous {
        /// The prefix.
        prefix: String,
        /// The ids of the matching sessions, newest first.
        candidates: Vec<String>,
    },
    /// A cursor is malformed, newer than this reader, or from another session.
    #[error("the cursor {problem}")]
    #[non_exhaustive]
    Cursor {
        /// What is wrong with the cursor.
        problem: &'static str,
    },
    /// A log has no session with the id that was asked for.
    #[error("the log has no session `{wanted}`; {}", held(sessions))]
    #[non_exhaustive]
    NotInLog {
        /// The id or prefix that was asked for.
        wanted: String,
        /// The ids of the sessions that the log has.
        sessions: Vec<String>,
    },
    /// The user's file of prices cannot be read, or is not valid.
    #[error("cannot use the prices in {}: {problem}", path.display())]
    #[non_exhaustive]
    Prices {
        /// The file.
        path: PathBuf,
        /// What is wrong with the file.
        problem: String,
    },
}

impl Error {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }
}

fn alternatives(titles: &[String]) -> String {
    match titles {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => titles.concat(),
    }
}

fn held(sessions: &[String]) -> String {
    if sessions.is_empty() { "it names no ACP session".to_owned() } else { format!("it has {}", list(sessions.iter())) }
}

fn list(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 20;
    let has_more = items.len() > SHOWN;
    let mut shown: Vec<_> = items.take(SHOWN).map(|item| item.to_string()).collect();
    if has_more {
        shown.push("…".to_owned());
    }
    if shown.is_empty() { "no folder, since there is no home".to_owned() } else { shown.join(", ") }
}
