//! `SessionFile`: a session that has been found but not read. It says where the session is stored and in which format.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use offshoot_sdk::{Scope, Timestamp};

use super::acp_log::WantedSession;
use super::cursor::file_key;
use super::detect::FileFormat;
use super::export::ExportFeed;
use super::key::SessionKey;
use crate::Home;
use crate::disk::{FileStamp, keep_open};
use crate::harness::kit::stable_hash;
use crate::harness::{ContentsKind, Format, Harness, SessionDate, StoredSession, catch_panic, first_cwd, with_store};

/// Where a session is read from: its root's transcript, a log, or its place in a harness's database.
#[derive(Clone, Debug)]
pub struct SessionFile {
    format: FileFormat,
    pub(crate) home: Home,
    stored: StoredSession,
    modified: Timestamp,
    /// See [`latest_possible_write`](Self::latest_possible_write).
    write_bound: Timestamp,
    /// What the store says about the conversation's date. It is asked once, when the date is first needed.
    date: OnceLock<SessionDate>,
    /// The file's length, or the revision that the store gave.
    revision: u64,
    /// The stamp that the session's own file had when it was found. A scan uses it instead of asking the system again.
    /// `None` if the session has no regular file of its own.
    pub(crate) found_stamp: Option<FileStamp>,
    /// The session that was chosen among those of an ACP log.
    wanted: Option<WantedSession>,
}

impl SessionFile {
    /// A session that the harness's store has listed.
    pub(crate) fn of_stored(harness: &Arc<dyn Harness>, stored: StoredSession, home: &Home) -> io::Result<Self> {
        Self::new(FileFormat::Harness(harness.clone(), Format::Transcript), stored, home)
    }

    /// The session in a file whose format is known.
    pub(crate) fn at_path(format: FileFormat, path: PathBuf, home: &Home) -> io::Result<Self> {
        let stored = match &format {
            FileFormat::Harness(harness, _) => with_store(harness.as_ref(), |store| store.session_at(&path, home))
                .unwrap_or_else(|| StoredSession::new(harness.session_id(&path), path)),
            FileFormat::Acp | FileFormat::Recording | FileFormat::Export => {
                StoredSession::new(path.file_stem().unwrap_or_default().to_string_lossy(), &path)
            }
        };
        Self::new(format, stored, home)
    }

    fn new(format: FileFormat, stored: StoredSession, home: &Home) -> io::Result<Self> {
        let mut found_stamp = None;
        let (modified, write_bound, revision) = match stored.version {
            Some((modified, revision)) => (modified, modified, revision),
            None => {
                let metadata = stored.path().metadata()?;
                found_stamp = metadata.is_file().then(|| FileStamp::from(&metadata));
                let modified = metadata.modified()?.into();
                (modified, write_bound(stored.path(), &metadata, home).max(modified), metadata.len())
            }
        };
        let date = OnceLock::new();
        Ok(Self {
            format,
            home: home.clone(),
            stored,
            modified,
            write_bound,
            date,
            revision,
            found_stamp,
            wanted: None,
        })
    }

    /// The session's id as its store lists it. For a log, the file's name without its extension, unless a session
    /// was chosen with [`select_session`](Self::select_session).
    pub fn id(&self) -> &str {
        self.stored.id()
    }

    /// The harness's name, or `acp` for a log of ACP messages, or `export` for an export.
    pub fn harness(&self) -> &str {
        self.format.name()
    }

    /// Whether the file is the JSON of an [`Export`](offshoot_sdk::Export), whose session never changes.
    pub fn is_export(&self) -> bool {
        matches!(self.format, FileFormat::Export)
    }

    /// The file. If it is a database, other sessions have the same path.
    pub fn path(&self) -> &Path {
        self.stored.path()
    }

    /// When the session was last written, as of when it was found.
    pub fn modified(&self) -> Timestamp {
        self.modified
    }

