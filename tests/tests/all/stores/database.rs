//! A harness that keeps all sessions in one SQLite database in WAL mode, and updates its rows in place.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::harness::{
    ChangeTracker, Contents, Decoder, Feed, Harness, HookEnvelope, Output, Store, StoredSession,
};
use offshoot_acp_bridge::hooks::{Boundary, Delivery, Router};
use offshoot_acp_bridge::{Bridge, Error, Home, Progress, Reader};
use offshoot_sdk::event::{Link, RequestUsage, TextUpdate};
use offshoot_sdk::{AgentId, Catalog, Event, EventKind, Reducer, Scope, Status, Tokens};
use rusqlite::{Connection, OpenFlags, params};

use super::{eventually, output_tokens, texts};
use crate::support::{Scratch, at};

#[derive(Clone, Debug, Default)]
struct Rows {
    is_locked: Arc<AtomicBool>,
}

impl Rows {
    fn connect(&self, path: &Path) -> io::Result<Connection> {
        if self.is_locked.load(Ordering::SeqCst) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        path.metadata()?;
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(io::Error::other)
    }
}

impl Harness for Rows {
    fn name(&self) -> &str {
        "rows"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("ROWS_HOME", "rows")
    }

    fn store(&self) -> Option<&dyn Store> {
        Some(self)
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(AsksForInput))
    }

    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        let payload: serde_json::Value = serde_json::from_slice(payload).ok()?;
        Some(HookEnvelope::new(payload["asks"].as_str()?).prompts_session())
    }
}

struct AsksForInput;

impl Decoder for AsksForInput {
    fn record(&mut self, _: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        out.emit(Event::new(AgentId::root(), Status::Waiting).source(offshoot_sdk::Source::Hook));
        Ok(())
    }
}

impl Store for Rows {
    fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        let path = self.folder(home).unwrap().join("all.db");
        let database = self.connect(&path)?;
        let mut query = database.prepare("SELECT session, max(revision) FROM message GROUP BY session").unwrap();
        let sessions = query.query_map([], |row| {
            let revision = row.get(1)?;
            Ok(StoredSession::new(row.get::<_, String>(0)?, &path).version(at(revision), revision))
        });
        sessions.unwrap().collect::<Result<_, _>>().map_err(io::Error::other)
    }

    fn open(&self, session: &StoredSession) -> Contents {
        Contents::feed(SessionRows { store: self.clone(), session: session.clone(), tracker: ChangeTracker::new() })
    }

    fn project(&self, session: &StoredSession) -> Option<String> {
        Some(format!("/work/{}", session.id()))
    }

    fn is_storage(&self, path: &Path) -> bool {
        path.ends_with("all.db") || path.ends_with("all.db-wal")
    }
}

struct SessionRows {
    store: Rows,
    session: StoredSession,
    tracker: ChangeTracker,
}

impl Feed for SessionRows {
    fn poll(&mut self, out: &mut Output<'_>) -> io::Result<()> {
        let database = self.store.connect(self.session.path())?;
        let mut query =
            database.prepare("SELECT id, agent, text, tokens, revision FROM message WHERE session = ?").unwrap();
        let rows = query.query_map([self.session.id()], |row| <(String, String, String, u64, u64)>::try_from(row));
        let rows: Vec<_> = rows.unwrap().collect::<Result<_, _>>().map_err(io::Error::other)?;
        if rows.is_empty() {
            return Err(io::ErrorKind::NotFound.into());
        }
        for (id, agent, text, tokens, revision) in rows {
            if !self.tracker.is_new_or_changed(&id, &revision.to_le_bytes(), out) {
                continue;
            }
            out.set_sequence(revision);
            if agent != "root" {
                out.emit(Event::new(&*agent, Link::new(AgentId::root())));
                out.emit(Event::new(&*agent, EventKind::Ready));
            }
            out.emit(Event::new(&*agent, TextUpdate::assistant(text).key(&*id)));
            if tokens > 0 {
                out.emit(Event::new(&*agent, RequestUsage::new(&*id, Tokens::new(0, 0, 0, tokens))));
            }
        }
        self.tracker.finish_pass(out);
        Ok(())
    }
}

/// The harness's side. Its connection stays open, so commits reach only the write-ahead log.
struct Writer {
    database: Connection,
    revision: u64,
    harness: Rows,
    home: Scratch,
}

impl Writer {
    /// A database with the sessions `old` and `new`, of which `new` has a child.
    fn new() -> Self {
        let home = Scratch::new();
        let database = Connection::open(home.write("rows/all.db", "")).unwrap();
        let schema = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE message (id TEXT UNIQUE, session, agent, text, tokens, revision)";
        database.execute_batch(schema).unwrap();
        let mut writer = Self { database, revision: 0, harness: Rows::default(), home };
        writer.put("old", "root", "m1", "Long ago", 1);
        writer.put("new", "root", "m2", "Looking", 10);
        writer.put("new", "child", "m3", "", 0);
        writer
    }

    fn put(&mut self, session: &str, agent: &str, id: &str, text: &str, tokens: u64) {
        self.revision += 1;
        let upsert = "INSERT INTO message VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT (id) DO UPDATE SET text = ?4, tokens = ?5, revision = ?6";
        self.database.execute(upsert, params![id, session, agent, text, tokens, self.revision]).unwrap();
    }

    fn delete(&self, condition: &str) {
        self.database.execute(&format!("DELETE FROM message WHERE {condition}"), []).unwrap();
    }

    fn bridge(&self) -> Bridge {
        self.home.bridge().with_harness(self.harness.clone())
    }
}

