//! Tests that OpenCode's storage is found, that reading leaves it as it was, and that damage stays small.

use std::collections::BTreeMap;
use std::fs;

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::{Bridge, Error, Home};
use offshoot_sdk::{Certainty, DiagnosticKind, Event};
use serde_json::json;

use super::script::Write;
use super::storage::file_of;
use super::*;
use crate::support::eventually;

fn contents(storage: &Storage) -> BTreeMap<String, Vec<u8>> {
    let entries = storage.folder().read_dir().unwrap().map(Result::unwrap);
    let named = entries.map(|entry| (entry.file_name().into_string().unwrap(), entry.path()));
    // Every reader takes part in the index of the write-ahead log, which holds no data.
    named
        .map(|(name, path)| (name.clone(), if name.ends_with("-shm") { Vec::new() } else { fs::read(path).unwrap() }))
        .collect()
}

#[test]
fn reading_changes_no_file_and_leaves_none_behind() {
    let mut storage = Storage::of(&delegation(), Form::Database);
    for has_log in [true, false] {
        let before = contents(&storage);
        assert_eq!(before.contains_key("opencode.db-wal"), has_log);
        assert_eq!(storage.home.read(ROOT).agents.len(), 2);
        assert!(contents(&storage) == before);
        storage.connection = None;
    }
}

#[test]
fn a_follower_lets_the_writer_fold_and_remove_its_log() {
    let mut storage = Storage::of(&delegation(), Form::Database);
    let mut reader = Reader::new(&storage.home.bridge().find(ROOT).unwrap(), Scope::full());
    reader.poll(&mut Reducer::new()).unwrap();
    storage.connection = None;
    assert_eq!(contents(&storage).into_keys().collect::<Vec<_>>(), ["opencode.db"]);
}

#[test]
fn only_committed_rows_are_read_and_the_credentials_never() {
    let storage = Storage::of(&delegation(), Form::Database);
    // Any query of this view fails.
    storage.sql("DROP TABLE credential; CREATE VIEW credential AS SELECT * FROM nowhere; BEGIN; DELETE FROM part");
    assert_eq!(texts(&storage.home.read(ROOT), "ses_count"), ["Count it", "Seven"]);
}

#[test]
fn a_monitor_lists_a_session_from_its_first_message_and_follows_it() {
    let script = delegation();
    let mut storage = Storage::new(Form::Database);
    storage.apply(&script.writes[0]);
    let monitor = Monitor::new(&storage.home.bridge());
    let outputs = || {
        monitor.sessions("", 0, 10).sessions.iter().map(|row| row.summary.total_usage.tokens.output).collect::<Vec<_>>()
    };
    assert_eq!(outputs(), [0; 0]);
    let follower = monitor.open(ROOT).unwrap();
    script.writes[1..].iter().for_each(|write| storage.apply(write));
    eventually(|| outputs() == [15] && follower.session(&Scope::tree()).root().total_usage.tokens.output == 15);
}

