//! Tests of searching and filtering sessions.
