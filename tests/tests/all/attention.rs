//! Tests of when a session needs input or is done.
