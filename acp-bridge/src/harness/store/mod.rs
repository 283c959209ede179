//! The `Store` trait, through which a harness lists and reads its sessions, however it keeps them on disk.

mod change_tracker;
mod date;
mod jsonl;
mod stored_text;

use std::fmt::{self, Debug};
use std::io;
use std::path::{Path, PathBuf};

use offshoot_sdk::Timestamp;

pub use self::change_tracker::ChangeTracker;
pub use self::date::SessionDate;
pub(crate) use self::jsonl::with_store;
#[cfg(feature = "search")]
pub(crate) use self::stored_text::Join;
pub use self::stored_text::StoredText;
use super::{Decoder, Output};
use crate::Home;

/// Lists and reads the stored sessions of one harness. Only [`list`](Self::list) and [`open`](Self::open) are required.
///
/// A harness whose sessions are JSON Lines files that are named by their ids needs no store of its own. Any other
/// returns one from [`Harness::store`](super::Harness::store). One store can mix the forms:
///
/// | a session is | list it with | open it with |
/// | --- | --- | --- |
/// | a JSON Lines file | [`StoredSession::new`] | [`Contents::lines`] |
/// | a JSON document that is rewritten whole | [`StoredSession::new`] | [`Contents::document`] |
/// | rows of a database, or a tree of small files | [`StoredSession::version`] | [`Contents::feed`] |
///
/// ```
/// use std::io;
/// use std::path::{Path, PathBuf};
///
/// use offshoot_acp_bridge::harness::{ChangeTracker, Contents, Decoder, Harness, Output, Store, StoredSession};
/// use offshoot_acp_bridge::{Bridge, Home};
/// use offshoot_sdk::AgentId;
/// use offshoot_sdk::event::{Event, TextUpdate};
///
/// /// Keeps each session in `~/.notes/ID.json`, as an array of replies.
/// #[derive(Debug)]
/// struct Notes;
///
/// impl Harness for Notes {
///     fn name(&self) -> &str {
///         "notes"
///     }
///
///     fn folder(&self, home: &Home) -> Option<PathBuf> {
///         home.folder("NOTES_HOME", ".notes")
///     }
///
///     fn store(&self) -> Option<&dyn Store> {
///         Some(self)
///     }
/// }
///
/// impl Store for Notes {
///     fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
///         let entries = self.folder(home).ok_or(io::ErrorKind::NotFound)?.read_dir()?;
///         Ok(entries.flatten().filter_map(|entry| self.session_at(&entry.path(), home)).collect())
///     }
///
///     fn open(&self, _: &StoredSession) -> Contents {
///         Contents::document(Replies(ChangeTracker::new()))
///     }
///
///     fn is_storage(&self, path: &Path) -> bool {
///         path.extension().is_some_and(|extension| extension == "json")
///     }
///
///     fn session_at(&self, path: &Path, home: &Home) -> Option<StoredSession> {
///         let is_own = self.is_storage(path) && path.starts_with(self.folder(home)?);
///         is_own.then_some(StoredSession::new(path.file_stem()?.to_str()?, path))
///     }
/// }
///
/// struct Replies(ChangeTracker);
///
/// impl Decoder for Replies {
///     fn record(&mut self, document: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
///         for (number, reply) in serde_json::from_slice::<Vec<String>>(document)?.into_iter().enumerate() {
///             let id = number.to_string();
///             if self.0.is_new_or_changed(&id, reply.as_bytes(), out) {
///                 out.emit(Event::new(AgentId::root(), TextUpdate::assistant(reply).key(id)));
///             }
///         }
///         self.0.finish_pass(out);
///         Ok(())
///     }
/// }
///
/// # let home = tempfile::tempdir()?;
/// # std::fs::create_dir(home.path().join(".notes"))?;
/// std::fs::write(home.path().join(".notes/s1.json"), r#"["Hello"]"#)?;
/// let session = Bridge::new(Home::at(home.path())).with_harness(Notes).read("s1")?;
/// assert_eq!(session.root().blocks()[0].text(), Some("Hello"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("database", "sqlite", "backend"))]
pub trait Store: Debug + Send + Sync {
    /// The sessions in this home, in any order. This is called for every list and every search by id, so it should not
    /// read their contents. It may include children, if [`root`](Self::root) recognizes them.
    ///
    /// An error of the kind `NotFound` means that there are no sessions. After any other error, such as a locked
    /// database, a live list keeps the sessions that it has.
    fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>>;

    /// Says how to read a session. The reading itself is done later, by a [`Reader`](crate::Reader).
    fn open(&self, session: &StoredSession) -> Contents;

    /// The sessions, and also the children that have files of their own. By default, the same as [`list`](Self::list).
    ///
    /// A live list uses this to notice a child that works while its root's file does not change. The usage scan uses it
    /// to count children whose session is gone.
    fn list_with_children(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        self.list(home)
    }

    /// The root sessions in a shared `file` that have changed since `position`, with new ones included. Implement this
    /// for a large database, so that a live list need not call [`list`](Self::list) after each write.
    ///
    /// `position` is empty in the first call. Put any numbers in it that stand for the present, such as the last row of
    /// a log, and the next call for this file gets them back. Return `None` if only `list` can tell what has changed:
    /// in the first call, and after a session was deleted.
    fn list_changed(&self, _file: &Path, _position: &mut Vec<u64>) -> Option<Vec<StoredSession>> {
        None
    }

