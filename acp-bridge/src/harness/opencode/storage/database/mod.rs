//! Reads OpenCode's SQLite database.
//!
//! A connection lasts for one round, or for one scan. Only the tables `session`, `message`, `part`, `event` and
//! `event_sequence` are read. Others in the same file hold credentials.

mod connection;
mod event_log;
mod listing;
mod pool;
mod recent;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use offshoot_sdk::Tokens;
use offshoot_sdk::decode::{Lazy, parse};
use offshoot_sdk::limits::MAX_LINE_BYTES;
use rusqlite::{Params, Row};

pub(in super::super) use self::connection::stamps;
use self::connection::{ReadOnlyConnection, bytes, number, text, time, unless_damaged};
pub(in super::super) use self::pool::ConnectionPool;
use super::super::records::SessionObject;
use super::{Changes, ListedRow, LogPosition, MessageRows, SessionRow, Stamp, Storage};

/// For this long after a change, every poll reads the database. A commit is visible only a moment after its write.
const COMMIT_TIME: Duration = Duration::from_millis(20);

pub(in super::super) struct Database {
    path: PathBuf,
    pool: ConnectionPool,
    connection: Option<ReadOnlyConnection>,
    /// The database and its write-ahead log at the start of the last round.
    stamps: Option<[Stamp; 2]>,
    /// When the stamps last changed, and how long after that the last round began.
    changed_at: Instant,
    last_round_after: Duration,
    /// Older releases have no log of changes.
    has_event_log: bool,
}

impl Database {
    pub fn new(path: &Path, pool: ConnectionPool) -> Self {
        Self {
            path: path.to_owned(),
            pool,
            connection: None,
            stamps: None,
            changed_at: Instant::now(),
            last_round_after: Duration::ZERO,
            has_event_log: false,
        }
    }

    /// Every root and child.
    pub fn list(path: &Path) -> io::Result<Vec<ListedRow>> {
        let mut database = Self::new(path, ConnectionPool::default());
        database.begin()?;
        // The tables do not exist before OpenCode's first migration.
        if !database.connection()?.has_table("session")? {
            return Ok(Vec::new());
        }
        let has_event_log = database.has_event_log;
        listing::sessions(database.connection()?, has_event_log)
    }

    fn connection(&mut self) -> io::Result<&mut ReadOnlyConnection> {
        self.connection.as_mut().ok_or_else(|| io::ErrorKind::NotConnected.into())
    }

    fn rows<T>(
        &mut self,
        query: &str,
        values: impl Params + Copy,
        read: impl Fn(&Row<'_>) -> Option<T>,
    ) -> io::Result<Vec<T>> {
        self.connection()?.rows(query, values, read)
    }

    /// Whether the database may have changed since the last round.
    ///
    /// Stamps that look the same prove nothing while they are fresh. The database is then read again at growing
    /// intervals, and once more when they have settled.
    fn may_have_changed(&mut self, now: [Stamp; 2]) -> bool {
        let Some(earlier) =
            self.stamps.filter(|earlier| now.iter().zip(earlier).all(|(now, old)| now.looks_like(*old)))
        else {
            self.changed_at = Instant::now();
            return true;
        };
        let is_due = self.last_round_after < COMMIT_TIME || self.changed_at.elapsed() >= self.last_round_after * 3;
        now != earlier || (is_due && now.iter().any(|stamp| stamp.is_fresh))
    }
}

impl Storage for Database {
    fn begin(&mut self) -> io::Result<bool> {
        let now = stamps(&self.path);
        if !self.may_have_changed(now) {
            return Ok(false);
        }
        self.last_round_after = self.changed_at.elapsed();
        self.stamps = Some(now);
        self.has_event_log = self.connection.insert(self.pool.take(&self.path, now)?).has_table("event_sequence")?;
        Ok(true)
    }

    fn note_files(&self) {
        stamps(&self.path);
    }

    fn end(&mut self, succeeded: bool) -> bool {
        if let Some(connection) = self.connection.take()
            && succeeded
        {
            self.pool.put_back(connection);
        }
        self.stamps = self.stamps.filter(|_| succeeded);
        self.stamps.is_some_and(|stamps| stamps.iter().any(|stamp| stamp.is_fresh))
    }

    fn session(&mut self, id: &str) -> io::Result<Option<SessionRow>> {
        Ok(self.rows("SELECT * FROM session WHERE id = ?", [id], session_row)?.pop())
    }

    fn children(&mut self, parent: &str) -> io::Result<Vec<SessionRow>> {
        self.rows("SELECT * FROM session WHERE parent_id = ?", [parent], session_row)
    }

    fn changes(&mut self, session: &str, log_position: &mut Option<LogPosition>) -> io::Result<Changes> {
        // The position is read before the rows. A change between the two is then seen twice, and never missed.
        let end = if self.has_event_log { event_log::end(self.connection()?, session)? } else { None };
        let start = std::mem::replace(log_position, end);
        if let Some(range) = start.zip(end)
            && let Some(messages) = event_log::changed_messages(self.connection()?, session, range)?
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
        let version = end.event.wrapping_add_signed(end.number);
        let messages = event_log::messages_in_order(self.connection()?, session)?;
        Ok(Changes::All(messages.into_iter().map(|id| (id, version)).collect()))
    }

    fn message(&mut self, _: &str, id: &str) -> io::Result<Option<MessageRows>> {
        // An object that is too large or on a damaged page is left empty, and is then reported as unreadable.
        let object = |row: &Row<'_>| bytes(row, "data").unwrap_or_default().to_vec();
        // The message is read before its parts, so a message that has ended comes with all of them.
        let query = "SELECT iif(octet_length(data) <= ?2, data, NULL) AS data FROM message WHERE id = ?1";
        let rows = unless_damaged(self.rows(query, (id, MAX_LINE_BYTES), |row| Some(object(row))))?;
        let Some(data) = rows.map_or(Some(Vec::new()), |mut rows| rows.pop()) else { return Ok(None) };
        let query = "SELECT id, iif(octet_length(data) <= ?2, data, NULL) AS data FROM part WHERE message_id = ?1";
        let parts = self.rows(query, (id, MAX_LINE_BYTES), |row| Some((text(row, "id")?, object(row))));
        let parts = unless_damaged(parts)?.unwrap_or_else(|| vec![Default::default()]);
        Ok(Some(MessageRows { id: id.to_owned(), data, parts }))
    }

    fn any_object(&mut self, session: &str, is_wanted: &dyn Fn(&[u8]) -> bool) -> io::Result<bool> {
        let query = "SELECT data FROM message WHERE session_id = ?1 AND octet_length(data) <= ?2
                     UNION ALL
                     SELECT p.data FROM message m JOIN part p ON p.message_id = m.id
                     WHERE m.session_id = ?1 AND octet_length(p.data) <= ?2";
        let wanted = |row: &Row<'_>| is_wanted(bytes(row, "data")?).then_some(());
        Ok(!self.rows(query, (session, MAX_LINE_BYTES), wanted)?.is_empty())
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
