//! Reads OpenCode's SQLite database without disturbing the process that writes it.
//!
//! A connection is read-only and lasts for one round. Each statement is a transaction of its own, so none keeps OpenCode
//! from resetting its write-ahead log. Only the tables `session`, `message`, `part`, `event` and `event_sequence` are
//! read. Others in the same file hold credentials.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use offshoot_sdk::decode::{Lazy, parse};
use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{Timestamp, Tokens};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row};

use super::super::records::{Message, Part, Properties, SessionObject};
use super::{Changes, ListedRow, MessageRows, SessionRow, Stamp, Storage};

/// Readers of a write-ahead log wait only while another process recovers or removes it.
const BUSY_TIMEOUT: Duration = Duration::from_millis(500);

pub(in super::super) struct Database {
    path: PathBuf,
    connection: Option<Connection>,
    /// The database and its write-ahead log at the start of the last round.
    stamps: Option<[Stamp; 2]>,
    /// Older releases have no log of changes.
    has_event_log: bool,
}

/// The stamps of a database and of its write-ahead log, which is where commits are written.
pub(in super::super) fn stamps(path: &Path) -> [Stamp; 2] {
    // SQLite puts the log beside the file that a link points to.
    let mut log = path.canonicalize().unwrap_or_else(|_| path.to_owned()).into_os_string();
    log.push("-wal");
    [Stamp::of(path), Stamp::of(Path::new(&log))]
}

