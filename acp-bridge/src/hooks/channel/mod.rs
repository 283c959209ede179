//! The local channel that carries deliveries from any number of senders to any number of listeners of the same user. It
//! uses Unix sockets, or named pipes on Windows.
//!
//! A connection carries frames. If the listener has a spool, one line comes before them: [`ID_PREFIX`] and the
//! connection's id, which also names the connection's file in the spool.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod endpoint;
mod listener;
mod queue;
mod receiver;
mod registry;
mod sender;
mod spool;
#[cfg(all(test, unix))]
mod tests;

pub use listener::Listener;
pub use sender::Sender;

/// No frame begins with this character.
const ID_PREFIX: char = '#';
