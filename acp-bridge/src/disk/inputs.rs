//! Records what a read of a session depends on, so that the cache can tell later whether its result still holds.
//!
//! Files are looked at in many places, far below the code that starts a read. A read never leaves its thread, so the
//! recording is kept in a thread-local variable and need not be passed down to them. While nothing is being recorded,
//! the `note_` functions do nothing.
//!
//! [`FileStamp::of`] notes its file, which covers the reader and the helpers in `kit`. A harness that looks at the disk
//! in any other way while it decodes must say so here.

#![cfg_attr(not(feature = "cache"), allow(dead_code))]

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::Metadata;
use std::hash::{BuildHasher, Hash};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use offshoot_sdk::{Reducer, Timestamp};
use serde::{Deserialize, Serialize};

use super::{FileStamp, is_absence};

/// Some file systems keep times in steps this long. A file that was written more recently may be written again and
/// keep its time, and its session is unlikely to be finished.
const SETTLING_TIME: Duration = Duration::from_secs(2);

/// One thing that a result depends on.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Input {
    /// A file's stamp, or its absence.
    File(PathBuf),
    /// The names in a folder. A folder that is absent has none.
    Folder(PathBuf),
    /// Whether a path exists, and where it leads if it is a link.
    Existence(PathBuf),
    /// A variable of the home.
    Variable(String),
    /// The answer to one of a harness's queries, which is given as JSON.
    Query(String),
}

/// What one read depended on, each with the fingerprint that it had.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub fingerprints: HashMap<Input, u64>,
    /// The result may change even if none of the inputs does, so it must not be stored.
    pub is_volatile: bool,
    /// The result holds only while the home's clock shows this time or a later one.
    pub not_before: Option<Timestamp>,
}

/// A harness whose results can be cached, because it notes all its inputs.
pub trait Queries {
    /// Runs a query that the harness passed to [`query`] again, and returns the [`fingerprint`] of its answer.
    fn rerun(&self, _query: &str) -> Option<u64> {
        None
    }
}

thread_local! {
    static RECORDING: RefCell<Option<Inputs>> = const { RefCell::new(None) };
}

/// Puts the outer recording back, also after a panic.
struct Restore(Option<Inputs>);

impl Drop for Restore {
    fn drop(&mut self) {
        RECORDING.set(self.0.take());
    }
}

/// Runs `read`, and returns its result with what it depended on.
pub(crate) fn record<T>(read: impl FnOnce() -> T) -> (T, Inputs) {
    let _outer = Restore(RECORDING.replace(Some(Inputs::default())));
    let result = read();
    (result, RECORDING.take().unwrap_or_default())
}

/// Whether the inputs of a read are being recorded on this thread.
pub(crate) fn is_recording() -> bool {
    RECORDING.with_borrow(Option::is_some)
}

fn note(input: Input, fingerprint: u64) {
    RECORDING.with_borrow_mut(|recording| {
        let Some(inputs) = recording else { return };
        let changed_during_read = inputs.fingerprints.insert(input, fingerprint).is_some_and(|old| old != fingerprint);
        inputs.is_volatile |= changed_during_read;
    });
}