    /// When the session's conversation last went on. Lists show this time, and are sorted by it.
    ///
    /// Unlike [`modified`](Self::modified), it stays the same when a file is restored from a backup or gets a title.
    /// The first call reads the end of the file. If the records give no time, or one in the future, this is `modified`.
    pub fn updated_at(&self) -> Timestamp {
        match self.date() {
            SessionDate::At(at) => at,
            SessionDate::NoConversation | SessionDate::Unknown => self.modified,
        }
    }

    /// False for a file that is not worth listing, because it has only bookkeeping.
    pub(crate) fn has_conversation(&self) -> bool {
        !self.is_empty() && self.date() != SessionDate::NoConversation
    }

    /// A time after which the file has surely not been written, found without opening it.
    pub(crate) fn latest_possible_write(&self) -> Timestamp {
        self.write_bound
    }

    /// When the file was last written, if that was at most `age` ago. The file is opened only if its own time may be
    /// too old.
    #[cfg(feature = "hooks")]
    pub(crate) fn written_within(&self, age: std::time::Duration, now: Timestamp) -> Option<Timestamp> {
        let is_recent = |at: &Timestamp| now.since(*at) <= age;
        let from_records = || is_recent(&self.write_bound).then(|| self.updated_at()).filter(is_recent);
        Some(self.modified).filter(is_recent).or_else(from_records)
    }

    /// Runs `work`, which sees the session's own file as it was found, and opens it only once.
    pub(crate) fn keep_open<T>(&self, work: impl FnOnce() -> T) -> T {
        match self.found_stamp {
            Some(stamp) => keep_open(self.path(), stamp, work),
            None => work(),
        }
    }

    fn date(&self) -> SessionDate {
        self.date_from(|| self.stored_date())
    }

    /// The date, which `stored_date` gives if it is not known yet. A list can take that from the cache.
    pub(crate) fn date_from(&self, stored_date: impl FnOnce() -> SessionDate) -> SessionDate {
        *self.date.get_or_init(|| match stored_date() {
            SessionDate::At(at) if at > self.home.now().max(self.write_bound) => SessionDate::Unknown,
            date => date,
        })
    }

    /// The date as the store gives it, even if that is in the future.
    pub(crate) fn stored_date(&self) -> SessionDate {
        let Some(harness) = self.stored_by() else { return SessionDate::Unknown };
        catch_panic(|| with_store(harness.as_ref(), |store| store.date(&self.stored))).unwrap_or(SessionDate::Unknown)
    }

    /// The session's working folder, found without reading the whole session.
    ///
    /// The name of the harness's project folder is not used, because several paths can give the same name.
    pub fn project(&self) -> Option<String> {
        match self.stored_by() {
            Some(harness) => with_store(harness.as_ref(), |store| store.project(&self.stored)),
            None => first_cwd(self.path()),
        }
    }

    /// The release of the harness that wrote the session, if its store knows that without reading the records.
    pub(crate) fn release(&self) -> Option<String> {
        with_store(self.stored_by()?.as_ref(), |store| store.release(&self.stored))
    }

    /// Whether the file is a log of ACP messages or a proxy's recording, and so may hold several sessions.
    pub(crate) fn is_acp_log(&self) -> bool {
        self.format.is_acp_log()
    }

    /// The same ACP log, to be read for the session that `wanted` matches. `id` is that session's id.
    pub(crate) fn with_wanted(&self, wanted: WantedSession, id: &str) -> Self {
        Self { stored: StoredSession::new(id, self.path()), wanted: Some(wanted), ..self.clone() }
    }

    /// The harness whose store has the session. `None` for a log.
    pub(crate) fn stored_by(&self) -> Option<&Arc<dyn Harness>> {
        match &self.format {
            FileFormat::Harness(harness, Format::Transcript) => Some(harness),
            _ => None,
        }
    }

