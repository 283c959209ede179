//! Decides when a thread polls its files. It polls at once after a file event. Since file events can be lost, it also
//! polls all files on a timer: often after a change, and less often as the files stay quiet.

mod watcher;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::watcher::FolderWatch;
use super::wake::WakeSignal;
use crate::live::PollRequest;

/// The time between full polls of one session: from just after a change, to when the session is idle.
pub(super) const SESSION_POLL_INTERVAL: RangeInclusive<Duration> = Duration::from_millis(25)..=Duration::from_secs(1);
/// Polls that find nothing may use 1/200 of a core. To keep to that, the longest interval is at most doubled.
const IDLE_POLL_CPU_DIVISOR: u32 = 200;
/// The pause after a poll. It is as long as the poll took, within these bounds, so that many writes are read in
/// batches.
const DEBOUNCE: RangeInclusive<Duration> = Duration::from_millis(2)..=Duration::from_millis(100);

pub(super) struct PollScheduler {
    wake_signal: Arc<WakeSignal>,
    interval: RangeInclusive<Duration>,
    folders: FolderWatch,
    began: Instant,
    last_full_poll: Instant,
    changed: Instant,
    /// How long the last two full polls that found nothing took. The shorter is used, since a busy machine only adds
    /// time.
    idle_poll_times: [Duration; 2],
    /// The time that other threads have spent on the current poll.
    delegated_time: Duration,
}

impl PollScheduler {
    pub fn new(wake_signal: Arc<WakeSignal>, interval: RangeInclusive<Duration>) -> Self {
        let now = Instant::now();
        Self {
            folders: FolderWatch::new(wake_signal.clone()),
            wake_signal,
            interval,
            began: now,
            last_full_poll: now,
            changed: now,
            idle_poll_times: Default::default(),
            delegated_time: Duration::ZERO,
        }
    }

    /// Waits until it is time to poll. Returns `None` once the wake signal is stopped.
    pub fn next(&mut self) -> Option<PollRequest> {
        let fastest = *self.interval.start();
        let slowest = *self.interval.end();
        let affordable =
            (self.idle_poll_times[0].min(self.idle_poll_times[1]) * IDLE_POLL_CPU_DIVISOR).min(slowest * 2);
        let due = self.last_full_poll + (self.changed.elapsed() / 10).clamp(fastest, slowest).max(affordable);
        let mut request = self.wake_signal.wait(due.saturating_duration_since(Instant::now()))?;
        self.began = Instant::now();
        request.poll_all |= request.entries_changed || self.began >= due;
        Some(request)
    }

    /// Adds time that other threads have spent on a full poll that found nothing.
    pub fn add_idle_time(&mut self, time: Duration) {
        self.delegated_time = time;
    }

    /// Records whether the poll found anything, and pauses if more writes are likely to follow.
    pub fn record_poll(&mut self, request: &PollRequest, found: bool) {
        let now = Instant::now();
        let took = self.began.elapsed();
        if found {
            self.changed = now;
        } else if request.poll_all {
            self.idle_poll_times = [self.idle_poll_times[1], took + self.delegated_time];
        }
        if request.poll_all {
            self.last_full_poll = now;
        }
        if found || !request.poll_all || request.entries_changed {
            std::thread::sleep(took.clamp(*DEBOUNCE.start(), *DEBOUNCE.end()));
        }
    }

    /// Watches exactly these folders. For a folder that does not exist yet, its nearest existing ancestor is watched.
    pub fn watch(&mut self, folders: HashSet<PathBuf>) {
        self.folders.set(&folders);
    }
}
