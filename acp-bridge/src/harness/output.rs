//! `Output`: what a decoder is given with each record. Through it, the decoder emits events and asks the reader for
//! further files.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use offshoot_sdk::{AgentId, Diagnostic, DiagnosticKind, Event, EventKind, Scope, Timestamp};

use super::Decoder;
use super::kit::stable_hash;
use crate::Home;

pub(crate) type EntryHandler = Box<dyn FnMut(&Path, &mut Output<'_>) + Send>;
pub(crate) type Probe = Box<dyn FnMut(&mut Output<'_>) -> bool + Send>;

/// Further reading that a decoder asks for.
pub(crate) struct ReadRequest {
    pub path: PathBuf,
    pub task: ReadTask,
}

pub(crate) enum ReadTask {
    Lines(Box<dyn Decoder>),
    Document(Box<dyn Decoder>),
    Folder(EntryHandler),
    Probe(Probe),
    AfterFiles(Probe),
    Restart,
    PollAgain,
}

/// Where a [`Decoder`] puts its events, and asks for further files.
///
/// Requested files are read after the current one, in the order of the requests. A file that does not exist yet is read
/// when it appears. A file that is requested twice is read once, by the first decoder.
///
/// Check ids with [`is_safe_name`](super::is_safe_name) before they become part of a path.
pub struct Output<'a> {
    pub(crate) sink: &'a mut dyn FnMut(Event),
    pub(crate) requests: &'a mut Vec<ReadRequest>,
    pub(crate) scope: &'a Scope,
    pub(crate) home: &'a Home,
    pub(crate) path: &'a Path,
    pub(crate) line: Option<u64>,
    /// How far the record's number is above `line`, because lines have held several records.
    pub(crate) records_ahead: u64,
    /// The time of events that have none of their own, for input that arrives live.
    pub(crate) received_at: Option<Timestamp>,
    pub(crate) accounted: bool,
    pub(crate) following: bool,
    /// Present while a record, a document or a feed is being decoded.
    sequence: Sequence,
    has_sequence: bool,
}

/// The numbers that a document's decoder or a feed gives to its records, which take the place of a byte offset.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sequence {
    /// The number that the cursor holds. Records up to it have been counted before.
    pub counted: Option<u64>,
    pub highest: Option<u64>,
    /// The hashes of the ids that the cursor holds, and of those for the next cursor.
    pub counted_ids: BTreeSet<u64>,
    pub next_ids: BTreeSet<u64>,
}

/// Where a record is in its file. See [`Output::record_position`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RecordPosition {
    line: Option<u64>,
    records_ahead: u64,
    accounted: bool,
}

impl<'a> Output<'a> {
    /// An output for a followed file, at no particular line.
    pub(crate) fn new(
        sink: &'a mut dyn FnMut(Event),
        requests: &'a mut Vec<ReadRequest>,
        scope: &'a Scope,
        home: &'a Home,
        path: &'a Path,
    ) -> Self {
        Self {
            sink,
            requests,
            scope,
            home,
            path,
            line: None,
            records_ahead: 0,
            received_at: None,
            accounted: false,
            following: true,
            sequence: Sequence::default(),
            has_sequence: false,
        }
    }

    /// Runs `decode` with [`set_sequence`](Self::set_sequence) enabled, and updates `sequence` from it.
    pub(crate) fn with_sequence<T>(&mut self, sequence: &mut Sequence, decode: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.sequence, sequence);
        self.has_sequence = true;
        let result = decode(self);
        self.has_sequence = false;
        std::mem::swap(&mut self.sequence, sequence);
        self.accounted = false;
        result
    }

    /// Like [`with_sequence`](Self::with_sequence) for a sequence without ids, which is quicker. `counted` is the
    /// number that the cursor holds, and `highest` is raised to any number that `decode` sets.
    pub(crate) fn with_numbers<T>(
        &mut self,
        counted: Option<u64>,
        highest: &mut Option<u64>,
        decode: impl FnOnce(&mut Self) -> T,
    ) -> T {
        (self.sequence.counted, self.sequence.highest) = (counted, *highest);
        self.has_sequence = true;
        let result = decode(self);
        self.has_sequence = false;
        *highest = self.sequence.highest;
        result
    }
}

