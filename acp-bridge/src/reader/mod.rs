//! `Reader`: reads all files of one session and passes their records to the harness's decoders.
//!
//! The same code reads a session once and follows it as it grows. `file_set` has the loop over the files, and
//! `lines`, `document`, `feed` and `folder` each read one form of storage.

mod document;
mod feed;
mod file_set;
mod folder;
mod lines;
mod log;
#[cfg(any(feature = "follow", feature = "hooks"))]
#[cfg_attr(not(feature = "follow"), allow(dead_code))]
mod partial_poll;
mod read_buffer;
mod read_bytes;
mod record_decoder;
mod whole;

use std::fmt;
use std::path::PathBuf;

use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::{AgentId, Diagnostic, DiagnosticKind, Event, EventKind, Scope, Source};

use self::file_set::{FileSet, PathFilter, Tracked};
pub use self::log::Log;
#[cfg(feature = "follow")]
pub(crate) use self::partial_poll::read_requested;
#[cfg(feature = "hooks")]
pub(crate) use self::record_decoder::decode;
use crate::disk::inputs;
use crate::harness::Sequence;
use crate::{Cursor, Error, SessionFile};

/// Large enough that reading costs few system calls, and small enough to stay in the processor's cache.
const CHUNK_BYTES: usize = 128 << 10;

/// What a [`Reader::poll`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// All that is new has been read.
    CaughtUp,
    /// A transcript was cut, rewritten or moved, new records have changed the meaning of earlier ones, or a file
    /// that was reported as unreadable can now be read.
    /// Find the session again, reset the reducer, and read the session from its start with a new reader.
    Stale,
}

/// Reads all of a session's files into events, and can go on from there as they grow.
///
/// A reader keeps no file open between calls, and no more than one line or document in memory. A file that is damaged,
/// absent or unreadable becomes a diagnostic, unless it is the root's transcript, which gives an error.
///
/// ```no_run
/// use offshoot_acp_bridge::{Bridge, Reader};
/// use offshoot_sdk::{Catalog, Reducer, Scope};
///
/// let bridge = Bridge::from_env();
/// let mut reducer = Reducer::with_scope(Scope::tree()).catalog(Catalog::chinese()).prices(bridge.prices()?);
/// Reader::new(&bridge.find("6cad96d5")?, Scope::tree()).read_to_end(&mut reducer)?;
/// println!("{} agents", reducer.session().agents.len());
/// # Ok::<(), offshoot_acp_bridge::Error>(())
/// ```
pub struct Reader {
    file: SessionFile,
    files: FileSet,
    has_cursor: bool,
    has_started: bool,
}

impl Reader {
    /// A reader at the start of a session. Give it the scope of the reducer that it will feed.
    pub fn new(file: &SessionFile, scope: Scope) -> Self {
        let own = file.contents(&scope).into();
        let files = FileSet::new(file.path(), own, file.cursor_key(), scope, &file.home);
        Self { file: file.clone(), files, has_cursor: false, has_started: false }
    }

    /// Counts only the tokens and files that come after `cursor`. The tree is still whole. Call it before reading.
    pub fn since(mut self, cursor: Cursor) -> Result<Self, Error> {
        if self.file.is_export() {
            return Err(Error::Cursor { problem: "cannot be used with an export, which has only the totals" });
        }
        if cursor.session != self.file.cursor_key() && !self.file.has_file_with_key(cursor.session) {
            return Err(Error::Cursor { problem: "belongs to another session" });
        }
        self.files.count_from(cursor);
        self.has_cursor = true;
        Ok(self)
    }

    /// The position after all that has been read.
    pub fn cursor(&self) -> Cursor {
        Cursor { session: self.file.cursor_key(), positions: self.files.positions(), ids: self.files.counted_ids() }
    }

    /// Reads everything, taking the files to be complete: a last line needs no newline, and an absent file is reported.
    pub fn read_to_end(&mut self, events: &mut impl Extend<Event>) -> Result<(), Error> {
        self.run(false, &|_, _| true, &mut |event| events.extend([event])).map(drop)
    }

    /// Reads what is new since the last call, holding back a half-written line.
    pub fn poll(&mut self, events: &mut impl Extend<Event>) -> Result<Progress, Error> {
        self.run(true, &|_, _| true, &mut |event| events.extend([event]))
    }

    /// The files that have been read, any of which may be a transcript.
    pub(crate) fn into_paths(self) -> Vec<PathBuf> {
        let is_file = |tracked: &Tracked| matches!(tracked, Tracked::Lines(_) | Tracked::Document(_));
        self.files.tracked.into_iter().filter(|(_, tracked)| is_file(tracked)).map(|(path, _)| path).collect()
    }

    fn run(&mut self, following: bool, is_due: PathFilter<'_>, sink: &mut dyn FnMut(Event)) -> Result<Progress, Error> {
        let is_first_read = !self.has_started;
        self.has_started = true;
        if is_first_read {
            sink(Event::new(AgentId::root(), SessionInfo::new().harness(self.file.harness())).rank(Rank::Weak));
            self.file.home.prices_diagnostic().into_iter().for_each(&mut *sink);
        }
        let mut has_times = false;
        let progress = self.files.read(following, is_due, &mut |event| {
            has_times |= event.at.is_some();
            if matches!(&event.kind, EventKind::Process(process) if process.alive) {
                inputs::note_volatile();
            }
            sink(event);
        })?;
        if is_first_read && self.file.stored_by().is_some() {
            self.finish_first_read(has_times, sink);
        }
        Ok(progress)
    }

    /// Adds what the store knows of a session, in case its records do not say it.
    fn finish_first_read(&self, has_times: bool, sink: &mut dyn FnMut(Event)) {
        sink(Event::new(AgentId::root(), SessionInfo::new().id(self.file.id())).rank(Rank::Weak));
        if !has_times {
            // No record had a time, so the agent could never become `lost`. Use the file's time instead. With
            // the source `Parent` it counts only as a sign of life, and not as the time of the agent's own records.
            sink(Event::new(AgentId::root(), EventKind::Activity).source(Source::Parent).at(self.file.modified()));
        }
        let (_, own) = &self.files.tracked[0];
        let is_unnumbered = |sequence: &Sequence| sequence.highest.is_none() && sequence.next_ids.is_empty();
        if self.has_cursor && own.sequence().is_some_and(is_unnumbered) {
            let message = "the store does not number its records, so all of the session is counted";
            sink(Event::new(AgentId::root(), Diagnostic::new(DiagnosticKind::Limit, message)));
        }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.files.tracked.len();
        f.debug_struct("Reader").field("file", &self.file).field("files", &count).finish_non_exhaustive()
    }
}
