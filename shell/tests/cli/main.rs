//! Tests of the binary. They are one program, since each costs a link.

mod hooks;
mod reading;
mod schemas;
mod sessions;
mod support;
