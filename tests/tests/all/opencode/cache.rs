//! Tests of the cache with a database, and with the files of older releases.

use super::*;
use crate::cache::check_cache;

#[test]
fn the_answers_are_the_same_after_any_change_to_a_database() {
    let mut storage = Storage::of(&delegation(), Form::Database);
    storage.connection = None;
    check_cache(&storage.home);
}

#[cfg(unix)]
#[test]
fn the_answers_are_the_same_after_any_change_to_the_files() {
    check_cache(&Storage::of(&delegation(), Form::Files).home);
}
