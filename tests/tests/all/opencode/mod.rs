//! Tests of OpenCode.