/// A hash that is the same in every run of one build.
pub(crate) fn fingerprint(value: &impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Says that the result depends on something that leaves no trace in a file: a live process, the clock, or an error
/// that may pass.
pub(crate) fn note_volatile() {
    RECORDING.with_borrow_mut(|recording| recording.iter_mut().for_each(|inputs| inputs.is_volatile = true));
}

/// Says that the result was derived at the time `now`. It is volatile if it could look different later, for example
/// because a silent agent has yet to become lost.
pub(crate) fn note_clock(reducer: &mut Reducer, now: Timestamp) {
    RECORDING.with_borrow_mut(|recording| {
        let Some(inputs) = recording else { return };
        inputs.is_volatile |= reducer.changes_with_time();
        inputs.not_before = Some(now);
    });
}

/// Passes an outcome on. Any error but a missing file makes the result volatile.
pub(crate) fn note_outcome<T>(outcome: io::Result<T>) -> io::Result<T> {
    if outcome.as_ref().is_err_and(|error| !is_absence(error)) {
        note_volatile();
    }
    outcome
}

/// The same as [`Path::metadata`], and the result depends on the file. Call it before the file is read.
pub(crate) fn metadata(path: &Path) -> io::Result<Metadata> {
    let metadata = note_outcome(path.metadata());
    note_file(path, metadata.as_ref().ok().map(FileStamp::from));
    metadata
}

/// Says that the result depends on a file that has this stamp, or is absent.
pub(super) fn note_file(path: &Path, stamp: Option<FileStamp>) {
    if is_recording() {
        if stamp.and_then(|stamp| stamp.modified).is_some_and(|time| distance_from_now(time) < SETTLING_TIME) {
            note_volatile();
        }
        note(Input::File(path.to_owned()), file_fingerprint(stamp));
    }
}

/// How far a file's time is from the present, in either direction. It uses the system's clock even in a test that has
/// its own, because files get the system's time.
pub(crate) fn distance_from_now(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_else(|ahead| ahead.duration())
}

pub(crate) fn file_fingerprint(stamp: Option<FileStamp>) -> u64 {
    fingerprint(&stamp)
}

/// The same as [`Path::exists`], and the result depends on the answer, but not on what the file contains.
pub(crate) fn exists(path: &Path) -> bool {
    let exists = path.exists();
    if is_recording() {
        note(Input::Existence(path.to_owned()), existence_fingerprint(path, exists));
    }
    exists
}

/// The same as [`Path::read_link`], and the result depends on the answer.
pub(crate) fn read_link(path: &Path) -> io::Result<PathBuf> {
    if is_recording() {
        exists(path);
    }
    path.read_link()
}

pub(crate) fn existence_fingerprint(path: &Path, exists: bool) -> u64 {
    fingerprint(&(exists, path.read_link().ok()))
}

/// The names in a folder, in any order, and the result depends on them. A folder that is absent has none.
pub(crate) fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let names: Vec<_> = match note_outcome(folder.read_dir()) {
        Ok(entries) => entries.flatten().map(|entry| entry.file_name()).collect(),
        Err(error) if is_absence(&error) => Vec::new(),
        Err(error) => return Err(error),
    };
    if is_recording() {
        note(Input::Folder(folder.to_owned()), folder_fingerprint(&names));
    }
    Ok(names)
}

pub(crate) fn folder_fingerprint(names: &[OsString]) -> u64 {
    names.iter().map(fingerprint).fold(0, u64::wrapping_add)
}

pub(crate) fn note_variable(name: &str, value: &Option<PathBuf>) {
    if is_recording() {
        note(Input::Variable(name.to_owned()), fingerprint(value));
    }
}

/// Runs `work` without noting what it looks at. The caller must note something that covers it.
pub(crate) fn unrecorded<T>(work: impl FnOnce() -> T) -> T {
    let _outer = Restore(RECORDING.take());
    work()
}

/// Runs `answer`, and makes the result depend on that answer alone, and not on the files that were looked at for it.
///
/// This is for a search among other sessions' files, such as "which children in this folder belong to my session?".
/// If the result depended on the whole folder, every new session would make the results of all the others useless.
/// The harness's [`Queries::rerun`] must be able to run what `describe` returns.
pub(crate) fn query<Q: Serialize, A: Hash>(describe: impl FnOnce() -> Q, answer: impl FnOnce() -> A) -> A {
    if !is_recording() {
        return answer();
    }
    let answer = unrecorded(answer);
    match serde_json::to_string(&describe()) {
        Ok(query) => note(Input::Query(query), fingerprint(&answer)),
        Err(_) => note_volatile(),
    }
    answer
}
