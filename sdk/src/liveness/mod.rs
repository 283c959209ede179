//! Heartbeats and stall detection, so that a frontend does not look frozen while child agents work. Nothing here reads
//! a clock: the caller passes the time.
//!
//! The sender of patches runs a [`Pulse`], which makes heartbeats. The receiver runs a [`Watchdog`], which detects a
//! stalled stream. [`Agent::elapsed`](crate::Agent::elapsed) and [`Agent::quiet_for`](crate::Agent::quiet_for) give the
//! timers to draw beside an agent, and [`Catalog::duration`](crate::Catalog::duration) formats them.
//!
//! [`SessionState`] says whether a whole session needs input, works or is done.

mod pulse;
mod session_state;
#[cfg(test)]
mod tests;
mod timers;
mod watchdog;
mod working_children;

pub use pulse::Pulse;
pub use session_state::SessionState;
pub use watchdog::{Vigil, Watchdog};
