//! Decides when a scan of a home runs again. The longer a scan takes, the less often it runs, so that the share of a
//! core that it uses does not grow with the home.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crate::harness::catch_panic;

/// The pause after a periodic scan is this many times as long as the scan took. The factor rises with the number of
/// files: a small home can be scanned every few seconds at almost no cost, and a large one uses 1/2000 of a core.
const PAUSE_FACTOR: RangeInclusive<usize> = 500..=2000;
const FILES_PER_PAUSE_FACTOR: usize = 10;
const PAUSE: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(300);
/// When a file event asks for a scan, it may use 1/20 of a core.
const URGENT_PAUSE_FACTOR: u32 = 20;
/// But that scan waits no longer than this, or than the last one took. A listing is slow when it opens many new files
/// or the machine is busy, and the next new session must not stay unseen for minutes because of that.
const MAX_URGENT_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) struct LastScan {
    ended: Instant,
    took: Duration,
}

impl LastScan {
    /// Runs a scan and measures it. A panic in a harness ends only this scan.
    pub fn run(scan: impl FnOnce()) -> Self {
        let began = Instant::now();
        catch_panic(scan).ok();
        Self { ended: Instant::now(), took: began.elapsed() }
    }

    /// Whether it is time for the periodic scan of a home with this many transcripts.
    pub fn is_due(self, file_count: usize) -> bool {
        self.ended.elapsed() >= periodic_pause(self.took, file_count)
    }

    /// Whether a scan that a file event has asked for may run now.
    pub fn allows_urgent_scan(self) -> bool {
        self.ended.elapsed() >= (self.took * URGENT_PAUSE_FACTOR).min(self.took.max(MAX_URGENT_PAUSE))
    }
}

fn periodic_pause(took: Duration, file_count: usize) -> Duration {
    let factor = (file_count / FILES_PER_PAUSE_FACTOR).clamp(*PAUSE_FACTOR.start(), *PAUSE_FACTOR.end());
    (took * factor as u32).clamp(*PAUSE.start(), *PAUSE.end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_home_is_scanned_with_a_smaller_share_of_a_core_but_at_least_every_five_minutes() {
        let pause = |millis, files| periodic_pause(Duration::from_millis(millis), files).as_secs();
        assert_eq!([pause(1, 100), pause(10, 2000), pause(100, 21_000), pause(1000, 200_000)], [1, 5, 200, 300]);
    }
}
