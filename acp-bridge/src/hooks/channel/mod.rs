//! The private channel from any number of senders to any number of listeners.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod endpoint;
mod listener;
mod registry;
mod sender;

pub use listener::Listener;
pub use sender::Sender;