fn listed(monitor: &Monitor) -> Vec<(String, u64)> {
    let rows = monitor.sessions("", 0, 9).sessions.into_iter();
    rows.map(|row| (row.summary.id, row.summary.total_usage.tokens.output)).collect()
}

#[test]
fn sessions_of_one_file_are_listed_found_and_counted_apart() {
    let writer = Writer::new();
    let bridge = writer.bridge();
    let rows = bridge.summarize(bridge.sessions(), &Catalog::english());
    let facts: Vec<_> = rows.iter().map(|row| (&*row.id, row.updated_at, row.subtree.agents)).collect();
    assert_eq!(facts, [("new", at(3), 1), ("old", at(1), 0)]);
    assert_eq!(texts(&bridge.read("ol").unwrap(), "root"), ["Long ago"]);
    assert_eq!(bridge.latest_in(Path::new("/work/old/src")).unwrap().id(), "old");

    let scan: Vec<_> = bridge.scan_usage().collect();
    let counted: Vec<_> = scan.iter().map(|one| (one.file.id(), one.requests[0].tokens.output)).collect();
    assert_eq!(counted, [("old", 1), ("new", 10)]);
    assert_eq!((scan[1].files_read, scan[1].files_in_all), (2, 2));
}

#[test]
fn the_path_of_the_database_is_refused_with_the_reason() {
    let writer = Writer::new();
    let error = writer.bridge().find(writer.home.path().join("rows/all.db")).unwrap_err();
    assert!(error.to_string().contains("name one by its id"), "{error}");
}

#[test]
fn a_row_that_changes_in_place_is_read_on_and_a_deleted_row_makes_the_reader_stale() {
    let mut writer = Writer::new();
    let mut reader = Reader::new(&writer.bridge().find("new").unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    writer.put("new", "child", "m3", "Found it", 5);
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    assert_eq!(texts(&reducer.session(), "child"), ["Found it"]);
    assert_eq!(output_tokens(&reducer.session()), 15);
    writer.delete("id = 'm3'");
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::Stale);
}

#[test]
fn a_cursor_counts_only_later_tokens_and_belongs_to_one_session_of_the_file() {
    let mut writer = Writer::new();
    let checkpoint = |writer: &Writer, id: &str, since| writer.bridge().find(id).unwrap().checkpoint(since);
    let (first, cursor) = checkpoint(&writer, "new", None).unwrap();
    writer.put("new", "child", "m3", "Found it", 5);
    let (second, cursor) = checkpoint(&writer, "new", Some(cursor.to_string().parse().unwrap())).unwrap();
    let (third, cursor) = checkpoint(&writer, "new", Some(cursor)).unwrap();
    assert_eq!([&first, &second, &third].map(output_tokens), [10, 5, 0]);
    assert!(matches!(checkpoint(&writer, "old", Some(cursor)), Err(Error::Cursor { .. })));
}

#[test]
fn a_monitor_follows_updates_undos_new_sessions_and_deletions() {
    let mut writer = Writer::new();
    let monitor = Monitor::new(&writer.bridge());
    assert_eq!(listed(&monitor), [("new".into(), 10), ("old".into(), 1)]);
    let follower = monitor.open("new").unwrap();
    let session = || follower.session(&Scope::full());

    writer.put("new", "child", "m3", "Found it", 5);
    eventually(|| texts(&session(), "child") == ["Found it"]);
    assert_eq!(listed(&monitor)[0], ("new".into(), 15));
    writer.delete("id = 'm3'");
    eventually(|| session().agents.len() == 1);
    assert_eq!(texts(&session(), "root"), ["Looking"]);

    writer.put("old", "root", "m1", "Again", 2);
    writer.put("third", "root", "m4", "Hello", 3);
    eventually(|| listed(&monitor) == [("third".into(), 3), ("old".into(), 2), ("new".into(), 10)]);
    writer.delete("session = 'new'");
    eventually(|| listed(&monitor).len() == 2);
    assert_eq!(texts(&session(), "root"), ["Looking"]);
}

#[test]
fn a_locked_database_is_an_error_once_and_a_pause_while_following() {
    let mut writer = Writer::new();
    let bridge = writer.bridge();
    let file = bridge.find("new").unwrap();
    let mut reader = Reader::new(&file, Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();

    writer.harness.is_locked.store(true, Ordering::SeqCst);
    writer.put("new", "child", "m3", "Found it", 5);
    assert!(matches!(bridge.find("new"), Err(Error::Io { .. })));
    assert!(matches!(file.read(Scope::full()), Err(Error::Io { .. })));
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    assert_eq!(output_tokens(&reducer.session()), 10);

    writer.harness.is_locked.store(false, Ordering::SeqCst);
    reader.poll(&mut reducer).unwrap();
    assert_eq!(output_tokens(&reducer.session()), 15);
}

#[test]
fn a_hook_in_the_harnesss_own_form_reaches_its_session() {
    let writer = Writer::new();
    let delivery = Delivery::hook("rows", r#"{"asks": "old"}"#);
    let routed = Router::new(&writer.bridge()).route(&delivery, at(9)).unwrap();
    assert_eq!((&*routed.session_id, routed.boundary), ("old", Some(Boundary::Prompt)));

    let monitor = Monitor::new(&writer.bridge());
    assert!(monitor.deliver(&delivery));
    let session = monitor.open("old").unwrap().session(&Scope::full());
    assert_eq!(session.root().status, Status::Waiting);
    assert_eq!(texts(&session, "root"), ["Long ago"]);
    assert_eq!(listed(&monitor).len(), 2);
}
