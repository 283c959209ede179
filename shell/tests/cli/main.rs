//! Tests of the binary. They are one program, since each costs a link.

mod reading;
mod schemas;
mod sessions;
mod support;
