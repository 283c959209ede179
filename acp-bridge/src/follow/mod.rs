//! Follows sessions as they grow. The work is done on threads of this crate, so any async runtime will do, or none.
//! This module needs the cargo feature `follow`.
//!
//! | you want | use |
//! | --- | --- |
//! | to list a home's sessions and open any of them, live from files, hooks and proxies | `Monitor`, which also needs the feature `hooks` |
//! | to hear when any session needs input, is done or has failed | `Monitor::attention` |
//! | to wait until one session is done | [`Follower::wait`] |
//! | one session, from its files | [`Follower`] |
//! | only the lists of sessions and teams | [`HomeFollower`] |
//! | one session's events, for a reducer of your own | [`FileSource`] |
//!
//! A file event only triggers a read; what is new is decided by sizes and offsets. Every file is also polled: often
//! just after a change, and about once a second while the session is idle.

mod attention;
mod backlog;
mod follower;
mod home;
mod loading;
#[cfg(feature = "hooks")]
mod monitor;
mod page;
mod poll_thread;
mod scheduler;
mod shared_session;
mod source;
mod subscription;
mod wait;
mod wake;
mod whole_call;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

pub use attention::{AttentionEvent, AttentionEvents, AttentionKind, InputKind, InputRequest};
pub use follower::Follower;
pub use home::{HomeChanges, HomeFollower, SessionPage, SessionRow, SessionTeam};
#[cfg(feature = "hooks")]
pub use monitor::Monitor;
pub use page::BlockPage;
pub use source::FileSource;
pub use subscription::Subscription;
pub use wait::{WaitOptions, WaitOutcome};

/// Locks a mutex even if it is poisoned, so that a panic in one session does not spread to the threads that read it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    std::thread::Builder::new().name(name.into()).spawn(work).expect("the system can start a thread")
}
