//! Generators of test data that the cross-crate tests in `tests/tests` and the benchmarks in `bench` share. This
//! crate also compiles the Rust examples of the manual as doctests.

pub mod codex;
pub mod huge;

/// Compiles the Rust code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/chat.md")]
#[doc = include_str!("../../docs/cache.md")]
struct Manual;
