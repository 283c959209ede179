//! Tests across the crates. They are one program, since each costs a link.

mod support;
