//! Tests of what, besides a change to a session's files, makes a stored result useless, and of what does not.

use offshoot_acp_bridge::ManualClock;
use offshoot_sdk::{Prices, Status};

use super::*;
use crate::support::{at, eventually};

const ROOT: &str = ".claude/projects/-srv-shop/c1a0de00-0000-4000-8000-000000000002.jsonl";

#[test]
fn other_prices_and_another_language_have_their_own_results() {
    let home = home_with(&["claude/edits"]);
    let cached = CachedHome::new(&home);
    let (usage, rows) = cached.assert_same_answers();
    let model = usage.by_model.keys().next().unwrap();
    let json = format!(r#"{{"models": {{"{model}": {{"input": 1000, "output": 1000}}}}}}"#);
    let prices = Prices::built_in().with_json(&json).unwrap();
    let priced = answers(cached.with().with_prices(prices.clone()));
    assert_ne!(priced.0, usage);
    assert_eq!(priced, answers(cached.without().with_prices(prices)));

    home.write(".config/offshoot/prices.json", "not JSON");
    cached.assert_same_answers();

    let bridge = Bridge::new(cached.with());
    assert_ne!(bridge.summarize(bridge.sessions(), &Catalog::chinese())[0].status_label, rows[0].status_label);
}

#[test]
fn a_status_follows_the_clock_in_both_directions() {
    let home = home_with(&["claude/edits"]);
    let text = fs::read_to_string(home.path().join(ROOT)).unwrap();
    home.write(ROOT, text.split_inclusive('\n').take(3).collect::<String>());
    let cached = CachedHome::new(&home);
    for (seconds, status) in [(60, Status::Running), (5000, Status::Lost), (60, Status::Running), (9000, Status::Lost)]
    {
        assert_eq!(answers(cached.with().with_clock(&ManualClock::new(at(seconds)))).1[0].status, status);
    }
}

#[test]
fn a_session_that_has_just_been_written_is_not_stored() {
    let home = home_with(&["claude/edits"]);
    let cached = CachedHome::new(&home);
    let root = home.path().join(ROOT);
    // On a busy machine the file can become old during the run, and the run is then repeated.
    eventually(|| {
        _ = fs::remove_dir_all(cached.cache().folder());
        set_age(&root, 0);
        cached.assert_same_answers();
        cached.stored_files().is_empty()
    });
}

#[test]
fn a_new_session_in_the_same_project_leaves_the_other_results_in_use() {
    let home = home_with(&["claude/nested", "claude/edits"]);
    let cached = CachedHome::new(&home);
    let root = fs::read(home.path().join(ROOT)).unwrap();
    fs::remove_file(home.path().join(ROOT)).unwrap();
    cached.assert_same_answers();
    set_age(&home.write(ROOT, root), 3600);
    // The new session's row, and the shards that get its date and its requests.
    assert_eq!(cached.count_writes(|| _ = cached.assert_same_answers()), 3);
}

#[cfg(unix)]
#[test]
fn a_rewrite_is_noticed_even_if_the_length_and_the_time_are_restored() {
    use std::os::unix::fs::MetadataExt;

    let home = home_with(&["claude/edits"]);
    let cached = CachedHome::new(&home);
    let (before, _) = cached.assert_same_answers();
    let root = home.path().join(ROOT);
    let old = root.metadata().unwrap();
    let text = fs::read_to_string(&root).unwrap().replace("\"output_tokens\":1", "\"output_tokens\":9");
    eventually(|| {
        fs::write(&root, &text).unwrap();
        File::open(&root).unwrap().set_modified(old.modified().unwrap()).unwrap();
        root.metadata().unwrap().ctime_nsec() != old.ctime_nsec()
    });
    assert_ne!(cached.assert_same_answers().0, before);
}

#[test]
fn the_variable_switches_the_users_cache_off() {
    let home = Home::at(std::env::temp_dir());
    assert!(Cache::of_user(&home).unwrap().folder().starts_with(std::env::temp_dir()));
    assert!(Cache::of_user(&home.with_variable("OFFSHOOT_CACHE", "off")).is_none());
}

#[test]
fn a_date_is_not_stored_while_a_record_is_in_the_future() {
    let home = home_with(&["claude/edits"]);
    let ahead = r#"{"type":"user","uuid":"z","timestamp":"2199-01-01T00:00:00Z","message":{"content":"Later"}}"#;
    home.append(ROOT, format!("{ahead}\n"));
    let cached = CachedHome::new(&home);
    assert_eq!(Bridge::new(cached.with()).sessions().count(), 1);
    assert_eq!(cached.stored_files(), [] as [PathBuf; 0]);
}
