//! Keeps one session up to date from its files and from pushed events. Nothing here starts a thread or takes a lock.
//!
//! [`LiveSession`] is the only way in which this crate keeps a session live. The follower, the list of a home and the
//! roster each hold one for every session, and decide only when to poll it.

// The roster, which is all that uses this module without `follow`, needs only a part of it.
#![cfg_attr(not(feature = "follow"), allow(dead_code))]

#[cfg(feature = "follow")]
mod cached_blocks;
#[cfg(feature = "follow")]
mod cached_session;
mod file_tail;
mod json_size;
mod pushed_log;
mod session;

pub(crate) use file_tail::{FileTail, PollRequest};
pub(crate) use json_size::json_size;
#[cfg(feature = "follow")]
pub(crate) use pushed_log::PushedLog;
pub(crate) use session::LiveSession;
