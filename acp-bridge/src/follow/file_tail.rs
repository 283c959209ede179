//! One session's files, followed through truncation, replacement and archiving.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use offshoot_sdk::{AgentId, Event, EventKind, Scope};

use super::wake::PollRequest;
use crate::{Bridge, Error, Progress, Reader, SessionFile};

/// A search by id lists the whole home, so searches take one part in this many of a core.
const SEARCH_CPU_DIVISOR: u32 = 200;

#[derive(Debug)]
pub(super) struct FileTail {
    bridge: Bridge,
    scope: Scope,
    id: String,
    path: Option<PathBuf>,
    /// As it was last found.
    file: Option<SessionFile>,
    /// Absent while the session's file is not to be found.
    reader: Option<Reader>,
    /// Absent if it is told where the file is, and never searches.
    next_search: Option<Instant>,
    /// The reader's extent when its folders were last given out.
    watched_count: Option<usize>,
}

impl FileTail {
    /// Reads what the session has so far.
    pub fn open(bridge: &Bridge, file: SessionFile, scope: Scope, sink: &mut dyn FnMut(Event)) -> Result<Self, Error> {
        let mut tail = Self::awaiting(bridge, file.id(), Some(file.path()), scope);
        tail.file = Some(file);
        tail.read_from_start(sink)?;
        Ok(tail)
    }

    /// Reads the session once it is at `path`, or anywhere in the home.
    pub fn awaiting(bridge: &Bridge, id: &str, path: Option<&Path>, scope: Scope) -> Self {
        let (bridge, id, path) = (bridge.clone(), id.to_owned(), path.map(Path::to_owned));
        Self {
            bridge,
            scope,
            id,
            path,
            file: None,
            reader: None,
            next_search: Some(Instant::now()),
            watched_count: None,
        }
    }

    /// Ends its own searching, for an owner that lists the home anyway and says where the session is, if anywhere.
    pub fn set_path(&mut self, path: Option<&Path>) {
        self.next_search = None;
        if let Some(path) = path.filter(|_| self.reader.is_none()) {
            self.path = Some(path.to_owned());
        }
    }

    pub fn file(&self) -> Option<&SessionFile> {
        self.file.as_ref()
    }

    /// Passes on what is new, and returns whether there was any. While the file is gone, what was read stands.
    pub fn poll(&mut self, request: &PollRequest, sink: &mut dyn FnMut(Event)) -> bool {
        let mut found = false;
        let sink = &mut |event: Event| {
            // A probe may say on every look that a process still lives.
            found |= !matches!(event.kind, EventKind::Process(_));
            sink(event);
        };
        let paths = (!request.poll_all).then_some(&request.paths);
        let stale = self.reader.take_if(|reader| !matches!(reader.poll_only(paths, sink), Ok(Progress::CaughtUp)));
        if (stale.is_some() || (self.reader.is_none() && request.poll_all))
            && let Some(file) = self.find()
        {
            self.path = Some(file.path().to_owned());
            if self.file.replace(file).is_some() {
                sink(Event::new(AgentId::root(), EventKind::Reset));
            }
            // It was there a moment ago. If it is gone again, the next sweep looks for it.
            drop(self.read_from_start(sink));
        }
        found
    }

    fn read_from_start(&mut self, sink: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let Some(file) = &self.file else { return Ok(()) };
        let mut reader = Reader::new(file, self.scope.clone());
        self.reader = (reader.poll_only(None, sink)? == Progress::CaughtUp).then_some(reader);
        self.watched_count = None;
        Ok(())
    }

    fn find(&mut self) -> Option<SessionFile> {
        let in_place = self.path.as_ref().filter(|path| path.is_file()).and_then(|path| match &self.file {
            Some(file) => SessionFile::new(file.kind.clone(), path.clone(), &file.home).ok(),
            None => self.bridge.find(path).ok(),
        });
        let readable = |file: &SessionFile| std::fs::File::open(file.path()).is_ok();
        in_place.or_else(|| self.search()).filter(readable)
    }

    fn search(&mut self) -> Option<SessionFile> {
        let began = Some(Instant::now()).filter(|&now| self.next_search.is_some_and(|due| now >= due))?;
        let found = self.bridge.candidates(|id| id == self.id).into_iter().next();
        if found.is_none() {
            self.next_search = Some(began + (began.elapsed() * SEARCH_CPU_DIVISOR).min(Duration::from_secs(10)));
        }
        found
    }

    /// Whether [`folders`](Self::folders) may give others than it did last.
    pub fn tracks_new_files(&self) -> bool {
        self.watched_count != Some(self.reader.as_ref().map_or(0, Reader::tracked_count))
    }

    /// The folders to watch.
    pub fn folders(&mut self) -> HashSet<PathBuf> {
        self.watched_count = Some(self.reader.as_ref().map_or(0, Reader::tracked_count));
        let own = self.path.as_deref().and_then(Path::parent);
        let folders: HashSet<_> = self.reader.iter().flat_map(Reader::folders).chain(own).collect();
        folders.into_iter().map(Path::to_owned).collect()
    }
}
