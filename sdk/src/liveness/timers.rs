//! The timers that are drawn beside an agent.

use std::time::Duration;

use crate::{Agent, Catalog, Status, Timestamp};

/// A timer that shows at once only flickers on a child that is over in a moment.
const MIN_ELAPSED: Duration = Duration::from_secs(2);
/// An ordinary reply from a model takes up to about this long.
const MIN_QUIET: Duration = Duration::from_secs(30);

const UNITS: [(&str, u64); 4] =
    [("duration.days", 86_400), ("duration.hours", 3_600), ("duration.minutes", 60), ("duration.seconds", 1)];

impl Agent {
    /// The time from its start until now or, once it has stopped, until then. `None` for the first two seconds.
    pub fn elapsed(&self, now: Timestamp) -> Option<Duration> {
        let end = if self.status.is_active() { now } else { self.ended_at.or(self.last_activity_at)? };
        Some(end.since(self.started_at?)).filter(|&elapsed| elapsed >= MIN_ELAPSED)
    }

    /// How long it has been silent, from half a minute on, if it is running or lost and no child works for it.
    pub fn quiet_for(&self, now: Timestamp) -> Option<Duration> {
        let expected = matches!(self.status, Status::Running | Status::Lost) && self.subtree.working == 0;
        Some(now.since(self.last_activity_at.or(self.started_at)?)).filter(|&quiet| expected && quiet >= MIN_QUIET)
    }
}

impl Catalog {
    /// A duration in its two largest units, such as `8s`, `1m 3s` and `2h 5m`.
    pub fn duration(&self, duration: Duration) -> String {
        self.in_units(duration, 2)
    }

    pub(super) fn duration_to_the_second(&self, duration: Duration) -> String {
        self.in_units(duration, UNITS.len())
    }

    fn in_units(&self, duration: Duration, count: usize) -> String {
        let mut left = duration.as_secs();
        let units = UNITS.iter().skip_while(|(_, size)| *size > duration.as_secs().max(1)).take(count);
        let part = |(key, size): &(&str, u64)| {
            let text = self.format(key, &[("count", &(left / size))]);
            left %= size;
            text
        };
        units.map(part).collect::<Vec<_>>().join(" ")
    }
}