    /// Tells the stores of these sessions that many are read in a row, until the result is dropped.
    pub(crate) fn begin_scan<'a>(files: impl IntoIterator<Item = &'a Self>) -> Vec<Box<dyn Send>> {
        files.into_iter().filter_map(|file| file.stored_by()?.store()?.begin_scan()).collect()
    }

    pub(crate) fn contents(&self, scope: &Scope) -> ContentsKind {
        match self.stored_by() {
            Some(harness) => with_store(harness.as_ref(), |store| store.open(&self.stored)).0,
            None if self.is_export() => ContentsKind::Feed(Box::new(ExportFeed::default())),
            None => ContentsKind::Lines(self.format.decoder(self.path(), scope, self.wanted.clone())),
        }
    }

    /// The root session, if this is a child's transcript.
    pub(crate) fn root(&self) -> Option<Self> {
        let harness = self.stored_by()?;
        // A store may read the file here. If that panics, the other sessions must still be listed.
        let find_root = || with_store(harness.as_ref(), |store| store.root(&self.stored, &self.home));
        Self::of_stored(harness, catch_panic(find_root).ok()??, &self.home).ok()
    }

    pub(crate) fn key(&self) -> SessionKey {
        SessionKey::new(self.harness(), self.id())
    }

    /// False if the file says nothing about this session alone, as with a database.
    pub(crate) fn has_own_file(&self) -> bool {
        self.stored.version.is_none()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.has_own_file() && self.revision == 0
    }

    /// The number by which a cursor knows this session. It comes from the file's name if that has the session's id.
    pub(crate) fn cursor_key(&self) -> u64 {
        let is_named_by_id = self.path().file_name().is_some_and(|name| name.to_string_lossy().contains(self.id()));
        if self.has_own_file() && self.wanted.is_none() && is_named_by_id {
            file_key(self.path())
        } else {
            stable_hash(self.id().as_bytes())
        }
    }

    /// Whether a cursor with this key was made for one of this session's files, when that file was a session by itself.
    pub(crate) fn has_file_with_key(&self, key: u64) -> bool {
        let Some(harness) = self.stored_by().filter(|_| self.has_own_file()) else { return false };
        let listed = with_store(harness.as_ref(), |store| store.list(&self.home)).unwrap_or_default();
        let files = listed.into_iter().filter(|stored| file_key(stored.path()) == key);
        let mut files = files.filter_map(|stored| Self::of_stored(harness, stored, &self.home).ok());
        file_key(self.path()) == key || files.any(|file| file.root().unwrap_or(file).id() == self.id())
    }

    /// Differs once the session has been written to.
    #[cfg(feature = "follow")]
    pub(crate) fn stamp(&self) -> (Timestamp, u64) {
        (self.modified, self.revision)
    }

    /// The same session as it is now. `None` if it is no longer in its file.
    #[cfg(any(feature = "follow", feature = "hooks"))]
    pub(crate) fn refreshed(&self) -> Option<Self> {
        let stored = match self.stored_by() {
            Some(harness) if !self.has_own_file() => {
                let listed = with_store(harness.as_ref(), |store| store.list(&self.home)).ok()?;
                listed.into_iter().find(|stored| stored.id() == self.id())?
            }
            _ if self.path().is_file() => self.stored.clone(),
            _ => return None,
        };
        Some(Self { wanted: self.wanted.clone(), ..Self::new(self.format.clone(), stored, &self.home).ok()? })
    }
}

/// A file's time can be set to the past, but the time at which its inode changed cannot.
#[cfg(unix)]
fn write_bound(_: &Path, metadata: &std::fs::Metadata, _: &Home) -> Timestamp {
    Timestamp::from_millis(std::os::unix::fs::MetadataExt::ctime(metadata).saturating_add(1).saturating_mul(1000))
}

/// On Windows, a file that its writer keeps open can grow while its time stands still. A compressed file is finished.
#[cfg(not(unix))]
fn write_bound(path: &Path, _: &std::fs::Metadata, home: &Home) -> Timestamp {
    if crate::disk::is_compressed(path) { Timestamp::from_millis(0) } else { home.now() }
}
