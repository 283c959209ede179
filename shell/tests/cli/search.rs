//! Tests of `search`, and the filters of `ls`.
