//! Tests across the crates. They are one program, since each costs a link.

mod hook_channel;
mod support;
