//! Computes the two timers that a frontend draws beside an agent: how long it has run, and how long it has been quiet.
//! Also formats durations as text.

use std::time::Duration;

use crate::{Agent, Catalog, Status, Timestamp};

/// A shorter elapsed time is hidden, because the timer would only flicker for a child that ends quickly.
const MIN_ELAPSED: Duration = Duration::from_secs(2);
/// A shorter quiet time is hidden, because an ordinary reply from a model can take about this long.
const MIN_QUIET: Duration = Duration::from_secs(30);

const UNITS: [(&str, u64); 4] =
    [("duration.days", 86_400), ("duration.hours", 3_600), ("duration.minutes", 60), ("duration.seconds", 1)];

impl Agent {
    /// Returns the agent's [`duration`](Self::duration) for a timer.
    ///
    /// Returns `None` if that is less than two seconds, or if the times are not known.
    pub fn elapsed(&self, now: Timestamp) -> Option<Duration> {
        self.duration(now).filter(|elapsed| *elapsed >= MIN_ELAPSED)
    }

    /// Returns how long the agent has had no activity.
    ///
    /// Returns `None` unless that is at least 30 seconds, the agent is running or `lost`, and none of its descendants
    /// is working.
    #[doc(alias = "idle")]
    pub fn quiet_for(&self, now: Timestamp) -> Option<Duration> {
        if !matches!(self.status, Status::Running | Status::Lost) || self.subtree.working > 0 {
            return None;
        }
        let quiet = now.since(self.last_activity_at.or(self.started_at)?);
        (quiet >= MIN_QUIET).then_some(quiet)
    }
}

impl Catalog {
    /// Formats a duration in its two largest units, such as `8s`, `1m 3s` or `2h 5m`.
    pub fn duration(&self, duration: Duration) -> String {
        self.in_units(duration, 2)
    }

    pub(super) fn duration_to_the_second(&self, duration: Duration) -> String {
        self.in_units(duration, UNITS.len())
    }

    fn in_units(&self, duration: Duration, count: usize) -> String {
        let mut left = duration.as_secs();
        let units = UNITS.iter().skip_while(|(_, size)| *size > duration.as_secs().max(1)).take(count);
        let mut parts = Vec::new();
        for (key, size) in units {
            parts.push(self.format(key, &[("count", &(left / size))]));
            left %= size;
        }
        parts.join(" ")
    }
}
