//! Tests of the comparison with a harness's own total of tokens.
