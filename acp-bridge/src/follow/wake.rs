//! `WakeSignal`: wakes a polling thread, and tells it which paths have changed. File events, pushed events and the
//! request to stop all arrive through it.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::lock;
use crate::live::PollRequest;

/// With more changed paths than this, polling every file costs about as much as polling the changed ones.
const MAX_CHANGED_PATHS: usize = 4096;

#[derive(Debug, Default)]
struct Pending {
    request: Option<PollRequest>,
    stopped: bool,
}

#[derive(Debug, Default)]
pub(super) struct WakeSignal {
    pending: Mutex<Pending>,
    wake: Condvar,
}

impl WakeSignal {
    pub fn notify(&self, add: impl FnOnce(&mut PollRequest)) {
        add(lock(&self.pending).request.get_or_insert_default());
        self.wake.notify_one();
    }

    /// Wakes the thread without naming any file.
    pub fn wake(&self) {
        self.notify(|_| ());
    }

    /// Wakes the thread for a change to a file. `entries_changed` says that it was created, renamed or deleted.
    pub fn path_changed(&self, path: PathBuf, entries_changed: bool) {
        self.notify(|request| {
            let is_full = request.paths.len() >= MAX_CHANGED_PATHS;
            request.entries_changed |= entries_changed || is_full;
            if !is_full {
                request.paths.insert(path);
            }
        });
    }

    pub fn stop(&self) {
        lock(&self.pending).stopped = true;
        self.wake.notify_one();
    }

    /// Waits for a notification or the timeout. Returns `None` once the signal is stopped.
    pub fn wait(&self, timeout: Duration) -> Option<PollRequest> {
        let silent = |pending: &mut Pending| pending.request.is_none() && !pending.stopped;
        let waited = self.wake.wait_timeout_while(lock(&self.pending), timeout, silent);
        let (mut pending, _) = waited.unwrap_or_else(PoisonError::into_inner);
        (!pending.stopped).then(|| pending.request.take().unwrap_or_default())
    }
}

/// Stops the thread that waits on the signal when this value is dropped.
#[derive(Debug)]
pub(super) struct StopOnDrop(pub Arc<WakeSignal>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}
