//! Tests with a database that is locked, has damaged pages, or holds what OpenCode would never write.

use std::fs;

use offshoot_sdk::Certainty;
use offshoot_sdk::limits::MAX_LINE_BYTES;

use super::*;

fn problems(storage: &Storage) -> Vec<String> {
    storage.home.bridge().listing_problems().into_iter().map(|problem| problem.message).collect()
}

/// Overwrites the page that has `text`, as a failing disk may.
fn damage_page_with(storage: &mut Storage, text: &str) {
    const PAGE_BYTES: usize = 4096;
    storage.sql("VACUUM");
    storage.connection = None;
    let path = storage.folder().join("opencode.db");
    let mut bytes = fs::read(&path).unwrap();
    let offset = bytes.windows(text.len()).position(|window| window == text.as_bytes()).unwrap();
    bytes[offset / PAGE_BYTES * PAGE_BYTES..][..PAGE_BYTES].fill(0);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_locked_database_is_reported_and_is_read_once_it_is_free() {
    let mut storage = Storage::of(&delegation(), Form::Database);
    storage.sql("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM part");
    let bridge = storage.home.bridge();
    assert!(bridge.find(ROOT).unwrap_err().to_string().contains("database is locked"));
    assert!(problems(&storage)[0].contains("database is locked"));
    storage.connection = None;
    assert_eq!(bridge.read(ROOT).unwrap().root().total_usage.tokens.output, 15);
}

#[test]
fn a_damaged_page_costs_only_the_rows_on_it() {
    let mut script = delegation();
    // The long messages are too large to share a page with each other.
    for (id, mark) in [("ses_a", "first"), ("ses_b", "struck"), ("ses_c", "third")] {
        script.session(id, json!({})).prompt(id, "Go").reply(id).finish(id, "stop", 1);
        script.message(id, json!({"role": "user", "system": format!("{mark:3000}")}));
    }
    let mut storage = Storage::of(&script, Form::Database);
    storage.sql("DELETE FROM event; CREATE INDEX by_session ON message (session_id, time_created, id)");
    damage_page_with(&mut storage, "struck");
    assert_eq!(storage.home.bridge().sessions().count(), 4);
    assert_eq!(storage.home.read(ROOT).root().total_usage.tokens.output, 15);
    let damaged = storage.home.read("ses_b");
    assert!(damaged.diagnostics[0].message.contains("unreadable"), "{:?}", damaged.diagnostics);
    assert_ne!(damaged.root().total_usage.certainty, Certainty::Exact);
}

#[test]
fn a_view_without_end_is_refused() {
    let storage = Storage::of(&delegation(), Form::DatabaseWithoutLog);
    storage.sql(
        "DROP TABLE part; CREATE VIEW part (id, message_id, time_updated, data) AS
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers) SELECT n, n, n, n FROM numbers",
    );
    assert!(problems(&storage)[0].contains("cannot be listed"), "{:?}", problems(&storage));
}

#[test]
fn a_row_that_is_too_large_costs_only_itself() {
    let storage = Storage::of(&delegation(), Form::DatabaseWithoutLog);
    storage.sql(&format!("UPDATE part SET data = zeroblob({MAX_LINE_BYTES} + 1) WHERE data LIKE '%Delegating%'"));
    let session = storage.home.read(ROOT);
    assert_eq!(texts(&session, ROOT), ["Count the stock", "There are seven"]);
    assert!(session.diagnostics[0].message.contains("larger than 32 MiB"), "{:?}", session.diagnostics);
}
