//! `FileTail`: follows the files of one session as they grow. It finds the session again, and reads it from its start,
//! when a transcript is cut, replaced or archived.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use offshoot_sdk::{AgentId, Event, EventKind, Scope, Timestamp};

use crate::disk::FileStamp;
use crate::{Bridge, Error, Home, Progress, Reader, SessionFile};

/// A search by id lists the whole home, so searches may use only 1/200 of a core.
const SEARCH_CPU_DIVISOR: u32 = 200;
const MAX_SEARCH_INTERVAL: Duration = Duration::from_secs(10);

/// How long to wait after a child's file has disappeared before the session is read again without it. Deleting a
/// session removes its files one by one, and the last state must be kept if the root's file goes too.
const DELETION_GRACE: Duration = Duration::from_secs(5);

/// Which files to read in one poll.
#[derive(Clone, Debug, Default)]
pub(crate) struct PollRequest {
    /// The paths for which the operating system has reported a change.
    pub paths: HashSet<PathBuf>,
    /// Files were created, renamed or deleted, so the set of folders to watch may have changed.
    pub entries_changed: bool,
    /// Check every file that is being followed.
    pub poll_all: bool,
}

impl PollRequest {
    #[cfg(feature = "hooks")]
    pub fn all() -> Self {
        Self { poll_all: true, ..Self::default() }
    }
}

#[derive(Debug)]
pub(crate) struct FileTail {
    bridge: Bridge,
    scope: Scope,
    id: String,
    /// `None` if the session may belong to any harness.
    harness: Option<String>,
    /// Where the session was last read from.
    file: Option<SessionFile>,
    /// Where the owner's list of sessions has it.
    listed_file: Option<SessionFile>,
    /// Where a hook says that the transcript is, or will be.
    announced_path: Option<PathBuf>,
    /// When the home may next be searched for the session's id. `None` if searching is off.
    next_search: Option<Instant>,
    /// `None` while the session's file cannot be found or read.
    reader: Option<Reader>,
    /// The cache stands in for the reader.
    is_cached: bool,
    /// Whether events were emitted, which a `Reset` must cancel before the session is read again.
    has_emitted: bool,
    /// How many children's files have disappeared, and when the last one did.
    deletions: Option<(usize, Timestamp)>,
    /// The session's file as it was when a decoder panicked. Reading the same records again would panic again.
    abandoned: Option<FileStamp>,
    /// The reader's number of files when its folders were last given out.
    watched_count: Option<usize>,
}

impl FileTail {
    /// A tail of a session that has been found. It reads nothing until it is started or polled.
    pub fn of_file(bridge: &Bridge, file: SessionFile) -> Self {
        let tail = Self::of_id(bridge, Some(file.harness()), file.id());
        Self { file: Some(file), ..tail }
    }

    /// A tail of a session whose files may not exist yet.
    pub fn of_id(bridge: &Bridge, harness: Option<&str>, id: &str) -> Self {
        Self {
            bridge: bridge.clone(),
            scope: Scope::tree(),
            id: id.to_owned(),
            harness: harness.filter(|name| bridge.harness(name).is_some()).map(str::to_owned),
            file: None,
            listed_file: None,
            announced_path: None,
            next_search: Some(Instant::now()),
            reader: None,
            is_cached: false,
            has_emitted: false,
            deletions: None,
            abandoned: None,
            watched_count: None,
        }
    }

    pub fn home(&self) -> &Home {
        self.bridge.home()
    }

    pub fn file(&self) -> Option<&SessionFile> {
        self.file.as_ref()
    }

    pub fn set_scope(&mut self, scope: Scope) {
        self.scope = scope;
    }

    pub fn set_listed_file(&mut self, file: SessionFile) {
        self.listed_file = Some(file);
    }

    pub fn set_announced_path(&mut self, path: PathBuf) {
        self.announced_path = Some(path);
    }

    /// Turns the search of the whole home on or off. An owner of many sessions turns it off, and lists the home once
    /// for all of them.
    pub fn set_searching(&mut self, searching: bool) {
        if searching {
            self.next_search.get_or_insert_with(Instant::now);
        } else {
            self.next_search = None;
        }
    }

