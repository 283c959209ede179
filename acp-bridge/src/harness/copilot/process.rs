//! Watches the process that has a session open, through the lock files in the session's folder.
//!
//! A process writes `inuse.<pid>.lock` and removes it when it exits. A killed process leaves the file behind, even
//! after the session is resumed. Newer releases also hold a lock on `inuse.<pid>.hold`, which ends with the process.

use std::path::{Path, PathBuf};

use offshoot_sdk::event::ProcessInfo;
use offshoot_sdk::{AgentId, Event, Source, Timestamp};

use crate::harness::Output;
use crate::harness::inputs;
use crate::harness::kit::process::{FileLocks, is_running};

/// Keeps these reports apart from a hook's report that a process has ended, since another may still have the session.
const REPORT_ID: u64 = 0;

/// Checks the lock files at the end of every read, and emits what has changed.
pub(super) fn watch(folder: PathBuf, out: &mut Output<'_>) {
    let mut reported = None;
    out.after_files(move |out| {
        let process = observe(&folder).or(reported.map(|_| ProcessInfo::new(false)));
        if process != reported
            && let Some(process) = process
        {
            reported = Some(process);
            out.emit(Event::new(AgentId::root(), process.id(REPORT_ID)).source(Source::Process).at(out.home().now()));
        }
        true
    });
}

/// The live process that opened the session first or, if there is none, a dead one. `None` if no lock file tells.
pub(super) fn observe(folder: &Path) -> Option<ProcessInfo> {
    let locks = FileLocks::new();
    let process_of = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok()?;
        let opened_at = Timestamp::from(entry.metadata().ok()?.modified().ok()?);
        // The lock is surer than the pid, which may have been reused or may come from a container.
        let is_held = entry.path().with_extension("hold").metadata().ok().and_then(|hold| locks.is_locked(&hold));
        let alive = is_held.or_else(|| is_running(pid, None, Some(opened_at)))?;
        Some(if alive { ProcessInfo::new(true).since(opened_at) } else { ProcessInfo::new(false) })
    };
    let search = || {
        folder.read_dir().ok()?.flatten().filter_map(process_of).min_by_key(|process| (!process.alive, process.since))
    };
    inputs::query(|| folder, search)
}