#[test]
fn a_gap_in_the_log_of_changes_loses_nothing() {
    let script = delegation();
    let mut storage = Storage::new(Form::Database);
    script.writes[..4].iter().for_each(|write| storage.apply(write));
    let mut reader = Reader::new(&storage.home.bridge().find(ROOT).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    script.writes[4..].iter().for_each(|write| storage.apply(write));
    storage.sql("DELETE FROM event");
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    reducer.set_now(at(300));
    assert_eq!(reducer.session(), storage.home.read(ROOT));
}

#[test]
fn databases_are_found_by_their_channel_and_by_the_variables() {
    let mut storage = Storage::of(&delegation(), Form::Database);
    storage.connection = None;
    let home = || Home::at(storage.home.path());
    let count = |home| Bridge::new(home).sessions().count();
    fs::rename(storage.folder().join("opencode.db"), storage.folder().join("opencode-dev.db")).unwrap();
    assert_eq!(count(home()), 1);
    let elsewhere = storage.home.path().join("50% #1.sqlite");
    fs::rename(storage.folder().join("opencode-dev.db"), &elsewhere).unwrap();
    assert_eq!([count(home()), count(home().with_variable("OPENCODE_DB", &elsewhere))], [0, 1]);
    fs::rename(&elsewhere, storage.home.write("data/opencode/opencode.db", "")).unwrap();
    assert_eq!(count(home().with_variable("XDG_DATA_HOME", storage.home.path().join("data"))), 1);
}

#[test]
fn a_child_and_a_sessions_file_name_their_root_and_a_database_names_none() {
    let storage = Storage::of(&delegation(), Form::Files);
    let child_file = storage.home.path().join(file_of("session", &json!({"id": "ses_count"})));
    assert_eq!([storage.home.read("ses_count").id, storage.home.read(child_file).id], [ROOT, ROOT]);
    let storage = Storage::of(&delegation(), Form::Database);
    let error = storage.home.bridge().find(storage.folder().join("opencode.db")).unwrap_err();
    assert!(error.to_string().contains("name one by its id"), "{error}");
}

#[test]
fn a_damaged_row_costs_only_itself() {
    let storage = Storage::of(&delegation(), Form::Database);
    storage.sql("UPDATE part SET data = substr(data, 1, 30) WHERE data LIKE '%\"output\":2,%'");
    storage.sql("UPDATE part SET data = '{\"type\":\"hologram\"}' WHERE data LIKE '%Delegating%'");
    let session = storage.home.read(ROOT);
    let kinds: Vec<_> = session.diagnostics.iter().map(|diagnostic| diagnostic.kind).collect();
    assert!(kinds.len() == 2 && kinds.contains(&DiagnosticKind::Damaged) && kinds.contains(&DiagnosticKind::Newer));
    let usage = &session.root().total_usage;
    assert_eq!((usage.tokens.output, usage.certainty), (13, Certainty::LowerBound));
    let checkup = storage.home.bridge().only("opencode").unwrap().checkup().remove(0);
    assert!(checkup.problems.iter().any(|problem| problem.releases.contains("1.19.5")), "{checkup:?}");
}

#[test]
fn a_file_that_is_no_database_is_an_error_and_an_empty_one_has_no_sessions() {
    let storage = Storage::new(Form::Files);
    fs::write(storage.folder().join("opencode.db"), "").unwrap();
    assert!(matches!(storage.home.bridge().find(ROOT), Err(Error::NotFound { .. })));
    fs::write(storage.folder().join("opencode.db"), "not a database ".repeat(100)).unwrap();
    assert!(matches!(storage.home.bridge().find(ROOT), Err(Error::Io { .. })));
}

#[test]
fn a_half_written_file_leaves_no_trace_once_it_is_whole() {
    let mut storage = Storage::new(Form::Files);
    let script = delegation();
    storage.apply(&script.writes[0]);
    let mut reader = Reader::new(&storage.home.bridge().find(ROOT).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    for write in &script.writes {
        let Write::Put(table, object) = write else { continue };
        storage.home.write(&file_of(table, object), "{\"id\":");
        assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
        storage.home.write(&file_of(table, object), format!("\u{feff}{object:#}\r\n"));
        assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    }
    reducer.set_now(at(300));
    assert_eq!(reducer.session(), storage.home.read(ROOT));
}

#[test]
fn a_writer_that_starts_and_exits_during_a_read_does_no_harm() {
    /// Rewrites the whole database when the child's first event arrives, as a writer's last checkpoint may.
    struct Interrupting<'a>(Reducer, Option<&'a Storage>);
    impl Extend<Event> for Interrupting<'_> {
        fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
            for event in events {
                if let Some(storage) = self.1.take_if(|_| event.agent == "ses_count") {
                    let writer = rusqlite::Connection::open(storage.folder().join("opencode.db")).unwrap();
                    let grow = "UPDATE part SET data = replace(data, 'Seven', hex(zeroblob(20000))); VACUUM";
                    writer.execute_batch(grow).unwrap();
                }
                self.0.apply(event);
            }
        }
    }
    let mut storage = Storage::of(&delegation(), Form::Database);
    storage.connection = None;
    let mut sink = Interrupting(Reducer::new(), Some(&storage));
    Reader::new(&storage.home.bridge().find(ROOT).unwrap(), Scope::full()).read_to_end(&mut sink).unwrap();
    assert_eq!(texts(&sink.0.session(), "ses_count")[1].len(), 40_000);
}

#[test]
fn a_log_that_has_begun_again_loses_nothing() {
    let script = delegation();
    let mut storage = Storage::new(Form::Database);
    script.writes[..2].iter().for_each(|write| storage.apply(write));
    let mut reader = Reader::new(&storage.home.bridge().find(ROOT).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    storage.sql("DELETE FROM event; DELETE FROM event_sequence");
    script.writes[2..].iter().for_each(|write| storage.apply(write));
    reader.poll(&mut reducer).unwrap();
    assert_eq!(texts(&reducer.session(), ROOT), ["Count the stock", "Delegating", "There are seven"]);
}

#[test]
fn a_follower_goes_on_in_the_database_after_an_import() {
    let mut script = delegation();
    let mut storage = Storage::of(&script, Form::Files);
    let follower = storage.home.bridge().follow(ROOT, Scope::full()).unwrap();
    storage.change_form(Form::DatabaseWithoutLog);
    script.prompt(ROOT, "More").writes.iter().for_each(|write| storage.apply(write));
    eventually(|| texts(&follower.session(&Scope::full()), ROOT).last().is_some_and(|text| text == "More"));
}

#[test]
fn a_damaged_database_is_reported_beside_the_other_sessions() {
    let storage = Storage::of(&delegation(), Form::Files);
    fs::write(storage.folder().join("opencode.db"), "not a database ".repeat(100)).unwrap();
    let bridge = storage.home.bridge();
    let problems: Vec<_> = bridge.listing_problems().into_iter().map(|problem| problem.message).collect();
    assert_eq!(problems, ["sessions of OpenCode cannot be listed: opencode.db: file is not a database"]);
    assert_eq!(bridge.sessions().count(), 1);
}