    /// Whether [`start`](Self::start) is likely to read a file.
    pub fn has_known_file(&self) -> bool {
        self.file.is_some() || self.listed_file.is_some() || self.announced_path.as_deref().is_some_and(Path::exists)
    }

    /// Whether the session was found once, and cannot be found or read now.
    pub fn is_deleted(&self) -> bool {
        self.reader.is_none() && !self.is_cached && self.abandoned.is_none() && self.file.is_some()
    }

    /// Whether a later poll may give events although no file changes, because something is being waited for.
    pub fn is_waiting(&self) -> bool {
        self.deletions.is_some() || self.reader.as_ref().is_some_and(Reader::wants_poll_again)
    }

    /// Reads all that the session has so far, for a reducer that is empty. It is not an error if the session has never
    /// had a file.
    pub fn start(&mut self, sink: &mut dyn FnMut(Event)) -> Result<(), Error> {
        self.stop();
        self.find_file().map_or(Ok(()), |file| self.read_from_start(file, sink))
    }

    /// Finds the file that [`start`](Self::start) would read, and remembers it.
    pub fn find_file(&mut self) -> Option<SessionFile> {
        let known = self.listed_file.clone().or_else(|| self.file.clone());
        let file = match known {
            // Locating a session in a database lists the whole database, which must not happen for each row of a list.
            Some(file) if !file.has_own_file() => Some(file),
            // If a known file cannot be found or opened, reading it gives the error that says why.
            known => self.locate().or(known),
        };
        self.file.clone_from(&file);
        file
    }

    /// Starts for a reducer that was filled from the cache. Only the folder of the session's own file is watched.
    pub fn start_without_reading(&mut self) {
        self.stop();
        self.is_cached = true;
    }

    /// Makes the next full poll reset the reducer, and read the session from its start in this scope.
    pub fn restart_later(&mut self, scope: Scope) {
        self.scope = scope;
        self.has_emitted = true;
    }

    /// Whether the files have been read, and only a change to them can give further events.
    pub fn is_caught_up(&self) -> bool {
        self.reader.is_some() && !self.is_waiting()
    }

    /// Frees the decoders. The reducer must be emptied too, because the session will be read from its start.
    pub fn stop(&mut self) {
        self.reader = None;
        self.is_cached = false;
        self.has_emitted = false;
        self.deletions = None;
        self.abandoned = None;
    }

    /// Stops reading after a decoder has panicked, until the session's file is cut or replaced.
    pub fn abandon(&mut self) {
        self.reader = None;
        self.deletions = None;
        self.abandoned = self.file.as_ref().and_then(|file| FileStamp::of(file.path()).ok().flatten());
    }

    /// Emits what is new in the files, and returns whether there was anything.
    ///
    /// If the reader cannot go on, for example because a transcript was replaced, this emits `Reset` and then the whole
    /// session again. While the session's own file is gone it emits nothing, so the last state is kept.
    pub fn poll(&mut self, request: &PollRequest, sink: &mut dyn FnMut(Event)) -> bool {
        let mut found = false;
        let sink = &mut |event: Event| {
            // A probe may say on every poll that a process is still alive.
            found |= !matches!(event.kind, EventKind::Process(_));
            sink(event);
        };
        let must_restart = if self.reader.is_some() { !self.read_on(request, sink) } else { request.poll_all };
        if must_restart {
            self.reader = None;
            self.deletions = None;
            if let Some(file) = self.locate().filter(|file| !self.is_abandoned(file)) {
                if self.has_emitted {
                    sink(Event::new(AgentId::root(), EventKind::Reset));
                }
                // The file was there a moment ago. If it is gone again, the next full poll looks for it.
                drop(self.read_from_start(file, sink));
            }
        }
        found
    }

