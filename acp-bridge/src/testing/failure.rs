//! `Failure`: why a fixture did not pass its check, and the `Strategy` that showed it.

use std::fmt;

/// A way to read a session. [`Fixture::check`](super::Fixture::check) tries them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// The finished files are read once at the full scope. The other strategies are compared with this one.
    Whole,
    /// The finished files are read at each smaller scope, and with the blocks of each agent alone.
    Scoped,
    /// The session is taken from the lists of the home. Its row must be the summary of the session.
    Listed,
    /// A [`Reader`](crate::Reader) is polled after each write. The files are written in several orders.
    Polled,
    /// A [`Follower`](crate::follow::Follower) reads the session on its own thread while the files are written.
    Followed,
}

/// The first disagreement or error that [`Fixture::check`](super::Fixture::check) found.
///
/// `Debug` gives the same text as `Display`, so that `unwrap` prints a readable message.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The strategy that failed.
    pub strategy: Strategy,
    /// The first place at which the JSON differs, such as `$.agents[1].status`. `None` if there was nothing to compare.
    pub path: Option<String>,
    message: String,
}

/// What went wrong in one run of a strategy.
pub(super) struct Problem {
    pub path: Option<String>,
    pub message: String,
}

impl Problem {
    /// Adds which run had the problem. `run` completes the sentence "the session was ...".
    pub fn during(self, strategy: Strategy, run: &str) -> Failure {
        Failure { strategy, path: self.path, message: format!("when the session was {run}: {}", self.message) }
    }
}

impl<T: fmt::Display> From<T> for Problem {
    fn from(error: T) -> Self {
        Self { path: None, message: error.to_string() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the strategy {:?} failed {}", self.strategy, self.message)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
