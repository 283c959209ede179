//! Tests of `export --format otlp`.