    /// Reads what is new, and returns whether the reader can be used further.
    fn read_on(&mut self, request: &PollRequest, sink: &mut dyn FnMut(Event)) -> bool {
        let Some(reader) = &mut self.reader else { return false };
        let paths = if request.poll_all { None } else { Some(&request.paths) };
        if !matches!(reader.poll_only(paths, sink), Ok(Progress::CaughtUp)) {
            return false;
        }
        let deleted = reader.deleted_count();
        if deleted == 0 {
            return true;
        }
        let now = self.bridge.home().now();
        match self.deletions {
            Some((count, since)) if count == deleted => since <= now && now.since(since) < DELETION_GRACE,
            _ => {
                self.deletions = Some((deleted, now));
                true
            }
        }
    }

    fn read_from_start(&mut self, file: SessionFile, sink: &mut dyn FnMut(Event)) -> Result<(), Error> {
        self.has_emitted = true;
        self.abandoned = None;
        self.watched_count = None;
        let mut reader = Reader::new(self.file.insert(file), self.scope.clone());
        if reader.poll_only(None, sink)? == Progress::CaughtUp {
            self.reader = Some(reader);
        }
        Ok(())
    }

    fn is_abandoned(&self, file: &SessionFile) -> bool {
        let Some(then) = self.abandoned else { return false };
        let now = FileStamp::of(file.path()).ok().flatten();
        now.is_some_and(|now| now.identity == then.identity && now.length >= then.length)
    }

    /// Finds the session's file, trying the cheapest way first.
    fn locate(&mut self) -> Option<SessionFile> {
        let known = [&self.file, &self.listed_file].into_iter().flatten().find_map(SessionFile::refreshed);
        // A session can go on in a later file that has the same id, and must be read from its first one.
        let first_file = |file: SessionFile| file.root().filter(|root| root.id() == file.id()).unwrap_or(file);
        let found = known.or_else(|| self.at_announced_path().or_else(|| self.search()).map(first_file));
        found.filter(|file| !file.has_own_file() || std::fs::File::open(file.path()).is_ok())
    }

    fn at_announced_path(&self) -> Option<SessionFile> {
        let path = self.announced_path.as_ref().filter(|path| path.is_file())?;
        match &self.harness {
            Some(harness) => self.bridge.session_at(self.bridge.harness(harness)?, path),
            None => self.bridge.find(path).ok(),
        }
    }

    fn search(&mut self) -> Option<SessionFile> {
        let began = Instant::now();
        if self.next_search.is_none_or(|due| began < due) {
            return None;
        }
        let is_same_harness = |file: &SessionFile| self.harness.as_deref().is_none_or(|name| name == file.harness());
        let found =
            self.bridge.list_sessions().take_files(self.home(), |id| id == self.id).into_iter().find(is_same_harness);
        if found.is_none() {
            self.next_search = Some(began + (began.elapsed() * SEARCH_CPU_DIVISOR).min(MAX_SEARCH_INTERVAL));
        }
        found
    }

    /// Whether any of these changed paths is one that the session reads.
    pub fn reads_any(&self, paths: &HashSet<PathBuf>) -> bool {
        match (&self.reader, &self.file) {
            (Some(reader), _) => reader.reads_any(paths),
            // A database is often written through a file beside it.
            (None, Some(file)) if self.is_cached => {
                paths.contains(file.path())
                    || (!file.has_own_file() && paths.iter().any(|path| path.parent() == file.path().parent()))
            }
            (None, _) => false,
        }
    }

    /// The folders to watch, if they may differ from those that this method returned last.
    pub fn changed_folders(&mut self, request: &PollRequest) -> Option<HashSet<PathBuf>> {
        let count = Some(self.reader.as_ref().map_or(0, Reader::tracked_count));
        if !request.entries_changed && self.watched_count == count {
            return None;
        }
        self.watched_count = count;
        let own_path = self.file.as_ref().map(SessionFile::path).or(self.announced_path.as_deref());
        let folders: HashSet<_> =
            self.reader.iter().flat_map(Reader::folders).chain(own_path.and_then(Path::parent)).collect();
        Some(folders.into_iter().map(Path::to_owned).collect())
    }
}
