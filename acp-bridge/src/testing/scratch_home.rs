//! `ScratchHome`: a temporary home with a bridge and a manual clock, in which one strategy runs.

use std::path::{MAIN_SEPARATOR, Path};
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, io};

use offshoot_sdk::{Session, Timestamp};
use tempfile::TempDir;

use crate::{Bridge, Home, ManualClock, SessionFile};

/// While a home is being written, its clock is behind by this much. The clock then catches up, which ends the wait of
/// any decoder that expects a late record.
const WRITING_TIME: Duration = Duration::from_secs(5);

pub(super) type AddHarness = Box<dyn Fn(Bridge) -> Bridge>;

pub(super) struct ScratchHome {
    pub bridge: Bridge,
    clock: ManualClock,
    folder: TempDir,
}

impl ScratchHome {
    /// An empty home. Its clock shows `now` after [`finish_writing`](Self::finish_writing).
    pub fn new(harnesses: &[AddHarness], now: Timestamp) -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        let start = now.millis().saturating_sub(WRITING_TIME.as_millis() as i64);
        let clock = ManualClock::new(Timestamp::from_millis(start));
        let built_in = Bridge::new(Home::at(folder.path()).with_clock(&clock));
        let bridge = harnesses.iter().fold(built_in, |bridge, add| add(bridge));
        Ok(Self { bridge, clock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn finish_writing(&self) {
        self.clock.advance(WRITING_TIME);
    }

    /// Sets the modification time of every file to the clock's time.
    pub fn set_file_times(&self) -> io::Result<()> {
        for entry in walkdir::WalkDir::new(self.path()) {
            set_file_time(entry?.path(), self.now())?;
        }
        Ok(())
    }

    /// The session with exactly this id, if enough of it has been written to find it.
    pub fn find(&self, id: &str) -> Option<SessionFile> {
        self.bridge.find_id(id).ok().filter(|file| file.id() == id)
    }

    /// Like [`find`](Self::find), for a session that is about to be followed. Until a reader has seen a record with a
    /// time, it uses the time of the session's file. So that time is first set to `started_at`.
    pub fn find_started_at(&self, id: &str, started_at: Timestamp) -> io::Result<Option<SessionFile>> {
        let Some(file) = self.find(id) else { return Ok(None) };
        set_file_time(file.path(), started_at)?;
        Ok(self.find(id))
    }

    /// Removes this home's folder from the session's diagnostics, so that sessions from different homes can be equal.
    pub fn with_relative_paths(&self, mut session: Session) -> Session {
        let prefix = format!("{}{MAIN_SEPARATOR}", self.path().display());
        for diagnostic in &mut session.diagnostics {
            diagnostic.message = diagnostic.message.replace(&prefix, "");
            diagnostic.file = diagnostic.file.as_ref().map(|file| file.replace(&prefix, ""));
        }
        session
    }
}

/// Sets a file's modification time. It does nothing to a folder.
fn set_file_time(path: &Path, time: Timestamp) -> io::Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let time = UNIX_EPOCH + Duration::from_millis(time.millis().try_into().unwrap_or(0));
    fs::File::options().write(true).open(path)?.set_modified(time)
}
