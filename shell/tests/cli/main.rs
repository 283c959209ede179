//! Tests of the binary. They are one program, since each costs a link.

mod demo;
mod hooks;
mod host;
mod reading;
mod schemas;
mod sessions;
mod support;
