//! `Storage`: applies a script's writes to a home, in each of the ways in which OpenCode's releases store them.

use std::path::PathBuf;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::script::{Script, Write};
use crate::support::Scratch;

const DATA: &str = ".local/share/opencode";
const TABLES: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, version, permission, revert, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE TABLE credential (secret);";
const LATER_TABLES: &str = "
    CREATE TABLE event (id, aggregate_id, seq, type, data);
    CREATE TABLE event_sequence (aggregate_id PRIMARY KEY, seq);
    ALTER TABLE session ADD tokens_input DEFAULT 0; ALTER TABLE session ADD tokens_output DEFAULT 0;
    ALTER TABLE session ADD tokens_reasoning DEFAULT 0;
    ALTER TABLE session ADD tokens_cache_read DEFAULT 0; ALTER TABLE session ADD tokens_cache_write DEFAULT 0;";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Database,
    DatabaseWithoutLog,
    Files,
}

pub struct Storage {
    pub connection: Option<Connection>,
    pub home: Scratch,
    pub form: Form,
    write_count: i64,
}

impl Storage {
    pub fn new(form: Form) -> Self {
        let mut storage = Self { connection: None, home: Scratch::new(), form, write_count: 0 };
        storage.change_form(form);
        storage
    }

    pub fn of(script: &Script, form: Form) -> Self {
        let mut storage = Self::new(form);
        script.writes.iter().for_each(|write| storage.apply(write));
        storage
    }

    pub fn change_form(&mut self, form: Form) {
        self.form = form;
        std::fs::create_dir_all(self.folder()).unwrap();
        if form != Form::Files {
            let connection = self.connection.insert(Connection::open(self.folder().join("opencode.db")).unwrap());
            connection
                .execute_batch(&[TABLES, if form == Form::Database { LATER_TABLES } else { "" }].concat())
                .unwrap();
        }
    }

    pub fn folder(&self) -> PathBuf {
        self.home.path().join(DATA)
    }

    pub fn sql(&self, statements: &str) {
        self.connection.as_ref().unwrap().execute_batch(statements).unwrap();
    }

    pub fn apply(&mut self, write: &Write) {
        self.write_count += 1;
        match (write, &self.connection) {
            (Write::Put(table, object), None) => _ = self.home.write(&file_of(table, object), format!("{object:#}")),
            (Write::RemoveMessage(message), None) => {
                std::fs::remove_file(self.home.path().join(file_of("message", message))).unwrap();
            }
            (Write::Put(table, object), Some(connection)) => {
                let transaction = connection.unchecked_transaction().unwrap();
                self.put_row(table, object, connection);
                let (kind, key) = if *table == "part" { ("message.part", "part") } else { (*table, "info") };
                self.log(object, &format!("{kind}.updated.1"), json!({key: object}), connection);
                transaction.commit().unwrap();
            }
            (Write::RemoveMessage(message), Some(connection)) => {
                connection.execute("DELETE FROM message WHERE id = ?", [message["id"].as_str()]).unwrap();
                self.log(message, "message.removed.1", json!({"messageID": message["id"]}), connection);
            }
        }
    }

    fn put_row(&self, table: &str, object: &Value, connection: &Connection) {
        let text = |key: &str| object[key].as_str();
        let json = |key: &str| object.get(key).filter(|value| !value.is_null()).map(Value::to_string);
        let (created, updated) = (object["time"]["created"].as_i64(), self.write_count);
        let mut data = object.as_object().unwrap().clone();
        data.retain(|key, _| !["id", "sessionID", "messageID"].contains(&&**key));
        let data = Value::from(data).to_string();
        let result = match table {
            "session" => connection.execute(
                "REPLACE INTO session (id, parent_id, directory, title, version, permission, revert, time_created, time_updated)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![text("id"), text("parentID"), text("directory"), text("title"), text("version"), json("permission"), json("revert"), created, updated],
            ),
            "message" => connection.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", (text("id"), text("sessionID"), created, updated, data)),
            _ => connection.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?)", (text("id"), text("messageID"), text("sessionID"), updated, data)),
        };
        result.unwrap();
    }

    fn log(&self, object: &Value, kind: &str, data: Value, connection: &Connection) {
        if self.form == Form::Database {
            let session = object.get("sessionID").unwrap_or(&object["id"]).as_str();
            let next = "INSERT INTO event_sequence VALUES (?, 0) ON CONFLICT DO UPDATE SET seq = seq + 1 RETURNING seq";
            let seq: i64 = connection.query_row(next, [session], |row| row.get(0)).unwrap();
            connection
                .execute(
                    "INSERT INTO event VALUES (hex(randomblob(8)), ?, ?, ?, ?)",
                    (session, seq, kind, data.to_string()),
                )
                .unwrap();
        }
    }
}

pub fn file_of(table: &str, object: &Value) -> String {
    let folder = object.get("messageID").or(object.get("sessionID")).and_then(Value::as_str).unwrap_or("project");
    format!("{DATA}/storage/{table}/{folder}/{}.json", object["id"].as_str().unwrap())
}
