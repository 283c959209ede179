//! `ManualClock`: a clock that a test moves by hand, in place of the system's clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use offshoot_sdk::Timestamp;

/// A clock that stands still until it is advanced. With it, a test checks the rules about minutes and hours without
/// waiting. Clones show the same time.
///
/// Give it to [`Home::with_clock`](crate::Home::with_clock). It then decides when an agent is `lost`, when heartbeats
/// are due, and when an idle session is released. It does not decide how often files are polled, which depends on the
/// CPU time that polling takes.
///
/// ```
/// use std::time::Duration;
///
/// use offshoot_acp_bridge::{Home, ManualClock};
/// use offshoot_sdk::Timestamp;
///
/// let clock = ManualClock::new(Timestamp::from_millis(0));
/// let home = Home::at("nowhere").with_clock(&clock);
/// clock.advance(Duration::from_secs(600));
/// assert_eq!(home.now(), Timestamp::from_millis(600_000));
/// ```
#[derive(Clone, Debug)]
#[doc(alias("fake", "mock", "time"))]
pub struct ManualClock {
    millis: Arc<AtomicI64>,
}

impl ManualClock {
    /// A clock that shows this time.
    pub fn new(start: Timestamp) -> Self {
        Self { millis: Arc::new(AtomicI64::new(start.millis())) }
    }

    /// The time that the clock shows.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_millis(self.millis.load(Ordering::SeqCst))
    }

    /// Moves the clock forward.
    pub fn advance(&self, by: Duration) {
        let advanced = |millis| Some(Timestamp::from_millis(millis).plus(by).millis());
        // The update cannot fail, because the closure always returns a value.
        let _ = self.millis.fetch_update(Ordering::SeqCst, Ordering::SeqCst, advanced);
    }
}
