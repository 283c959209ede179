//! Decides when to look at the files: at once on a hint, and otherwise as often as their liveliness and number allow.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::bell::{Bell, Look};

/// The time between sweeps of one session: just after a change, and at rest.
pub(super) const SESSION_PACE: RangeInclusive<Duration> = Duration::from_millis(25)..=Duration::from_secs(1);
/// Sweeps that find nothing take one part in this many of a core, unless that would more than double the pace at rest.
const SWEEP_SHARE: u32 = 200;
/// The pause after a look. It is as long as the look took, so a flood of writes is read in batches.
const BREATHER: RangeInclusive<Duration> = Duration::from_millis(2)..=Duration::from_millis(100);

pub(super) struct Lookout {
    bell: Arc<Bell>,
    pace: RangeInclusive<Duration>,
    /// Absent until it is needed, and where the system has none to give.
    watcher: Option<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    began: Instant,
    swept: Instant,
    changed: Instant,
    /// What the last two fruitless sweeps took. The lesser counts, since a busy machine only adds.
    costs: [Duration; 2],
}

impl Lookout {
    pub fn new(bell: Arc<Bell>, pace: RangeInclusive<Duration>) -> Self {
        let (now, watched) = (Instant::now(), HashSet::new());
        Self { bell, pace, watcher: None, watched, began: now, swept: now, changed: now, costs: Default::default() }
    }

    /// Waits until it is time to look. `None` once the bell is stopped.
    pub fn next(&mut self) -> Option<Look> {
        let (fastest, slowest) = (*self.pace.start(), *self.pace.end());
        let affordable = (self.costs[0].min(self.costs[1]) * SWEEP_SHARE).min(slowest * 2);
        let due = self.swept + (self.changed.elapsed() / 10).clamp(fastest, slowest).max(affordable);
        let mut look = self.bell.wait(due.saturating_duration_since(Instant::now()))?;
        self.began = Instant::now();
        look.sweep |= look.rearranged || self.began >= due;
        Some(look)
    }

    /// Takes note of whether the look found anything.
    pub fn looked(&mut self, look: &Look, found: bool) {
        let (now, took) = (Instant::now(), self.began.elapsed());
        if found {
            self.changed = now;
        } else if look.sweep {
            self.costs = [self.costs[1], took];
        }
        if look.sweep {
            self.swept = now;
        }
        if found || !look.sweep || look.rearranged {
            std::thread::sleep(took.clamp(*BREATHER.start(), *BREATHER.end()));
        }
    }

    /// Watches these folders alone. For one that does not exist yet, it watches the nearest above it that does.
    pub fn watch(&mut self, folders: HashSet<PathBuf>) {
        let existing = |folder: &PathBuf| folder.ancestors().find(|folder| folder.is_dir()).map(Path::to_owned);
        let wanted: HashSet<_> = folders.iter().filter_map(existing).collect();
        if self.watcher.is_none() && !wanted.is_empty() {
            let bell = self.bell.clone();
            self.watcher = notify::recommended_watcher(move |event| bell.hint(event)).ok();
        }
        let Some(watcher) = &mut self.watcher else { return };
        // A folder that cannot be watched is still polled, so errors cost nothing but time.
        self.watched.difference(&wanted).for_each(|folder| drop(watcher.unwatch(folder)));
        for folder in wanted.difference(&self.watched) {
            drop(watcher.watch(folder, RecursiveMode::NonRecursive));
            // It may have changed between the look and the watch.
            self.bell.ring(|look| look.sweep = true);
        }
        self.watched = wanted;
    }
}
