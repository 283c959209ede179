//! Tests of `usage`, its groupings and its CSV.