impl Output<'_> {
    /// Passes on an event. A diagnostic gets the current file and line.
    pub fn emit(&mut self, mut event: Event) {
        if let EventKind::Diagnostic(diagnostic) = &mut event.kind
            && diagnostic.file.is_none()
        {
            if !self.path.as_os_str().is_empty() {
                diagnostic.file = Some(self.path.display().to_string());
            }
            diagnostic.line = self.line;
        }
        event.at = event.at.or(self.received_at);
        event.accounted |= self.accounted;
        (self.sink)(event);
    }

    /// Reports a problem with the current record or file.
    pub fn report(&mut self, kind: DiagnosticKind, message: impl Into<String>) {
        self.emit(Event::new(AgentId::root(), Diagnostic::new(kind, message)));
    }

    /// How much detail the caller wants. A decoder may skip the rest to be faster, but does not have to.
    pub fn scope(&self) -> &Scope {
        self.scope
    }

    /// The user's home.
    pub fn home(&self) -> &Home {
        self.home
    }

    /// The file that is being read. It is empty for standard input.
    pub fn path(&self) -> &Path {
        self.path
    }

    /// The number of the line that is being decoded. It can serve as the record's key: where lines hold several
    /// records, the number still rises with each record.
    pub fn line(&self) -> Option<u64> {
        Some(self.line? + self.records_ahead)
    }

    /// When the record arrived, if it comes from live input such as a hook or a pipe. [`emit`](Self::emit) gives this
    /// time to an event that has none.
    pub fn received_at(&self) -> Option<Timestamp> {
        self.received_at
    }

    /// The position of the record that is being decoded. A decoder that holds a record back keeps its position too, and
    /// later decodes the record with [`at_position`](Self::at_position).
    pub fn record_position(&self) -> RecordPosition {
        RecordPosition { line: self.line, records_ahead: self.records_ahead, accounted: self.accounted }
    }

    /// Runs `decode` as if the reader were at an earlier record. Diagnostics then get that record's line, and a cursor
    /// counts its tokens only if the record is new.
    pub fn at_position<T>(&mut self, position: RecordPosition, decode: impl FnOnce(&mut Self) -> T) -> T {
        let current = self.record_position();
        self.move_to(position);
        let result = decode(self);
        self.move_to(current);
        result
    }

    fn move_to(&mut self, position: RecordPosition) {
        self.line = position.line;
        self.records_ahead = position.records_ahead;
        self.accounted = position.accounted;
    }

    /// Numbers the events that follow, so that a [`Cursor`](crate::Cursor) works for a document or a feed. A JSON Lines
    /// file has byte offsets, and needs this only if its harness cuts the file and writes on. Then call it for every
    /// record.
    ///
    /// A cursor remembers the highest number. The next checkpoint counts only the tokens and files of events with a
    /// higher one. So number a request by the moment at which its tokens were written, for example by its place in a
    /// log of changes, and not by when its row was created.
    pub fn set_sequence(&mut self, number: u64) {
        if self.has_sequence {
            self.sequence.highest = self.sequence.highest.max(Some(number));
            self.accounted = Some(number) <= self.sequence.counted;
        }
    }

    /// Puts a record's id in the next [`Cursor`](crate::Cursor), for a feed whose records have no order that a number
    /// could stand for. Each id makes the cursor 11 characters longer, so let one id stand for a finished group of
    /// records. Outside the session's own feed or document this does nothing.
    pub fn mark_counted(&mut self, id: &str) {
        if self.has_sequence {
            self.sequence.next_ids.insert(stable_hash(id.as_bytes()));
        }
    }

    /// Whether the cursor from which this read counts has the id. If so, set [`Event::accounted`] on the record's
    /// events, and [mark](Self::mark_counted) the id again.
    pub fn was_counted(&self, id: &str) -> bool {
        self.has_sequence && self.sequence.counted_ids.contains(&stable_hash(id.as_bytes()))
    }

    /// Whether the session will be read again as it grows, so that a file which is absent may still come.
    pub fn is_following(&self) -> bool {
        self.following
    }

    /// Asks for a JSON Lines file, which is decompressed if its name ends in `.zst`.
    pub fn read_lines(&mut self, path: impl Into<PathBuf>, decoder: impl Decoder + 'static) {
        self.requests.push(ReadRequest { path: path.into(), task: ReadTask::Lines(Box::new(decoder)) });
    }

    /// Asks for a file that is one JSON document. It is decoded again whenever it changes.
    pub fn read_document(&mut self, path: impl Into<PathBuf>, decoder: impl Decoder + 'static) {
        self.requests.push(ReadRequest { path: path.into(), task: ReadTask::Document(Box::new(decoder)) });
    }

    /// Asks for `entry` to be called once for each entry of a folder, in order of name, also for entries that appear
    /// later.
    pub fn read_folder(
        &mut self,
        path: impl Into<PathBuf>,
        entry: impl FnMut(&Path, &mut Output<'_>) + Send + 'static,
    ) {
        self.requests.push(ReadRequest { path: path.into(), task: ReadTask::Folder(Box::new(entry)) });
    }

    /// Asks for a followed session to be read again from its start, because a new record shows that earlier events were
    /// wrong.
    ///
    /// Call this only if reading the whole file at once would give a different result. Otherwise the follower restarts
    /// for ever.
    pub fn read_again(&mut self) {
        self.requests.push(ReadRequest { path: self.path.to_owned(), task: ReadTask::Restart });
    }

    /// Asks for [`Decoder::caught_up`] on the next read too, even if the file has not grown, or for a feed's
    /// next poll to come soon. A decoder that holds records back for a short time uses this to release them when the
    /// time is over.
    pub fn poll_again(&mut self) {
        self.requests.push(ReadRequest { path: self.path.to_owned(), task: ReadTask::PollAgain });
    }

    /// Asks for `probe` to be called on every read, until it returns false. Use it to check something that is not a
    /// file, such as whether a process is alive.
    pub fn probe(&mut self, probe: impl FnMut(&mut Output<'_>) -> bool + Send + 'static) {
        self.requests.push(ReadRequest { path: self.path.to_owned(), task: ReadTask::Probe(Box::new(probe)) });
    }

    /// Like [`probe`](Self::probe), but `callback` runs after all files have been read, including those that the same
    /// read discovered. Use it for a decision that needs the records of every agent.
    pub fn after_files(&mut self, callback: impl FnMut(&mut Output<'_>) -> bool + Send + 'static) {
        self.requests.push(ReadRequest { path: self.path.to_owned(), task: ReadTask::AfterFiles(Box::new(callback)) });
    }
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").field("path", &self.path).field("line", &self.line).finish_non_exhaustive()
    }
}
