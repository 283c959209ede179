//! Keeps a frontend from looking stalled while children work, on a clock that the caller passes.
//!
//! The sender of patches runs a [`Pulse`], which makes heartbeats. Their receiver runs a [`Watchdog`], which says when
//! to give up. [`Agent::elapsed`](crate::Agent::elapsed) and [`Agent::quiet_for`](crate::Agent::quiet_for) are the
//! timers to draw, and [`Catalog::duration`](crate::Catalog::duration) words them.

mod pulse;
#[cfg(test)]
mod tests;
mod timers;
mod watchdog;
mod working_children;

pub use pulse::Pulse;
pub use watchdog::{Vigil, Watchdog};
