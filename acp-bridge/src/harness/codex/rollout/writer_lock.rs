//! Finds out whether a Codex process is running a session's threads.
//!
//! Codex keeps a file locked for each thread that it has loaded, and removes the file when it unloads the thread. A
//! process that is killed leaves the file behind, unlocked. Offshoot never takes the lock to test it, because Codex
//! would then refuse to resume the thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use offshoot_sdk::event::ProcessInfo;
use offshoot_sdk::{AgentId, Event, Source};

use crate::harness::Output;
use crate::harness::codex::layout::{folder_containing, writer_lock};
use crate::harness::codex::queries::Query;
use crate::harness::inputs;
use crate::harness::kit::process::FileLocks;

/// Listing the system's locks can take some milliseconds, so a lock that was held is not checked again sooner.
const RECHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Watches the locks of the root, and of the children that are in the middle of a turn.
#[derive(Clone, Default)]
pub(super) struct LockWatcher(Arc<Mutex<WatchedThreads>>);

#[derive(Default)]
struct WatchedThreads {
    /// `None` if nothing is to be watched.
    codex_folder: Option<PathBuf>,
    threads: BTreeMap<AgentId, WatchedThread>,
}

struct WatchedThread {
    lock_file: PathBuf,
    /// Whether the thread was last reported as alive or as dead.
    alive: Option<bool>,
    held_at: Option<Instant>,
}

impl LockWatcher {
    /// Checks the locks at the end of every read.
    pub fn start(out: &mut Output<'_>) -> Self {
        let watcher = Self::default();
        if out.scope().wants_tree() {
            watcher.state().codex_folder = folder_containing(out.path(), out.home());
            let own = watcher.clone();
            out.after_files(move |out| {
                own.state().check(out);
                true
            });
        }
        watcher
    }

    fn state(&self) -> MutexGuard<'_, WatchedThreads> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_working(&self, agent: &AgentId, thread: &str, is_working: bool) {
        let WatchedThreads { codex_folder: Some(folder), threads } = &mut *self.state() else { return };
        if is_working || *agent == AgentId::root() {
            let new = || WatchedThread { lock_file: writer_lock(folder, thread), alive: None, held_at: None };
            threads.entry(agent.clone()).or_insert_with(new);
        } else if threads.get(agent).is_some_and(|thread| thread.alive.is_none()) {
            threads.remove(agent);
        }
    }
}

impl WatchedThreads {
    fn check(&mut self, out: &mut Output<'_>) {
        let locks = FileLocks::new();
        let root = AgentId::root();
        if let Some(thread) = self.threads.get_mut(&root) {
            thread.check(&root, false, &locks, out);
        }
        let is_root_alive = self.threads.get(&root).is_some_and(|thread| thread.alive == Some(true));
        for (agent, thread) in self.threads.iter_mut().filter(|(agent, _)| **agent != root) {
            thread.check(agent, is_root_alive, &locks, out);
        }
    }
}

impl WatchedThread {
    fn check(&mut self, agent: &AgentId, is_root_alive: bool, locks: &FileLocks, out: &mut Output<'_>) {
        if self.held_at.is_some_and(|at| at.elapsed() < RECHECK_INTERVAL) {
            return;
        }
        // Older releases have no locks, so an absent file usually says nothing. But a process that has locked the root
        // would also have locked a child that it runs.
        let expects_file = self.alive.is_some() || is_root_alive;
        let Some(alive) = is_held(&self.lock_file, expects_file, locks) else { return };
        let was_held = std::mem::replace(&mut self.held_at, alive.then(Instant::now)).is_some();
        // The records that Codex wrote just before it exited may not have been read yet. They are by the next check.
        if was_held && !alive {
            return;
        }
        if self.alive.replace(alive) != Some(alive) {
            out.emit(Event::new(agent, ProcessInfo::new(alive)).source(Source::Process).at(out.home().now()));
        }
    }
}

pub(in crate::harness::codex) fn is_held(lock_file: &Path, expects_file: bool, locks: &FileLocks) -> Option<bool> {
    let check = || match lock_file.metadata() {
        Ok(metadata) => locks.is_locked(&metadata),
        Err(_) => expects_file.then_some(false),
    };
    inputs::query(|| Query::Lock(lock_file.to_owned(), expects_file), check)
}
