//! Tests of Gemini CLI.
