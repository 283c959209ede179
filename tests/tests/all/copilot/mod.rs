//! Tests of Copilot CLI.
