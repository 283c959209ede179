//! Tests of the bridge's `testing` module with sessions that no path names: a rewritten document, and a database.

use std::io;
use std::path::{Path, PathBuf};

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::harness::{ChangeTracker, Contents, Decoder, Feed, Harness, Output, Store, StoredSession};
use offshoot_acp_bridge::testing::{Fixture, Strategy};
use offshoot_sdk::event::TextUpdate;
use offshoot_sdk::{AgentId, Block, Event};
use rusqlite::{Connection, OpenFlags};

use crate::support::at;

const DOCUMENT: &str = "notes/all.json";
const DATABASE: &str = "notes/all.db";

/// A harness with one session, `s1`, which is a list of replies in either of the files above.
#[derive(Clone, Copy, Debug)]
struct Notes {
    notices_deletions: bool,
}

impl Harness for Notes {
    fn name(&self) -> &str {
        "notes"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        Some(home.dir()?.join("notes"))
    }

    fn store(&self) -> Option<&dyn Store> {
        Some(self)
    }
}

impl Store for Notes {
    fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        let [document, database] = [DOCUMENT, DATABASE].map(|name| home.dir().unwrap().join(name));
        if document.exists() {
            return Ok(vec![StoredSession::new("s1", document)]);
        }
        let revision = rows(&database)?.iter().map(|(id, text)| id + text.len() as u64).sum();
        Ok(vec![StoredSession::new("s1", database).version(at(revision), revision)])
    }

    fn open(&self, session: &StoredSession) -> Contents {
        let replies = Replies { harness: *self, tracker: ChangeTracker::new() };
        if session.path().ends_with(DOCUMENT) { Contents::document(replies) } else { Contents::feed(replies) }
    }
}

fn rows(path: &Path) -> io::Result<Vec<(u64, String)>> {
    path.metadata()?;
    let query = || -> rusqlite::Result<_> {
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        database.prepare("SELECT id, text FROM reply ORDER BY id")?.query_map([], |row| row.try_into())?.collect()
    };
    query().map_err(io::Error::other)
}

struct Replies {
    harness: Notes,
    tracker: ChangeTracker,
}

impl Replies {
    fn emit(&mut self, replies: Vec<(u64, String)>, out: &mut Output<'_>) {
        for (id, text) in replies {
            let id = id.to_string();
            if self.tracker.is_new_or_changed(&id, text.as_bytes(), out) {
                out.emit(Event::new(AgentId::root(), TextUpdate::assistant(text).key(id)));
            }
        }
        if self.harness.notices_deletions {
            self.tracker.finish_pass(out);
        }
    }
}

impl Decoder for Replies {
    fn record(&mut self, document: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        self.emit(serde_json::from_slice(document)?, out);
        Ok(())
    }
}

impl Feed for Replies {
    fn poll(&mut self, out: &mut Output<'_>) -> io::Result<()> {
        self.emit(rows(out.path())?, out);
        Ok(())
    }
}

/// Checks a fixture that adds, changes and then deletes a reply, with a correct and with a faulty harness.
#[track_caller]
fn assert_a_missed_deletion_is_caught(fixture: fn() -> Fixture) {
    let session = fixture().with_harness(|| Notes { notices_deletions: true }).check("s1").unwrap();
    assert_eq!(session.root().blocks().iter().filter_map(Block::text).collect::<Vec<_>>(), ["One"]);
    let failure = fixture().with_harness(|| Notes { notices_deletions: false }).check("s1").unwrap_err();
    assert_eq!((failure.strategy, failure.path.as_deref()), (Strategy::Polled, Some("$.agents[0].blocks[1]")));
}

#[test]
fn a_document_is_checked_version_by_version() {
    assert_a_missed_deletion_is_caught(|| {
        let versions = [r#"[[1,"On"]]"#, r#"[[1,"One"],[2,"Two"]]"#, r#"[[1,"One"]]"#];
        versions.into_iter().fold(Fixture::new(), |fixture, version| fixture.then_write(DOCUMENT, version))
    });
}

#[test]
fn a_database_is_checked_change_by_change() {
    fn execute(sql: &'static str) -> impl Fn(&Path) -> io::Result<()> {
        move |home| {
            std::fs::create_dir_all(home.join("notes"))?;
            let database = Connection::open(home.join(DATABASE));
            database.and_then(|database| database.execute_batch(sql)).map_err(io::Error::other)
        }
    }
    assert_a_missed_deletion_is_caught(|| {
        Fixture::new()
            .then(execute("CREATE TABLE reply (id, text); INSERT INTO reply VALUES (1, 'On')"))
            .then(execute("UPDATE reply SET text = 'One'; INSERT INTO reply VALUES (2, 'Two')"))
            .then(execute("DELETE FROM reply WHERE id = 2"))
    });
}
