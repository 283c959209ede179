//! Follows sessions as they grow. Each follower has a thread of its own, so any async runtime will do, or none.
//!
//! A [`Follower`] keeps one session and sends its patches to any number of subscribers. A [`FileSource`] gives the same
//! session as plain events. A [`HomeFollower`] keeps the lists of all sessions and teams.
//!
//! File events are only a hint to look. Sizes and offsets decide, and every file is also polled: often just after a
//! change, and about once a second at rest.

mod backlog;
mod file_tail;
mod follower;
mod home;
mod page;
mod scheduler;
mod shared_session;
mod source;
mod subscription;
mod wake;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

pub use follower::Follower;
pub use home::{HomeChanges, HomeFollower, SessionPage, SessionRow, SessionTeam};
use offshoot_sdk::Timestamp;
pub use page::BlockPage;
pub use source::FileSource;
pub use subscription::Subscription;

fn now() -> Timestamp {
    SystemTime::now().into()
}

/// A panic in an embedder's decoder ends its follower, and must not spread to those who read from it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spawn(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().name("offshoot-follow".into()).spawn(work).expect("the system can start a thread");
}
