//! Tests of sessions whose clock jumps.
