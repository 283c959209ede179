//! Tests across the crates.

pub mod codex;
pub mod huge;

/// Compiles the Rust code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
