//! Tests of the cost that commands show, and the user's prices.
