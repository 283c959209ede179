//! Tells a stalled turn from one whose children are merely busy.

use std::time::Duration;

use super::working_children::WorkingChildren;
use crate::{Change, Patch, Timestamp};

const DEFAULT_CHILDREN_TIMEOUT: Duration = Duration::from_secs(600);

/// What a [`Watchdog`] makes of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vigil {
    /// The turn is complete and no child works. The stream may be ended.
    Idle,
    /// Someone is at work or waits for a person. Keep the stream open and the spinner turning.
    Alive,
    /// Nothing has shown life for longer than the timeout.
    Stalled,
}

/// A frontend's stall timeout, which knows of children. Show it every patch that arrives.
///
/// Any change is a sign of life, and so is a heartbeat that counts a child at work, since its sender would have called
/// a dead one `lost`. A plain heartbeat is not. Waiting for a person is never a stall.
///
/// ```
/// use std::time::Duration;
///
/// use offshoot_sdk::event::{AgentInfo, Event};
/// use offshoot_sdk::liveness::{Vigil, Watchdog};
/// use offshoot_sdk::{Reducer, Timestamp};
///
/// let (mut reducer, mut watchdog) = (Reducer::new(), Watchdog::new(Duration::from_secs(45)));
/// reducer.apply(Event::new("scout", AgentInfo::new()));
/// reducer.drain().iter().for_each(|patch| watchdog.observe(patch, Timestamp::from_millis(0)));
/// assert_eq!(watchdog.check(Timestamp::from_millis(599_000)), Vigil::Alive);
/// assert_eq!(watchdog.check(Timestamp::from_millis(600_000)), Vigil::Stalled);
/// ```
#[derive(Clone, Debug)]
pub struct Watchdog {
    timeout: Duration,
    children_timeout: Duration,
    children: WorkingChildren,
    last_activity: Option<Timestamp>,
}

impl Watchdog {
    /// A watchdog with this timeout for a turn in which no child works.
    pub fn new(timeout: Duration) -> Self {
        Self {
            timeout: timeout,
            children_timeout: DEFAULT_CHILDREN_TIMEOUT,
            children: WorkingChildren::default(),
            last_activity: None,
        }
    }

    /// Sets the timeout while children work. The default is ten minutes. The ordinary one counts if it is longer.
    #[must_use]
    pub fn with_children(mut self, timeout: Duration) -> Self {
        self.children_timeout = timeout;
        self
    }

    /// Takes note of a patch that arrived.
    pub fn observe(&mut self, patch: &Patch, now: Timestamp) {
        if !matches!(&patch.change, Change::Heartbeat(heartbeat) if heartbeat.working == 0) {
            self.children.observe(&patch.change, now);
            self.last_activity = Some(now);
        }
    }

    /// When the stream counts as stalled unless a patch comes first. `None` while no timeout runs.
    pub fn deadline(&self) -> Option<Timestamp> {
        let timeout = if self.children.working() > 0 { self.children_timeout.max(self.timeout) } else { self.timeout };
        self.last_activity.filter(|_| !self.is_idle() && !self.children.needs_input).map(|at| at.plus(timeout))
    }

    /// How things stand at this time.
    pub fn check(&self, now: Timestamp) -> Vigil {
        match self.deadline() {
            Some(deadline) if now >= deadline => Vigil::Stalled,
            None if self.is_idle() => Vigil::Idle,
            _ => Vigil::Alive,
        }
    }

    fn is_idle(&self) -> bool {
        !self.children.root_is_active && self.children.working() == 0
    }
}
