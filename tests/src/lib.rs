//! Tests across the crates.

pub mod codex;
pub mod huge;
