//! End-to-end tests that run the `offshoot` binary. They form one test program, because each further program would have
//! to be linked separately.

mod acp;
mod chat;
mod demo;
mod doctor;
mod harnesses;
mod hooks;
mod host;
#[cfg(unix)]
mod proxy;
mod reading;
mod schemas;
mod sessions;
mod support;
mod watch;