    /// Why sessions may be missing from the list. By default, the error of [`list`](Self::list). Implement this if the
    /// store has several parts, and lists the sessions of the readable ones.
    fn problems(&self, home: &Home) -> Vec<io::Error> {
        self.list(home).err().filter(|error| error.kind() != io::ErrorKind::NotFound).into_iter().collect()
    }

    /// The root session, if this one is a child and its root still exists.
    fn root(&self, _session: &StoredSession, _home: &Home) -> Option<StoredSession> {
        None
    }

    /// The session's working folder. Finding it should cost much less than reading the session.
    fn project(&self, _session: &StoredSession) -> Option<String> {
        None
    }

    /// When the session's conversation last went on. Lists are sorted by this, because a file's own time changes when
    /// it is restored from a backup, or when the harness adds a title. Finding it should cost much less than reading
    /// the session: see [`kit::conversation_date`](super::kit::conversation_date).
    fn date(&self, _session: &StoredSession) -> SessionDate {
        SessionDate::Unknown
    }

    /// The release of the harness that wrote the session, for a store whose records are not lines that
    /// [`Harness::release_of`](super::Harness::release_of) can read.
    fn release(&self, _session: &StoredSession) -> Option<String> {
        None
    }

    /// Whether `is_wanted` is true for the JSON of any record of this session or child, without its descendants. A
    /// search asks this about a session that has a [version](StoredSession::version), if the harness has a
    /// [`stored_text`](super::Harness::stored_text). The default, `true`, makes the search decode the session.
    fn any_record(&self, _session: &StoredSession, _is_wanted: &dyn Fn(&[u8]) -> bool) -> io::Result<bool> {
        Ok(true)
    }

    /// Is called before many sessions are read in a row, as for a usage report or a search. The result is dropped when
    /// they have been read. Until then, the store may keep what is costly to open, such as connections to a database.
    fn begin_scan(&self) -> Option<Box<dyn Send>> {
        None
    }

    /// Whether a file with this name can hold the store's sessions. Decide from the path alone, without opening the
    /// file, because the path may come from a hook's payload.
    ///
    /// A live list is updated at once when such a file in the harness's [`folder`](super::Harness::folder) changes, and
    /// otherwise only by polling. For SQLite, include the `-wal` file, since that is where commits are written.
    fn is_storage(&self, _path: &Path) -> bool {
        false
    }

    /// The session or child that has this file to itself. Return `None` for a file that several sessions share, and for
    /// a file that is not surely the store's own. This lets a user name a session by its path.
    fn session_at(&self, _path: &Path, _home: &Home) -> Option<StoredSession> {
        None
    }
}

/// One session, or one child, as a [`Store`] lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredSession {
    id: String,
    path: PathBuf,
    pub(crate) version: Option<(Timestamp, u64)>,
}

impl StoredSession {
    /// A session that has the file at `path` to itself. The file's size and time show when the session has changed.
    pub fn new(id: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { id: id.into(), path: path.into(), version: None }
    }

    /// Marks the session as one whose file says nothing about it, such as a database that all sessions share.
    ///
    /// `modified` is the time by which lists are sorted. `modified` or `revision` must change whenever the session or
    /// any of its descendants does. The number of the latest row in a log of changes is a good revision.
    #[must_use]
    pub fn version(mut self, modified: Timestamp, revision: u64) -> Self {
        self.version = Some((modified, revision));
        self
    }

    /// The harness's id of the session.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The file or folder that holds the session.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// How the reader gets a session's records. In each form, the decoder or feed can ask its [`Output`] for further files.
pub struct Contents(pub(crate) ContentsKind);

pub(crate) enum ContentsKind {
    Lines(Box<dyn Decoder>),
    Document(Box<dyn Decoder>),
    Feed(Box<dyn Feed>),
}

impl Contents {
    /// The session's file is JSON Lines, and is only appended to. The decoder gets each line once.
    pub fn lines(decoder: impl Decoder + 'static) -> Self {
        Self(ContentsKind::Lines(Box::new(decoder)))
    }

    /// The session's file is one JSON document. The decoder gets all of it each time it changes, but never
    /// half-written. Use a [`ChangeTracker`] to emit only what is new, and [`Output::set_sequence`] to support cursors.
    pub fn document(decoder: impl Decoder + 'static) -> Self {
        Self(ContentsKind::Document(Box::new(decoder)))
    }

    /// The feed reads the session itself.
    pub fn feed(feed: impl Feed + 'static) -> Self {
        Self(ContentsKind::Feed(Box::new(feed)))
    }
}

impl Debug for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            ContentsKind::Lines(_) => "Contents::lines",
            ContentsKind::Document(_) => "Contents::document",
            ContentsKind::Feed(_) => "Contents::feed",
        })
    }
}

/// Reads one session, with its children, from storage that the [`Reader`](crate::Reader) cannot read itself.
pub trait Feed: Send {
    /// Emits what is new since the last call, which in the first call is everything.
    ///
    /// A followed session is polled when a file beside its path changes, and on a timer, so a poll that finds nothing
    /// should be cheap. Do not keep a transaction open between polls. Use a [`ChangeTracker`] for rows that change in
    /// place, and [`Output::set_sequence`] to support cursors.
    ///
    /// Return an error of the kind `NotFound` if the session is gone: a follower then keeps its last state. Return
    /// `WouldBlock` if the storage is locked: a follower then tries again at its next poll.
    fn poll(&mut self, out: &mut Output<'_>) -> io::Result<()>;
}
