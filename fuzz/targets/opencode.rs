//! Fuzzes the reading of OpenCode's database. Each line is a JSON object that is written as one row, and logged as
//! OpenCode logs it. Readers follow the database in the middle of the input and at its end.
#![no_main]

use std::path::Path;

use offshoot_acp_bridge::{Bridge, Home, Progress, Reader};
use offshoot_sdk::Scope;
use rusqlite::Connection;

const TABLES: &str = "
    PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;
    CREATE TABLE session (
        id PRIMARY KEY, parent_id, directory, title, version, permission, revert, time_created, time_updated,
        tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE TABLE event (id, aggregate_id, seq, type, data);
    CREATE TABLE event_sequence (aggregate_id PRIMARY KEY, seq);";

/// The statements that store a line, by its first byte. `?1` is the rest of the line, and `?2` is its number.
const WRITES: [(u8, &str); 8] = [
    (
        b's',
        "REPLACE INTO session VALUES (
            ?1 ->> 'id', ?1 ->> 'parentID', ?1 ->> 'directory', ?1 ->> 'title', ?1 ->> 'version', ?1 ->> 'permission',
            ?1 ->> 'revert', ?1 ->> '$.time.created', ?2, ?1 ->> '$.tokens.input', ?1 ->> '$.tokens.output',
            ?1 ->> '$.tokens.reasoning', ?1 ->> '$.tokens.cache.read', ?1 ->> '$.tokens.cache.write')",
    ),
    (b'm', "REPLACE INTO message VALUES (?1 ->> 'id', ?1 ->> 'sessionID', ?1 ->> '$.time.created', ?2, ?1)"),
    (b'm', "INSERT INTO event VALUES (?2, ?1 ->> 'sessionID', ?2, 'message.updated.1', '{\"info\":' || ?1 || '}')"),
    (b'p', "REPLACE INTO part VALUES (?1 ->> 'id', ?1 ->> 'messageID', ?1 ->> 'sessionID', ?2, ?1)"),
    (
        b'p',
        "INSERT INTO event VALUES (?2, ?1 ->> 'sessionID', ?2, 'message.part.updated.1', '{\"part\":' || ?1 || '}')",
    ),
    // Without a position in the log, a session is read as in the releases that have no log.
    (b'l', "REPLACE INTO event_sequence VALUES (?1 ->> 'sessionID', coalesce(?1 ->> 'seq', ?2 - 1))"),
    (b'r', "DELETE FROM message WHERE id = ?1 ->> 'id' AND ?2 >= 0"),
    // Damages the newest part. The statements above refuse a line that is no JSON.
    (b'd', "UPDATE part SET data = ?1, time_updated = ?2 WHERE rowid = (SELECT max(rowid) FROM part)"),
];

fn write(database: &Connection, lines: &[(&[u8], i64)]) {
    database.execute_batch("BEGIN").unwrap();
    for (line, number) in lines {
        let Some((kind, object)) = line.split_first() else { continue };
        for (_, statement) in WRITES.iter().filter(|(key, _)| key == kind) {
            _ = database.prepare_cached(statement).unwrap().execute((String::from_utf8_lossy(object), number));
        }
    }
    database.execute_batch("COMMIT").unwrap();
}

fn create_database(home: &Path) -> Connection {
    let folder = home.join(".local/share/opencode");
    std::fs::create_dir_all(&folder).unwrap();
    let database = Connection::open(folder.join("opencode.db")).unwrap();
    database.execute_batch(TABLES).unwrap();
    database
}

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let lines: Vec<_> = data.split(|byte| *byte == b'\n').zip(0..).collect();
    let (earlier, later) = lines.split_at(lines.len() / 2);
    let home = tempfile::tempdir().unwrap();
    let database = create_database(home.path());
    write(&database, earlier);
    let bridge = Bridge::new(Home::at(home.path()));
    let mut followers = Vec::new();
    for file in bridge.sessions() {
        let mut reader = Reader::new(&file, Scope::full());
        let mut events = Vec::new();
        if reader.poll(&mut events).is_ok() {
            followers.push((reader, events));
        }
    }
    write(&database, later);
    for (mut reader, mut events) in followers {
        if matches!(reader.poll(&mut events), Ok(Progress::CaughtUp)) {
            offshoot_fuzz::reduce(Scope::full(), events);
        }
    }
    for file in bridge.sessions() {
        let mut events = Vec::new();
        if Reader::new(&file, Scope::full()).read_to_end(&mut events).is_ok() {
            offshoot_fuzz::reduce(Scope::full(), events);
        }
    }
});
