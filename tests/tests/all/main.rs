//! Tests across the crates. They are one program, since each costs a link.

mod hook_channel;
mod normalizer;
mod presentation;
mod produce;
mod properties;
mod qwen;
mod reducer;
mod sources;
mod support;