impl Database {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), connection: None, stamps: None, has_event_log: false }
    }

    /// Every root and child.
    pub fn list(path: &Path) -> io::Result<Vec<ListedRow>> {
        let mut database = Self::new(path);
        database.begin()?;
        if !database.has_table("part")? {
            return Ok(Vec::new());
        }
        let log_position =
            if database.has_event_log { "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)" } else { "NULL" };
        let query = format!(
            "SELECT s.id, s.parent_id, s.directory, s.version, s.time_created, s.time_updated,
                    m.time_created AS message_created, m.time_updated AS message_updated,
                    CASE WHEN json_valid(m.data) THEN m.data ->> '$.time.completed' END AS message_completed,
                    coalesce({log_position}, (SELECT max(time_updated) FROM part WHERE message_id = m.id)) AS position
             FROM session s LEFT JOIN message m
               ON m.id = (SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1)"
        );
        database.rows(&query, [], |row| {
            let versions = ["time_updated", "message_updated", "position"].map(|name| number(row, name).unwrap_or(0));
            Some(ListedRow {
                session: session_row(row)?,
                last_message_at: time(row, "message_completed").or_else(|| time(row, "message_created")),
                revision: versions.into_iter().fold(0, u64::wrapping_add),
            })
        })
    }

    fn connection(&self) -> io::Result<&Connection> {
        self.connection.as_ref().ok_or_else(|| io::ErrorKind::NotConnected.into())
    }

    /// Runs a query to its end, and keeps what `read` makes of each row.
    fn rows<T>(&self, query: &str, values: impl Params, read: impl Fn(&Row<'_>) -> Option<T>) -> io::Result<Vec<T>> {
        let mut statement = self.connection()?.prepare_cached(query).map_err(to_io)?;
        let rows = statement.query_map(values, |row| Ok(read(row))).map_err(to_io)?;
        rows.filter_map(Result::transpose).collect::<Result<_, _>>().map_err(to_io)
    }

    fn has_table(&self, name: &str) -> io::Result<bool> {
        let query = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?";
        Ok(self.connection()?.query_row(query, [name], |_| Ok(())).optional().map_err(to_io)?.is_some())
    }

    /// The messages that the log names after `from`. `None` if it cannot tell: it has a gap, or something was removed.
    fn logged_changes(&self, session: &str, from: i64, to: i64) -> io::Result<Option<Vec<String>>> {
        let query = "SELECT type, data FROM event WHERE aggregate_id = ? AND seq > ? AND seq <= ? ORDER BY seq";
        let events = self.rows(query, (session, from, to), |row| {
            let (kind, data) = (text(row, "type")?, bytes(row, "data")?);
            let properties: Properties<'_> = parse(data).ok()?;
            match kind.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
                "message.updated" => Some(Some(properties.info.object::<Message<'_>>().id.filled()?.into())),
                "message.part.updated" => Some(Some(properties.part.object::<Part<'_>>().message_id.filled()?.into())),
                other => (!other.starts_with("message.")).then_some(None),
            }
        })?;
        let is_complete = to.checked_sub(from) == i64::try_from(events.len()).ok();
        let mut messages: Vec<String> = events.into_iter().flatten().collect();
        messages.sort();
        messages.dedup();
        Ok(is_complete.then_some(messages))
    }
}

impl Storage for Database {
    fn begin(&mut self) -> io::Result<bool> {
        let [file, log] = stamps(&self.path);
        let earlier = self.stamps.take();
        if earlier
            .is_some_and(|[old_file, old_log]| file.is_unchanged_since(old_file) && log.is_unchanged_since(old_log))
        {
            self.stamps = earlier;
            return Ok(false);
        } else if !self.path.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        // With an empty log, everything is in the main file. An ordinary reader would leave a new log and its index
        // behind, and would fail in a folder that it cannot write to. `immutable` creates nothing. A writer that starts
        // meanwhile writes to the log, which the next round reads.
        let mode = if log.length() == 0 { "immutable=1" } else { "mode=ro" };
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(format!("{}?{mode}", uri(&self.path)?), flags).map_err(to_io)?;
        connection.busy_timeout(BUSY_TIMEOUT).map_err(to_io)?;
        self.connection = Some(connection);
        self.has_event_log = self.has_table("event_sequence")?;
        self.stamps = Some([file, log]);
        Ok(true)
    }

    fn end(&mut self, succeeded: bool) -> bool {
        // An open connection would keep OpenCode from folding the log into the database when it exits.
        self.connection = None;
        self.stamps = self.stamps.filter(|_| succeeded);
        self.stamps.is_some_and(|stamps| stamps.iter().any(|stamp| stamp.is_fresh))
    }

    fn session(&mut self, id: &str) -> io::Result<Option<SessionRow>> {
        Ok(self.rows("SELECT * FROM session WHERE id = ?", [id], session_row)?.pop())
    }

    fn children(&mut self, parent: &str) -> io::Result<Vec<SessionRow>> {
        self.rows("SELECT * FROM session WHERE parent_id = ?", [parent], session_row)
    }

    fn changes(&mut self, session: &str, log_position: &mut Option<i64>) -> io::Result<Changes> {
        // The position is read before the rows. A change between the two is then seen twice, and never missed.
        let query = "SELECT seq FROM event_sequence WHERE aggregate_id = ?";
        let end = if self.has_event_log { self.rows(query, [session], |row| row.get(0).ok())?.pop() } else { None };
        let start = std::mem::replace(log_position, end);
        if let Some((start, end)) = start.zip(end)
            && let Some(messages) = self.logged_changes(session, start, end)?
        {
            return Ok(Changes::Only(messages));
        }
        let Some(end) = end else {
            let query = "SELECT id, time_updated + octet_length(data) AS own,
                                (SELECT sum(time_updated + octet_length(data)) FROM part WHERE message_id = m.id) AS parts
                         FROM message m WHERE session_id = ? ORDER BY time_created, id";
            let version =
                |row: &Row<'_>| number(row, "own").unwrap_or(0).wrapping_add(number(row, "parts").unwrap_or(0));
            return Ok(Changes::All(self.rows(query, [session], |row| Some((text(row, "id")?, version(row))))?));
        };
        let query = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id";
        Ok(Changes::All(self.rows(query, [session], |row| Some((text(row, "id")?, end.cast_unsigned())))?))
    }

    fn message(&mut self, _: &str, id: &str) -> io::Result<Option<MessageRows>> {
        // An object that is too large is left empty, and is then reported like any other that cannot be parsed.
        let object = |row: &Row<'_>| bytes(row, "data").unwrap_or_default().to_vec();
        // The message is read before its parts, so a message that has ended comes with all of them.
        let query = "SELECT iif(octet_length(data) <= ?2, data, NULL) AS data FROM message WHERE id = ?1";
        let Some(data) = self.rows(query, (id, MAX_LINE_BYTES), |row| Some(object(row)))?.pop() else {
            return Ok(None);
        };
        let query = "SELECT id, iif(octet_length(data) <= ?2, data, NULL) AS data FROM part WHERE message_id = ?1";
        let parts = self.rows(query, (id, MAX_LINE_BYTES), |row| Some((text(row, "id")?, object(row))))?;
        Ok(Some(MessageRows { id: id.to_owned(), data, parts }))
    }
}

/// Reads the columns that the row has. Older releases lack some.
fn session_row(row: &Row<'_>) -> Option<SessionRow> {
    let json = |name| bytes(row, name).and_then(|data| parse::<Lazy<'_>>(data).ok()).unwrap_or_default();
    let id = serde_json::to_vec(&text(row, "id")?).ok()?;
    let object = SessionObject {
        id: parse(&id).ok()?,
        permission: json("permission"),
        revert: json("revert"),
        ..Default::default()
    };
    let stated_tokens = || {
        let count = |name: &str| number(row, &format!("tokens_{name}"));
        let output = count("output")?.saturating_add(count("reasoning")?);
        Some(Tokens::new(count("input")?, count("cache_write")?, count("cache_read")?, output))
    };
    Some(SessionRow {
        parent: text(row, "parent_id"),
        directory: text(row, "directory"),
        title: text(row, "title"),
        release: text(row, "version"),
        created: time(row, "time_created"),
        stated_tokens: stated_tokens(),
        ..SessionRow::of_object(&object)?
    })
}

fn bytes<'r>(row: &'r Row<'_>, column: &str) -> Option<&'r [u8]> {
    row.get_ref(column).ok()?.as_bytes().ok()
}

fn text(row: &Row<'_>, column: &str) -> Option<String> {
    bytes(row, column).filter(|text| !text.is_empty()).map(|text| String::from_utf8_lossy(text).into_owned())
}

fn number(row: &Row<'_>, column: &str) -> Option<u64> {
    match row.get_ref(column).ok()? {
        ValueRef::Integer(number) => number.try_into().ok(),
        ValueRef::Real(number) => Some(number as u64),
        _ => None,
    }
}

fn time(row: &Row<'_>, column: &str) -> Option<Timestamp> {
    Some(Timestamp::from_millis(number(row, column)?.try_into().ok()?))
}

/// The path as SQLite's `file:` URI, in which only these three characters have a meaning.
fn uri(path: &Path) -> io::Result<String> {
    let path = std::path::absolute(path)?;
    let path = path.to_str().ok_or_else(|| io::Error::other("the database's path is not UTF-8"))?;
    let path = path.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    Ok(if cfg!(windows) { format!("file:///{}", path.replace('\\', "/")) } else { format!("file://{path}") })
}

fn to_io(error: rusqlite::Error) -> io::Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => io::Error::new(io::ErrorKind::WouldBlock, error),
        _ => io::Error::other(error),
    }
}
