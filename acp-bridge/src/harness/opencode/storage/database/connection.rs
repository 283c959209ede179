//! `ReadOnlyConnection`: queries a SQLite database in WAL mode without disturbing the process that writes it.
//!
//! Each statement is a transaction of its own, so none keeps the writer from resetting its write-ahead log.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use offshoot_sdk::Timestamp;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};

use super::super::Stamp;

/// Readers of a write-ahead log wait only while another process recovers or removes it.
const BUSY_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_ATTEMPTS: usize = 8;

pub(super) struct ReadOnlyConnection {
    path: PathBuf,
    connection: Connection,
    /// The stamp of the main file, if it was opened as one that nobody changes.
    assumed: Option<Stamp>,
    /// The stamps of the database and of its log when it was opened.
    opened_at: [Stamp; 2],
}

/// The stamps of a database and of its write-ahead log, which is where commits are written.
pub(in crate::harness::opencode) fn stamps(path: &Path) -> [Stamp; 2] {
    // SQLite puts the log beside the file that a link points to.
    let mut log = path.canonicalize().unwrap_or_else(|_| path.to_owned()).into_os_string();
    log.push("-wal");
    [Stamp::of(path), Stamp::of(Path::new(&log))]
}

impl ReadOnlyConnection {
    pub fn open(path: &Path) -> io::Result<Self> {
        if !path.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        // With an empty log, everything is in the main file. An ordinary reader would leave a new log and its index
        // behind, and would fail in a folder that it cannot write to. `immutable` creates nothing.
        let [file, log] = stamps(path);
        let assumed = (log.length() == 0).then_some(file);
        let uri = format!("{}?{}", uri(path)?, if assumed.is_some() { "immutable=1" } else { "mode=ro" });
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri, flags).map_err(to_io)?;
        connection.busy_timeout(BUSY_TIMEOUT).map_err(to_io)?;
        // A view in the place of a table could compute rows without end.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false).map_err(to_io)?;
        Ok(Self { path: path.to_owned(), connection, assumed, opened_at: [file, log] })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the database, which has the stamps `now`, is surely as it was when it was opened.
    pub fn is_current(&self, now: [Stamp; 2]) -> bool {
        now.into_iter().zip(self.opened_at).all(|(now, earlier)| now.is_unchanged_since(earlier))
    }

    /// Runs a query to its end, and keeps what `read` makes of each row.
    ///
    /// An `immutable` connection takes no lock, so a writer can start and fold its log into the file meanwhile. The
    /// result may then be wrong, and the query is repeated on a new connection.
    pub fn rows<T>(
        &mut self,
        query: &str,
        values: impl Params + Copy,
        read: impl Fn(&Row<'_>) -> Option<T>,
    ) -> io::Result<Vec<T>> {
        for _ in 0..MAX_ATTEMPTS {
            let rows = self.connection.prepare_cached(query).and_then(|mut statement| {
                statement.query_map(values, |row| Ok(read(row)))?.filter_map(Result::transpose).collect()
            });
            if self.assumed.is_none_or(|assumed| Stamp::of(&self.path).looks_like(assumed)) {
                return rows.map_err(to_io);
            }
            *self = Self::open(&self.path)?;
        }
        Err(io::Error::new(io::ErrorKind::WouldBlock, "the database keeps changing"))
    }

    pub fn has_table(&mut self, name: &str) -> io::Result<bool> {
        let query = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?";
        Ok(!self.rows(query, [name], |_| Some(()))?.is_empty())
    }
}

/// Turns the error of a query that met a damaged page into `None`.
pub(super) fn unless_damaged<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn bytes<'r>(row: &'r Row<'_>, column: &str) -> Option<&'r [u8]> {
    row.get_ref(column).ok()?.as_bytes().ok()
}

pub(super) fn text(row: &Row<'_>, column: &str) -> Option<String> {
    bytes(row, column).filter(|text| !text.is_empty()).map(|text| String::from_utf8_lossy(text).into_owned())
}

pub(super) fn number(row: &Row<'_>, column: &str) -> Option<u64> {
    match row.get_ref(column).ok()? {
        ValueRef::Integer(number) => number.try_into().ok(),
        ValueRef::Real(number) => Some(number as u64),
        _ => None,
    }
}

pub(super) fn time(row: &Row<'_>, column: &str) -> Option<Timestamp> {
    Some(Timestamp::from_millis(number(row, column)?.try_into().ok()?))
}

/// The path as SQLite's `file:` URI, in which only these three characters have a meaning.
fn uri(path: &Path) -> io::Result<String> {
    let path = std::path::absolute(path)?;
    let path = path.to_str().ok_or_else(|| io::Error::other("the database's path is not UTF-8"))?;
    let path = path.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    Ok(if cfg!(windows) { format!("file:///{}", path.replace('\\', "/")) } else { format!("file://{path}") })
}

/// Keeps only the cause of an error. Its full text would repeat the query or the file's URI.
fn to_io(error: rusqlite::Error) -> io::Error {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => io::Error::other(msg),
        error => match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                io::Error::new(io::ErrorKind::WouldBlock, error)
            }
            Some(ErrorCode::DatabaseCorrupt) => io::Error::new(io::ErrorKind::InvalidData, error),
            Some(ErrorCode::CannotOpen) => io::Error::other("unable to open the database file"),
            _ => io::Error::other(error),
        },
    }
}
