//! End-to-end tests that run the `offshoot` binary. They form one test program, because each further program would have
//! to be linked separately.

mod acp;
mod attention;
mod chat;
mod cost;
mod demo;
mod doctor;
mod export;
mod harnesses;
mod hook_input;
mod hooks;
mod host;
mod otlp;
#[cfg(unix)]
mod proxy;
#[cfg(target_os = "linux")]
mod proxy_terminal;
mod reading;
mod release_0_1;
mod schemas;
mod search;
mod sessions;
mod support;
mod usage;
mod watch;
