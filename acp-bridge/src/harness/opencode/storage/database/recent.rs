//! Lists only the sessions that were written to since an earlier moment, so that a live list need not read all of them
//! after each write.
//!
//! SQLite numbers new rows upwards. So the last row numbers of the tables `session`, `message` and `event` stand for a
//! moment, and the rows after them name the sessions that have changed since.

use std::io;
use std::path::Path;

use super::super::{ListedRow, Storage};
use super::connection::{bytes, number};
use super::pool::ConnectionPool;
use super::{Database, listing};
use crate::harness::kit::fast_hash;

/// The changed sessions, their ancestors, and all descendants of those. A root's row needs those of its whole tree.
const CHANGED_TREES: &str = "WHERE s.id IN (
    WITH RECURSIVE
        above(id) AS (
            SELECT id FROM (
                SELECT id FROM session WHERE rowid > ?1
                UNION ALL SELECT session_id FROM message WHERE rowid > ?2
                UNION ALL SELECT aggregate_id FROM event WHERE rowid > ?3)
            UNION SELECT session.parent_id FROM above JOIN session ON session.id = above.id),
        tree(id) AS (
            SELECT id FROM above WHERE id IS NOT NULL
            UNION SELECT session.id FROM tree JOIN session ON session.parent_id = tree.id)
    SELECT id FROM tree)";

impl Database {
    /// The trees of sessions that have changed since `position`, which is moved to the present.
    ///
    /// Returns `None` if only a whole listing can tell: `position` is empty, a session was deleted, or the release
    /// keeps no log of changes.
    pub fn list_changed(path: &Path, position: &mut Vec<u64>) -> io::Result<Option<Vec<ListedRow>>> {
        let earlier = std::mem::take(position);
        let mut database = Self::new(path, ConnectionPool::default());
        database.begin()?;
        if !database.has_event_log {
            return Ok(None);
        }
        // The position is read before the rows. A change between the two is then seen twice, and never missed.
        let last_session = earlier.first().copied().unwrap_or(0);
        let query = "SELECT (SELECT max(rowid) FROM session) AS session, (SELECT max(rowid) FROM message) AS message,
                            (SELECT max(rowid) FROM event) AS event, (SELECT count(*) FROM session) AS total,
                            (SELECT id FROM session ORDER BY rowid DESC LIMIT 1) AS last_id,
                            (SELECT count(*) FROM session WHERE rowid > ?1) AS added,
                            (SELECT id FROM session WHERE rowid = ?1) AS earlier_last_id";
        let mut now = database.rows(query, [last_session], |row| {
            let numbers = ["session", "message", "event", "total", "added"].map(|name| number(row, name).unwrap_or(0));
            Some((numbers, ["last_id", "earlier_last_id"].map(|name| bytes(row, name).map_or(0, fast_hash))))
        })?;
        let Some(([session, message, event, total, added], [last_id, earlier_last_id])) = now.pop() else {
            return Ok(None);
        };
        *position = vec![session, message, event, total, last_id];

        let [old_session, old_message, old_event, old_total, old_last_id] = earlier[..] else { return Ok(None) };
        // The number of a deleted last row is used again, which only its id shows.
        let has_all_sessions = total == old_total.saturating_add(added) && earlier_last_id == old_last_id;
        if event == 0 || !has_all_sessions || message < old_message || event < old_event {
            return Ok(None);
        }
        if *position == earlier {
            return Ok(Some(Vec::new()));
        }
        let query = format!("{} {CHANGED_TREES}", listing::query(true));
        database.rows(&query, [old_session, old_message, old_event], listing::listed_row).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_trees_that_were_written_to_are_listed_until_a_session_is_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("opencode.db");
        let writer = rusqlite::Connection::open(&path).unwrap();
        let mut position = Vec::new();
        let mut changed_by = |statements: &str| {
            writer.execute_batch(statements).unwrap();
            let rows = Database::list_changed(&path, &mut position).unwrap()?;
            let mut ids: Vec<_> = rows.into_iter().map(|row| row.session.id).collect();
            ids.sort();
            Some(ids.join(" "))
        };
        let start = "
            CREATE TABLE session (id PRIMARY KEY, parent_id, directory, version, time_created, time_updated);
            CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
            CREATE TABLE part (message_id, time_updated);
            CREATE TABLE event (aggregate_id);
            CREATE TABLE event_sequence (aggregate_id PRIMARY KEY, seq);
            INSERT INTO session (id, parent_id) VALUES ('a', NULL), ('a1', 'a'), ('a2', 'a'), ('b', NULL);
            INSERT INTO event VALUES ('a');";
        assert_eq!(changed_by(start), None);
        assert_eq!(changed_by("").as_deref(), Some(""));
        assert_eq!(changed_by("INSERT INTO event VALUES ('a1')").as_deref(), Some("a a1 a2"));
        assert_eq!(changed_by("INSERT INTO message (id, session_id) VALUES ('m', 'b')").as_deref(), Some("b"));
        assert_eq!(changed_by("INSERT INTO session (id) VALUES ('c')").as_deref(), Some("c"));
        // The new session takes the row number of the deleted one, and the number of sessions stays the same.
        assert_eq!(changed_by("DELETE FROM session WHERE id = 'c'; INSERT INTO session (id) VALUES ('d')"), None);
        assert_eq!(changed_by("DELETE FROM session WHERE id = 'a2'"), None);
        assert_eq!(changed_by("").as_deref(), Some(""));
    }
}
