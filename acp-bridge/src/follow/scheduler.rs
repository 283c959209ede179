//! Decides when to look at the files: at once on a hint, and otherwise as often as their liveliness and number allow.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::wake::{PollRequest, WakeSignal};

/// The time between sweeps of one session: just after a change, and at rest.
pub(super) const SESSION_POLL_INTERVAL: RangeInclusive<Duration> = Duration::from_millis(25)..=Duration::from_secs(1);
/// Sweeps that find nothing take one part in this many of a core, unless that would more than double the pace at rest.
const IDLE_POLL_CPU_DIVISOR: u32 = 200;
/// The pause after a look. It is as long as the look took, so a flood of writes is read in batches.
const DEBOUNCE: RangeInclusive<Duration> = Duration::from_millis(2)..=Duration::from_millis(100);

pub(super) struct PollScheduler {
    wake_signal: Arc<WakeSignal>,
    interval: RangeInclusive<Duration>,
    /// Absent until it is needed, and where the system has none to give.
    watcher: Option<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    began: Instant,
    last_full_poll: Instant,
    changed: Instant,
    /// What the last two fruitless sweeps took. The lesser counts, since a busy machine only adds.
    idle_poll_times: [Duration; 2],
}

impl PollScheduler {
    pub fn new(wake_signal: Arc<WakeSignal>, interval: RangeInclusive<Duration>) -> Self {
        let (now, watched) = (Instant::now(), HashSet::new());
        Self {
            wake_signal,
            interval,
            watcher: None,
            watched,
            began: now,
            last_full_poll: now,
            changed: now,
            idle_poll_times: Default::default(),
        }
    }

    /// Waits until it is time to look. `None` once the bell is stopped.
    pub fn next(&mut self) -> Option<PollRequest> {
        let (fastest, slowest) = (*self.interval.start(), *self.interval.end());
        let affordable =
            (self.idle_poll_times[0].min(self.idle_poll_times[1]) * IDLE_POLL_CPU_DIVISOR).min(slowest * 2);
        let due = self.last_full_poll + (self.changed.elapsed() / 10).clamp(fastest, slowest).max(affordable);
        let mut request = self.wake_signal.wait(due.saturating_duration_since(Instant::now()))?;
        self.began = Instant::now();
        request.poll_all |= request.entries_changed || self.began >= due;
        Some(request)
    }

    /// Takes note of whether the look found anything.
    pub fn record_poll(&mut self, request: &PollRequest, found: bool) {
        let (now, took) = (Instant::now(), self.began.elapsed());
        if found {
            self.changed = now;
        } else if request.poll_all {
            self.idle_poll_times = [self.idle_poll_times[1], took];
        }
        if request.poll_all {
            self.last_full_poll = now;
        }
        if found || !request.poll_all || request.entries_changed {
            std::thread::sleep(took.clamp(*DEBOUNCE.start(), *DEBOUNCE.end()));
        }
    }

    /// Watches these folders alone. For one that does not exist yet, it watches the nearest above it that does.
    pub fn watch(&mut self, folders: HashSet<PathBuf>) {
        let existing = |folder: &PathBuf| folder.ancestors().find(|folder| folder.is_dir()).map(Path::to_owned);
        let wanted: HashSet<_> = folders.iter().filter_map(existing).collect();
        if self.watcher.is_none() && !wanted.is_empty() {
            let wake_signal = self.wake_signal.clone();
            self.watcher = notify::recommended_watcher(move |event| wake_signal.file_event(event)).ok();
        }
        let Some(watcher) = &mut self.watcher else { return };
        // A folder that cannot be watched is still polled, so errors cost nothing but time.
        self.watched.difference(&wanted).for_each(|folder| drop(watcher.unwatch(folder)));
        for folder in wanted.difference(&self.watched) {
            drop(watcher.watch(folder, RecursiveMode::NonRecursive));
            // It may have changed between the look and the watch.
            self.wake_signal.notify(|request| request.poll_all = true);
        }
        self.watched = wanted;
    }
}
