//! Tests of records as they really arrive, for every harness.
