//! Wakes a follower's thread.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use notify::event::{EventKind, ModifyKind};

use super::lock;

/// With more hints than this, looking at everything costs no more.
const MAX_HINTS: usize = 4096;

/// Where to look.
#[derive(Debug, Default)]
pub(super) struct Look {
    /// What the system says has changed.
    pub paths: HashSet<PathBuf>,
    /// Files came or went, so other folders may need watching.
    pub rearranged: bool,
    /// Look at every file that is being followed.
    pub sweep: bool,
}

#[derive(Debug, Default)]
struct Rung {
    look: Option<Look>,
    stopped: bool,
}

#[derive(Debug, Default)]
pub(super) struct Bell {
    rung: Mutex<Rung>,
    wake: Condvar,
}

impl Bell {
    pub fn ring(&self, add: impl FnOnce(&mut Look)) {
        add(lock(&self.rung).look.get_or_insert_default());
        self.wake.notify_one();
    }

    pub fn hint(&self, event: notify::Result<notify::Event>) {
        let event = event.unwrap_or_default();
        let rearranged = match event.kind {
            // Reading causes these itself.
            EventKind::Access(_) => return,
            EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
            _ => true,
        };
        self.ring(|look| {
            look.rearranged |= rearranged || look.paths.len() >= MAX_HINTS;
            look.paths.extend(event.paths.into_iter().take(MAX_HINTS - look.paths.len()));
        });
    }

    pub fn stop(&self) {
        lock(&self.rung).stopped = true;
        self.wake.notify_one();
    }

    /// `None` once it is stopped.
    pub fn wait(&self, timeout: Duration) -> Option<Look> {
        let silent = |rung: &mut Rung| rung.look.is_none() && !rung.stopped;
        let waited = self.wake.wait_timeout_while(lock(&self.rung), timeout, silent);
        let (mut rung, _) = waited.unwrap_or_else(PoisonError::into_inner);
        (!rung.stopped).then(|| rung.look.take().unwrap_or_default())
    }
}

/// Stops the thread when it is dropped.
#[derive(Debug)]
pub(super) struct Lease(pub Arc<Bell>);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.stop();
    }
}
