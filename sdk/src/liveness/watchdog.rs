//! `Watchdog`, the timeout with which a receiver of patches detects a stalled turn. It allows more time while child
//! agents are working.

use std::time::Duration;

use super::working_children::WorkingChildren;
use crate::{Change, Patch, Timestamp};

const DEFAULT_CHILDREN_TIMEOUT: Duration = Duration::from_secs(600);

/// The state of a patch stream, as [`Watchdog::check`] returns it.
#[doc(alias("health", "stall"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vigil {
    /// The root's turn is over and no child is working. The stream may be closed.
    Idle,
    /// An agent is working or is waiting for a person. Keep the stream open, and keep showing progress.
    Alive,
    /// There has been no activity for the whole timeout.
    Stalled,
}

/// A stall timeout for a frontend, which allows more time while children work. Pass every patch that arrives to
/// [`observe`](Self::observe).
///
/// Every change to the session restarts the timeout. So does a heartbeat that counts a working child, because the
/// sender would have marked a dead child as `lost`. Other heartbeats do not restart it. The timeout does not run while
/// an agent waits for a person.
///
/// ```
/// use std::time::Duration;
///
/// use offshoot_sdk::event::{AgentInfo, Event};
/// use offshoot_sdk::liveness::{Vigil, Watchdog};
/// use offshoot_sdk::{Reducer, Timestamp};
///
/// let mut reducer = Reducer::new();
/// let mut watchdog = Watchdog::new(Duration::from_secs(45));
/// reducer.apply(Event::new("child", AgentInfo::new()));
/// for patch in reducer.drain() {
///     watchdog.observe(&patch, Timestamp::from_millis(0));
/// }
/// assert_eq!(watchdog.check(Timestamp::from_millis(599_000)), Vigil::Alive);
/// assert_eq!(watchdog.check(Timestamp::from_millis(600_000)), Vigil::Stalled);
/// ```
#[doc(alias = "timeout")]
#[derive(Clone, Debug)]
pub struct Watchdog {
    timeout: Duration,
    children_timeout: Duration,
    children: WorkingChildren,
    last_activity: Option<Timestamp>,
}

impl Watchdog {
    /// Creates a watchdog. `timeout` applies while no child is working.
    pub fn new(timeout: Duration) -> Self {
        Self {
            timeout,
            children_timeout: DEFAULT_CHILDREN_TIMEOUT,
            children: WorkingChildren::default(),
            last_activity: None,
        }
    }

    /// Sets the timeout that applies while children work. The default is ten minutes. If the timeout given to
    /// [`new`](Self::new) is longer, that one applies instead.
    #[must_use]
    pub fn with_children(mut self, timeout: Duration) -> Self {
        self.children_timeout = timeout;
        self
    }

    /// Records a patch that arrived.
    pub fn observe(&mut self, patch: &Patch, now: Timestamp) {
        if !matches!(&patch.change, Change::Heartbeat(heartbeat) if heartbeat.working == 0) {
            self.children.observe(&patch.change, now);
            self.last_activity = Some(now);
        }
    }

    /// Returns the time at which the stream counts as stalled, unless there is activity before then. Returns `None`
    /// while the session is idle or an agent waits for a person.
    pub fn deadline(&self) -> Option<Timestamp> {
        if self.is_idle() || self.children.needs_input {
            return None;
        }
        let timeout = if self.children.working() > 0 { self.children_timeout.max(self.timeout) } else { self.timeout };
        self.last_activity.map(|at| at.plus(timeout))
    }

    /// Returns the state of the stream at `now`.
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
