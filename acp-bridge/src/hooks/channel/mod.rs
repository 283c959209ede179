//! The local channel that carries deliveries from any number of senders to any number of listeners of the same user. It
//! uses Unix sockets, or named pipes on Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod endpoint;
mod listener;
mod registry;
mod sender;

pub use listener::Listener;
pub use sender::Sender;
