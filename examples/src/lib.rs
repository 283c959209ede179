//! Short programs, one use each.
