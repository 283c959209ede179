//! `ConnectionPool`: lets the sessions of one scan share connections.
//!
//! Opening a database, parsing its schema and preparing the queries costs more than reading a typical session. But an
//! open connection keeps OpenCode from folding its log into the database when it exits, so connections are kept only
//! while a scan runs.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::super::Stamp;
use super::connection::ReadOnlyConnection;

type IdleConnections = Mutex<Vec<ReadOnlyConnection>>;

/// Clones share the connections.
#[derive(Clone, Debug, Default)]
pub(in crate::harness::opencode) struct ConnectionPool {
    /// The scans own the list, so the last one that ends closes the connections.
    idle: Arc<Mutex<Weak<IdleConnections>>>,
}

impl ConnectionPool {
    /// Keeps connections for reuse until the result is dropped.
    pub fn begin_scan(&self) -> impl Send + use<> {
        let mut current = lock(&self.idle);
        let idle = current.upgrade().unwrap_or_default();
        *current = Arc::downgrade(&idle);
        idle
    }

    /// Returns a connection to the database whose stamps are `now`. One that was opened before a change is closed,
    /// because it may have cached pages that are out of date.
    pub(super) fn take(&self, path: &Path, now: [Stamp; 2]) -> io::Result<ReadOnlyConnection> {
        let idle = lock(&self.idle).upgrade();
        let reused = idle.and_then(|idle| {
            let mut idle = lock(&idle);
            let position = idle.iter().rposition(|connection| connection.path() == path)?;
            Some(idle.swap_remove(position))
        });
        match reused {
            Some(connection) if connection.is_current(now) => Ok(connection),
            _ => ReadOnlyConnection::open(path),
        }
    }

    /// Keeps the connection if a scan is running, and closes it otherwise.
    pub(super) fn put_back(&self, connection: ReadOnlyConnection) {
        let idle = lock(&self.idle).upgrade();
        if let Some(idle) = idle {
            lock(&idle).push(connection);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::super::stamps;
    use super::*;

    /// Runs the statements, and gives the file an old time so that its stamp has settled.
    fn write(path: &Path, statements: &str, seconds: u64) {
        rusqlite::Connection::open(path).unwrap().execute_batch(statements).unwrap();
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }

    /// Takes a connection and puts it back. Returns the stored number, and whether the connection was used before.
    fn read(pool: &ConnectionPool, path: &Path) -> (i64, bool) {
        let mut connection = pool.take(path, stamps(path)).unwrap();
        let mut number = |query| connection.rows(query, (), |row| row.get::<_, i64>(0).ok()).unwrap().pop();
        let found = (number("SELECT number FROM numbers").unwrap(), number("PRAGMA cache_size") == Some(123));
        // This setting belongs to the connection, and so marks it.
        number("PRAGMA cache_size = 123");
        pool.put_back(connection);
        found
    }

    #[test]
    fn a_connection_is_reused_only_during_a_scan_and_until_the_database_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.db");
        write(&path, "CREATE TABLE numbers (number); INSERT INTO numbers VALUES (1)", 10);
        let pool = ConnectionPool::default();
        let scan = pool.begin_scan();
        assert_eq!([read(&pool, &path), read(&pool, &path)], [(1, false), (1, true)]);
        write(&path, "UPDATE numbers SET number = 2", 20);
        assert_eq!([read(&pool, &path), read(&pool, &path)], [(2, false), (2, true)]);
        drop(scan);
        assert_eq!([read(&pool, &path), read(&pool, &path)], [(2, false), (2, false)]);
    }
}
