//! Tests of `wait` and `watch --all`.
