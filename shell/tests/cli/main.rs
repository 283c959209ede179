//! Tests of the binary. They are one program, since each costs a link.

mod acp;
mod demo;
mod hooks;
mod host;
#[cfg(unix)]
mod proxy;
mod reading;
mod schemas;
mod sessions;
mod support;
mod watch;
